"""Use cases, one package each. Interfaces call these, and nothing in `store`."""

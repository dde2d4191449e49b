"""Deterministic marking: the rules of a mark scheme, and exact answers."""

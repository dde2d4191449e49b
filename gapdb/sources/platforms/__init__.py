"""The export layouts of learning platforms, one module each."""

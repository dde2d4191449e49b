"""Metrics as SQL run by DuckDB, and significance tests."""

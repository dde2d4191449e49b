"""Parses and compares what must be exact: quantities, units, formulas and terms."""

"""Frozen records, settings, errors and pure rules."""

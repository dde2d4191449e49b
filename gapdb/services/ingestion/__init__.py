"""Reads, validates and stores sources."""

"""Reads answer keys: pasted mark schemes, the rows of a key file, and question banks."""

"""Backup, restore, integrity checks, pruning and deletion."""

"""Hashing, atomic writes, paths and logging; no grading logic."""

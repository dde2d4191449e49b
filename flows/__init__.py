"""Prefect flows. Prefect receives names, counts and error categories, and never a student's text or a password."""

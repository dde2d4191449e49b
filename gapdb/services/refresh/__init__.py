"""Keeps registered sources up to date."""

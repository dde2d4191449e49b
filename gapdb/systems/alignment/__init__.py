"""Gaps by graph alignment (Sahu and Bhowmick)."""

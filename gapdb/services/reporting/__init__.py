"""Leaderboards, comparisons, explanations and SQL queries."""

"""Runs systems on stored datasets, and evaluates them."""

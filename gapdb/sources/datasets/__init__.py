"""The public datasets: one reader per format."""

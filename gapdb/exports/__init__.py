"""Out: marks, gradebook files, feedback, reports and snapshots."""

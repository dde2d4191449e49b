"""The HTTP API under /api/v1, for other programs."""

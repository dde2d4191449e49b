"""The location of downloads and derived files."""

import os
from pathlib import Path

import platformdirs


def get_cache_directory(*parts: str) -> Path:
    """Create and return a directory in the per-user cache, or under `GAPDB_CACHE` if that is set."""
    directory = Path(os.environ.get("GAPDB_CACHE") or platformdirs.user_cache_dir("gapdb"), *parts)
    directory.mkdir(parents=True, exist_ok=True)
    return directory

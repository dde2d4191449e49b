"""Reads the .sql files of this package."""

from importlib.resources import files

DERIVED_RELATIONS = ("subsets", "gaps_per_answer", "grades_per_answer", "labels_per_answer")
"""The files whose results other files read by name."""


def read_query(name: str) -> str:
    return files(__package__).joinpath(f"{name}.sql").read_text("utf-8")


def load_snapshot_views() -> dict[str, str]:
    """Return the views that the metric files need in a snapshot of the store, by name and in order of creation."""
    return {name: read_query(name) for name in ("scored_answers", "draws", *DERIVED_RELATIONS)}

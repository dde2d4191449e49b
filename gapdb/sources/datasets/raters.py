"""The marks of several raters."""

from collections.abc import Iterable
from statistics import fmean

from gapdb.domain.corpus import AVERAGE


def build_rater_marks(marks: Iterable[float | str | None]) -> tuple[tuple[str, float], ...]:
    """Name `marks` grader1, grader2 and so on, omit those that are None, and add their average."""
    by_rater = {f"grader{number}": float(mark) for number, mark in enumerate(marks, 1) if mark is not None}
    return ((AVERAGE, fmean(by_rater.values())), *by_rater.items())

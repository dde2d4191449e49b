"""Validates what a system returns, and converts it to the types that are stored."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gapdb.domain.corpus import LABELS, Answer
from gapdb.domain.errors import InputError
from gapdb.domain.suggestions import Gap, Suggestion
from gapdb.domain.system_outputs import SystemScore
from gapdb.services.pipeline.run_config import RunConfig
from gapdb.systems.registry import NamedSystem

POINTS_TOLERANCE = 1e-9


def uses_standard_labels(system: NamedSystem) -> bool:
    """Return whether `system` can give only `LABELS`, which cannot be compared with a dataset's custom labels."""
    return system.is_built_in and not system.system_class.learns_labels


def normalize_suggestion(suggestion: Suggestion, answer: Answer, config: RunConfig) -> Suggestion:
    """Return `suggestion` with distinct gaps, and without the outputs that the system does not declare."""
    try:
        return _normalize_fields(suggestion, answer, config)
    except ValueError as error:
        raise InputError(f"{config.system.name}, answer {answer.name}: {error}") from None


def _normalize_fields(suggestion: Suggestion, answer: Answer, config: RunConfig) -> Suggestion:
    outputs, max_points = config.system.system_class.gives, answer.key.max_points
    if not isinstance(suggestion, Suggestion):
        raise ValueError(f"return a gapdb.Suggestion, not {type(suggestion).__name__}")
    if isinstance(suggestion.gaps, str):
        raise ValueError("give the gaps as a list")
    if not isinstance(suggestion.scores, Mapping):
        raise ValueError("give the scores as a dict of numbers or strings")
    points = _convert_number("points", suggestion.points) if "marks" in outputs else None
    label = str(suggestion.label).casefold() if "labels" in outputs and suggestion.label is not None else None
    doubt = _convert_number("doubt", suggestion.doubt)
    if not suggestion.is_abstention:
        if "marks" in outputs and (points is None or not 0 <= points <= max_points * (1 + POINTS_TOLERANCE)):
            raise ValueError(f"points is {points}; give a number from 0 to {max_points:g}")
        if "labels" in outputs and not (label in LABELS or (label and config.has_custom_labels)):
            expected = "the dataset's labels" if config.has_custom_labels else ", ".join(LABELS)
            raise ValueError(f"the label is {label}; give one of {expected}")
    if doubt is not None and not 0 <= doubt <= 1:
        raise ValueError(f"doubt is {doubt}; give a probability from 0 to 1")
    if config.has_custom_labels and uses_standard_labels(config.system):
        label = None
    gaps: dict[str, Gap] = {}
    for gap in (gap if isinstance(gap, Gap) else Gap(str(gap)) for gap in suggestion.gaps):
        gaps.setdefault(gap.gap.casefold(), gap)
    scores = {
        str(name): value if isinstance(value, str) else _convert_number(f"the score {name}", value)
        for name, value in suggestion.scores.items()
    }
    return replace(suggestion, points=points, label=label, doubt=doubt, gaps=list(gaps.values()), scores=scores)


def _convert_number(name: str, value: Any) -> float | None:
    try:
        return None if value is None else float(value)
    except (TypeError, ValueError):
        raise ValueError(f"{name} is a {type(value).__name__}; give a number") from None


def build_score_records(suggestion: Suggestion) -> list[SystemScore]:
    """NaN is stored as NULL, as SQLite would. PostgreSQL refuses NUL in text."""
    return [
        SystemScore(name, None, value.replace("\0", ""))
        if isinstance(value, str)
        else SystemScore(name, None if value is None or math.isnan(value) else value, None)
        for name, value in suggestion.scores.items()
    ]

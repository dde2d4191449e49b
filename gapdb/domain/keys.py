"""The answer key of a question: its references and its typed mark scheme."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from gapdb.util.hashing import serialize_as

RuleKind = Literal["ignore", "reject"]
STEP_TOLERANCE = 1e-9
"""Absorbs floating-point error when a mark is divided by a step."""


@serialize_as("Reference", {"text": "text", "quality": "quality"})
@dataclass(frozen=True, slots=True)
class Reference:
    text: str
    quality: str | None = None


@serialize_as(
    "GivenPoint",
    {"text": "text", "weight": "weight", "wordings": "wordings"},
    {name: name for name in ("hint", "group", "minimum", "maximum", "is_working", "depends_on")},
)
@dataclass(frozen=True, slots=True)
class GivenPoint:
    """A key point that the teacher wrote. In `text` and `wordings`, `/` marks alternatives and `()` optional words."""

    text: str
    weight: float = 1.0
    wordings: tuple[str, ...] = ()
    hint: str = ""
    """Shown to a student who missed the point, instead of `text`."""
    group: str = ""
    """The name of a `PointGroup` of the key, or empty."""
    minimum: float | None = None
    maximum: float | None = None
    """With `minimum`, the inclusive range of accepted values, in the unit of `text`."""
    is_working: bool = False
    """Whether a correct value of a later point also earns this point."""
    depends_on: int | None = None
    """The index of an earlier point without which this one earns nothing."""


@serialize_as("PointGroup", {"name": "name", "max_weight": "max_weight"})
@dataclass(frozen=True, slots=True)
class PointGroup:
    """Points whose summed weight is capped, as in "any two from" and "to a maximum of 3"."""

    name: str
    max_weight: float


@serialize_as("WordingRule", {"kind": "kind", "text": "text", "point": "point"})
@dataclass(frozen=True, slots=True)
class WordingRule:
    """An `ignore` wording earns nothing. A `reject` wording also cancels the point at index `point`, if that is set."""

    kind: RuleKind
    text: str
    point: int | None = None


@serialize_as("Level", {"minimum": "minimum", "maximum": "maximum", "descriptor": "descriptor"})
@dataclass(frozen=True, slots=True)
class Level:
    """A band of marks from `minimum` to `maximum`. The key's points are then its indicative content."""

    minimum: float
    maximum: float
    descriptor: str


@serialize_as(
    "Key",
    {name: name for name in ("question", "references", "max_points", "points", "needed")},
    {name: name for name in ("step", "groups", "rules", "levels", "is_ordered", "unparsed_lines")},
)
@dataclass(frozen=True, slots=True)
class Key:
    """All that an answer is marked against.

    Without `points`, each reference is a full answer. With them, the first reference is the model answer that is
    displayed, and each further reference is a full answer.
    """

    question: str
    references: tuple[Reference, ...]
    max_points: float
    points: tuple[GivenPoint, ...] = ()
    needed: int | None = None
    """How many of `points` earn full marks; `None` for all."""
    step: float | None = None
    """The teacher's step between marks; `None` for the default. Read it with `get_step`."""
    groups: tuple[PointGroup, ...] = ()
    rules: tuple[WordingRule, ...] = ()
    levels: tuple[Level, ...] = ()
    """In ascending order of marks."""
    is_ordered: bool = False
    """Whether an answer must make the points in their order."""
    unparsed_lines: tuple[str, ...] = ()
    """Lines of a pasted mark scheme that were not understood, and are not applied."""

    @property
    def reference(self) -> str:
        return self.references[0].text


@dataclass(frozen=True, slots=True)
class KeyRevision:
    """A question's key from the dataset version in which it first applied."""

    version_number: int
    created_at: datetime
    key: Key


def join_points(points: Iterable[GivenPoint]) -> str:
    """Return the model answer of a key that has only points."""
    return "; ".join(point.text for point in points)


def sort_rules(rules: Iterable[WordingRule]) -> tuple[WordingRule, ...]:
    """Return the distinct `rules` in the order of a key file, so that equal keys have equal digests."""
    return tuple(sorted(dict.fromkeys(rules), key=lambda rule: (-1 if rule.point is None else rule.point, rule.kind)))


def sum_point_weights(key: Key, indexes: Collection[int]) -> float:
    """Return the weight that the points at `indexes` earn together, after `key.needed` and the group caps."""
    points = sorted((key.points[index] for index in indexes), key=lambda point: -point.weight)[: key.needed]
    group_weights: defaultdict[str, float] = defaultdict(float)
    for point in points:
        group_weights[point.group] += point.weight
    caps = {group.name: group.max_weight for group in key.groups}
    return sum(min(weight, caps.get(name, weight)) for name, weight in group_weights.items())


def score_points(key: Key, indexes: Collection[int]) -> float:
    """Return the fraction of `key.max_points` that the points at `indexes` earn. `key.points` must not be empty.

    Any `key.needed` points earn full marks, whatever their weights.
    """
    if key.needed and len(indexes) >= key.needed:
        return 1.0
    return min(1.0, sum_point_weights(key, indexes) / sum_point_weights(key, range(len(key.points))))


def get_point_marks(key: Key) -> list[float]:
    """Return the marks that each of `key.points` earns alone."""
    return [score_points(key, [index]) * key.max_points for index in range(len(key.points))]


def get_step(key: Key) -> float:
    """Return `key.step`, else the largest usual step that divides every point's marks, else one for `max_points`."""
    if key.step is not None:
        return key.step
    bounds = [bound for level in key.levels for bound in (level.minimum, level.maximum)]
    if marks := bounds or get_point_marks(key):
        for step in (1.0, 0.5, 0.25):
            if all(is_multiple(mark, step) for mark in (*marks, key.max_points)):
                return step
    for step, smallest_maximum in ((1.0, 10), (0.5, 1), (0.25, 0.5), (0.1, 0.2), (0.05, 0.1)):
        if key.max_points >= smallest_maximum and is_multiple(key.max_points, step):
            return step
    return min(0.5, key.max_points / 2)


def is_multiple(value: float, step: float) -> bool:
    return math.isfinite(value) and abs(value / step - round(value / step)) < 1e-6


def round_to_step(points: float, step: float, max_points: float) -> float:
    """Return the multiple of `step` nearest to `points`, or `max_points` if that is nearer. A tie rounds up."""
    rounded = max(0.0, round(math.floor(points / step + 0.5 + STEP_TOLERANCE) * step, 6))
    return max_points if rounded > max_points or max_points - points <= abs(rounded - points) else rounded

"""The output records of a system."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Output = Literal["gaps", "marks", "labels"]

HELD_OUT_PROTOCOLS = ("unseen", "train")
"""Each answer is graded under exactly one of these, which also supplies its stored gaps and details."""
CALIBRATED_PROTOCOL = "taught"


@dataclass(frozen=True, slots=True)
class Grade:
    entry_id: int
    protocol: str
    points: float | None
    label: str | None
    doubt: float | None
    reason: str
    reference: int | None = None


@dataclass(frozen=True, slots=True)
class KeptPair:
    reference_node: str
    answer_node: str
    filter: str


@dataclass(frozen=True, slots=True)
class Gap:
    gap: str
    span_start: int | None = None
    span_end: int | None = None
    gap_case: int | None = None


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A system's output for one answer."""

    points: float | None = None
    label: str | None = None
    gaps: Sequence[Gap | str] = ()
    doubt: float | None = None
    """The probability that a human mark is far from `points`."""
    reason: str = ""
    """Why the answer is flagged for review; empty if it is not. With a reason, `points` and `label` may be None."""
    details: Sequence[Any] = ()
    """Typed records that are stored with the run, such as verdicts."""
    analyses: Mapping[str, str] = field(default_factory=dict)
    """The digests of the cached analyses that the suggestion is derived from, by role."""
    requires_teacher: bool = False
    """Whether `reason` holds a cause other than uncertainty, which a second model's agreement does not clear."""
    scores: Mapping[str, float | str | None] = field(default_factory=dict)
    """Intermediate values by name, stored in `system_scores`."""
    reference: int | None = None
    """The index in `key.references` of the reference that was scored."""

    @property
    def is_abstention(self) -> bool:
        return bool(self.reason) and self.points is None and self.label is None and not self.gaps

"""A teacher's decisions, the snapshots that they are based on, and their conflicts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import Literal

from gapdb.domain.errors import ConflictError, InputError
from gapdb.domain.keys import Key
from gapdb.util.hashing import compute_digest

MAX_COMMENT_CHARACTERS = 5_000
NO_DECISION = 0
"""The decision id of an answer that has had none."""

DecisionSource = Literal["export", "sheet", "web", "api"]
ConflictKind = Literal["removed", "answer", "max_points", "key", "decision", "cell"]


class Unchanged(Enum):
    UNCHANGED = "unchanged"


UNCHANGED = Unchanged.UNCHANGED
"""The value of a field that a decision does not set. `None` withdraws a field instead."""


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The state of one answer that a tab, a sheet or a client has read. Interfaces pass it as an opaque string."""

    revision_id: int
    checksum: str
    """Of the student and the text, since SQLite reuses the id of a deleted revision."""
    key_digest: str
    decision_id: int

    def __str__(self) -> str:
        return f"{self.revision_id}-{self.checksum}-{self.key_digest}-{self.decision_id}"


def parse_snapshot(text: str) -> Snapshot:
    if not (match := re.fullmatch(r"(\d{1,18})-(\w{4})-(\w{8})-(\d{1,18})", text, re.ASCII)):
        raise InputError(f'the snapshot is "{text[:60]}"; expected the value that was read with the answer')
    return Snapshot(int(match[1]), match[2], match[3], int(match[4]))


@lru_cache(maxsize=1024)
def compute_key_digest(key: Key) -> str:
    """Return a short digest of `key`, which covers `max_points` and not the question's id."""
    return compute_digest(key)[:8]


@dataclass(frozen=True)
class Decision:
    """A request to set any of one answer's mark, verdicts and comment. The other fields keep their values."""

    answer_id: str
    snapshot: str
    """`MarkedAnswer.snapshot`, as it was read."""
    points: float | Unchanged | None = UNCHANGED
    verdicts: Mapping[str, bool] | Unchanged | None = UNCHANGED
    """Whether the answer covers each key point, by the point's text."""
    comment: str | Unchanged = UNCHANGED
    suggested_points: float | None = None
    """The suggestion that the teacher was shown."""


@dataclass(frozen=True)
class SavedDecisions:
    decision_ids: list[int]
    """The rows that were added, for `undo_decisions`. A decision that changes nothing adds none."""
    snapshots: dict[str, str]
    """The new snapshot of each answer, by answer id."""


@dataclass(frozen=True)
class Conflict:
    """A decision that was not stored, because its snapshot is out of date."""

    answer_id: str
    kind: ConflictKind
    message: str
    """The cause, as a clause that names no student."""
    location: str = ""
    """The file and row, for a mark sheet."""

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.location, self.answer_id, self.message)))


class DecisionConflictError(ConflictError):
    """The message names no student; `conflicts` do."""

    def __init__(self, conflicts: Sequence[Conflict]) -> None:
        super().__init__(f"Nothing was saved: {'; '.join(dict.fromkeys(item.message for item in conflicts))}.")
        self.conflicts = list(conflicts)

    def __reduce__(self) -> tuple[type, tuple[list[Conflict]]]:
        return type(self), (self.conflicts,)


def normalize_point_text(text: str) -> str:
    """Return `text` on one line, as it is stored with a teacher's verdict."""
    return " ".join(text.split())

"""The result of checking an answer against one wording."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    outcome: Literal["match", "mismatch", "doubt", "difference"]
    """A match earns full marks and a mismatch at most `max_score`. A doubt leaves the model's mark and flags it.

    A difference flags it only if it is not low.
    """
    reason: str = ""
    """The flag's text. A mismatch without one is certain."""
    max_score: float = 0.0


MATCH = Finding("match")
MISMATCH = Finding("mismatch")
SEVERAL_ANSWERS = Finding("mismatch", "gives several answers")

"""The teacher's severity, which a quiz takes over from the quizzes marked before it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Severity:
    severity: float = 0.0
    """Subtracted from the log-odds of each suggested mark: positive for a strict teacher."""
    mark_count: int = 0
    """How many of the teacher's marks it was estimated from."""
    is_reset: bool = False

    def describe(self) -> str:
        if not self.severity:
            return "The suggestions start from gapdb's own scale, which no earlier marks of yours have changed."
        # Near half marks, one unit of log-odds is about a quarter of the marks.
        change, direction = min(0.5, abs(self.severity) * 0.27), "lower" if self.severity > 0 else "higher"
        return (
            f"Your {self.mark_count} marks on earlier quizzes were {direction} than gapdb's, so its suggestions for "
            f"half-right answers start about {change:.0%} of the marks {direction}."
        )

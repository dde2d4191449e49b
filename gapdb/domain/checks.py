"""Data checks and their results. Neither holds a cell's value."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Scope = Literal["row", "batch", "custom", "source", "metric"]
Severity = Literal["critical", "warning"]


@dataclass(frozen=True)
class Check:
    """A Great Expectations expectation with a name."""

    name: str
    expectation: str
    """The expectation's type, such as `expect_column_values_to_be_between`."""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    scope: Scope = "row"
    severity: Severity = "critical"
    """A critical `row` check rejects the failing rows; any other critical check holds the version back."""


@dataclass(frozen=True)
class BatchLimits:
    """The bounds of the checks on a batch as a whole."""

    max_rejected_share: float = 0.2
    max_blank_share: float = 0.5
    max_new_failed_rows: float = 0
    min_answer_ratio: float = 2 / 3
    max_mark_shift: float = 0.3


@dataclass(frozen=True)
class SourceExpectations:
    """The contents of a source's expectations file."""

    limits: BatchLimits = BatchLimits()
    checks: tuple[Check, ...] = ()


@dataclass(frozen=True)
class CheckResult:
    name: str
    expectation: str
    scope: Scope
    severity: Severity
    success: bool
    observed_value: float | None = None
    min_value: float | None = None
    max_value: float | None = None
    row_count: int | None = None
    unexpected_count: int | None = None

    @property
    def is_blocking(self) -> bool:
        """Whether the result holds a version back."""
        return not self.success and self.severity == "critical" and self.scope in ("batch", "custom")

    def describe(self) -> str:
        if self.observed_value is None or self.unexpected_count:
            total = f"of {self.row_count:,} rows" if self.row_count else "of its values"
            counts = f" on {self.unexpected_count:,} {total}" if self.unexpected_count else ""
            return f"{self.name} {'passed' if self.success else 'failed'}{counts}"
        bounds = (("at least", self.min_value), ("at most", self.max_value))
        expected = " and ".join(f"{relation} {round(bound, 3):g}" for relation, bound in bounds if bound is not None)
        return f"{self.name} is {round(self.observed_value, 3):g}" + (f"; expected {expected}" if expected else "")

"""SQLAlchemy tables, one module per layer."""

from gapdb.models import (
    analysis,
    annotation,
    corpus,
    current_runs,
    keys,
    platform_grades,
    results,
    review,
    severities,
    sources,
    system_outputs,
    tokens,
)
from gapdb.models.base import Base

__all__ = [
    "Base",
    "analysis",
    "annotation",
    "corpus",
    "current_runs",
    "keys",
    "platform_grades",
    "results",
    "review",
    "severities",
    "sources",
    "system_outputs",
    "tokens",
]

"""Marks short answers, names their gaps, and measures each method against human judgement."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gapdb.util import telemetry
from gapdb.util.version import VERSION

if TYPE_CHECKING:
    from gapdb.api.example import example
    from gapdb.api.exporting import export
    from gapdb.api.grading import delete, grade, inspect, plan, undo
    from gapdb.api.keys import export_key
    from gapdb.api.maintenance import backup, check, copy, prune, restore
    from gapdb.api.models import fetch, train
    from gapdb.api.refresh import forget, refresh, status
    from gapdb.api.results import compare, explain, leaderboard, report
    from gapdb.api.runs import delete_runs, run, sweep
    from gapdb.api.severity import severity
    from gapdb.api.sql import sql
    from gapdb.api.tokens import create_token, list_tokens, revoke_token
    from gapdb.domain.corpus import Answer
    from gapdb.domain.errors import ConfirmationRequiredError, ConflictError, GapdbError
    from gapdb.domain.settings import Settings
    from gapdb.domain.suggestions import Suggestion
    from gapdb.systems.base import System
    from gapdb.systems.caching import cached
    from gapdb.web.server import serve

__version__ = VERSION
__all__ = [
    "Answer",
    "ConfirmationRequiredError",
    "ConflictError",
    "GapdbError",
    "Settings",
    "Suggestion",
    "System",
    "backup",
    "cached",
    "check",
    "compare",
    "copy",
    "create_token",
    "delete",
    "delete_runs",
    "example",
    "explain",
    "export",
    "export_key",
    "fetch",
    "forget",
    "grade",
    "inspect",
    "leaderboard",
    "list_tokens",
    "plan",
    "prune",
    "refresh",
    "report",
    "restore",
    "revoke_token",
    "run",
    "serve",
    "severity",
    "sql",
    "status",
    "sweep",
    "train",
    "undo",
]

# Imported on first use, so that `import gapdb` and `gapdb --help` are instant.
_MODULE_EXPORTS = {
    "api.example": ("example",),
    "api.exporting": ("export",),
    "api.grading": ("delete", "grade", "inspect", "plan", "undo"),
    "api.keys": ("export_key",),
    "api.maintenance": ("backup", "check", "copy", "prune", "restore"),
    "api.models": ("fetch", "train"),
    "api.refresh": ("forget", "refresh", "status"),
    "api.results": ("compare", "explain", "leaderboard", "report"),
    "api.runs": ("delete_runs", "run", "sweep"),
    "api.severity": ("severity",),
    "api.sql": ("sql",),
    "api.tokens": ("create_token", "list_tokens", "revoke_token"),
    "domain.corpus": ("Answer",),
    "domain.errors": ("ConfirmationRequiredError", "ConflictError", "GapdbError"),
    "domain.settings": ("Settings",),
    "domain.suggestions": ("Suggestion",),
    "systems.base": ("System",),
    "systems.caching": ("cached",),
    "web.server": ("serve",),
}

telemetry.disable_telemetry()


def __getattr__(name: str) -> Any:
    for module_name, names in _MODULE_EXPORTS.items():
        if name in names:
            return getattr(import_module(f"gapdb.{module_name}"), name)
    raise AttributeError(f"module 'gapdb' has no attribute {name!r}")

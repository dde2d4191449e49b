"""Imports a user's code by its import path."""

import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from gapdb.domain.errors import NotFoundError


def load_object(path: str) -> Any:
    """Resolve `path`, which is `module:name` for a module that is installed or in the working directory."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return resolve_name(path)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise NotFoundError(
            f"cannot load {path}: {error}; expected module:name, with the module installed or in the working directory"
        ) from error

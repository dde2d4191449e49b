"""Checks output paths, and writes output files atomically."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gapdb.domain.errors import ConfirmationRequiredError, ParameterError, StorageError
from gapdb.util.atomic_files import replace_atomically


def check_output_path(path: Path, force: bool, input_paths: Iterable[Path | str | None] = ()) -> None:
    """Refuse an existing `path` unless `force` is set, and any of `input_paths` even then."""
    for input_path in map(Path, filter(None, input_paths)):
        if input_path.resolve() == path.resolve() or (
            path.exists() and input_path.exists() and path.samefile(input_path)
        ):
            raise ParameterError(f"{path} is an input of this command and is never overwritten; choose another name")
    if path.exists() and not force and not (path.is_dir() and not any(path.iterdir())):
        raise ConfirmationRequiredError(f"{path} exists, and would be replaced", parameter="force")


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` if the block succeeds. Raises StorageError."""
    try:
        with replace_atomically(path) as temporary_path:
            yield temporary_path
    except OSError as error:
        raise StorageError(
            f"cannot write {path}: {error.strerror}; close it if it is open, or choose another path"
        ) from error


def write_text(path: Path, text: str) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(text, "utf-8", newline="")

"""Atomic file replacement."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path`, with mode 0600, if the block succeeds. Raises OSError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".gapdb-") as directory:
        yield (temporary_path := Path(directory, path.name))
        temporary_path.chmod(0o600)
        temporary_path.replace(path)

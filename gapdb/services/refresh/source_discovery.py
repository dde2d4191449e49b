"""Finds the files that a registered source currently holds."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from gapdb.models.base import get_utc_now
from gapdb.services.ingestion.reading import ReadOptions, derive_dataset_name
from gapdb.services.refresh.failures import TaskRunner
from gapdb.sources.datasets.origins import ensure_dataset_files
from gapdb.sources.datasets.registry import DATASETS
from gapdb.sources.downloads import download_source
from gapdb.sources.limits import check_file_size
from gapdb.store.registrations import Registration
from gapdb.util.hashing import compute_digest, hash_files

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".jsonl", ".ndjson", ".parquet")
READ_OPTIONS = ("name", "columns", "sheet", "encoding", "attempt")


@dataclass(frozen=True)
class SourceItem:
    """The arguments of one call to `read_source`."""

    name: str
    source: str | Path
    """A public dataset's name, or a path."""
    options: ReadOptions

    def compute_content_digest(self) -> str:
        """Hash the item's bytes, its key's bytes and its read options."""
        if isinstance(self.source, str):
            paths = ensure_dataset_files(DATASETS[self.source].files, self.options.data)[1]
        else:
            paths = sorted(self.source.rglob("*.xml")) if self.source.is_dir() else [self.source]
        paths = [*paths, self.options.key] if self.options.key else paths
        for path in paths:
            check_file_size(path)
        options = self.options
        # Options at their defaults add nothing, so stored digests stay valid and no unchanged file is read again.
        overrides = [
            getattr(options, name)
            for name in ("encoding", "attempt")
            if getattr(options, name) != getattr(ReadOptions, name)
        ]
        return compute_digest(
            hash_files(paths), options.name, sorted(options.columns.items()), options.sheet, *overrides
        )

    def get_modification_time(self) -> datetime:
        """Return the file's modification time in UTC, and at most the current time."""
        if isinstance(self.source, str) or self.source.is_dir():
            return get_utc_now()
        return min(get_utc_now(), datetime.fromtimestamp(self.source.stat().st_mtime, UTC).replace(tzinfo=None))


@contextmanager
def open_source_items(registration: Registration, run_task: TaskRunner) -> Iterator[list[SourceItem]]:
    """Yield the items of `registration`. A downloaded file is deleted when the block ends."""
    values, location, name = json.loads(registration.options), registration.location, registration.display_name
    key, data = (Path(values[option]) if values.get(option) else None for option in ("key", "data"))
    options = ReadOptions(key, data=data, **{option: values[option] for option in READ_OPTIONS if option in values})
    if registration.kind == "url":
        with tempfile.TemporaryDirectory() as directory:
            path = run_task(f"download {name}", lambda: download_source(location, Path(directory)))
            yield [SourceItem(name, path, options)]
    elif registration.kind == "folder":
        yield _list_directory_items(Path(location), options)
    else:
        yield [SourceItem(name, location if registration.kind == "public" else Path(location), options)]


def list_table_files(directory: Path) -> list[Path]:
    """Omits hidden files, and the lock files that a spreadsheet program keeps beside an open file."""
    return [
        path
        for path in directory.iterdir()
        if not path.name.startswith((".", "~")) and path.suffix.lower() in TABLE_SUFFIXES and path.is_file()
    ]


def _list_directory_items(directory: Path, options: ReadOptions) -> list[SourceItem]:
    """Return the oldest file first, so that the later of two downloads of one quiz becomes its current version."""
    paths = sorted(list_table_files(directory), key=lambda path: (path.stat().st_mtime, path.name))
    keys = {stem: path for path in paths if (stem := path.stem.casefold()) == "key" or stem.endswith("-key")}

    def find_key(path: Path) -> Path | None:
        return keys.get(f"{derive_dataset_name(path).casefold()}-key") or options.key or keys.get("key")

    return [
        SourceItem(str(path), path, replace(options, key=find_key(path)))
        for path in paths
        if path.stem.casefold() not in keys and path.resolve() != options.key
    ]

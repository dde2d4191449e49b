"""Content digests that are stable across runs, machines and releases.

Digests are stored: they identify answer revisions, keys and dataset versions, and they assign folds. Their input is
serialisation format 1, which `serialize_value` defines and tests/util/test_hashing.py pins. A change to that format
needs a migration.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any, TypeVar

RecordType = TypeVar("RecordType", bound=type)

_SCALAR_TYPES = frozenset({str, int, float, bool, type(None)})
_RECORD_FORMATS: dict[type, tuple[str, list[tuple[str, str, object]]]] = {}
"""By record class: its stored tag, and each field's stored label, attribute name and omitted value."""


def serialize_as(
    tag: str, required: Mapping[str, str], optional: Mapping[str, str] | None = None
) -> Callable[[RecordType], RecordType]:
    """Declare how a dataclass is hashed. Both mappings go from a stored label to an attribute name.

    `tag` and the labels never change. A field added after a release goes in `optional`: it is left out while it has
    its default value, so that stored digests stay valid.
    """

    def register_format(record_type: RecordType) -> RecordType:
        defaults = {field.name: field.default for field in fields(record_type)}
        entries: list[tuple[str, str, object]] = [(label, name, MISSING) for label, name in required.items()]
        entries += [(label, name, defaults[name]) for label, name in (optional or {}).items()]
        if mismatched := defaults.keys() ^ {name for _, name, _ in entries}:
            raise TypeError(f"the format of {tag} and its fields differ in {sorted(mismatched)}")
        _RECORD_FORMATS[record_type] = tag, entries
        return record_type

    return register_format


def serialize_value(value: Any) -> str:
    """Write scalars, tuples, lists and dicts as Python literals, and a declared record as `tag(label=value, ...)`."""
    value_type = type(value)
    if value_type in _SCALAR_TYPES:
        return repr(value)
    if value_type is tuple:
        return f"({', '.join(map(serialize_value, value))}{',' if len(value) == 1 else ''})"
    if value_type is list:
        return f"[{', '.join(map(serialize_value, value))}]"
    if value_type is dict:
        return "{" + ", ".join(f"{serialize_value(key)}: {serialize_value(item)}" for key, item in value.items()) + "}"
    if value_type not in _RECORD_FORMATS:
        raise TypeError(f"{value_type.__name__} has no serialisation format; declare one with serialize_as")
    tag, entries = _RECORD_FORMATS[value_type]
    items = ((label, getattr(value, name), omitted) for label, name, omitted in entries)
    return (
        f"{tag}({', '.join(f'{label}={serialize_value(item)}' for label, item, omitted in items if item != omitted)})"
    )


def compute_digest(*values: object) -> str:
    """Return the first 128 bits of the SHA-256 of the serialised `values`, in hexadecimal."""
    return hashlib.sha256(serialize_value(values).encode()).hexdigest()[:32]


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_files(paths: Iterable[Path]) -> str:
    return compute_digest(*map(hash_file, paths))


def assign_fold(family_id: str, fold_count: int, seed: int = 0) -> int:
    """Return a fold index in [0, fold_count), hashed from `family_id` and `seed` and so equal in every dataset."""
    return int(compute_digest(family_id, seed), 16) % fold_count

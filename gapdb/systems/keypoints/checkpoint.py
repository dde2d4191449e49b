"""The learned parts: the adapter, and the heads with the question families that each copy was fitted to."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from gapdb.domain.errors import InputError
from gapdb.systems.keypoints.features import HEADS
from gapdb.util.arrays import Array

ADAPTER_FILE, HEADS_FILE = "adapter.safetensors", "heads.json"
ADAPTER_FORMAT = "2"
SHIPPED_DIRECTORY = Path(str(files(__package__))) / "learned"


@dataclass(frozen=True, eq=False)
class Heads:
    coefficients: dict[str, Array]
    families: frozenset[str]


def get_adapter_path(directory: Path | None) -> Path:
    """A `directory` that holds only heads uses the shipped adapter."""
    return (
        directory / ADAPTER_FILE
        if directory and (directory / ADAPTER_FILE).exists()
        else SHIPPED_DIRECTORY / ADAPTER_FILE
    )


def read_adapter_families(path: Path) -> frozenset[str]:
    try:
        metadata = safe_open(path, "np").metadata() or {}
    except SafetensorError:
        metadata = {}
    if metadata.get("format") != ADAPTER_FORMAT:
        raise InputError(f"{path} is not an adapter for this version of gapdb", operation="train")
    return frozenset(json.loads(metadata["families"]))


def write_adapter(path: Path, tensors: Mapping[str, Array], families: Iterable[str]) -> None:
    save_file(dict(tensors), path, {"format": ADAPTER_FORMAT, "families": json.dumps(sorted(families))})


def read_heads(directory: Path | None) -> list[Heads]:
    """Return the copy that was fitted to all the data, then the copies that each leave some out, for evaluation."""
    path = (directory or SHIPPED_DIRECTORY) / HEADS_FILE
    try:
        return [
            Heads(
                {head: np.array([copy[head][name] for name in features]) for head, features in HEADS.items()},
                frozenset(copy["families"].split()),
            )
            for copy in json.loads(path.read_text())
        ]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} does not hold heads for this version of gapdb", operation="train") from error


def write_heads(directory: Path, copies: Iterable[Heads]) -> None:
    records = [
        {
            head: dict(zip(HEADS[head], values.round(4).tolist(), strict=True))
            for head, values in copy.coefficients.items()
        }
        | {"families": " ".join(sorted(copy.families))}
        for copy in copies
    ]
    (directory / HEADS_FILE).write_text(json.dumps(records, indent=1) + "\n")


def select_unseen_heads(copies: list[Heads], family: str) -> Heads:
    """Return the first of `copies` that was not fitted to `family`."""
    for copy in copies:
        if family not in copy.families:
            return copy
    raise InputError(f"every copy of the heads was fitted to the question family {family}", operation="train")

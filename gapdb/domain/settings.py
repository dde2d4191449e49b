"""The typed settings of a run, from a TOML file, from the command line or from Python."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from gapdb.domain.endpoints import check_endpoint_privacy, normalize_endpoint_url
from gapdb.domain.errors import InputError, ParameterError
from gapdb.util.hashing import hash_files

SIMILARITIES = ("vectors", "cooccurrence")
MAX_LLM_CONCURRENCY = 256
TYPE_DESCRIPTIONS = {bool: "true or false", int: "a whole number", float: "a number"}


def _declare_setting(default: Any, value_type: type) -> Any:
    return field(default=default, metadata={"type": value_type})


@dataclass(frozen=True)
class Settings:
    """docs/systems.md describes each setting."""

    threshold: float = _declare_setting(0.5, float)
    k: int | None = _declare_setting(None, int)
    vectors: Path | None = _declare_setting(None, Path)
    corpus: Path | None = _declare_setting(None, Path)
    similarity: str = _declare_setting("vectors", str)
    triples: Path | None = _declare_setting(None, Path)
    extractor: str | None = _declare_setting(None, str)
    use_class: bool = _declare_setting(True, bool)
    parts: Path | None = _declare_setting(None, Path)
    seed: int = _declare_setting(0, int)
    llm_url: str | None = _declare_setting(None, str)
    llm_model: str | None = _declare_setting(None, str)
    llm_examples: int = _declare_setting(0, int)
    llm_max_tokens: int = _declare_setting(2048, int)
    llm_concurrency: int = _declare_setting(4, int)
    llm_timeout: float = _declare_setting(300.0, float)
    llm_retries: int = _declare_setting(5, int)
    student_text_leaves_machine: bool = _declare_setting(False, bool)
    parameters: Mapping[str, object] = field(default_factory=dict, hash=False)
    """Values for the parameters of custom systems, by `name` or `System.name`."""
    assigned_names: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    """The settings that `with_values` has set. They also set a custom system's parameter of the same name."""

    def __post_init__(self) -> None:
        violations = {
            "threshold must be from 0 to 1": not 0 <= self.threshold <= 1,
            "k must be 1 or more": self.k is not None and self.k < 1,
            "seed must be from 0 to 2^32 - 1": not 0 <= self.seed < 2**32,
            f"similarity must be {' or '.join(SIMILARITIES)}": self.similarity not in SIMILARITIES,
            "similarity=cooccurrence needs corpus=FILE": self.similarity == "cooccurrence" and not self.corpus,
            "give vectors or corpus, not both": bool(self.vectors and self.corpus),
            "llm_examples must be 0 or more": self.llm_examples < 0,
            "llm_max_tokens must be 1 or more": self.llm_max_tokens < 1,
            f"llm_concurrency must be from 1 to {MAX_LLM_CONCURRENCY}": (
                not 1 <= self.llm_concurrency <= MAX_LLM_CONCURRENCY
            ),
            "llm_timeout must be above 0 and at most 86400 seconds": not 0 < self.llm_timeout <= 86_400,
            "llm_retries must be 0 or more": self.llm_retries < 0,
            "student_text_leaves_machine must be true or false": not isinstance(self.student_text_leaves_machine, bool),
        }
        for name, value_type in SETTING_TYPES.items():
            if value_type is Path and (path := getattr(self, name)):
                object.__setattr__(self, name, Path(path))
                violations[f"{name} is {path}, which does not exist"] = not Path(path).exists()
        if message := next((message for message, is_violated in violations.items() if is_violated), None):
            raise ParameterError(f"settings: {message}")
        if self.llm_url:
            object.__setattr__(self, "llm_url", url := normalize_endpoint_url(self.llm_url))
            check_endpoint_privacy(url, self.llm_model, self.student_text_leaves_machine)

    def with_values(self, values: Mapping[str, object]) -> "Settings":
        """Return a copy with `values`, which may be strings. A name that is no setting goes to `parameters`."""
        values = {name.replace("-", "_"): value for name, value in values.items()}
        changes = {
            name: parse_value(name, value, SETTING_TYPES[name])
            for name, value in values.items()
            if name in SETTING_TYPES
        }
        parameters = {**self.parameters, **{name: value for name, value in values.items() if name not in changes}}
        return replace(self, **changes, parameters=parameters, assigned_names=self.assigned_names.union(changes))

    def get_overrides(self, names: Iterable[str]) -> dict[str, Any]:
        """Return those of `names` that differ from their defaults, as JSON values that `with_values` accepts."""
        names = set(names)
        values = {name: getattr(self, name) for name in sorted(names & SETTING_TYPES.keys())}
        overrides = {
            name: str(value) if isinstance(value, Path) else value
            for name, value in values.items()
            if value != getattr(Settings, name)
        }
        return overrides | dict(self.parameters if "parameters" in names else {})

    def get_signature(self, *names: str) -> tuple[tuple[str, object], ...]:
        """Return the settings `names`, with the digest of each file in place of its path."""
        values = ((name, getattr(self, name)) for name in names)
        return tuple((name, hash_path(value) if isinstance(value, Path) else value) for name, value in values)


SETTING_TYPES: dict[str, type] = {item.name: item.metadata["type"] for item in fields(Settings) if item.metadata}


def read_settings(path: Path, overrides: Mapping[str, object] | None = None) -> Settings:
    """Read the TOML file `path`, then apply `overrides`. A path in the file is relative to the file's directory."""
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}; write lines such as `threshold = 0.6`") from error
    paths = {name: path.parent / str(value) for name, value in values.items() if SETTING_TYPES.get(name) is Path}
    return Settings().with_values({**values, **paths, **(overrides or {})})


def parse_value(name: str, value: object, value_type: type) -> Any:
    """Convert `value` of the setting or parameter `name` to `value_type`: bool, int, float, str or Path."""
    try:
        return {"true": True, "false": False}[str(value).lower()] if value_type is bool else value_type(str(value))
    except (KeyError, ValueError):
        raise ParameterError(f'settings: {name} is "{value}"; write {TYPE_DESCRIPTIONS[value_type]}') from None


def hash_path(path: Path) -> str:
    """Return the digest of the file `path`, or of the files in the directory `path`."""
    files = sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]
    return _hash_unmodified_files(*((file.absolute(), file.stat().st_mtime_ns, file.stat().st_size) for file in files))


@lru_cache(maxsize=16)
def _hash_unmodified_files(*files: tuple[Path, int, int]) -> str:
    """Cached by path, modification time and size: every batch needs the digest, and a file may hold gigabytes."""
    return hash_files(path for path, *_ in files)

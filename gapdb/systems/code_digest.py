"""Hashes a user's class or function, so that an edit invalidates its runs and cached values.

The digest covers the file that defines it and the user's modules that this file imports. It also covers the loaded
bytecode, because a notebook's code has no file, and a file may have been edited since it was imported.
"""

import ast
import dis
import inspect
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from importlib.util import resolve_name
from itertools import pairwise
from pathlib import Path, PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

from gapdb.util.hashing import compute_digest, hash_file

SCALAR_TYPES = (str, bytes, int, float, bool, type(None))
PACKAGE_DIRECTORIES = frozenset({"site-packages", "dist-packages"})
STATE_TYPES = (int, bool, list, dict, set)
MUTATING_METHODS = ("append", "extend", "insert", "add", "update", "setdefault", "pop", "clear")


def hash_code(code: Any) -> str:
    """Return the digest of the class or function `code`."""
    paths: set[Path] = set()
    for definition in getattr(code, "__mro__", [code]):
        module = inspect.getmodule(definition)
        if module and (definition is code or _is_user_module(module)):
            _collect_source_paths(module, paths)
    # What the code itself mutates, such as a call counter or a log, is run-time state. A first pass finds it.
    first_pass = _CodeDescriber()
    first_pass.describe_value(code)
    description = _CodeDescriber(first_pass.mutated_names).describe_value(code)
    return compute_digest(sorted(map(hash_file, paths)), description)


def _get_source_path(module: ModuleType | None) -> Path | None:
    path = Path(getattr(module, "__file__", None) or "")
    return path.resolve() if path.is_file() else None


def _is_user_module(module: ModuleType | None) -> bool:
    """False for gapdb, the standard library and installed packages. A notebook's `__main__` is a user's module."""
    if module is None:
        return True
    path = Path(getattr(module, "__file__", None) or "")
    if (package := module.__name__.partition(".")[0]) in sys.stdlib_module_names:
        return path.parent == Path.cwd()  # a user's `code.py` or `random.py`
    return package != "gapdb" and PACKAGE_DIRECTORIES.isdisjoint(path.parts)


def _collect_source_paths(module: ModuleType, paths: set[Path]) -> None:
    """Add the file of `module` to `paths`, with those of the user's modules that it imports, transitively."""
    if (path := _get_source_path(module)) is None or path in paths:
        return
    paths.add(path)
    for name in _list_imported_names(path.read_bytes(), module.__package__):
        if name not in sys.modules:
            # An import inside a function has not run yet.
            local_paths = path.parent.joinpath(*name.split(".")).with_suffix(".py"), Path(f"{name}.py").resolve()
            paths.update(filter(Path.is_file, local_paths))
        elif _is_user_module(sys.modules[name]):
            _collect_source_paths(sys.modules[name], paths)


@lru_cache(maxsize=1024)
def _list_imported_names(source: bytes, package: str | None) -> tuple[str, ...]:
    names: list[str] = []
    with suppress(SyntaxError, ValueError, ImportError):  # the file has been edited, or is not Python source
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                parent = resolve_name("." * node.level + (node.module or ""), package)
                names += [parent, *(f"{parent}.{alias.name}" for alias in node.names if alias.name != "*")]
    return tuple(names)


class _CodeDescriber:
    """Builds a serialisable description of code and of the values that it refers to."""

    def __init__(self, excluded_names: Collection[str] = ()) -> None:
        self.mutated_names: set[str] = set()
        """The variables and attributes that the described code assigns or mutates."""
        self._excluded_names = excluded_names
        self._visited_ids: set[int] = set()

    def describe_value(self, value: Any, parent_ids: tuple[int, ...] = ()) -> object:
        """An object that is neither code nor plain data is described by its type."""
        if type(value) in SCALAR_TYPES or isinstance(value, (PurePath, re.Pattern)):
            return repr(value)
        if type(value) in (tuple, list, dict, set, frozenset) and id(value) not in parent_ids:
            items = value.items() if type(value) is dict else value
            if type(value) in (set, frozenset):
                items = sorted(items, key=repr)
            return [self.describe_value(item, (*parent_ids, id(value))) for item in items]
        if isinstance(value, CodeType):
            return value.co_code.hex(), value.co_names, self.describe_value(value.co_consts)
        if isinstance(value, ModuleType):
            paths: set[Path] = set()
            if _is_user_module(value):
                _collect_source_paths(value, paths)
            return value.__name__, sorted(map(hash_file, paths))
        if isinstance(value, (property, cached_property)):
            return self.describe_value(value.fget if isinstance(value, property) else value.func)
        if not isinstance(value, type) and inspect.getattr_static(value, "__wrapped__", None) is not None:
            return self.describe_value(value.__wrapped__)
        if isinstance(value, (type, FunctionType)):
            return self._describe_definition(value)
        return type(value).__qualname__

    def _describe_definition(self, definition: type | FunctionType) -> object:
        module = sys.modules.get(definition.__module__)
        if not _is_user_module(module) or id(definition) in self._visited_ids:
            return definition.__qualname__
        self._visited_ids.add(id(definition))
        if isinstance(definition, type):
            code: object = definition.__bases__
            members = {
                name: member
                for name, member in vars(definition).items()
                if isinstance(member, FunctionType) or not name.startswith("__")
            }
        else:
            code = definition.__code__, definition.__defaults__, definition.__kwdefaults__
            instructions = list(_list_instructions(definition.__code__))
            members = _get_referenced_values(definition, instructions)
            self.mutated_names.update(_find_mutated_names(instructions))
        if _get_source_path(module) and "<locals>" not in definition.__qualname__:
            # The file's digest covers the initial values, so only strings, such as prompts, and code are needed.
            members = {name: member for name, member in members.items() if type(member) not in STATE_TYPES}
        names = sorted(name for name in members if callable(members[name]) or name not in self._excluded_names)
        return self.describe_value(code), [(name, self.describe_value(members[name])) for name in names]


def _get_referenced_values(function: FunctionType, instructions: list[dis.Instruction]) -> dict[str, Any]:
    """Return the global and enclosing variables that `function` reads."""
    names = {instruction.argval for instruction in instructions if instruction.opname == "LOAD_GLOBAL"}
    values = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # an empty cell
            values[name] = cell.cell_contents
    return values


def _find_mutated_names(instructions: list[dis.Instruction]) -> Iterator[str]:
    """Yield `name` for `name = ...` on a global or an attribute, for `name[...] = ...` and for `name.append(...)`."""

    def get_start(instruction: dis.Instruction) -> object:
        return instruction.positions and (instruction.positions.lineno, instruction.positions.col_offset)

    target_starts = {get_start(instruction) for instruction in instructions if instruction.opname == "STORE_SUBSCR"}
    for instruction, following in pairwise(instructions):
        is_mutated = following.argval in MUTATING_METHODS or get_start(instruction) in target_starts
        if instruction.opname in ("STORE_GLOBAL", "STORE_ATTR") or (
            instruction.opname in ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_ATTR") and is_mutated
        ):
            yield instruction.argval


def _list_instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _list_instructions(constant)

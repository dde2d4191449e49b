"""The parameters of a custom system: the named arguments of its constructor."""

import hashlib
import inspect
import json
import pickle
import re
import secrets
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from gapdb.domain.errors import ParameterError
from gapdb.domain.settings import hash_path, parse_value
from gapdb.systems.base import System
from gapdb.systems.code_digest import hash_code
from gapdb.util.hashing import compute_digest

CONTEXT_ARGUMENT_COUNT = 3
"""`settings`, `analysis_cache` and `dataset`, which `System.__init__` takes first."""
SECRET_NAME = re.compile(r"(?:^|[_.])(?:api_?key|token|password|secret)$", re.IGNORECASE)
PARSED_TYPES = {value_type.__name__: value_type for value_type in (bool, int, float, Path, str)}

_identity_tokens: dict[int, tuple[object, str]] = {}
"""By `id`, each object that cannot be hashed by value, with a random token. The reference keeps its id unique."""


def takes_context(system_class: type[System]) -> bool:
    """Return whether the constructor takes the arguments of `System.__init__` before its parameters."""
    arguments = list(inspect.signature(system_class.__init__).parameters.values())[1:]
    return bool(arguments) and (arguments[0].name == "settings" or arguments[0].kind == arguments[0].VAR_POSITIONAL)


def get_declared_parameters(system_class: type[System]) -> dict[str, inspect.Parameter]:
    """Return the constructor's named arguments. With `**keywords`, those of the base class are included."""
    declared: dict[str, inspect.Parameter] = {}
    for base in system_class.__mro__:
        if base is System:
            break
        if "__init__" not in vars(base):
            continue
        arguments = list(inspect.signature(vars(base)["__init__"]).parameters.values())[1:]
        if arguments and arguments[0].name == "settings":
            arguments = arguments[CONTEXT_ARGUMENT_COUNT:]
        for argument in arguments:
            if argument.kind in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY):
                declared.setdefault(argument.name, argument)
        if all(argument.kind != argument.VAR_KEYWORD for argument in arguments):
            break
    return declared


def get_instance_parameters(system: System) -> dict[str, Any]:
    """Return the arguments that `system` was constructed with, or the attribute if one was reassigned since."""
    declared = get_declared_parameters(type(system))
    arguments, keywords = system.constructor_arguments
    values = {name: argument.default for name, argument in declared.items()}
    values |= dict(zip(declared, arguments, strict=False)) | keywords
    for name, value in values.items():
        attribute = getattr(system, name, value)
        is_number = isinstance(attribute, (int, float)) and isinstance(value, (int, float))
        if is_dataclass(system) or is_number or type(attribute) is type(value):
            values[name] = attribute
    return values


def parse_parameter(parameter: inspect.Parameter, value: object) -> object:
    """Convert a string `value` to the type of the annotation of `parameter`, else of its default, else from JSON."""
    if not isinstance(value, str):
        return value
    if parameter.annotation is not parameter.empty:
        type_names = re.findall(r"\w+", inspect.formatannotation(parameter.annotation))
    else:
        type_names = ["Path" if isinstance(parameter.default, Path) else type(parameter.default).__name__]
        if type_names == ["int"] and "." in value:  # `weight=1` usually accepts 0.5 too
            type_names = ["float"]
    if value.lower() in ("none", "null") and {"None", "Optional"}.intersection(type_names):
        return None
    type_names = [name for name in type_names if name not in ("None", "Optional", "pathlib", "_local")]
    if len(type_names) == 1 and type_names[0] in PARSED_TYPES:
        return parse_value(parameter.name, value, PARSED_TYPES[type_names[0]])
    try:
        return json.loads(value)
    except ValueError:
        return value


def check_required_parameters(name: str, system_class: type[System], values: dict[str, Any]) -> None:
    for parameter in get_declared_parameters(system_class).values():
        if parameter.default is parameter.empty and parameter.name not in values:
            raise ParameterError(
                f"{name} needs a value for its parameter {parameter.name}",
                parameter="settings",
                example=f"{parameter.name}=VALUE",
            )


def format_parameter(value: Any) -> object:
    """Return `value` as JSON data, for the run's settings. Other objects appear as their name and digest."""

    def format_object(item: Any) -> object:
        if isinstance(item, Path):
            return str(item)
        if hasattr(item, "tolist"):
            return item.tolist()
        return f"<{getattr(item, '__name__', type(item).__name__)} {hash_value(item)[:8]}>"

    try:
        return json.loads(json.dumps(value, default=format_object))
    except (TypeError, ValueError):  # keys that JSON does not allow
        return format_object(value)


def hash_value(value: Any) -> str:
    """Return a digest of a parameter, or of an argument of a cached method. An existing `Path` is hashed by content."""
    return compute_digest(_describe_value(value))


def _describe_value(value: Any) -> object:
    if hasattr(value, "tolist") and not isinstance(value, type):
        return _describe_value(value.tolist())
    if value is None or isinstance(value, (str, bytes, int, float)):
        return repr(value)
    if isinstance(value, (tuple, list)):
        return [_describe_value(item) for item in value]
    if isinstance(value, dict):
        return "dict", [_describe_value(item) for item in value.items()]
    if isinstance(value, (set, frozenset)):
        return "set", sorted(map(hash_value, value))
    if isinstance(value, Path):
        return "path", str(value), hash_path(value) if value.exists() else None
    if inspect.isfunction(value) or inspect.isclass(value):
        return "code", hash_code(value)
    if is_dataclass(value):
        return type(value).__qualname__, [_describe_value(getattr(value, item.name)) for item in fields(value)]
    try:
        return "pickle", hashlib.sha256(pickle.dumps(value)).hexdigest(), hash_code(type(value))
    except Exception:  # pickle raises whatever the object's own hooks raise
        return "identity", _identity_tokens.setdefault(id(value), (value, secrets.token_hex()))[1]

"""Resolves a system from its name, an entry point, an import path, a class or an instance."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

from gapdb.domain.errors import NotFoundError, ParameterError
from gapdb.domain.settings import Settings
from gapdb.systems.base import System
from gapdb.systems.code_digest import hash_code
from gapdb.systems.parameters import (
    SECRET_NAME,
    format_parameter,
    get_declared_parameters,
    get_instance_parameters,
    hash_value,
)
from gapdb.systems.plugins import load_object

DEFAULT_SYSTEM = "keypoints"
CASCADE_SYSTEM = "cascade"
BUILT_IN = {
    "keypoints": "keypoints.system:KeyPoints",
    "fa-t": "alignment.system:ThresholdAlignment",
    "fa-e": "alignment.system:ExactAlignment",
    "fa-b": "alignment.system:BestAlignment",
    "system-i": "alignment.system:UndirectedAlignment",
    "rte-1": "rte.system:Relevance",
    "rte-2": "rte.system:Coverage",
    "embedding": "embedding:Embedding",
    "length": "baselines:Length",
    "word-overlap": "baselines:WordOverlap",
    "no-gaps": "baselines:NoGaps",
    "all-gaps": "baselines:AllGaps",
    "llm": "llm.system:LanguageModel",
    "cascade": "cascade:Cascade",
}
"""Without examples, each of these grades an answer independently of the other answers in its batch."""
LANGUAGE_MODEL_SYSTEMS = ("llm", CASCADE_SYSTEM)
"""They run only when they are requested."""
ENTRY_POINTS = "gapdb.systems"


@dataclass(frozen=True)
class NamedSystem:
    name: str
    system_class: type[System]
    code: str | None = None
    """The digest of a custom system's code."""
    parameters: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The constructor's arguments."""
    parameter_digests: tuple[tuple[str, str], ...] = ()
    """The digest of each parameter's value, defaults included and secrets excluded."""
    instance: System | None = field(default=None, compare=False, repr=False)
    """The user's own instance, if it has these parameters."""

    @property
    def is_built_in(self) -> bool:
        return self.name in BUILT_IN

    def with_parameters(self, values: Mapping[str, Any]) -> "NamedSystem":
        parameters = {**self.parameters, **values}
        declared = get_declared_parameters(self.system_class)
        defaults = {name: parameter.default for name, parameter in declared.items()}
        digests = tuple(
            (name, hash_value(value))
            for name, value in sorted((defaults | parameters).items())
            if not SECRET_NAME.search(name)
        )
        return replace(self, parameters=parameters, parameter_digests=digests, instance=None)

    def get_parameter_overrides(self) -> dict[str, object]:
        """Return the parameters that differ from their defaults, as JSON values and without secrets."""
        declared = get_declared_parameters(self.system_class)
        return {
            name: format_parameter(self.parameters[name])
            for name, digest in self.parameter_digests
            if name in self.parameters and (name not in declared or digest != hash_value(declared[name].default))
        }


def get_default_system_name(settings: Settings | None = None) -> str:
    """Return the system that marks a quiz when none is named: `cascade` if `settings` name a language model server."""
    return CASCADE_SYSTEM if settings and settings.llm_url else DEFAULT_SYSTEM


def list_installed_systems() -> dict[str, str]:
    """Return the import path of each system that may run without being requested, by name."""
    built_in = {name: f"gapdb.systems.{path}" for name, path in BUILT_IN.items() if name not in LANGUAGE_MODEL_SYSTEMS}
    plugins = entry_points(group=ENTRY_POINTS)
    return built_in | {plugin.name: plugin.value for plugin in plugins if plugin.name not in BUILT_IN}


def resolve_system(specifier: str | type[System] | System) -> NamedSystem:
    if not isinstance(specifier, str):
        return _wrap_custom_system(getattr(specifier, "__name__", type(specifier).__name__), specifier)
    if specifier in BUILT_IN:
        return NamedSystem(specifier, resolve_name(f"gapdb.systems.{BUILT_IN[specifier]}"))
    installed = list_installed_systems()
    if specifier in installed or ":" in specifier:
        return _wrap_custom_system(specifier.rpartition(":")[2], load_object(installed.get(specifier, specifier)))
    names = ", ".join([*installed, *LANGUAGE_MODEL_SYSTEMS])
    raise NotFoundError(f'there is no system or file "{specifier}"; choose from {names}, or give module:Class')


def _wrap_custom_system(name: str, system: object) -> NamedSystem:
    system_class = type(system) if isinstance(system, System) else system
    if not (isinstance(system_class, type) and issubclass(system_class, System)):
        raise ParameterError(f"{name} is not a system; make it a subclass of gapdb.System")
    if not system_class.gives or not set(system_class.gives) <= {"gaps", "marks", "labels"}:
        raise ParameterError(f'{name} must say what it gives, as in gives = {{"marks", "labels", "gaps"}}')
    named_system = NamedSystem(get_unreserved_name(name), system_class, hash_code(system_class))
    if isinstance(system, System):
        return replace(named_system.with_parameters(get_instance_parameters(system)), instance=system)
    return named_system.with_parameters({})


def get_unreserved_name(name: str) -> str:
    """Prefix `name` if a built-in system has it, so that a custom system never replaces that one in the views."""
    return f"own-{name}" if name in BUILT_IN else name

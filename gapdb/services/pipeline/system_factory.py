"""Finds and instantiates systems, and reads the files that they depend on."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.domain.corpus import Answer
from gapdb.domain.errors import ParameterError
from gapdb.domain.settings import SETTING_TYPES, Settings
from gapdb.sources.predictions import read_predictions
from gapdb.sources.triples import read_triples
from gapdb.systems.base import System
from gapdb.systems.parameters import check_required_parameters, get_declared_parameters, parse_parameter, takes_context
from gapdb.systems.predictions import build_predictions_system
from gapdb.systems.registry import BUILT_IN, NamedSystem, get_unreserved_name, resolve_system

SystemSpecifier = str | Path | type[System] | System


def find_system(specifier: SystemSpecifier) -> NamedSystem:
    """Resolve a built-in name, a predictions file, an entry point or `module:Class`, in that order; or an object."""
    if not isinstance(specifier, (str, Path)):
        return resolve_system(specifier)
    if str(specifier) not in BUILT_IN and (path := Path(specifier)).is_file():
        return NamedSystem(get_unreserved_name(path.stem), build_predictions_system(path, *read_predictions(path)))
    return resolve_system(str(specifier))


def get_parameter_names(system: NamedSystem) -> dict[str, str]:
    """Map each name under which a parameter of `system` can be set to that parameter. `System.name` comes last."""
    names = [] if system.is_built_in else list(get_declared_parameters(system.system_class))
    return {f"{prefix}{name}": name for prefix in ("", f"{system.name.replace('-', '_')}.") for name in names}


def bind_parameters(systems: Sequence[NamedSystem], settings: Settings) -> tuple[list[NamedSystem], Settings]:
    """Move the parameter values of `settings` to the `systems` that declare them, and return both."""
    known_names = [name for system in systems for name in get_parameter_names(system)]
    if unknown_name := next((name for name in settings.parameters if name not in known_names), None):
        choices = dict.fromkeys([*(name for name in known_names if "." not in name), *SETTING_TYPES])
        raise ParameterError(f"settings: there is no `{unknown_name}`; choose from {', '.join(choices)}")
    values = {**{name: getattr(settings, name) for name in settings.assigned_names}, **settings.parameters}
    bound_systems = []
    for system in systems:
        declared = get_declared_parameters(system.system_class)
        changes = {
            name: parse_parameter(declared[name], values[alias])
            for alias, name in get_parameter_names(system).items()
            if alias in values
        }
        bound_systems.append(bound := system.with_parameters(changes) if changes else system)
        check_required_parameters(bound.name, bound.system_class, dict(bound.parameters))
    return bound_systems, replace(settings, parameters={}, assigned_names=frozenset())


def create_system(
    named_system: NamedSystem,
    settings: Settings,
    analysis_cache: AnalysisCache,
    dataset: Sequence[Answer],
    severity: float = 0.0,
) -> System:
    """Instantiate `named_system` on `dataset`, which must hold no human judgements."""
    context = (settings, analysis_cache, dataset) if takes_context(named_system.system_class) else ()
    if named_system.instance is not None:
        system = copy(named_system.instance)
    else:
        system = named_system.system_class(*context, **named_system.parameters)
    # A frozen dataclass refuses attribute assignment.
    vars(system).update(
        settings=settings,
        analysis_cache=analysis_cache,
        dataset=dataset,
        code_digest=named_system.code,
        parameter_digests=dict(named_system.parameter_digests),
    )
    if "severity" not in system.parameter_digests:
        vars(system)["severity"] = severity
    if settings.triples and "triples" in system.uses:
        vars(system)["triple_overrides"] = read_triples(settings.triples)
    return system

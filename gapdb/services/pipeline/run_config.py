"""Everything besides the data that a run's results depend on, and the signature that identifies a run."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import Connection

from gapdb.domain.corpus import Answer
from gapdb.domain.runs import Version
from gapdb.domain.settings import Settings
from gapdb.services.pipeline.system_factory import bind_parameters, find_system
from gapdb.store.analyses import find_latest_fit
from gapdb.store.labels import has_custom_labels
from gapdb.store.severities import load_severity
from gapdb.systems.registry import DEFAULT_SYSTEM, NamedSystem, list_installed_systems
from gapdb.util.hashing import compute_digest
from gapdb.util.version import VERSION


@dataclass(frozen=True)
class RunConfig:
    system: NamedSystem
    settings: Settings
    fitted_on: str = ""
    """The dataset version that the system's fitted component comes from."""
    severity: float = 0.0
    has_custom_labels: bool = False
    """Whether the dataset has a gold label other than the three standard ones."""

    @cached_property
    def chosen(self) -> str:
        """JSON of the system's settings and parameters that differ from their defaults, for `runs.settings`."""
        overrides = self.settings.get_overrides({*self.system.system_class.uses, "seed"})
        return json.dumps(overrides | self.system.get_parameter_overrides())

    @cached_property
    def digest(self) -> str:
        system, system_class = self.system, self.system.system_class
        resources = system_class.get_resource_signature(self.settings)
        optional_values = {
            "severity": self.severity,
            "parameters": system.parameter_digests,
            "custom_labels": self.has_custom_labels,
        }
        return compute_digest(
            (VERSION, system.name, system.code, system_class.version, resources),
            self.chosen,
            self.settings.get_signature(*system_class.uses),
            self.fitted_on,
            *((name, value) for name, value in optional_values.items() if value),
        )

    def get_signature(self, version: Version, review_count: int) -> str:
        return compute_digest(self.digest, version.content_digest, review_count)[:16]


def resolve_run_config(
    connection: Connection, version: Version, system: NamedSystem, settings: Settings, refit: bool = False
) -> RunConfig:
    """Return the configuration of `system` on `version`. A component fitted earlier is reused, unless `refit`."""
    [system], settings = bind_parameters([system], settings)
    settings = system.system_class.resolve_settings(settings)
    fitted_on = ""
    if (fit_digest := system.system_class.get_fit_digest(settings)) is not None:
        earlier_fit = None if refit else find_latest_fit(connection, version.dataset_id, fit_digest)
        fitted_on = earlier_fit or f"{version.number}/{version.content_digest}"
    severity = (
        load_severity(connection, version.dataset_id).severity
        if system.is_built_in and system.system_class.learns
        else 0.0
    )
    return RunConfig(system, settings, fitted_on, severity, has_custom_labels(connection, version.id))


def find_applicable_systems(answers: Sequence[Answer]) -> list[NamedSystem]:
    """Return the systems that can be measured on `answers`, or the default system if none can."""
    is_judged = {
        "gaps": any(answer.gaps is not None for answer in answers),
        "marks": any(answer.mark is not None or answer.marks for answer in answers),
        "labels": any(answer.label for answer in answers),
    }
    # `embedding` downloads a model of its own, which a teacher's quiz must not need.
    has_raters = any(answer.marks for answer in answers)
    names = [name for name in list_installed_systems() if name != "embedding" or has_raters]
    systems = [system for system in map(find_system, names) if any(map(is_judged.get, system.system_class.gives))]
    return systems or [find_system(DEFAULT_SYSTEM)]

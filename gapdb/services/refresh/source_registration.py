"""Registers sources with their options, and removes registrations."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from sqlalchemy import Connection

from gapdb.domain.errors import NotFoundError, ParameterError
from gapdb.domain.settings import Settings
from gapdb.models.base import get_utc_now
from gapdb.services.ingestion.reading import ReadOptions, build_missing_source_error
from gapdb.services.pipeline.runner import Pipeline
from gapdb.services.pipeline.system_factory import bind_parameters, find_system
from gapdb.services.refresh.options import RefreshRequest
from gapdb.services.refresh.source_discovery import SourceItem, list_table_files
from gapdb.sources.datasets.registry import DATASETS
from gapdb.sources.downloads import is_url, redact_url
from gapdb.sources.expectation_files import read_expectations
from gapdb.store import registrations as store
from gapdb.store.alerts import delete_alert, format_item_subject
from gapdb.store.database import Database
from gapdb.store.registrations import Feed, Registration
from gapdb.systems.registry import NamedSystem

logger = logging.getLogger(__name__)

PATH_OPTIONS = ("key", "data", "expectations")


def resolve_location(source: str | Path) -> str:
    return str(source) if is_url(source) or source in DATASETS else str(Path(source).expanduser().resolve())


def serialize_settings(settings: Settings) -> dict[str, Any]:
    """Return the values that were assigned or are not at their defaults, for JSON and with absolute paths."""
    assigned = {
        name: value for name in sorted(settings.assigned_names) if (value := getattr(settings, name)) is not None
    }
    return {
        name: str(Path(value).resolve()) if isinstance(getattr(settings, name, None), Path) else value
        for name, value in (assigned | settings.get_overrides(field.name for field in fields(Settings))).items()
    }


def resolve_registered_systems(options: Mapping[str, Any]) -> tuple[list[NamedSystem], Settings]:
    """Return the systems in a registration's `options`, and its settings without the systems' own parameters.

    Those may be secrets, and settings become flow parameters.
    """
    systems = [find_system(specifier) for specifier in options.get("systems", ())]
    return bind_parameters(systems, Settings().with_values(options.get("settings", {})))


def register_sources(
    database: Database, sources: Sequence[str | Path], options: Mapping[str, Any], accept: bool, refit: bool
) -> RefreshRequest:
    """Register `sources`, and return the request that refreshes every source. Empty `options` stay as registered."""
    options = {name: value for name, value in options.items() if value not in (None, (), [], {})}
    if options.get("name") and len(sources) > 1:
        raise ParameterError(f"a dataset name applies to exactly one source, not to {len(sources)}")
    if "systems" in options:
        options["systems"] = [_resolve_system_specifier(specifier) for specifier in options["systems"]]
    if options.get("expectations") == "off":
        options["expectations"] = ""
    elif "expectations" in options:
        read_expectations(_resolve_option_path("expectations", options["expectations"]))
    with database.begin_write() as connection:
        names = [_register_source_or_item(connection, source, options) for source in sources]
        registrations = store.load_registrations(connection).values()
        for registration in registrations:
            if "data" in options and registration.kind == "public":
                register_source(connection, registration.location, {"data": options["data"]})
    if not registrations:
        raise NotFoundError("no source is registered; name a dataset, a file, a directory of exports or a URL")
    all_names = [registration.location for registration in registrations]
    return RefreshRequest(accept=names if accept else (), refit=(names or all_names) if refit else ())


def redact_request(request: RefreshRequest) -> RefreshRequest:
    """Return `request` with display names in place of URLs, for use as flow parameters."""
    return RefreshRequest(
        **{
            field: [redact_url(name) if is_url(name) else name for name in names]
            for field, names in asdict(request).items()
        }
    )


def forget_sources(database: Database, sources: Sequence[str | Path]) -> None:
    """Delete the registration of each source, or the state of a file that is missing from its directory."""
    with database.begin_write() as connection:
        for source in sources:
            if (source_id := find_registration_id(connection, source)) is not None:
                name = store.load_registrations(connection)[source_id].display_name
                store.delete_registration(connection, source_id)
            else:
                name = _forget_missing_file(connection, resolve_location(source))
            logger.info("%s is no longer refreshed. What was stored from it stays.", name)


def find_registration_id(connection: Connection, source: str | Path) -> int | None:
    """Find `source` by its location, or by its display name if that is unique."""
    registrations, location = store.load_registrations(connection).items(), resolve_location(source)
    source_ids = [source_id for source_id, registration in registrations if registration.location == location] or [
        source_id for source_id, registration in registrations if registration.display_name == location
    ]
    return source_ids[0] if len(source_ids) == 1 else None


def ensure_registered(database: Database, source: str) -> str:
    """Register `source` without options unless it is registered, and return its location."""
    with database.begin_write() as connection:
        source_id = register_source(connection, source, {})
        return store.load_registrations(connection)[source_id].location


def register_source(connection: Connection, source: str | Path, options: Mapping[str, Any]) -> int:
    """Merge `options` into the registered ones, dropping those that are empty, and return the registration's id."""
    source_id = find_registration_id(connection, source)
    registration = store.load_registrations(connection)[source_id] if source_id else _build_registration(source)
    if options.get("name") and registration.kind == "folder":
        raise ParameterError("a directory takes no dataset name, since each of its files is named after itself")
    merged = {name: value for name, value in (json.loads(registration.options) | dict(options)).items() if value}
    for name in merged.keys() & options.keys() & set(PATH_OPTIONS):
        merged[name] = str(_resolve_option_path(name, merged[name]))
    if options.get("settings") or options.get("systems"):
        resolve_registered_systems(merged)  # raises for an unknown setting or a missing parameter
    return store.save_registration(connection, replace(registration, options=json.dumps(merged, sort_keys=True)))


def compute_content_digests(sources: Sequence[str | Path], options: ReadOptions) -> dict[int, str]:
    """Return the digests by source index. An unreadable source has none, and its reader reports the error."""
    items = {
        index: SourceItem("", source if isinstance(source, str) and source in DATASETS else Path(source), options)
        for index, source in enumerate(sources)
    }
    try:
        return {
            index: item.compute_content_digest()
            for index, item in items.items()
            if isinstance(item.source, str) or item.source.is_file()
        }
    except (OSError, BadZipFile):
        return {}


def register_run_sources(
    pipeline: Pipeline, sources: Sequence[str | Path], options: ReadOptions, content_digests: Mapping[int, str]
) -> None:
    """Register the sources of a finished `pipeline`, so that a refresh follows them."""
    with pipeline.database.begin_write() as connection:
        for index, content_digest in content_digests.items():
            values, dataset_id = asdict(options), pipeline.versions[index].dataset_id
            if find_registration_id(connection, sources[index]) is None:
                values["systems"] = [system.name for system in pipeline.systems]
            source_id = register_source(connection, sources[index], values)
            name = store.load_registrations(connection)[source_id].display_name
            feed, now = store.load_feeds(connection, source_id).get(name), get_utc_now()
            if not feed or feed.problem or (feed.content_digest, feed.dataset_id) != (content_digest, dataset_id):
                feed = Feed(name, dataset_id, content_digest, refreshed_at=now, changed_at=now)
                store.save_feed(connection, source_id, feed)


def _build_registration(source: str | Path) -> Registration:
    location = resolve_location(source)
    if is_url(source):
        return Registration(location, redact_url(location), "url")
    if source in DATASETS:
        return Registration(location, location, "public")
    if not (path := Path(location)).exists():
        raise build_missing_source_error(source)
    # A directory of SemEval's XML files is one dataset; any other is watched.
    is_watched = path.is_dir() and (bool(list_table_files(path)) or not any(path.rglob("*.xml")))
    return Registration(location, location, "folder" if is_watched else "file")


def _register_source_or_item(connection: Connection, source: str | Path, options: Mapping[str, Any]) -> str:
    """Return the location of `source`. A file of a watched directory gets no registration of its own."""
    location = resolve_location(source)
    registrations = store.load_registrations(connection).values()
    directories = {Path(registration.location) for registration in registrations if registration.kind == "folder"}
    if Path(location).parent not in directories or not Path(location).is_file():
        source_id = register_source(connection, source, options)
        return store.load_registrations(connection)[source_id].location
    if options:
        raise ParameterError(f"{source} is in a watched directory; give the options to the directory")
    return location


def _forget_missing_file(connection: Connection, path: str) -> str:
    for source_id in store.load_registrations(connection):
        if (feed := store.load_feeds(connection, source_id).get(path)) and feed.outcome == "missing":
            store.delete_feed(connection, source_id, path)
            delete_alert(connection, format_item_subject(source_id, path))
            return path
    raise NotFoundError("that is neither a registered source nor a missing file of one", operation="status")


def _resolve_option_path(option: str, value: str | Path) -> Path:
    if not (path := Path(value).expanduser().resolve()).exists():
        raise NotFoundError(f"the {option} path {value} does not exist", parameter=option)
    if option == "expectations" and not path.is_file():
        raise ParameterError(f"the {option} path {value} is not a file", parameter=option)
    return path


def _resolve_system_specifier(specifier: str) -> str:
    """Raise if `specifier` names no system, and make a predictions file's path absolute."""
    is_predictions_file = not find_system(specifier).is_built_in and Path(specifier).is_file()
    return resolve_location(Path(specifier)) if is_predictions_file else specifier

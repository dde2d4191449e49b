"""Switches a quiz between `keypoints` and `cascade` with a language model on this machine."""

import json
from dataclasses import dataclass

from gapdb.domain.settings import Settings
from gapdb.services.database import Database
from gapdb.services.datasets import find_current_version
from gapdb.services.ingestion.marking import Watcher, mark_quiz
from gapdb.services.pipeline.system_factory import find_system
from gapdb.services.review.marking_system import get_marking_choice
from gapdb.systems.registry import CASCADE_SYSTEM, DEFAULT_SYSTEM, get_default_system_name

ENDPOINT_SETTINGS = ("llm_url", "llm_model", "student_text_leaves_machine")


@dataclass(frozen=True)
class CascadeStatus:
    system: str
    url: str
    model: str
    is_remote_allowed: bool


def get_cascade_status(database: Database, dataset_id: int) -> CascadeStatus:
    choice = get_marking_choice(database, dataset_id)
    url, model, is_remote_allowed = map(json.loads(choice.settings).get, ENDPOINT_SETTINGS)
    return CascadeStatus(choice.system, url or "", model or "", bool(is_remote_allowed))


def resolve_cascade_settings(database: Database, dataset_id: int, url: str, model: str) -> Settings:
    """Return the quiz's settings with the loopback endpoint `url`, or with no endpoint if `url` is blank.

    A blank `model` is looked up on the server.
    """
    choice = get_marking_choice(database, dataset_id)
    stored = json.loads(choice.settings) if choice.system in (DEFAULT_SYSTEM, CASCADE_SYSTEM) else {}
    values = {name: value for name, value in stored.items() if name not in ENDPOINT_SETTINGS}
    if not url.strip():
        return Settings().with_values(values)
    values |= {"llm_url": url} | ({"llm_model": model.strip()} if model.strip() else {})
    return find_system(CASCADE_SYSTEM).system_class.resolve_settings(Settings().with_values(values))


def apply_cascade_settings(
    database: Database, dataset_id: int, settings: Settings, watcher: Watcher | None = None
) -> int:
    """Mark the quiz with `settings`, and return `dataset_id`. If marking fails, the quiz keeps its system and marks."""
    version = find_current_version(database, dataset_id)
    mark_quiz(database, version, get_default_system_name(settings), settings, watcher)
    return dataset_id

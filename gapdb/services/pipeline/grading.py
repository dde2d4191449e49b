"""Collects a system's suggestions for a batch under every protocol, and stores them in one transaction."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gapdb.domain.corpus import LABELS, Answer
from gapdb.domain.errors import InputError
from gapdb.domain.suggestions import HELD_OUT_PROTOCOLS, Grade, Suggestion
from gapdb.services.pipeline.jobs import EntryBatch, Job
from gapdb.services.pipeline.suggestion_checks import build_score_records, normalize_suggestion, uses_standard_labels
from gapdb.store.suggestions import save_suggestions
from gapdb.systems.folds import Fold, generate_folds
from gapdb.util.console import pluralize

logger = logging.getLogger(__name__)


def grade_batch(job: Job, batch: EntryBatch) -> None:
    entry_ids = {entry.answer.name: entry.id for entry in batch}
    grades: list[Grade] = []
    records: dict[int, list[Any]] = {}
    analyses = {}
    abstention_count = 0
    for protocol, answer, suggestion in _generate_suggestions(job, batch):
        entry_id = entry_ids[answer.name]
        values = suggestion.points, suggestion.label, suggestion.doubt, suggestion.reason, suggestion.reference
        grades.append(Grade(entry_id, protocol, *values))
        if protocol in HELD_OUT_PROTOCOLS:
            records[entry_id] = [*suggestion.gaps, *suggestion.details, *build_score_records(suggestion)]
            analyses[entry_id] = suggestion.analyses
            abstention_count += suggestion.is_abstention
    system_name, dataset = job.config.system.name, job.version.dataset
    if batch and not records:
        raise InputError(f"{system_name} has no prediction for any answer of {dataset}; check the answer ids")
    if unmarked_count := len(batch) - len(records) + abstention_count:
        answers = pluralize(unmarked_count, "answer")
        logger.info("%s has no prediction for %s of %s, which its metrics leave out.", system_name, answers, dataset)
    with job.database.begin_write(f"suggestions of run {job.run.id}") as connection:
        save_suggestions(connection, job.run.id, job.version.dataset_id, grades, records, analyses)


def _generate_suggestions(job: Job, batch: EntryBatch) -> Iterator[tuple[str, Answer, Suggestion]]:
    """Yield each protocol, answer and validated suggestion. A system that does not learn receives each answer once."""
    system, config = job.get_system(batch), job.config
    answers = [entry.answer for entry in batch]
    suggestions: dict[str, Suggestion | None] = {}

    def request_suggestions(fold: Fold) -> dict[str, Suggestion | None]:
        targets = [answer for answer in fold.targets if system.learns or answer.name not in suggestions]
        examples = fold.examples if system.learns else []
        if config.has_custom_labels and uses_standard_labels(config.system):
            examples = [example if example.label in LABELS else replace(example, label=None) for example in examples]
        if config.severity:
            system.severity = 0.0 if fold.protocol == "zero-shot" else config.severity
        results = list(system.suggest(targets, examples)) if targets else []
        if len(results) != len(targets):
            raise InputError(f"{config.system.name} gave {len(results)} suggestions for {len(targets)} answers")
        return {
            answer.name: None if result is None else normalize_suggestion(result, answer, config)
            for answer, result in zip(targets, results, strict=True)
        }

    for fold in generate_folds(answers, system.learns, config.settings.seed, system.get_training_families()):
        suggestions |= request_suggestions(fold)
        for answer in fold.targets:
            if suggestion := suggestions[answer.name]:
                yield fold.protocol, answer, suggestion

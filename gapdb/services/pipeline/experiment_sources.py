"""Reads the sources of `gapdb run` and `gapdb sweep`, and renames their labels and splits."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from gapdb.domain.corpus import LABELS, TRAIN, Answer
from gapdb.domain.errors import ParameterError
from gapdb.services.annotation.annotations import GAP_DATASET_SUFFIX, build_annotated_source
from gapdb.services.database import Database, DatabaseTarget
from gapdb.services.ingestion.reading import ReadOptions, Source, read_quiz, read_source
from gapdb.sources.dataframes import read_dataframe
from gapdb.sources.datasets.registry import DATASETS
from gapdb.store.versions import get_current_version

logger = logging.getLogger(__name__)

DATAFRAME_NAME = "dataframe"
MAX_LISTED_VALUES = 12
DEFAULT_SPLIT_NAMES = {"training": TRAIN}

SourceSpecifier = Any
"""A path, a dataset's name or a pandas DataFrame."""


@dataclass(frozen=True)
class SourceSelection:
    specifiers: Sequence[SourceSpecifier]
    options: ReadOptions
    labels: Mapping[Any, str] = field(default_factory=dict)
    """New labels, by the source's label."""
    splits: Mapping[Any, str] = field(default_factory=dict)

    @property
    def distinct_specifiers(self) -> list[SourceSpecifier]:
        return list({item if _is_path(item) else id(item): item for item in self.specifiers}.values())

    @property
    def is_refreshable(self) -> bool:
        """Whether a refresh can read the same answers from the paths and `options` alone."""
        return all(map(_is_path, self.specifiers)) and not (self.labels or self.splits)


def read_sources(selection: SourceSelection, db: DatabaseTarget) -> list[Source]:
    specifiers, options = selection.distinct_specifiers, selection.options
    if not specifiers:
        raise ParameterError("give one or more sources")
    if options.name and len(specifiers) > 1:
        raise ParameterError(f"the name {options.name} is for one source, and {len(specifiers)} were given")
    if sum(not _is_path(specifier) for specifier in specifiers) > 1:
        raise ParameterError("give one DataFrame in each call, each with a name of its own", parameter="name")
    sources = [_read_source(specifier, options, db) for specifier in specifiers]
    answers = [answer for source in sources for answer in source.batch.answers]
    labels = _normalize_mapping("labels", selection.labels, {answer.label for answer in answers})
    splits = _normalize_mapping("splits", selection.splits, {answer.split for answer in answers})
    sources = [_rename_values(source, labels, DEFAULT_SPLIT_NAMES | splits) for source in sources]
    for source in sources:
        _log_custom_values(source)
    return sources


def _is_path(specifier: SourceSpecifier) -> bool:
    return isinstance(specifier, (str, PathLike))


def _read_source(specifier: SourceSpecifier, options: ReadOptions, db: DatabaseTarget) -> Source:
    if not _is_path(specifier):
        return read_quiz(Path(DATAFRAME_NAME), [read_dataframe(specifier, options.name or DATAFRAME_NAME)], options)
    if not str(specifier).endswith(GAP_DATASET_SUFFIX) or specifier in DATASETS or Path(specifier).exists():
        return read_source(specifier, options)
    # `QUIZ-gaps` names the gaps that were annotated on a stored quiz.
    with Database(db, create=False) as database, database.begin_read() as connection:
        version = get_current_version(connection, str(specifier).removesuffix(GAP_DATASET_SUFFIX))
        return build_annotated_source(connection, version)


def _normalize_mapping(parameter: str, mapping: Mapping[Any, str], values: set[str | None]) -> dict[str, str]:
    """Spell `mapping` as the readers spell cells, and check that each of its keys is in `values`."""

    def normalize_value(value: object) -> str:
        text = str(value).strip().casefold()
        return re.sub(r"[\s_]+", "-", text) if parameter == "splits" else text

    normalized = {normalize_value(old): normalize_value(new) for old, new in mapping.items()}
    if unknown := sorted(normalized.keys() - values):
        raise ParameterError(f'"{unknown[0]}" is not among the {parameter} of the data: {_format_values(values)}')
    return normalized


def _rename_values(source: Source, labels: Mapping[str, str], splits: Mapping[str, str]) -> Source:
    def rename_answer(answer: Answer) -> Answer:
        if answer.label not in labels and answer.split not in splits:
            return answer
        label, split = labels.get(answer.label or "", answer.label), splits.get(answer.split or "", answer.split)
        return replace(answer, label=label or None, split=split or None)

    return replace(source, batch=replace(source.batch, answers=list(map(rename_answer, source.batch.answers))))


def _log_custom_values(source: Source) -> None:
    labels = {answer.label for answer in source.batch.answers} - {None}
    splits = {answer.split for answer in source.batch.answers} - {None}
    if not labels <= set(LABELS):
        logger.info(
            "%s has its own labels (%s). The systems that give only %s are scored on labels once these are mapped.",
            source.name,
            _format_values(labels),
            ", ".join(LABELS),
        )
    if splits == {TRAIN} and all(answer.split for answer in source.batch.answers):
        logger.info("Every answer of %s is in the split %s, which is never scored.", source.name, TRAIN)
    elif len(splits) > 1 and TRAIN not in splits:
        logger.info(
            "None of the splits of %s (%s) is named %s, so all are scored, in folds by question.",
            source.name,
            _format_values(splits),
            TRAIN,
        )


def _format_values(values: set[str | None]) -> str:
    names = sorted(filter(None, values))
    return ", ".join(names[:MAX_LISTED_VALUES]) + ", ..." * (len(names) > MAX_LISTED_VALUES) or "there are none"

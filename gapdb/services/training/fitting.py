"""Fits the learned parts of `keypoints`: again from the public data, or to a user's own."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.domain.corpus import MAX_ANSWER_CHARACTERS, TRAIN, Answer
from gapdb.domain.errors import DependencyError, InputError, ParameterError
from gapdb.domain.settings import Settings
from gapdb.services.database import Database, DatabaseTarget, get_database_path
from gapdb.services.ingestion.reading import ReadOptions, read_source
from gapdb.sources.datasets.origins import ensure_dataset_files
from gapdb.sources.datasets.registry import read_public_dataset
from gapdb.sources.tables import read_text
from gapdb.sources.validation import validate_batch
from gapdb.store.corpus_reader import load_entries
from gapdb.store.versions import load_current_versions
from gapdb.systems.keypoints import checkpoint
from gapdb.systems.keypoints.system import KeyPoints
from gapdb.systems.keypoints.training.graded import read_graded_classes
from gapdb.systems.keypoints.training.heads import HeadExample, fit_heads
from gapdb.systems.keypoints.training.written import read_written_answers
from gapdb.util.console import pluralize
from gapdb.util.hashing import assign_fold
from gapdb.util.iteration import split_chunks

logger = logging.getLogger(__name__)

COMPLETE_FROM, INCOMPLETE_UP_TO = 0.9, 0.7
FOLD_COUNT = 5
GAP_SETS = ("unt-gaps-full", "scientsbank-gaps", "beetle-gaps")
MARKED_DATASET_WEIGHTS = {"saf": 2.5, "stita": 8.0}
"""The datasets with marks whose licences allow shipping weights that were fitted to them.

The weights make each count about as much as SemEval in the score head.
"""
WRITTEN_SCORE_WEIGHT = 0.15
PROSE_FILE = "word2vec-corpus/wikiArticles.txt"


def train_checkpoint(
    output_directory: Path,
    sources: Sequence[str | Path],
    data_directory: Path | None,
    with_adapter: bool,
    seed: int,
    target: DatabaseTarget,
) -> None:
    datasets = [_load_answers(source, data_directory, target) for source in sources]
    output_directory.mkdir(parents=True, exist_ok=True)
    if sources:
        fit_checkpoint(datasets, output_directory, with_adapter, seed)
    else:
        rebuild_shipped_checkpoint(output_directory, data_directory, with_adapter, seed)


def rebuild_shipped_checkpoint(
    output_directory: Path, data_directory: Path | None, with_adapter: bool, seed: int
) -> None:
    """The adapter sees no question of the gap sets or of the marked datasets, and the heads none of the adapter's."""
    gap_families = {
        answer.question.family for name in GAP_SETS for answer in read_public_dataset(name, data_directory).answers
    }
    semeval = [
        answer
        for name in ("scientsbank", "beetle")
        for answer in read_public_dataset(name, data_directory).answers
        if answer.split == TRAIN
    ]
    if with_adapter:
        _, [prose_path] = ensure_dataset_files([PROSE_FILE], data_directory)
        adapter_answers = [answer for answer in semeval if answer.question.family not in gap_families]
        _import_recipe().train_shipped_adapter(
            adapter_answers, read_text(prose_path), output_directory / checkpoint.ADAPTER_FILE, seed
        )
    public_sets = [_analyze([answer for answer in semeval if answer.question.family in gap_families], output_directory)]
    for name, weight in MARKED_DATASET_WEIGHTS.items():
        answers = [
            answer for answer in read_public_dataset(name, data_directory).answers if answer.split in (None, TRAIN)
        ]
        public_sets.append([replace(example, score_weight=weight) for example in _analyze(answers, output_directory)])
    examples = [example for examples in public_sets for example in examples]
    behaviour_cases = _analyze(read_written_answers(), output_directory)
    written = [*behaviour_cases, *analyze_graded_classes(output_directory)]
    examples += [replace(example, score_weight=WRITTEN_SCORE_WEIGHT) for example in written]
    # A copy without a dataset serves all its questions, those of its test splits included.
    held_out_sets = [
        {example.answer.question.family for example in examples} for examples in (*public_sets, behaviour_cases)
    ]
    copies = fit_heads(examples, held_out_sets)
    for name in MARKED_DATASET_WEIGHTS:
        families = {answer.question.family for answer in read_public_dataset(name, data_directory).answers}
        copies = [
            replace(copy, families=copy.families | families) if copy.families & families else copy for copy in copies
        ]
    checkpoint.write_heads(output_directory, copies)


def analyze_graded_classes(checkpoint_directory: Path | None) -> list[HeadExample]:
    """Return the model-written classes that were kept from the adapter, with their verdicts."""
    labelled = {
        answer.name: (answer, graded, verdicts)
        for graded in read_graded_classes(held_out=True)
        for answer, (_, verdicts, _) in zip(graded.build_answers(), graded.answers, strict=True)
    }
    examples = []
    for example in _analyze([answer for answer, *_ in labelled.values()], checkpoint_directory):
        _, graded, verdicts = labelled[example.answer.name]
        examples.append(replace(example, verdicts=graded.map_verdicts(verdicts, example.evidence.points)))
    return examples


def fit_checkpoint(datasets: Sequence[Sequence[Answer]], output_directory: Path, with_adapter: bool, seed: int) -> None:
    """Continue from the shipped parts. Test splits are not used."""
    usable_datasets = [
        [
            _derive_label(answer)
            for answer in answers
            if answer.is_judged and answer.split in (None, TRAIN) and len(answer.text) <= MAX_ANSWER_CHARACTERS
        ]
        for answers in datasets
    ]
    if not any(usable_datasets):
        raise InputError("there is nothing to learn from: no answer has a mark, a label or gaps")
    if with_adapter:
        # One fold of the questions is kept from the adapter, so that the heads see it as new questions will.
        adapter_answers = [
            answer
            for answers in usable_datasets
            for answer in answers
            if answer.label and assign_fold(answer.question.family, FOLD_COUNT, seed + 1)
        ]
        if not adapter_answers:
            raise ParameterError("too few questions have clear marks to train an adapter; fit the heads alone")
        _import_recipe().train_from_shipped(adapter_answers, output_directory / checkpoint.ADAPTER_FILE, seed)
    adapter_families = checkpoint.read_adapter_families(checkpoint.get_adapter_path(output_directory))
    examples = [
        example
        for answers in usable_datasets
        for example in _analyze(
            [answer for answer in answers if answer.question.family not in adapter_families], output_directory
        )
    ]
    logger.info("Fitting the heads to %s", pluralize(len(examples), "answer"))
    families, shipped = {example.answer.question.family for example in examples}, checkpoint.read_heads(None)
    folds = [{family for family in families if assign_fold(family, FOLD_COUNT) == fold} for fold in range(FOLD_COUNT)]
    checkpoint.write_heads(output_directory, [*fit_heads(examples, folds, shipped[0]), *shipped[1:]])


def _load_answers(source: str | Path, data_directory: Path | None, target: DatabaseTarget) -> list[Answer]:
    """Return the answers of the file `source` or, if there is no such file, of the stored quiz of that name."""
    if not Path(source).exists() and Path(get_database_path(target) or "").exists():
        with Database(target) as database, database.begin_read() as connection:
            if version := load_current_versions(connection).get(str(source)):
                return [entry.answer for entry in load_entries(connection, version)]
    return validate_batch(read_source(source, ReadOptions(data=data_directory)).batch).answers


def _derive_label(answer: Answer) -> Answer:
    """Gaps or a clear mark stand in for a label. A middling mark does not say whether the reference is met."""
    if answer.label:
        return answer
    score = float(not answer.gaps) if answer.gaps is not None else (answer.mark or 0.0) / answer.key.max_points
    return replace(
        answer, label="correct" if score >= COMPLETE_FROM else "incorrect" if score <= INCOMPLETE_UP_TO else None
    )


def _import_recipe() -> ModuleType:
    try:
        from gapdb.systems.keypoints.training import recipe
    except ImportError as error:
        raise DependencyError('training an adapter needs PyTorch; in the clone, run pip install ".[train]"') from error
    return recipe


def _analyze(answers: Sequence[Answer], checkpoint_directory: Path | None) -> list[HeadExample]:
    """Anomalous answers are left out, since rules deal with them."""
    examples = []
    for chunk in split_chunks(answers, 500):
        evidence = KeyPoints(
            Settings(parts=checkpoint_directory), AnalysisCache(), [answer.strip_judgements() for answer in chunk]
        ).evidence
        examples += [
            HeadExample(answer, evidence[answer.name]) for answer in chunk if not evidence[answer.name].profile.oddity
        ]
    return examples

"""Scores the stored suggestions of a finished run again, on a selection of its answers."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection

from gapdb.domain.corpus import Answer
from gapdb.domain.runs import Run
from gapdb.domain.suggestions import Gap, Grade
from gapdb.metrics.scoring import BOOTSTRAP_SAMPLE_COUNT, Scorer
from gapdb.store.scores import load_gap_matches, load_scores
from gapdb.store.suggestions import load_results


def has_gap_scores(connection: Connection, run: Run) -> bool:
    return bool(load_scores(connection, "gap_scores", [run.id], {"subset": "all"}))


def load_grades(connection: Connection, run: Run, entry_ids: set[int] | None = None) -> list[Grade]:
    """Return the grades of `run`: at least those of `entry_ids`."""
    return [grade for grades in load_results(connection, run.id, Grade, entry_ids).values() for grade in grades]


def build_scorer(
    connection: Connection,
    run: Run,
    answers: Mapping[int, Answer],
    grades: Iterable[Grade],
    seed: int = 0,
    sample_count: int = BOOTSTRAP_SAMPLE_COUNT,
) -> Scorer:
    """`answers` is by entry id. Grades of other entries are ignored."""
    if not has_gap_scores(connection, run):
        return Scorer(answers, grades, None, [], seed, sample_count)
    stored_gaps = load_results(connection, run.id, Gap, answers.keys())
    gaps = {entry_id: [gap.gap for gap in entry_gaps] for entry_id, entry_gaps in stored_gaps.items()}
    return Scorer(answers, grades, gaps, load_gap_matches(connection, run.id), seed, sample_count)

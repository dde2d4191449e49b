"""Tests the differences between runs, pair by pair, on the answers that both runs of a pair graded."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

from sqlalchemy import Connection

from gapdb.domain.corpus import AVERAGE, TEACHER, Answer
from gapdb.domain.errors import NotFoundError, ParameterError
from gapdb.domain.reports import Comparison, Rows
from gapdb.domain.runs import Run
from gapdb.domain.suggestions import HELD_OUT_PROTOCOLS, Gap, Grade
from gapdb.exports.notebook import DisplayedComparison
from gapdb.metrics.scoring import INTERVAL_METRICS, KEY_COLUMNS, Scorer
from gapdb.metrics.significance import apply_holm_correction, run_paired_bootstrap, run_paired_t_test
from gapdb.services.reporting.rescoring import build_scorer, load_grades
from gapdb.store.corpus_reader import load_entries
from gapdb.store.database import Database
from gapdb.store.runs import get_run, load_current_runs, load_latest_runs
from gapdb.store.scores import load_scores
from gapdb.store.suggestions import load_results
from gapdb.store.versions import get_current_version, get_version

EXAMPLE_COUNT = 5
ANSWER_SCORES = {
    "gap_scores": ("gaps_per_answer", "f1", "F1"),
    "grade_scores": (
        "grades_per_answer",
        "((scaled - human_scaled) * coalesce(common_max_points, 1)) ^ 2",
        "squared error",
    ),
    "label_scores": ("labels_per_answer", "(label = human_label)::DOUBLE", "accuracy"),
}
"""By table of scores: the relation with a row per answer, the expression of the answer's score, and its name."""


@dataclass(frozen=True)
class RunPair:
    names: tuple[str, str]
    runs: tuple[Run, Run]


def compare_systems(
    database: Database, names: Sequence[str], dataset: str | None, filters: Mapping[str, str], seed: int
) -> Comparison:
    """Compare every pair of `names`, each a system's name or a run id.

    `filters` may set subset, protocol, rater and split.
    """
    if len(names) < 2:
        raise ParameterError(f"a comparison needs two or more systems or run ids, not {len(names)}")
    with database.begin_read() as connection:
        comparison = compare_runs(connection, _find_run_pairs(connection, names, dataset), filters, seed)
    if not comparison.differences:
        scope = ", ".join(f"{name} = {value}" for name, value in filters.items())
        cause = f" where {scope}" if scope else ": one may give only marks and another only gaps"
        raise NotFoundError(f"{' and '.join(names)} have no metric in common{cause}")
    return comparison


def compare_runs(
    connection: Connection,
    pairs: Iterable[RunPair],
    filters: Mapping[str, str],
    seed: int,
    example_count: int = EXAMPLE_COUNT,
) -> Comparison:
    """Holm's correction is applied over the pairs, for each dataset, scope and metric."""
    comparison = DisplayedComparison([], [], [])
    answers_by_version: dict[int, dict[int, Answer]] = {}
    for pair in pairs:
        if not (keys := list(_select_score_keys(connection, pair.runs, filters))):
            continue
        if (version_id := pair.runs[0].version_id) not in answers_by_version:
            entries = load_entries(connection, get_version(connection, version_id))
            answers_by_version[version_id] = {entry.id: entry.answer for entry in entries}
        answers = answers_by_version[version_id]
        scorers = _build_paired_scorers(connection, pair.runs, answers, seed)
        for table, key in keys:
            if not (differences := list(_compute_differences(table, key, scorers))):
                continue
            scope = {
                "dataset": pair.runs[0].dataset,
                "scope": " ".join(key.values()),
                "system_a": pair.names[0],
                "system_b": pair.names[1],
            }
            t_test, entry_ids = _compare_answer_scores(table, key, scorers)
            comparison.differences.extend(scope | difference for difference in differences)
            comparison.t_tests.append(scope | t_test)
            comparison.answers.extend(
                scope | _describe_answer(connection, table, key, pair.runs, entry_id, answers[entry_id])
                for entry_id in entry_ids[:example_count]
            )
    _add_holm_column(comparison.differences, "metric", "p_bootstrap")
    _add_holm_column(comparison.t_tests, "per_question", "p_two_tailed")
    return comparison


def _find_run_pairs(connection: Connection, names: Sequence[str], dataset: str | None) -> list[RunPair]:
    """A system's name selects its current run or, if it has none at default settings, its latest."""
    dataset_id = get_current_version(connection, dataset).dataset_id if dataset else None
    candidates = (*load_latest_runs(connection, dataset_id), *load_current_runs(connection, dataset_id))
    runs = list({(run.dataset, run.system): run for run in candidates}.values())
    runs_by_name = {}
    for name in names:
        matches = [get_run(connection, int(name))] if name.isdecimal() else [run for run in runs if run.system == name]
        if not matches or matches[0].status != "finished":
            systems = ", ".join(dict.fromkeys(run.system for run in runs)) or "none"
            raise NotFoundError(f'"{name}" has no finished run; the systems that have one: {systems}')
        runs_by_name[name] = matches
    pairs = []
    for first_name, second_name in dict.fromkeys(combinations(names if len(runs_by_name) == 1 else runs_by_name, 2)):
        name_pairs = [
            RunPair((first_name, second_name), (first, second))
            for first in runs_by_name[first_name]
            for second in runs_by_name[second_name]
            if first.version_id == second.version_id
        ]
        if not name_pairs:
            raise NotFoundError(
                f"{first_name} and {second_name} have not been run on the same version of any dataset", operation="run"
            )
        pairs += name_pairs
    return sorted(pairs, key=lambda pair: pair.runs[0].version_id)


def _select_score_keys(
    connection: Connection, runs: tuple[Run, Run], filters: Mapping[str, str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the table and key of each row of scores that both `runs` have and that passes `filters`."""
    for table, columns in KEY_COLUMNS.items():
        first_keys, second_keys = (
            {tuple(row[column] for column in columns) for row in load_scores(connection, table, [run.id])}
            for run in runs
        )
        keys = [dict(zip(columns, values, strict=True)) for values in sorted(first_keys & second_keys)]
        raters = {key.get("rater") for key in keys}
        defaults = {"subset": "all", "protocol": "unseen"}
        if raters & {TEACHER, AVERAGE}:
            defaults["rater"] = TEACHER if TEACHER in raters else AVERAGE
        if "split" in filters and "split" not in columns:
            defaults["subset"] = f"split={filters['split']}"
        required = {**defaults, **filters}
        yield from ((table, key) for key in keys if all(required.get(name, key[name]) == key[name] for name in key))


def _build_paired_scorers(
    connection: Connection, runs: tuple[Run, Run], answers: Mapping[int, Answer], seed: int
) -> list[Scorer]:
    """Keep a grade only if the other run has its counterpart, so that both are scored on the same answers."""
    first_grades, second_grades = (
        {(grade.entry_id, grade.protocol): grade for grade in load_grades(connection, run)} for run in runs
    )
    shared_ids = {entry_id for entry_id, _ in first_grades} & {entry_id for entry_id, _ in second_grades}
    shared_answers = {entry_id: answer for entry_id, answer in answers.items() if entry_id in shared_ids}
    return [
        build_scorer(connection, run, shared_answers, _mask_unpaired_grades(grades, other_grades), seed)
        for run, grades, other_grades in (
            (runs[0], first_grades, second_grades),
            (runs[1], second_grades, first_grades),
        )
    ]


def _mask_unpaired_grades(
    grades: Mapping[tuple[int, str], Grade], other_grades: Mapping[tuple[int, str], Grade]
) -> Iterator[Grade]:
    """Points pair under the same protocol, and labels and gaps under either held-out protocol."""
    abstained_ids = _find_abstentions(grades.values()) | _find_abstentions(other_grades.values())
    for (entry_id, protocol), grade in grades.items():
        if protocol in HELD_OUT_PROTOCOLS and entry_id in abstained_ids:
            continue
        counterpart = other_grades.get((entry_id, protocol))
        points = grade.points if counterpart and counterpart.points is not None else None
        yield Grade(entry_id, protocol, points, grade.label, None, "")


def _find_abstentions(grades: Iterable[Grade]) -> set[int]:
    """Return the entries with a reason but no points or label, in a run that gives points or labels."""
    held_out = [grade for grade in grades if grade.protocol in HELD_OUT_PROTOCOLS]
    empty_grades = [grade for grade in held_out if grade.points is None and grade.label is None]
    return {grade.entry_id for grade in empty_grades if grade.reason and len(empty_grades) < len(held_out)}


def _compute_differences(table: str, key: dict[str, str], scorers: list[Scorer]) -> Iterator[dict[str, Any]]:
    first_draws, second_draws = (scorer.compute_draws(table, key) for scorer in scorers)
    for metric in INTERVAL_METRICS[table] if first_draws and second_draws else ():
        first, second = ([draw[metric] for draw in draws] for draws in (first_draws, second_draws))
        difference = run_paired_bootstrap(first, second, first_draws[0]["questions"])
        yield {"metric": metric, "n": first_draws[0]["n"], "a": first[0], "b": second[0], **asdict(difference)}


def _compare_answer_scores(table: str, key: dict[str, str], scorers: list[Scorer]) -> tuple[dict[str, Any], list[int]]:
    """Return the t-test over the questions' means, and the entries whose scores differ, largest difference first."""
    relation, expression, score_name = ANSWER_SCORES[table]
    condition = " AND ".join(f"{column} = ?" for column in key)

    def fetch_means(scorer: Scorer, unit: str) -> Rows:
        source = f"{relation} JOIN subsets USING (run_id, entry_id) WHERE {condition}"
        return scorer.fetch_rows(
            f"SELECT {unit}, avg({expression}) AS mean FROM {source} GROUP BY 1 ORDER BY 1", *key.values()
        )

    question_means = [[row["mean"] for row in fetch_means(scorer, "question")] for scorer in scorers]
    statistic, p_value = run_paired_t_test(*question_means)
    answer_pairs = zip(*(fetch_means(scorer, "entry_id") for scorer in scorers), strict=True)
    distances = sorted((-abs(first["mean"] - second["mean"]), first["entry_id"]) for first, second in answer_pairs)
    t_test = {"per_question": score_name, "questions": len(question_means[0]), "t": statistic, "p_two_tailed": p_value}
    return t_test, [entry_id for distance, entry_id in distances if distance]


def _describe_answer(
    connection: Connection, table: str, key: dict[str, str], runs: tuple[Run, Run], entry_id: int, answer: Answer
) -> dict[str, Any]:
    def load_suggestion(run: Run) -> object:
        if table == "gap_scores":
            return [gap.gap for gap in load_results(connection, run.id, Gap, [entry_id])[entry_id]]
        grades = {grade.protocol: grade for grade in load_grades(connection, run, {entry_id})}
        if table == "grade_scores":
            return grades[key["protocol"]].points
        return (grades.get("train") or grades["unseen"]).label

    human_judgements = {
        "gap_scores": list(answer.gaps or ()),
        "label_scores": answer.label,
        "grade_scores": {**dict(answer.marks), TEACHER: answer.teacher_mark}.get(key.get("rater", "")),
    }
    return {
        "answer_id": answer.name,
        "answer": answer.text,
        "human": human_judgements[table],
        "a": load_suggestion(runs[0]),
        "b": load_suggestion(runs[1]),
    }


def _add_holm_column(rows: Rows, metric_column: str, p_column: str) -> None:
    families = defaultdict(list)
    for row in rows:
        families[row["dataset"], row["scope"], row[metric_column]].append(row)
    for family in families.values():
        for row, p_value in zip(family, apply_holm_correction([row[p_column] for row in family]), strict=True):
            row["p_holm"] = p_value

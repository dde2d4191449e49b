"""Runs the .sql files of this package over one run's suggestions and the human judgements."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from arro3.core import Array, Table

from gapdb.domain.corpus import Answer
from gapdb.domain.reports import Rows
from gapdb.domain.suggestions import Grade
from gapdb.metrics.fairness import compute_fairness_scores
from gapdb.metrics.sql_files import DERIVED_RELATIONS, read_query
from gapdb.util.duck import build_arrow_batch, connect_sandboxed_duckdb

BOOTSTRAP_SAMPLE_COUNT = 1000
KEY_COLUMNS = {
    "gap_scores": ("subset",),
    "grade_scores": ("protocol", "subset", "rater"),
    "label_scores": ("split", "subset"),
}
"""By table of scores: the columns that identify a row of a run."""
INTERVAL_METRICS = {
    "gap_scores": ("f1", "balanced_accuracy"),
    "grade_scores": ("pearson", "rmse", "qwk"),
    "label_scores": ("macro_f1",),
}
INPUT_COLUMNS: dict[str, dict[str, type]] = {
    "scored_answers": {
        "entry_id": int,
        "question": int,
        "assignment": str,
        "standard": bool,
        "split": str,
        "max_points": float,
        "human_label": str,
        "human_gaps": int,
        "teacher_points": float,
    },
    "entry_groups": {"entry_id": int, "name": str, "value": str},
    "human_marks": {"entry_id": int, "rater": str, "points": float},
    "grades": {"entry_id": int, "protocol": str, "points": float, "label": str, "doubt": float, "reason": str},
    "gaps": {"entry_id": int},
    "gap_matches": {"entry_id": int, "position": int, "human_position": int, "rouge_f1": float},
}
"""The relations that the files read. Those that belong to a run also get a constant `run_id`."""
CORPUS_RELATIONS = ("entry_groups", "human_marks")


class Scorer:
    """The metrics of one run. `answers` and `gaps` are by entry id; `gaps` is None for a system that gives none."""

    def __init__(
        self,
        answers: Mapping[int, Answer],
        grades: Iterable[Grade],
        gaps: Mapping[int, Sequence[str]] | None,
        matches: Rows,
        seed: int = 0,
        sample_count: int = BOOTSTRAP_SAMPLE_COUNT,
    ) -> None:
        self.question_names = sorted({answer.question.name for answer in answers.values()})
        question_indexes = {name: index for index, name in enumerate(self.question_names)}
        relations: dict[str, Iterable[Sequence[Any]]] = {
            "scored_answers": (
                (
                    entry_id,
                    question_indexes[answer.question.name],
                    answer.question.assignment,
                    answer.question.standard,
                    answer.split,
                    answer.key.max_points,
                    answer.label,
                    None if gaps is None or answer.gaps is None else len(answer.gaps),
                    answer.teacher_mark,
                )
                for entry_id, answer in answers.items()
            ),
            "entry_groups": ((entry_id, *group) for entry_id, answer in answers.items() for group in answer.groups),
            "human_marks": ((entry_id, *mark) for entry_id, answer in answers.items() for mark in answer.marks),
            "grades": ([getattr(grade, name) for name in INPUT_COLUMNS["grades"]] for grade in grades),
            "gaps": ((entry_id,) for entry_id, texts in (gaps or {}).items() for _ in texts),
            "gap_matches": ([match[name] for name in INPUT_COLUMNS["gap_matches"]] for match in matches),
        }
        # One thread adds in one order, so the same run gives the same digits.
        self._connection = connect_sandboxed_duckdb(threads=1)
        for name, rows in relations.items():
            self._connection.register("input_rows", Table.from_batches([build_arrow_batch(INPUT_COLUMNS[name], rows)]))
            run_column = "" if name in CORPUS_RELATIONS else ", 0 AS run_id"
            self._connection.execute(f"CREATE TABLE {name} AS SELECT *{run_column} FROM input_rows")
        self._connection.register("draws", _draw_questions(len(self.question_names), sample_count, seed))
        for name in DERIVED_RELATIONS:
            self._connection.execute(f"CREATE TABLE {name} AS {read_query(name)}")

    def compute_tables(self) -> dict[str, Rows]:
        """Return the rows to store, by table name."""
        tables = {name: self.compute_scores(name) for name in KEY_COLUMNS}
        tables |= {name: self.fetch_rows(read_query(name)) for name in ("grade_cells", "label_cells", "review_curves")}
        return tables | {"fairness_scores": compute_fairness_scores(self.fetch_rows(read_query("fairness_cells")))}

    def compute_scores(self, table: str) -> Rows:
        """Return each metric of `table` on draw 0, with the middle 95% of its values over the other draws."""
        keys = ", ".join(KEY_COLUMNS[table])
        bounds = ", ".join(
            f"quantile_cont({metric}, {quantile}) FILTER (draw > 0) AS {metric}_{suffix}"
            for metric in INTERVAL_METRICS[table]
            for suffix, quantile in (("low", 0.025), ("high", 0.975))
        )
        return self.fetch_rows(
            f"""WITH drawn AS MATERIALIZED ({read_query(table)}),
            bounds AS (SELECT {keys}, {bounds} FROM drawn GROUP BY {keys} HAVING max(questions) > 1)
            SELECT * EXCLUDE (draw, questions) FROM drawn LEFT JOIN bounds USING ({keys})
            WHERE draw = 0 ORDER BY {keys}"""
        )

    def compute_draws(self, table: str, key: Mapping[str, str]) -> Rows:
        """Return the row `key` of `table` in every draw. Scorers with the same questions and seed share their draws."""
        condition = " AND ".join(f"{name} = ?" for name in key)
        return self.fetch_rows(f"SELECT * FROM ({read_query(table)}) WHERE {condition} ORDER BY draw", *key.values())

    def partition_by_question(self, subset: str) -> None:
        """Restrict `all` to the answers of `subset`, and replace the other subsets by one per question.

        A question's subset is named by its index in `question_names`. Labels are pooled over the splits.
        """
        self._connection.execute("UPDATE labels_per_answer SET split = 'all'")
        self._connection.execute(
            """CREATE OR REPLACE TABLE subsets AS
            SELECT run_id, entry_id, unnest(['all', question::TEXT]) AS subset
            FROM subsets JOIN scored_answers USING (run_id, entry_id)
            WHERE subsets.subset = ?""",
            [subset],
        )

    def fetch_rows(self, query: str, *parameters: object) -> Rows:
        result = self._connection.execute(query, parameters)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def _draw_questions(question_count: int, sample_count: int, seed: int) -> Table:
    """Return how often each draw holds each question. Draw 0 holds each once."""
    weights = np.ones((sample_count + 1, question_count), np.int32)
    if question_count:
        probabilities = np.full(question_count, 1 / question_count)
        weights[1:] = np.random.default_rng(seed).multinomial(question_count, probabilities, sample_count)
    draw, question = np.nonzero(weights)
    return Table.from_pydict(
        {"draw": Array(draw.copy()), "question": Array(question.copy()), "weight": Array(weights[draw, question])}
    )

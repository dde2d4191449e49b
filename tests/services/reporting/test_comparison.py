from typing import ClassVar

import pytest
from factories import query_rows, write_csv
from reporting_helpers import BASELINES, ROWS, store_quiz
from scipy import stats

import gapdb
from gapdb.domain.errors import NotFoundError, ParameterError
from gapdb.metrics.significance import apply_holm_correction

pytestmark = pytest.mark.usefixtures("scored_quiz")


def select_rows(rows, **filters):
    return [row for row in rows if filters.items() <= row.items()]


def test_a_pair_agrees_with_the_stored_metrics_and_with_scipy():
    comparison = gapdb.compare("word-overlap", "no-gaps")
    [rmse] = select_rows(comparison.differences, metric="rmse")
    stored = dict(query_rows("SELECT system, rmse FROM grade_metrics WHERE protocol = 'unseen' AND subset = 'all'"))
    assert (rmse["a"], rmse["b"]) == pytest.approx((stored["word-overlap"], stored["no-gaps"]))
    assert rmse["p_holm"] == rmse["p_bootstrap"]
    frame = gapdb.sql("FROM grade_predictions JOIN answer_texts USING (answer_id) WHERE protocol = 'unseen'")
    marks = {f"{row[0]}/{row[1]}": row[6] for row in ROWS if row[6] != ""}
    frame["error"] = ((frame.points - frame.answer_id.map(marks)) / frame.max_points) ** 2
    errors = frame.pivot_table("error", "question_id", "system")
    [t_test] = select_rows(comparison.t_tests, per_question="squared error")
    expected = stats.ttest_rel(errors["word-overlap"], errors["no-gaps"])
    assert (t_test["t"], t_test["p_two_tailed"]) == pytest.approx(tuple(expected))
    assert [row["answer_id"] for row in comparison.answers if "teacher" in row["scope"]][:3] == [
        "s3/Q1",
        "s2/Q2",
        "s3/Q2",
    ]


def test_every_pair_is_tested_and_corrected():
    comparison = gapdb.compare(*BASELINES, "no-gaps")
    rows = select_rows(comparison.differences, metric="f1")
    assert [(row["system_a"], row["system_b"]) for row in rows] == [
        ("word-overlap", "no-gaps"),
        ("word-overlap", "all-gaps"),
        ("no-gaps", "all-gaps"),
    ]
    assert [row["p_holm"] for row in rows] == apply_holm_correction([row["p_bootstrap"] for row in rows])
    t_tests = select_rows(comparison.t_tests, per_question="F1")
    assert min(row["p_holm"] for row in t_tests) == pytest.approx(3 * min(row["p_two_tailed"] for row in t_tests))


def test_a_run_does_not_differ_from_itself():
    comparison = gapdb.compare("word-overlap", 1)
    assert {(row["difference"], row["p_bootstrap"]) for row in comparison.differences} == {(0, 1)}
    assert comparison.answers == []


class Abstainer(gapdb.System):
    gives: ClassVar = {"marks", "labels", "gaps"}

    def suggest(self, answers, examples):
        abstention = gapdb.Suggestion(reason="invalid reply")
        return [abstention if "thinks" in answer.text else gapdb.Suggestion(0, "incorrect") for answer in answers]


def test_only_the_answers_that_both_graded_are_compared():
    predictions = write_csv("partial.csv", [["answer_id", "points"], ["s1/Q1", 2], ["s2/Q1", 0], ["s1/Q2", 4]])
    store_quiz(systems=[predictions, Abstainer])
    differences = gapdb.compare("no-gaps", "partial", "Abstainer").differences
    assert {(row["system_a"], row["system_b"], row["n"]) for row in differences} == {
        ("no-gaps", "partial", 3),
        ("no-gaps", "Abstainer", 7),
        ("partial", "Abstainer", 3),
    }
    [rmse] = select_rows(differences, system_b="partial", metric="rmse")
    assert rmse["a"] == pytest.approx((0.25 / 3) ** 0.5)


@pytest.mark.parametrize(
    ("systems", "filters", "error", "message"),
    [
        (["no-gaps"], {}, ParameterError, "two or more"),
        (["no-gaps", "nobody"], {}, NotFoundError, '"nobody" has no finished run'),
        (["no-gaps", 10**30], {}, NotFoundError, "there is no run"),
        (["no-gaps", "all-gaps"], {"subset": "school=east"}, NotFoundError, "in common where subset = school=east"),
    ],
)
def test_an_impossible_comparison_names_its_cause(systems, filters, error, message):
    with pytest.raises(error, match=message):
        gapdb.compare(*systems, **filters)

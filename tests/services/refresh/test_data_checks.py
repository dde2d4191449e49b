"""The checks that hold a version back, and their stored results."""

import json
import os
import time
from pathlib import Path

import pytest
from factories import EXAMPLE, grade_with_overlap, invoke_cli, query_rows, read_csv, write_csv, write_plain_quiz
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp

import gapdb
from gapdb.services.ingestion.quality_gates import compute_ks_distance
from gapdb.services.refresh.options import RefreshRequest
from gapdb.services.refresh.refresher import Refresher
from gapdb.store.database import Database

OVERLAP = {"systems": ["word-overlap"]}
CLASS = [(f"s{number}", f"It pumps blood, says pupil {number}.") for number in range(9)]
FAILED_CHECKS = "SELECT DISTINCT check_name FROM check_results WHERE NOT success ORDER BY 1"
SAMPLES = st.lists(st.sampled_from([0, 0.25, 0.5, 1]), min_size=2, max_size=30)


def get_states(statuses):
    return [(status.dataset, status.version, status.status) for status in statuses]


def append_row(path, row):
    write_csv(path, [*read_csv(path), row])


def write_marked_quiz(marks):
    answers = [(f"s{number}", f"It pumps {number} litres.", mark) for number, mark in enumerate(marks)]
    return write_plain_quiz("quiz.csv", *answers, more=["teacher_mark"])


def test_a_new_file_with_20_of_28_marks_above_the_maximum_is_held_back(db):
    header, *rows = read_csv(EXAMPLE)
    for row in rows[:20]:
        row[header.index("teacher_mark")] = "99"
    [status] = gapdb.refresh(write_csv("quiz.csv", [header, *rows]), **OVERLAP)
    assert (status.status, query_rows("FROM datasets")) == ("failed", [])
    assert "row 2: a mark is above max_points (and 19 more)" in status.problem
    failed = (
        "SELECT check_name, version, round(observed_value, 3), unexpected_count FROM check_results WHERE NOT success"
    )
    assert query_rows(f"{failed} ORDER BY 1") == [
        ("mark_within_max_points", None, None, 20),
        ("rejected_share", None, 0.714, None),
    ]
    assert get_states(gapdb.refresh("quiz.csv", accept=True)) == [("quiz", 1, "ok")]
    write_csv("quiz.csv", [header, *rows, ["late", *rows[-1][1:]]])  # the accepted failures no longer count
    assert get_states(gapdb.refresh()) == [("quiz", 2, "ok")]
    assert query_rows(
        "SELECT outcome, category, rows_added, rows_rejected FROM refresh_history ORDER BY attempt_id"
    ) == [
        ("failed", "held_back", 8, 20),
        ("ok", None, 8, 20),
        ("ok", None, 1, 20),
    ]
    result_counts = "SELECT version, count(*) FROM check_results WHERE check_name = 'answer_id_unique' GROUP BY 1"
    assert query_rows(f"{result_counts} ORDER BY 1") == [(1, 1), (2, 1), (None, 1)]


def test_a_new_file_of_blank_answers_is_held_back_and_one_bad_row_is_not():
    write_plain_quiz("in/blank.csv", *CLASS[:3], *((name, "") for name, _ in CLASS[3:]))
    append_row(write_plain_quiz("in/typo.csv", *CLASS), ["x", "Q2", "Why?", "So.", "0", "No."])
    assert get_states(gapdb.refresh("in", **OVERLAP)) == [(None, None, "failed"), ("typo", 1, "ok")]
    assert query_rows(FAILED_CHECKS) == [("blank_share",), ("max_points_range",)]


def test_the_results_of_an_import_outside_a_refresh_are_stored():
    grade_with_overlap(EXAMPLE)
    assert query_rows("SELECT DISTINCT dataset, version, attempt_id, success, row_count FROM check_results") == [
        ("quiz", 1, None, True, 28)
    ]


@pytest.mark.parametrize(
    ("damage", "problem", "category"),
    [
        (lambda: write_plain_quiz("a.csv", *CLASS[:5]), "answer_ratio is 0.556; expected at least 0.667", "held_back"),
        (
            lambda: write_plain_quiz("a.csv", *CLASS[:5], *((name, "") for name, _ in CLASS[5:])),
            "answer_ratio",
            "held_back",
        ),
        (
            lambda: append_row("a.csv", ["x", "Q2", "Why?", "So.", "five", "No."]),
            'row 11: max_points is "five"',
            "held_back",
        ),
        (lambda: Path("a.csv").write_text(""), "is empty", "unreadable"),
        (lambda: Path("a.csv").unlink(), "No such file", "unreachable"),
    ],
)
def test_a_damaged_source_keeps_its_last_version_and_stops_no_other(damage, problem, category):
    gapdb.refresh(write_plain_quiz("a.csv", *CLASS), write_plain_quiz("b.csv", *CLASS), **OVERLAP)
    damage()
    write_plain_quiz("b.csv", *CLASS, ("late", "It beats."))
    result = invoke_cli("refresh")
    assert (result.exit_code, "--accept" in result.stderr) == (1, category == "held_back")
    result = invoke_cli("status", "--format", "json")
    assert result.exit_code == 1 and problem in json.loads(result.stdout)[0]["problem"]
    assert get_states(gapdb.status()) == [("a", 1, "failed"), ("b", 2, "ok")]
    assert query_rows("SELECT count(*) FROM grade_predictions WHERE dataset = 'a'") == [(9,)]
    if category == "held_back":
        assert get_states(gapdb.refresh("a.csv", accept=True))[0] == ("a", 2, "ok")
    else:
        write_plain_quiz("a.csv", *CLASS)
        assert get_states(gapdb.refresh())[0] == ("a", 1, "ok")
    assert query_rows("SELECT category FROM refresh_history WHERE outcome = 'failed'") == [(category,)]


def test_accepting_a_digest_does_not_accept_later_content():
    gapdb.refresh(write_plain_quiz("quiz.csv", *CLASS), **OVERLAP)
    write_plain_quiz("quiz.csv", *CLASS[:5])
    [status] = gapdb.refresh()
    for answer_count, expected in ((2, ("quiz", 1, "failed")), (5, ("quiz", 2, "ok"))):
        write_plain_quiz("quiz.csv", *CLASS[:answer_count])
        with Database() as database:
            Refresher(database, request=RefreshRequest(accept=[status.held_digest])).refresh_all()
        assert get_states(gapdb.status()) == [expected]


@pytest.mark.parametrize(
    ("new_marks", "expected_status"),
    [([0] * 30, "failed"), ([0, 0.1, 0.2] * 10, "failed"), ([2, 2, 2] * 2 + [0, 1, 2] * 8 + [1] * 5, "ok")],
)
def test_the_mark_distribution_is_compared_with_the_last_version(new_marks, expected_status):
    gapdb.refresh(write_marked_quiz([0, 1, 2] * 10), systems=["no-gaps"])
    write_marked_quiz(new_marks)
    assert gapdb.refresh()[0].status == expected_status
    assert query_rows(FAILED_CHECKS) == [("mark_shift",)] * (expected_status == "failed")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(SAMPLES, SAMPLES)
def test_the_ks_distance_equals_scipys(first, second):
    assert compute_ks_distance(first, second) == pytest.approx(ks_2samp(first, second, method="asymp").statistic)


def test_a_source_is_stale_until_its_content_changes(db):
    two_days_ago = (time.time() - 2 * 86_400,) * 2
    os.utime(write_plain_quiz("in/old.csv", *CLASS), (0, 0))
    os.utime(write_plain_quiz("in/quiz.csv", *CLASS), two_days_ago)
    assert [status.status for status in gapdb.refresh("in", stale_after="3d", **OVERLAP)] == ["ok", "ok"]
    assert invoke_cli("refresh", "--stale-after", "1d").exit_code == 1
    Path("in/quiz.csv").touch()
    assert [status.problem for status in gapdb.refresh()] == [
        None,
        "the source has not changed for 2d; the limit is 1d",
    ]
    assert [status.status for status in gapdb.refresh(stale_after="off")] == ["ok", "ok"]
    write_plain_quiz("in/new.csv", *CLASS)
    assert [status.status for status in gapdb.refresh(stale_after="1d")] == ["ok"] * 3
    assert query_rows("SELECT success FROM check_results WHERE scope = 'source' ORDER BY attempt_id") == [
        (True,),
        (False,),
        (False,),
        (True,),
    ]


def test_a_users_expectations_gate_warn_and_change_limits(db):
    Path("checks.yml").write_text(
        """
limits: {min_answer_ratio: 0.1}
expectations:
  - {name: ids, type: expect_column_values_to_match_regex, kwargs: {column: student, regex: '^s[0-9]$'}}
  - {type: expect_table_row_count_to_be_between, kwargs: {min_value: 5}, severity: warning}
  - {type: expect_column_distinct_values_to_be_in_set, kwargs: {column: answer, value_set: [x]}, severity: warning}
"""
    )
    gapdb.refresh(write_plain_quiz("quiz.csv", *CLASS), expectations="checks.yml", **OVERLAP)
    write_plain_quiz("quiz.csv", *CLASS[:3])
    assert get_states(gapdb.refresh()) == [("quiz", 2, "ok")]
    warning = "SELECT success, observed_value FROM check_results WHERE check_name LIKE '%row_count%' AND version = 2"
    assert query_rows(warning) == [(False, 3)]
    write_plain_quiz("quiz.csv", *CLASS[:3], ("Zebedee", "It beats."))
    assert gapdb.refresh()[0].problem == "held back: ids failed on 1 of 4 rows"
    assert not any(word in str(query_rows("FROM check_results")) for word in ("Zebedee", "pumps"))
    assert get_states(gapdb.refresh("quiz.csv", expectations="off")) == [("quiz", 3, "ok")]


def test_new_expectations_apply_to_an_unchanged_file_without_importing_it_again():
    gapdb.refresh(write_plain_quiz("quiz.csv", *CLASS), **OVERLAP)
    gapdb.delete("quiz", "s0")
    suite = {"name": "suite", "expectations": [{"type": "expect_table_row_count_to_equal", "kwargs": {"value": 30}}]}
    Path("suite.json").write_text(json.dumps(suite, indent="\t"), "utf-8-sig")
    assert gapdb.refresh("quiz.csv", expectations="suite.json")[0].status == gapdb.refresh()[0].status == "failed"
    assert gapdb.refresh("quiz.csv", accept=True)[0].status == gapdb.refresh()[0].status == "ok"
    assert query_rows("SELECT count(*) FROM students") == [(8,)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a mapping"),
        ("expectations: [", "checks.yml: while parsing"),
        ("expectation: []", 'unknown key "expectation"'),
        ("limits: {max_blank_share: half}", "expected a number"),
        ("expectations: [{type: expect_miracles}]", "not a valid expectation"),
        ("expectations: [{type: expect_column_values_to_be_unique}]", "column"),
        ("expectations: [{type: expect_column_values_to_be_unique, kwargs: {column: pupil}}]", 'the column "pupil"'),
        ("expectations: [{type: expect_column_values_to_be_unique, kwargs: {column: student, most: 1}}]", "most"),
    ],
)
def test_an_invalid_expectations_file_is_explained(content, message):
    Path("checks.yml").write_text(content)
    result = invoke_cli("refresh", EXAMPLE, "--expectations", "checks.yml")
    assert result.exit_code == 1 and message in result.stderr


def test_deleting_a_student_erases_the_messages_that_may_quote_them():
    gapdb.refresh(write_plain_quiz("quiz.csv", *CLASS), **OVERLAP)
    append_row("quiz.csv", ["s0", "Q2", "Why?", "So.", "xylophone", "No."])
    assert "xylophone" in gapdb.refresh()[0].problem
    gapdb.delete("quiz", "s0")
    for relation in ("refresh_history", "refresh_rejections", "source_status", "alerts"):
        assert "xylophone" not in str(query_rows(f"FROM {relation}"))
    assert query_rows("SELECT outcome FROM refresh_history ORDER BY attempt_id") == [("ok",), ("failed",)]

"""A single refresh: what it reads, stores and runs."""

import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from factories import (
    EXAMPLE,
    EXPORTS,
    KEY,
    PLAIN,
    invoke_cli,
    query_rows,
    read_csv,
    write_csv,
    write_plain_quiz,
)
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from run_results import load_run_results
from sqlalchemy import text

import gapdb
from gapdb.domain.schedules import parse_schedule
from gapdb.services.pipeline import batch_processing
from gapdb.services.refresh import item_refresh
from gapdb.store.database import Database

OVERLAP = {"systems": ["word-overlap"]}
CLASS = [(f"s{number}", f"It pumps blood, says pupil {number}.") for number in range(9)]
HEADER, *ROWS = (row[: len(PLAIN)] for row in read_csv(EXAMPLE))
HISTORY = (
    "SELECT outcome, rows_added, rows_changed, rows_removed, rows_rejected FROM refresh_history ORDER BY attempt_id"
)


def get_states(statuses):
    return [(status.dataset, status.version, status.status) for status in statuses]


def test_an_unchanged_source_is_not_read_and_a_changed_one_makes_a_version(db, monkeypatch):
    assert get_states(gapdb.refresh(write_plain_quiz("quiz.csv", *CLASS), **OVERLAP)) == [("quiz", 1, "ok")]
    with monkeypatch.context() as patch:
        patch.setattr(item_refresh, "read_source", None)
        patch.setattr(item_refresh, "Pipeline", None)
        assert get_states(gapdb.refresh()) == [("quiz", 1, "ok")]
    write_plain_quiz("quiz.csv", *CLASS[2:], ("s0", "It makes bile."), ("new", "It beats."))
    graded_names = []

    def record_batch(job, batch):
        graded_names.extend(entry.answer.name for entry in batch)
        batch_processing.grade_batch(job, batch)

    monkeypatch.setitem(batch_processing.STEPS, "grade", record_batch)
    assert get_states(gapdb.refresh()) == [("quiz", 2, "ok")]
    assert graded_names == ["s0/Q1", "new/Q1"]
    grade_counts = "SELECT version, count(*) FROM grades JOIN run_list USING (run_id) GROUP BY 1 ORDER BY 1"
    assert query_rows(grade_counts) == [(1, 9), (2, 9)]
    assert query_rows(HISTORY) == [("ok", 9, 0, 0, 0), ("unchanged", None, None, None, None), ("ok", 1, 1, 1, 0)]


EDITS = st.tuples(
    st.sampled_from(["change", "add", "remove", "rekey", "mark"]), st.integers(0, 99), st.sampled_from(ROWS)
)


def apply_edit(table, kind, number, other_row):
    row = table[number % len(table)]
    if kind == "change":
        row[5] = f"{other_row[5]} Plants absorb light."
    elif kind == "add":
        table.append([f"new {len(table)} {number} {other_row[0]}", *row[1:5], other_row[5], ""])
    elif kind == "remove":
        table.remove(row)
    elif kind == "mark":
        row[6] = number % 2
    else:
        for question_row in (candidate for candidate in table if candidate[1] == row[1]):
            question_row[3] = other_row[3]


@settings(max_examples=2, phases=[Phase.generate])
@given(st.lists(st.lists(EDITS, min_size=3, max_size=5), min_size=1, max_size=2))
def test_a_refresh_equals_a_full_run_with_the_same_fit(new_database, edit_rounds):
    systems, table = ["keypoints", "fa-b", "system-i", "rte-2"], [[*row, ""] for row in ROWS[:12]]
    options = {"name": "quiz", "accept": True, "db": (db := new_database())}
    gapdb.refresh(write_csv("quiz.csv", [[*HEADER, "teacher_mark"], *table]), systems=systems, **options)
    for edits in edit_rounds:
        for edit in edits:
            apply_edit(table, *edit)
        [status] = gapdb.refresh(write_csv("quiz.csv", [[*HEADER, "teacher_mark"], *table]), **options)
        assert status.problem is None
    gapdb.copy(full_run_db := new_database(), db=db)
    with Database(full_run_db) as database, database.begin_write() as connection:
        connection.execute(text("UPDATE feeds SET runs_digest = ''"))
        for rows in ("runs", "analyses WHERE id NOT IN (SELECT analysis_id FROM fits)"):
            connection.execute(text(f"DELETE FROM {rows}"))
    gapdb.refresh(db=full_run_db)
    assert load_run_results(db) == load_run_results(full_run_db)
    counts = (
        "SELECT count(DISTINCT system), count(*) FROM grades JOIN run_list USING (run_id) WHERE protocol = 'unseen'"
    )
    assert query_rows(counts, full_run_db) == [(4, 4 * len(table))]


def test_the_clusters_are_kept_until_a_refit():
    gapdb.refresh(write_csv("quiz.csv", [HEADER, *ROWS]), systems=["fa-e"])
    write_csv("quiz.csv", [HEADER, *ROWS, ["new", *ROWS[0][1:5], "The plant swallows the sunlight."]])
    gapdb.refresh()
    analysis_kinds = (
        "SELECT kind FROM predicate_clusters JOIN analyses ON id = analysis_id WHERE predicate = 'swallows'"
    )
    assert query_rows(analysis_kinds) == [("nearest-cluster",)]
    assert query_rows("SELECT left(fitted_on, 1) FROM fits") == [("1",)]
    gapdb.refresh(refit=True)
    gapdb.refresh("quiz.csv", systems=["fa-e", "fa-t"])
    assert query_rows("SELECT left(fitted_on, 1) FROM fits ORDER BY 1") == [("1",), ("2",)]
    used_fits = "SELECT DISTINCT run_id, left(fitted_on, 1) FROM run_analyses JOIN fits USING (analysis_id) ORDER BY 1"
    assert query_rows(used_fits) == [(1, "1"), (2, "1"), (3, "2"), (4, "2")]


def test_a_changed_predictions_file_is_scored_again_and_so_is_its_earlier_content():
    def refresh_with_points(points, *sources, **options):
        write_csv("model.csv", [["answer_id", "points"], *([f"{name}/Q1", points] for name, _ in CLASS)])
        assert get_states(gapdb.refresh(*sources, **options)) == [("quiz", 1, "ok")]
        return query_rows("SELECT DISTINCT system, points FROM grade_predictions")

    assert refresh_with_points(1, write_plain_quiz("quiz.csv", *CLASS), systems=["model.csv"]) == [("model", 1)]
    assert refresh_with_points(2) == [("model", 2)]
    assert refresh_with_points(1) == [("model", 1)]
    Path("model.csv").unlink()
    assert get_states(gapdb.refresh()) == [("quiz", 1, "failed")]


def test_a_watched_directory(db):
    Path("in").mkdir()
    assert get_states(gapdb.refresh("in", **OVERLAP)) == [(None, None, "waiting")]
    shutil.copy(EXPORTS / "moodle_responses.csv", "in/week1.csv")
    assert "key" in gapdb.refresh()[0].problem
    shutil.copy(KEY, "in/Week1-key.csv")
    for name in ("~$week1.xlsx", ".hidden.csv", "notes.txt"):
        Path("in", name).write_text("junk")
    os.utime(write_plain_quiz("in/week2.csv", *CLASS), (0, 0))
    write_plain_quiz("in/week2 (1).csv", *CLASS, ("late", "It beats."))
    gapdb.refresh()
    gapdb.export("marks", "in/marks.xlsx", "week2")
    assert get_states(gapdb.refresh()) == [("week1", 1, "ok"), ("week2", 2, "ok"), ("week2", 2, "ok")]
    assert query_rows("SELECT count(*) FROM answer_texts WHERE dataset = 'week2'") == [(10,)]
    Path("in").rename("unmounted")
    assert get_states(gapdb.refresh())[0] == (None, None, "failed")
    Path("unmounted").rename("in")
    assert [status.status for status in gapdb.refresh()] == ["ok"] * 3


def test_a_file_that_disappears_is_reported_until_it_returns_or_is_forgotten():
    for name in ("in/a.csv", "in/b.csv", "in/b (1).csv"):
        write_plain_quiz(name, *CLASS)
    gapdb.refresh("in", **OVERLAP)
    Path("in/a.csv").rename("a.csv")
    Path("in/b (1).csv").unlink()  # its dataset still has a file
    result = invoke_cli("refresh")
    assert result.exit_code == 0 and "a.csv: the file has disappeared" in result.stderr
    assert get_states(gapdb.refresh()) == [("a", 1, "missing"), ("b", 1, "ok")]
    assert query_rows("SELECT dataset FROM refresh_history WHERE outcome = 'missing'") == [("a",)]
    Path("a.csv").rename("in/a.csv")
    assert get_states(gapdb.refresh()) == [("a", 1, "ok"), ("b", 1, "ok")]
    Path("in/a.csv").unlink()
    gapdb.refresh()
    gapdb.forget("in/a.csv")
    assert get_states(gapdb.refresh()) == [("b", 1, "ok")]
    assert query_rows("SELECT count(*) FROM datasets") == [(2,)]


def test_an_unchanged_file_undoes_no_deletion(db):
    gapdb.refresh(write_plain_quiz("a.csv", *CLASS), write_plain_quiz("b.csv", *CLASS), **OVERLAP)
    gapdb.delete("a")
    gapdb.delete("b", "s0")
    assert get_states(gapdb.refresh()) == [(None, None, "ok"), ("b", 1, "ok")]
    assert query_rows("SELECT count(*) FROM students") == [(8,)]


def test_every_system_in_the_views_follows_new_marks_and_versions():
    gapdb.refresh(write_plain_quiz("quiz.csv", *CLASS), **OVERLAP)
    gapdb.grade("quiz.csv", system="no-gaps", out="marks.csv")
    header, first_row, *other_rows = read_csv("marks.csv")
    first_row[header.index("teacher_mark")] = "1"
    gapdb.grade(write_csv("marks.csv", [header, first_row, *other_rows]), system="no-gaps")
    gapdb.refresh()
    assert query_rows("SELECT DISTINCT system, n FROM grade_metrics ORDER BY 1") == [
        ("no-gaps", 1),
        ("word-overlap", 1),
    ]
    write_plain_quiz("quiz.csv", *CLASS, ("late", "It beats."))
    gapdb.refresh()
    assert query_rows("SELECT count(DISTINCT answer_id) FROM grade_predictions GROUP BY system") == [(10,), (10,)]


def test_a_late_answer_is_marked_with_the_settings_of_the_quiz():
    gapdb.refresh(write_plain_quiz("quiz.csv", *CLASS), systems=["no-gaps"])
    gapdb.grade("quiz.csv", system="word-overlap", settings=gapdb.Settings(seed=7))
    write_plain_quiz("quiz.csv", *CLASS, ("late", "It pumps blood around the body."))
    gapdb.refresh()
    assert query_rows("SELECT points FROM final_marks WHERE answer_id = 'late/Q1'") == [(2,)]
    assert query_rows("SELECT version FROM run_list WHERE settings LIKE '%seed%' ORDER BY 1") == [(1,), (2,)]


def test_an_interrupted_attempt_is_recorded_and_resumed(monkeypatch):
    def interrupt(job, batch):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setitem(batch_processing.STEPS, "grade", interrupt)
        gapdb.refresh(write_plain_quiz("quiz.csv", *CLASS), **OVERLAP)
    assert get_states(gapdb.refresh()) == [("quiz", 1, "ok")]
    outcomes = query_rows("SELECT outcome, category FROM refresh_history ORDER BY attempt_id")
    assert outcomes == [("failed", "interrupted"), ("ok", None)]
    assert query_rows("SELECT count(*) FROM grade_predictions") == [(9,)]


def test_a_public_dataset(data):
    assert get_states(gapdb.refresh("unt-gaps", systems=["no-gaps"], data=data)) == [("unt-gaps", 1, "ok")]
    assert query_rows("SELECT round(f1, 3) FROM gap_metrics") == [(0.544,)]


def test_a_url_is_retried_with_backoff_and_its_token_is_never_shown(http_server):
    body = write_plain_quiz("served.csv", *CLASS).read_bytes()
    http_server.responses = [
        (503, "text/plain", b"", 0),
        (200, "text/csv", body[:-90], 90),
        (429, "", b"", 0),
        (200, "text/csv", body, 0),
    ]
    assert get_states(gapdb.refresh(http_server.source_url, **OVERLAP)) == [("quiz", 1, "ok")]
    times = http_server.request_times
    assert all(times[index + 1] - times[index] >= 0.05 * 2**index for index in range(3))
    assert query_rows("SELECT count(*) FROM answers") == [(9,)]
    for response, request_count, problem in (
        ((404, "", b"", 0), 1, "answered 404"),
        ((200, "text/html", b"<form>", 0), 1, "web page"),
        ((200, "text/csv", b"a", 5), 4, "cannot be downloaded"),
    ):
        http_server.responses, http_server.request_times = [response], []
        result = invoke_cli("refresh")
        assert (result.exit_code, len(http_server.request_times)) == (1, request_count)
        assert problem in result.stderr and "sesame" not in result.output
    for relation in ("source_status", "feeds", "refresh_history", "check_results", "alerts"):
        assert "sesame" not in str(query_rows(f"FROM {relation}"))
    assert invoke_cli("refresh", "--forget", http_server.source_url.partition("?")[0]).exit_code == 0
    assert (gapdb.status(), query_rows("SELECT name FROM datasets")) == ([], [("quiz",)])
    assert query_rows("SELECT count(*) FROM refresh_history") == [(4,)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "no source is registered"),
        (("--db", "absent.db"), "no database"),
        (("absent.csv",), "absent.csv"),
        (("http://me:sesame@127.0.0.1/x.csv",), "netrc"),
        (("--key", KEY), "name the sources"),
        ((".", "--name", "x"), "takes no dataset name"),
        ((EXAMPLE, "--system", "nonesuch"), "no system"),
        ((EXAMPLE, "--set", "treshold=1"), "treshold"),
        ((EXAMPLE, "--expectations", "absent.yml"), "does not exist"),
        (("--every", "often"), "such as 90s"),
        (("--stale-after", "0"), "--stale-after"),
        (("--cron", "61 * * * *"), "five fields"),
        (("--every", "1h", "--cron", "* * * * *"), "not both"),
        (("--notify", "nonesuch://sesame@127.0.0.1"), "not an Apprise URL"),
        (("--metric-drop", "nan"), "above 0"),
        (("--anonymous",), "--publish"),
        ((EXAMPLE, "--publish", "gapdb.db"), "gapdb.db"),
    ],
)
def test_invalid_arguments_are_explained_and_register_nothing(arguments, message):
    result = invoke_cli("refresh", *arguments)
    assert result.exit_code == 1 and message in result.stderr and "sesame" not in result.stderr
    assert json.loads(invoke_cli("status", "--format", "json").stdout) == []


@pytest.mark.parametrize(
    ("every", "seconds"), [("90", 90), ("15m", 900), ("2 Hours", 7200), ("1.5d", 129_600), (30, 30)]
)
def test_interval_formats(every, seconds):
    assert parse_schedule(every, None).interval_seconds == seconds


def test_refreshes_never_overlap(db):
    gapdb.refresh(write_plain_quiz("quiz.csv", *CLASS), **OVERLAP)
    write_plain_quiz("quiz.csv", *CLASS[:8])
    with ThreadPoolExecutor(1) as pool:
        with Database() as database, database.lock_refresh():
            second_refresh = pool.submit(gapdb.refresh)
            time.sleep(1)
            assert get_states(gapdb.status()) == [("quiz", 1, "ok")]
        assert get_states(second_refresh.result()) == [("quiz", 2, "ok")]

"""Notifications to a server on loopback, and the published snapshot."""

import os
import re
from pathlib import Path

import duckdb
import pytest
from factories import invoke_cli, query_rows, read_csv, write_csv, write_plain_quiz

import gapdb
from gapdb.domain.errors import StorageError

OVERLAP = {"systems": ["word-overlap"]}
CLASS = [(f"s{number}", f"It pumps blood, says pupil {number}.") for number in range(9)]


def pop_messages(server):
    messages, server.messages = server.messages, []
    return [(message["type"], message["message"].replace(f"{Path.cwd()}{os.sep}", "")) for message in messages]


def query_snapshot(path, query):
    with duckdb.connect(path, read_only=True) as snapshot:
        return snapshot.execute(query).fetchall()


def test_a_failure_sends_one_message_and_its_recovery_another(db, http_server):
    notify = {"notify": http_server.notify_url}
    gapdb.refresh(write_plain_quiz("quiz.csv", *CLASS), **OVERLAP, **notify)
    write_csv("quiz.csv", [*read_csv("quiz.csv"), ["Zebedee", "Q2", "Why?", "So.", "xylophone", "No."]])
    gapdb.refresh()
    assert pop_messages(http_server) == []
    for _ in range(2):
        gapdb.refresh(**notify)
    assert pop_messages(http_server) == [
        ("failure", "quiz.csv failed: held back: new_failed_rows is 1; expected at most 0")
    ]
    write_plain_quiz("quiz.csv", *CLASS)
    for _ in range(2):
        gapdb.refresh(**notify)
    assert pop_messages(http_server) == [("success", "quiz.csv has recovered")]
    outcomes = [outcome for (outcome,) in query_rows("SELECT outcome FROM refresh_history ORDER BY attempt_id")]
    assert outcomes == ["ok", "failed", "failed", "failed", "ok", "unchanged"]


def test_an_undelivered_message_is_sent_by_the_next_refresh(http_server):
    os.utime(write_plain_quiz("a.csv", *CLASS), (0, 0))
    Path("b.csv").write_text("Zebedee,xylophone\n")
    http_server.post_status = 500
    result = invoke_cli(
        "refresh",
        "a.csv",
        "b.csv",
        "--system",
        "no-gaps",
        "--stale-after",
        "1d",
        "--notify",
        http_server.notify_url,
        "--verbose",
    )
    assert "not delivered" in result.stderr and "swordfish" not in result.output
    http_server.post_status = 200
    gapdb.refresh(notify=[http_server.notify_url])
    [(_, message)] = pop_messages(http_server)
    assert re.fullmatch(
        r"a.csv is stale: .* the limit is 1d\nb.csv failed: the file is malformed or ambiguous", message
    )


def test_a_fall_in_a_metric_is_reported_until_the_metric_recovers(http_server):
    marks = [0, 1, 2] * 4
    write_plain_quiz(
        "quiz.csv",
        *((f"s{index}", f"Answer {index}.", mark) for index, mark in enumerate(marks)),
        more=["teacher_mark"],
    )

    def refresh_with_predictions(points):
        write_csv(
            "model.csv", [["answer_id", "points"], *([f"s{index}/Q1", value] for index, value in enumerate(points))]
        )
        assert gapdb.refresh("quiz.csv", systems=["model.csv"], notify=http_server.notify_url)[0].status == "ok"
        return pop_messages(http_server)

    assert refresh_with_predictions(marks) == refresh_with_predictions([0.2, *marks[1:]]) == []
    assert refresh_with_predictions([1] * 12) == [
        ("failure", "quiz: model pearson against teacher fell from 0.998 to 0.000 in version 1")
    ]
    assert refresh_with_predictions([2, 1, 0, *marks[3:]]) == []
    assert refresh_with_predictions(marks) == [
        ("success", "quiz: model pearson against teacher has recovered to 1.000")
    ]


def test_an_unreadable_database_sends_one_message_and_its_recovery_another(http_server, monkeypatch):
    gapdb.refresh(write_plain_quiz("quiz.csv", *CLASS), **OVERLAP)
    monkeypatch.setenv("GAPDB_CACHE", "cache")
    Path("gapdb.db").rename("intact.db")
    Path("gapdb.db").write_bytes(b"not a database" * 100)
    for _ in range(2):
        with pytest.raises(StorageError):
            gapdb.refresh(notify=http_server.notify_url)
    Path("intact.db").replace("gapdb.db")
    gapdb.refresh(notify=http_server.notify_url)
    assert [message_type for message_type, _ in pop_messages(http_server)] == ["failure", "success"]


def test_only_a_good_refresh_replaces_the_snapshot(db):
    count_answers = "SELECT count(*) FROM grade_predictions"
    gapdb.refresh(write_plain_quiz("a.csv", *CLASS), write_plain_quiz("b.csv", *CLASS), publish="out.duckdb", **OVERLAP)
    assert query_snapshot("out.duckdb", count_answers) == [(18,)]
    write_plain_quiz("a.csv", *CLASS, ("late", "It beats."))
    write_plain_quiz("b.csv", *CLASS[:2])
    gapdb.refresh(publish="out.duckdb")
    assert query_snapshot("out.duckdb", count_answers) == [(18,)]
    write_plain_quiz("b.csv", *CLASS)
    gapdb.refresh(publish="out.duckdb", anonymous=True)
    assert query_snapshot("out.duckdb", count_answers) == [(19,)]
    assert b"pupil" not in Path("out.duckdb").read_bytes()


def test_a_failure_to_publish_is_an_error_and_an_alert(http_server, monkeypatch):
    def fill_disk(*_, **__):
        raise OSError(28, "No space left on device")

    options = ["--publish", "out.duckdb", "--notify", http_server.notify_url]
    with monkeypatch.context() as patch:
        patch.setattr("gapdb.services.refresh.refresher.publish_snapshot", fill_disk)
        assert (
            invoke_cli("refresh", write_plain_quiz("quiz.csv", *CLASS), "--system", "no-gaps", *options).exit_code == 1
        )
    assert invoke_cli("refresh", *options).exit_code == 0
    assert pop_messages(http_server) == [
        ("failure", "out.duckdb could not be published: No space left on device"),
        ("success", "out.duckdb is published again"),
    ]

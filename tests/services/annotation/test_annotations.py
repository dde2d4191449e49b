import sqlite3
from contextlib import closing

import pytest
from factories import ROOT, query_rows
from reporting_helpers import HEART, replace_cells, store_quiz

import gapdb
from gapdb.domain.annotations import Vote
from gapdb.domain.errors import ConflictError, InputError
from gapdb.services.annotation.editing import save_annotation, save_vote
from gapdb.services.annotation.worklist import load_annotation_task, load_worklist
from gapdb.services.database import Database

NEW_HEART = "It pumps blood to the lungs and around the body."


@pytest.fixture
def database():
    store_quiz(systems=["no-gaps"])
    with Database() as opened_database:
        yield opened_database


def load_task(database, answer_id="s2/Q1", **keywords):
    return load_annotation_task(database, 1, answer_id, **keywords)


def annotate(database, name, gaps, answer_id="s2/Q1", reference=None):
    task = load_task(database, answer_id)
    save_annotation(database, 1, answer_id, task.state_token, name, reference or task.reference, gaps)


def vote(database, name, agrees, answer_id="s2/Q1"):
    save_vote(database, 1, answer_id, load_task(database, answer_id).state_token, name, agrees)


def test_an_unchanged_save_keeps_the_annotator_and_the_votes(database):
    annotate(database, "first", ["pumps blood", "around the body"])
    vote(database, "second", False)
    before = load_task(database)
    annotate(database, "third", ["around  the body", "pumps blood"], reference=f" {HEART}\n")
    assert load_task(database) == before
    assert (before.state, before.progress.agreement) == ("disputed", "vetting agreement 0.0% on 1 vetted")


def test_every_vetter_has_one_vote_and_a_correction_keeps_them(db, database):
    annotate(database, "first", ["around the body"])
    for name, agrees in (("second", True), ("Second ", False), ("third", True)):
        vote(database, name, agrees)
    task = load_task(database)
    assert (task.state, task.history[0].votes) == ("disputed", (Vote("Second", False), Vote("third", True)))
    annotate(database, "second", ["blood around the body"])
    task = load_task(database)
    assert (task.state, task.progress.agreement) == ("unvetted", "vetting agreement 50.0% on 1 vetted (2 votes)")
    assert [annotation.annotator for annotation in task.history] == ["first", "second"]


def test_invalid_work_is_refused(database):
    with pytest.raises(InputError, match="nothing to vet"):
        vote(database, "second", True)
    with pytest.raises(InputError, match="your name"):
        annotate(database, " ", [])
    with pytest.raises(InputError, match='"the lungs" is not in the reference'):
        annotate(database, "first", ["the lungs"])
    annotate(database, "first", [])
    with pytest.raises(InputError, match="other than its annotator"):
        vote(database, "FIRST", True)
    assert query_rows("SELECT (SELECT count(*) FROM annotations), (SELECT count(*) FROM vettings)") == [(1, 0)]


@pytest.mark.parametrize(
    "change", [(HEART, NEW_HEART), ("It pumps.", "It beats."), None], ids=["key", "answer", "gaps"]
)
def test_a_page_that_saw_an_earlier_state_conflicts(database, change):
    state_token = load_task(database).state_token
    if change:
        store_quiz(replace_cells(*change), ["no-gaps"])
    else:
        annotate(database, "second", [])
    with pytest.raises(ConflictError):
        save_annotation(database, 1, "s2/Q1", state_token, "first", HEART, ["around the body"])


def test_an_edited_reference_is_offered_only_until_the_key_changes(database):
    edited_reference = "It pumps blood around the body, all day."
    annotate(database, "first", ["around the body", "all day"], reference=edited_reference)
    assert load_task(database, "s3/Q1").reference == edited_reference
    store_quiz(replace_cells(HEART, NEW_HEART), ["no-gaps"])
    assert load_task(database, "s3/Q1").reference == NEW_HEART
    task = load_task(database)
    assert (task.state, task.reference, task.gaps) == ("outdated", NEW_HEART, ["around the body"])
    annotate(database, "first", task.gaps)
    assert load_task(database).state == "unvetted"


def test_a_changed_answer_leaves_the_counts(database):
    annotate(database, "first", [])
    vote(database, "second", True)
    store_quiz(replace_cells("It pumps.", "It beats."), ["no-gaps"])
    progress = load_task(database).progress
    assert (progress.state_counts, progress.agreement) == ({"open": 9}, "nothing is vetted yet")


def test_the_lists_and_the_order_of_work(database):
    for answer_id in ("s1/Q1", "s2/Q1", "s2/Q3"):
        annotate(database, "first", [], answer_id)
    vote(database, "second", False)
    listed = {
        state: [row["answer_id"] for row in load_worklist(database, 1, state, 0).rows]
        for state in ("unvetted", "disputed")
    }
    assert listed == {"unvetted": ["s1/Q1", "s2/Q3"], "disputed": ["s2/Q1"]}
    assert load_task(database, None).answer.name == "s3/Q1"
    assert load_task(database, "s4/Q1").next_answer_id == "s1/Q2"
    assert load_task(database, "s1/Q1", state="unvetted").next_answer_id == "s2/Q3"
    assert load_task(database, "s2/Q3").next_answer_id is None


def test_the_annotations_are_a_dataset(database):
    annotate(database, "first", ["around the body"])
    annotate(database, "first", [], "s1/Q1")
    vote(database, "second", True)
    vote(database, "second", False, "s1/Q1")
    gapdb.sweep("seed", [0], "quiz-gaps", systems=["no-gaps"])
    assert query_rows("SELECT answer_id, gap FROM gold_gaps WHERE dataset = 'quiz-gaps'") == [
        ("s2/Q1", "around the body")
    ]
    scores = dict(query_rows("SELECT subset, f1 FROM gap_metrics WHERE dataset = 'quiz-gaps'"))
    assert scores == {"all": 0.5, "vetting=agreed": 0, "vetting=disputed": 1}


def test_an_annotation_of_an_earlier_release_gets_the_key_that_it_saw():
    with closing(sqlite3.connect("gapdb.db")) as connection:
        connection.executescript((ROOT / "tests" / "data" / "dumps" / "0002.sql").read_text("utf-8"))
    with Database() as database:
        task = load_task(database)
    assert (task.state, task.history[0].key_references) == ("agreed", "The heart pumps blood.")

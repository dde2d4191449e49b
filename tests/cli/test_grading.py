"""`gapdb grade`, `undo` and `delete`, as a teacher runs them."""

import logging
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from factories import KEY, ROOT, grade_with_overlap, query_rows, read_csv, write_csv, write_plain_quiz

import gapdb
from gapdb.api.grading import plan, undo
from gapdb.cli.main import main
from gapdb.domain.errors import ConfirmationRequiredError
from gapdb.models import Base

CASES = ROOT / "tests" / "data" / "imports"
OVERLAP = ("--system", "word-overlap")
CLASS = [
    ("s1", "It pumps blood around the body.", "Ann"),
    ("s2", "It cleans the blood.", "Ben"),
    ("s3", "It pumps.", "Cat"),
]


def invoke(*arguments, reply=None):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], input=reply, catch_exceptions=False)


def write_class(path, *students):
    return write_plain_quiz(path, *students, more=["name"])


def load_texts():
    return dict(query_rows("SELECT student, answer FROM answer_texts"))


@pytest.fixture(scope="module")
def marked_database(tmp_path_factory):
    directory = tmp_path_factory.mktemp("marked")
    grade_with_overlap(write_class(directory / "quiz.csv", *CLASS), db=directory / "gapdb.db")
    return directory / "gapdb.db"


@pytest.fixture
def stored_quiz(marked_database):
    shutil.copy(marked_database, "gapdb.db")


def test_a_dry_run_creates_no_database_and_names_the_encoding():
    result = invoke("grade", CASES / "mac.csv", "--dry-run")
    assert (result.exit_code, "Windows" in result.stderr or "1252" in result.stderr) == (0, True)
    assert not Path("gapdb.db").exists()
    batch = gapdb.inspect(CASES / "mac.csv", encoding="mac-roman")
    assert [answer.student.name for answer in batch.answers] == ["Zoë Müller"]


def test_a_zipped_export_is_named_after_its_csv():
    assert plan(CASES / "google.csv.zip", KEY).dataset == "google"


def test_a_dry_run_shows_the_plan_and_a_removal_needs_yes(stored_quiz, caplog):
    texts = load_texts()
    write_class("quiz.csv", CLASS[0], ("s2", "", "Ben"), CLASS[2], ("s4", "Late.", "Dan"))
    assert invoke("grade", "quiz.csv", "--dry-run").stderr.splitlines()[1:6] == [
        'In the stored quiz "quiz", this file:',
        "! Blanks 1 stored answer",
        '    Ben (s2), Q1: "It cleans the blood." becomes ""',
        "  Adds 1 student",
        "    Dan (s4)",
    ]
    refused = invoke("grade", "quiz.csv", *OVERLAP)
    assert (refused.exit_code, "To go ahead, give --yes." in refused.stderr, load_texts()) == (1, True, texts)
    logging.getLogger("gapdb").addHandler(caplog.handler)
    try:
        assert invoke("--verbose", "grade", "quiz.csv", "--yes", *OVERLAP).exit_code == 0
    finally:
        logging.getLogger("gapdb").removeHandler(caplog.handler)
    assert load_texts() == texts | {"s2": "", "s4": "Late."}
    assert "flagged for review" in caplog.text
    assert not [word for word in ("Ben", "Dan", "cleans") if word in caplog.text]


def test_a_late_file_needs_no_key_and_undo_takes_it_back(stored_quiz):
    write_csv("late.csv", [["student", "What does the heart do?"], ["s4", "It pumps blood."]])
    assert "gapdb grade late.csv --name quiz" in invoke("grade", "late.csv", "--dry-run").stderr
    assert [marked.answer.name for marked in grade_with_overlap("late.csv", name="quiz").answers] == ["s4/Q1"]
    assert "! Removes 1 student" in invoke("undo", "--dry-run").stderr
    with pytest.raises(ConfirmationRequiredError):
        undo()
    assert invoke("undo", "quiz", "--yes").exit_code == 0
    quiz = gapdb.export("marks", "marks.json")
    assert (quiz.system, [marked.answer.student_key for marked in quiz.answers]) == ("word-overlap", ["s1", "s2", "s3"])


def test_a_returned_sheet_says_what_it_stored_and_lists_conflicts(stored_quiz):
    gapdb.export("marks", "first.csv")
    gapdb.export("marks", "second.csv")
    for file_name, points in (("first.csv", "1"), ("second.csv", "0.5")):
        header, *rows = read_csv(file_name)
        rows[0][header.index("teacher_mark")] = points
        write_csv(file_name, [header, *rows])
    assert "would store 1 new decision" in invoke("grade", "first.csv", "--dry-run").stderr
    assert "s1/Q1: 1 of 2" in invoke("grade", "first.csv").stderr
    assert "pass it again with --yes" in invoke("grade", "second.csv").stderr
    assert query_rows("SELECT points FROM teacher_marks") == [(1,)]
    invoke("grade", "second.csv", "--yes")
    assert query_rows("SELECT points FROM teacher_marks ORDER BY id") == [(1,), (0.5,)]
    assert query_rows("SELECT DISTINCT system FROM runs") == [("word-overlap",)]


def test_delete_names_the_student_and_keeps_the_system_and_settings(stored_quiz):
    grade_with_overlap(write_class("quiz.csv", *CLASS), settings=gapdb.Settings(seed=7))
    declined = invoke("delete", "--student", "s2", reply="n\n")
    assert (declined.exit_code, 'Ben (s2) in "quiz"' in declined.stderr, len(load_texts())) == (1, True, 3)
    assert invoke("delete", "--student", "s2", reply="y\n").exit_code == 0
    assert list(load_texts()) == ["s1", "s3"]
    assert query_rows("SELECT system, settings FROM run_list") == [("word-overlap", '{"seed": 7}')]


def read_database_bytes():
    return b"".join(path.read_bytes() for path in Path().glob("gapdb.db*")).lower()


def test_a_deleted_student_leaves_no_trace(stored_quiz):
    classmates = [(*student, "") for student in CLASS]
    for text, name, mark in (
        ("Xylophones pump.", "Quentin", 1),
        ("Zithers pump.", "Quentyn", 2),
        ("Marimbas.", "Quentyn", "bad"),
    ):
        path = write_plain_quiz("quiz.csv", ("zq-77", text, name, mark), *classmates, more=["name", "teacher_mark"])
        grade_with_overlap(path, yes=True)
    words = [b"xylophone", b"zither", b"marimba", b"zq-77", b"quentin", b"quentyn"]
    assert [word for word in words if word in read_database_bytes()] == words
    assert invoke("delete", "--student", "zq-77", "--yes").exit_code == 0
    assert [word for word in words if word in read_database_bytes()] == []


def test_a_deleted_quiz_leaves_no_row_and_spares_the_others(stored_quiz):
    grade_with_overlap(write_class("other.csv", ("t1", "It makes haemoglobin.", "Tom")))
    assert '"other", with 1 answer' in invoke("delete", "--quiz", "other", "--yes").stderr
    assert (list(load_texts()), b"haemoglobin" in read_database_bytes()) == (["s1", "s2", "s3"], False)
    assert gapdb.delete("quiz") == ["quiz"]
    with closing(sqlite3.connect("gapdb.db")) as connection:
        assert [name for name in Base.metadata.tables if connection.execute(f"SELECT 1 FROM {name}").fetchone()] == []

import re
from dataclasses import replace
from pathlib import Path

import pytest
from factories import read_csv
from review_helpers import COLOUR_KEY, COLOURS, build_answers

from gapdb.cli.exporting import EXPORT_FORMATS
from gapdb.services.review.exporting import QUIZ_FORMATS, SNAPSHOT_FORMATS, ExportOptions, write_export

pytestmark = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def export_quiz(quiz, export_format, path, **options):
    return write_export(quiz.database, quiz.name, export_format, Path(path), ExportOptions(**options), force=True)


def read_text(path):
    body = Path(path).read_text("utf-8").partition("<main>")[2]
    return " ".join(re.sub("<[^>]+>", " ", body).split())


def read_feedback(quiz, student, **options):
    export_quiz(quiz, "feedback", "pages", **options)
    return read_text(f"pages/student-{student}.html")


def test_the_command_offers_every_format(database):
    assert set(EXPORT_FORMATS) == {*QUIZ_FORMATS, *SNAPSHOT_FORMATS}


def test_every_export_shows_the_stepped_marks_and_their_sum(empty_quiz):
    key = replace(COLOUR_KEY, max_points=5.0, step=0.5)
    answers = [*build_answers({"s1": "red"}, key), *build_answers({"s1": "red green blue"}, key, "Q2")]
    quiz = empty_quiz.store(answers)
    assert [(item.points, item.as_row()["raw_points"]) for item in quiz.load().answers] == [(1.5, 1.25), (4, 3.75)]
    assert re.findall(r"(\w+): ([\d.]+) of", read_feedback(quiz, "s1")) == [
        ("Total", "5.5"),
        ("Q1", "1.5"),
        ("Q2", "4"),
    ]
    assert "Total: 6 of 10 (rounded from 5.5)" in read_feedback(quiz, "s1", step=1)
    export_quiz(quiz, "marks", "marks.csv")
    assert [row[4] for row in read_csv("marks.csv")] == ["points", "1.5", "4.0"]
    export_quiz(quiz, "moodle", "upload.csv")
    assert "5.50" in read_csv("upload.csv")[1]


@pytest.mark.parametrize(
    ("student", "fields", "expected_counts"),
    [
        ("s1", {}, (2, 2)),
        ("s1", {"points": 2}, (2, 2)),
        ("s1", {"points": 4}, (2, 0)),
        ("s1", {"points": 3}, (0, 0)),
        ("s1", {"points": 0}, (0, 0)),
        ("s3", {"points": 2}, (0, 0)),
        ("s3", {"points": 3, "verdicts": dict.fromkeys(COLOURS, True)}, (0, 0)),
        ("s3", {"points": 3, "verdicts": dict.fromkeys(COLOURS, True) | {"red": False}}, (3, 1)),
    ],
)
def test_ticks_are_shown_only_if_they_agree_with_the_mark(quiz, student, fields, expected_counts):
    quiz.decide(student, **fields)
    page = read_feedback(quiz, student)
    assert (page.count("✓ made"), page.count("○ missed")) == expected_counts
    assert ("Compare your answer" in page) == (expected_counts == (0, 0))
    export_quiz(quiz, "moodle", "upload.csv")
    [row] = [row for row in read_csv("upload.csv") if f"Student {student}" in row]
    assert ("missing" in row[-1]) == (expected_counts[1] > 0)


def test_hints_replace_the_model_answer(quiz):
    quiz.decide("s2", comment="Keep going")
    page = read_feedback(quiz, "s2", hints=True)
    export_quiz(quiz, "moodle", "upload.csv", hints=True)
    for feedback in (page, read_csv("upload.csv")[2][-1]):
        assert re.findall(r"stripe (\d)", feedback) == ["1", "2", "4"]
        assert not re.search(r"\b(red|green|black)\b", feedback)
        assert "Keep going" in feedback
    assert "red Hint: Look at stripe 1." in read_feedback(quiz, "s2")


def test_a_replaced_directory_loses_the_page_of_a_removed_student_and_no_other_file(quiz):
    export_quiz(quiz, "feedback", "pages")
    Path("pages/student-notes.html").write_text("Mine")
    quiz.store(quiz.answers[1:])
    export_quiz(quiz, "feedback", "pages")
    assert sorted(path.stem for path in Path("pages").iterdir()) == ["student-notes", "student-s2", "student-s3"]


def test_the_summary_lists_the_commonest_wrong_answers(empty_quiz):
    texts = ["pink", "Purple.", "purple", "purple", "", "", "red green", "Pink", "grey"]
    quiz = empty_quiz.store(build_answers({f"s{number}": text for number, text in enumerate(texts)}))
    quiz.decide("s8", points=4)
    export_quiz(quiz, "summary", "summary.html")
    assert re.findall(r"(\d) × (\w+)", read_text("summary.html")) == [("3", "Purple"), ("2", "pink")]
    assert "Q1 blue 8 0 9" in read_text("summary.html")

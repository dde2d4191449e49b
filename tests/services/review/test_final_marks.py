from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from review_helpers import COLOUR_KEY, LearningSubstringSystem, build_answers
from sqlalchemy import Double, cast, literal, select, text

from gapdb.domain.errors import NotFoundError
from gapdb.domain.keys import GivenPoint, round_to_step
from gapdb.models.final_marks import build_stepped_points
from gapdb.services.review.exporting import ExportOptions, render_export
from gapdb.services.review.marking_system import resolve_marking_system, set_marking_system

VIEW_COLUMNS = ("answer_id", "student", "points", "raw_points", "max_points", "marked_by", "needs_review", "reason")


def query_view(quiz, view, columns):
    query = text(f"SELECT {', '.join(columns)} FROM {view} WHERE dataset = :name ORDER BY 1, 2")
    with quiz.database.begin_read() as connection:
        return [tuple(row) for row in connection.execute(query, {"name": quiz.name})]


def list_points(quiz):
    return [marked.points for marked in quiz.load().answers]


def test_the_stored_views_equal_what_python_reads(empty_quiz):
    key = replace(COLOUR_KEY, max_points=5.0, points=(*COLOUR_KEY.points[:2], GivenPoint("100% of\n a_b")))
    texts = {"a": "red", "b": "green?", "c": "red green", "d": "x" * 20_001, "e": "", "f": "red"}
    quiz = empty_quiz.store(build_answers(texts, key))
    quiz.decide("c", points=0.3, comment="Hm", verdicts={"red": False, "green": True, "100% of\n a_b": True})
    quiz.decide("f", points=2.5)
    quiz.change_answer("e", unknown_reason="only an attachment")
    quiz.change_key(max_points=2.5)
    answers = quiz.load().answers
    assert [(marked.points, marked.reason) for marked in answers] == [
        (1, ""),
        (1, "unsure"),
        (0, "you gave 0.3 of 5, which is scaled to the new maximum of 2.5"),
        (None, "over 20,000 characters, so it is not marked"),
        (None, "only an attachment"),
        (1.5, "you gave 2.5 of 5, which is scaled to the new maximum of 2.5"),
    ]
    assert answers[0].raw_points == pytest.approx(2.5 / 3)
    columns = (*VIEW_COLUMNS, "comment")
    assert query_view(quiz, "final_marks", columns) == [
        tuple(item.as_row()[name] for name in columns) for item in answers
    ]
    verdicts = [
        (item.answer.name, point.point, verdict.verdict) for item in answers for point, verdict in item.verdicts
    ]
    assert query_view(quiz, "final_verdicts", ("answer_id", "point", "verdict")) == verdicts
    assert [verdict for name, _, verdict in verdicts if name == "c/Q1"] == ["missing", "covered", "covered"]


@given(
    fraction=st.one_of(st.floats(0, 1), st.integers(0, 40).map(lambda number: number / 40)),
    step=st.sampled_from([0.05, 0.1, 0.25, 0.5, 1.0, 2.0]),
    max_points=st.sampled_from([0.3, 1.0, 2.5, 5.0, 7.3, 100.0]),
)
def test_sql_and_python_round_to_the_same_step(database, fraction, step, max_points):
    values = fraction * max_points, step, max_points
    with database.begin_read() as connection:
        stepped_points = connection.scalar(select(build_stepped_points(*(cast(literal(v), Double) for v in values))))
    assert stepped_points == round_to_step(*values)


def test_a_mark_follows_a_changed_maximum_and_comes_back(quiz):
    quiz.change_key(max_points=10.0)
    quiz.decide("s1", points=5)
    quiz.change_key(max_points=2.0)
    assert (quiz.get("s1").points, quiz.get("s1").needs_review) == (1, True)
    quiz.change_key(max_points=10.0)
    assert (quiz.get("s1").points, quiz.get("s1").needs_review) == (5, False)


def test_other_systems_and_settings_never_change_the_marks(empty_quiz):
    quiz = empty_quiz.store(build_answers({"s1": "red green", "s2": "blue"}), mark=False)
    quiz.run("all-gaps")
    set_marking_system(quiz.database, quiz.run(LearningSubstringSystem, seed=3), LearningSubstringSystem)
    quiz.decide("s1", points=4)
    quiz.run(LearningSubstringSystem, seed=4)
    quiz.run("no-gaps")
    assert list_points(quiz) == [4, 1]
    system, settings = resolve_marking_system(quiz.database, quiz.dataset_id)
    assert (system.system_class, settings.seed) == (LearningSubstringSystem, 3)
    quiz.run(LearningSubstringSystem, seed=3)
    assert list_points(quiz) == [4, 3]
    other_export = render_export(quiz.database, quiz.dataset_id, "summary", ExportOptions(system="all-gaps"))
    assert [marked.points for marked in other_export.quiz.answers] == [4, 0]


def test_a_quiz_that_was_only_run_keeps_its_first_system(empty_quiz):
    quiz = empty_quiz.store(build_answers({"s1": "red"}), mark=False)
    quiz.run("all-gaps")
    quiz.run("no-gaps")
    assert (quiz.load().system, list_points(quiz)) == ("all-gaps", [0])


def test_an_unmarked_version_keeps_unchanged_suggestions_and_is_not_exported(quiz):
    quiz.store(build_answers({"s1": "red green", "s2": "blue black", "late": "red"}), mark=False)
    assert [(item.points, item.reason, item.gaps) for item in quiz.load().answers] == [
        (2, "", ["blue", "black"]),
        (None, "not marked yet", []),
        (None, "not marked yet", []),
    ]
    with pytest.raises(NotFoundError, match="2 answers not marked yet"):
        render_export(quiz.database, quiz.dataset_id, "moodle", ExportOptions())

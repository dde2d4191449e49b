import pytest

from gapdb.domain.decisions import Decision, DecisionConflictError
from gapdb.domain.errors import InputError, LimitExceededError
from gapdb.domain.keys import GivenPoint, Reference
from gapdb.services.review.decisions import add_imported_marks, save_decisions, undo_decisions

VERDICTS = {"red": False, "green": True, "blue": True, "black": False}


def get_fields(marked):
    covered = [point.text for point, verdict in marked.verdicts if verdict.verdict == "covered"]
    return marked.points if marked.is_teacher_mark else None, covered, marked.comment


def test_setting_one_field_leaves_the_others(quiz):
    quiz.decide("s1", comment="See me")
    assert get_fields(quiz.get("s1")) == (None, ["red", "green"], "See me")
    quiz.decide("s1", verdicts=VERDICTS)
    quiz.decide("s1", points=3)
    quiz.decide("s1", points=2.5)
    assert get_fields(quiz.get("s1")) == (2.5, ["green", "blue"], "See me")
    with quiz.database.begin_write() as connection:
        add_imported_marks(connection, quiz.version, {"s1/Q1": 1})
    assert get_fields(quiz.get("s1")) == (1, ["green", "blue"], "See me")
    quiz.decide("s1", points=None, comment="")
    assert get_fields(quiz.get("s1")) == (None, ["green", "blue"], "")


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (lambda quiz: quiz.decide("s1", points=1), "decision"),
        (lambda quiz: quiz.change_answer("s1", text="red"), "answer"),
        (lambda quiz: quiz.change_key(max_points=8.0), "key"),
        (lambda quiz: quiz.change_key(references=(Reference("red"),)), "key"),
        (lambda quiz: quiz.store(quiz.answers[1:]), "removed"),
    ],
)
def test_an_outdated_snapshot_is_a_conflict_and_stores_nothing(quiz, change, kind):
    decisions = [Decision(marked.answer.name, marked.snapshot, 3) for marked in quiz.load().answers]
    change(quiz)
    with pytest.raises(DecisionConflictError) as error:
        save_decisions(quiz.database, quiz.dataset_id, decisions)
    assert (error.value.conflicts[0].answer_id, error.value.conflicts[0].kind) == ("s1/Q1", kind)
    assert "s1" not in str(error.value)
    assert 3 not in quiz.list_teacher_marks().values()


def test_repeating_a_stored_request_is_no_conflict_and_adds_no_row(quiz):
    snapshot = quiz.get("s1").snapshot
    assert len(quiz.decide("s1", snapshot, points=3)) == 1
    assert quiz.decide("s1", snapshot, points=3) == []


@pytest.mark.parametrize(
    ("fields", "error_type", "message"),
    [
        ({"points": 4.5}, InputError, "from 0 to 4"),
        ({"points": float("nan")}, InputError, "from 0 to 4"),
        ({"comment": "x" * 5001}, LimitExceededError, "5,000"),
        ({"snapshot": "1"}, InputError, "snapshot"),
    ],
)
def test_an_invalid_decision_is_refused(quiz, fields, error_type, message):
    with pytest.raises(error_type, match=message):
        quiz.decide("s1", **fields)


def test_undo_steps_back_through_own_decisions_and_stops_at_another_tab(quiz):
    first_ids = quiz.decide("s1", points=1)
    quiz.decide("s1", points=2, comment="From the other tab")
    third_ids, fourth_ids = quiz.decide("s1", points=3), quiz.decide("s1", points=4)
    for decision_ids, expected_points in ((fourth_ids, 3), (third_ids, 2)):
        assert undo_decisions(quiz.database, quiz.dataset_id, decision_ids) == ["s1/Q1"]
        assert quiz.list_teacher_marks() == {"s1": expected_points}
    for decision_ids in (first_ids, third_ids, [10**9]):
        with pytest.raises(DecisionConflictError):
            undo_decisions(quiz.database, quiz.dataset_id, decision_ids)
    assert (quiz.list_teacher_marks(), quiz.list_comments()) == ({"s1": 2}, {"s1": "From the other tab"})


def test_a_comment_does_not_confirm_a_mark_for_an_earlier_text(quiz):
    quiz.decide("s1", points=3, verdicts=VERDICTS)
    quiz.change_answer("s1", text="black")
    quiz.decide("s1", comment="Changed")
    assert get_fields(quiz.get("s1")) == (3, ["black"], "Changed")
    assert quiz.get("s1").reason == "the answer has changed since you marked it"
    quiz.decide("s1", points=3)
    assert (get_fields(quiz.get("s1")), quiz.get("s1").reason) == ((3, ["black"], "Changed"), "")


def test_a_point_added_to_the_key_keeps_the_verdict_of_the_system(quiz):
    quiz.decide("s1", points=2, verdicts=VERDICTS)
    quiz.change_key(points=(*quiz.answers[0].key.points, GivenPoint("white")))
    assert quiz.get("s1").gaps == ["red", "black", "white"]

"""Deletion names who it removes, and never removes different people who share an id."""

import pytest
from import_helpers import delete_student, import_rows, load_answers

from gapdb.domain.errors import ConflictError, NotFoundError, ParameterError
from gapdb.services.datasets import list_datasets
from gapdb.services.maintenance.deletion import commit_deletion, plan_deletion

GAS = "Which gas do plants take in?"


def import_class(database, name, header, *students):
    rows = [[*header, GAS], *([*student, "Oxygen"] for student in students)]
    import_rows(database, rows, [["Q1", GAS, "Carbon dioxide", 2]], name=name)


def count_answers(database):
    return {listing.version.dataset: listing.answer_count for listing in list_datasets(database)}


@pytest.mark.parametrize(
    ("header", "first", "second", "identifier"),
    [
        (["Student", "Name"], ["1", "Ann"], ["1", "Zoe"], "1"),
        (["Student"], ["1"], ["1"], "1"),
        (["Name"], ["Sam Lee"], ["Sam Lee"], "Sam Lee"),
        (["Student", "Name", "Email"], ["1", "Sam", "a@example.org"], ["1", "Sam", "b@example.org"], "1"),
        (["Student", "Name", "Email"], ["1", "Ann", "p@example.org"], ["2", "Ben", "p@example.org"], "p@example.org"),
    ],
)
def test_matches_that_may_be_different_people_are_refused_until_a_quiz_is_named(
    database, header, first, second, identifier
):
    other = ["9", "Other", "o@example.org"][: len(header)]
    import_class(database, "7A", header, first, other)
    import_class(database, "7B", header, second, other)
    with pytest.raises(ParameterError, match=r'different person in each quiz:\n  .* in "7A"\n  .* in "7B"'):
        delete_student(database, identifier)
    assert count_answers(database) == {"7A": 2, "7B": 2}
    assert delete_student(database, identifier, "7B") == ["7B"]
    assert count_answers(database) == {"7A": 2, "7B": 1}


@pytest.mark.parametrize("identifier", ["1", "ANN@example.org"])
def test_one_person_is_named_and_deleted_from_every_quiz(database, identifier):
    for name in ("week 1", "week 2"):
        import_class(database, name, ["Student", "Name", "Email"], ["1", "Ann", "ann@example.org"], ["2", "Ben", ""])
    plan = plan_deletion(database, student=identifier)
    assert plan.descriptions == ('Ann (1, ann@example.org) in "week 1"', 'Ann (1, ann@example.org) in "week 2"')
    commit_deletion(database, plan, mark_again=False)
    assert list(load_answers(database, "week 1")) == list(load_answers(database, "week 2")) == ["2/Q1"]
    with pytest.raises(ConflictError):
        commit_deletion(database, plan)
    with pytest.raises(NotFoundError, match="there is no student"):
        plan_deletion(database, student=identifier)


def test_an_address_that_two_students_of_a_quiz_share_is_refused(database):
    import_class(database, "7A", ["Student", "Email"], ["1", "p@example.org"], ["2", "p@example.org"])
    with pytest.raises(ParameterError, match="several students of one quiz"):
        delete_student(database, "p@example.org", "7A")


def test_a_student_is_found_by_an_id_that_a_later_import_added(database):
    import_class(database, "7A", ["Email"], ["ann@example.org"], ["ben@example.org"])
    import_class(database, "7A", ["Student", "Email"], ["101", "ann@example.org"])
    delete_student(database, "101")
    assert list(load_answers(database, "7A")) == ["ben@example.org/Q1"]

import pytest
from factories import write_csv
from hypothesis import given
from hypothesis import strategies as st
from quiz_files import ICE, ICE_REFERENCE, get_notes, get_texts, get_totals, read_batch, write_key, write_moodle_export

from gapdb.domain.errors import InputError, ParameterError


def write_form(times, texts=("first", "second")):
    rows = [[time, "S@example.edu", text] for time, text in zip(times, texts, strict=True)]
    return write_csv("form.csv", [["Timestamp", "Email Address", ICE], *rows])


@pytest.mark.parametrize(
    ("times", "last", "first"),
    [
        (["2026/03/02 1:00:00 PM GMT", "2026/03/02 9:00:00 AM GMT"], "first", "second"),
        (["9 March 2026", "10 March 2026"], "second", "first"),
        (["01/04/2026 09:00", "13/03/2026 09:00"], "first", "second"),
        (["03/13/2026 09:00", "04/01/2026 09:00"], "second", "first"),
        (["2 March 2026 9:00 AM", "2 March 2026 9:00 AM"], "second", "first"),
    ],
)
def test_attempts_are_ordered_by_time_and_then_by_row(times, last, first):
    for policy, expected in {"last": last, "first": first, "highest": last}.items():
        batch = read_batch(write_form(times), write_key(), attempt=policy)
        assert get_texts(batch) == {("s@example.edu", "Q1"): expected}
        assert f"the {policy} attempt counts, for 1 student" in get_notes(batch)


def test_ambiguous_dates_matter_only_if_the_order_decides():
    path = write_form(["01/02/2026 09:00", "02/01/2026 09:00"], [ICE_REFERENCE, "cold"])
    assert get_totals(read_batch(path, write_key())) == {"S": 2}
    with pytest.raises(InputError, match=r"rows 2 and 3.*day-first or month-first"):
        read_batch(path, "key.csv", attempt="last")


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=4))
def test_the_highest_attempt_counts_whether_or_not_the_platform_has_marked_it(attempts):
    rows = [
        ("ana", is_graded and f"{2 * is_right:.2f}", (ICE, ICE_REFERENCE if is_right else "cold"))
        for is_right, is_graded in attempts
    ]
    batch = read_batch(write_moodle_export(2, *rows), write_key())
    assert get_totals(batch) == {"ana": max(2 * is_right for is_right, _ in attempts)}
    assert len(batch.rejections) == len(attempts) - 1


def test_a_grade_on_the_platform_outranks_a_suggestion():
    path = write_moodle_export(2, ("ana", "1.50", (ICE, "lighter")), ("ana", "0.50", (ICE, ICE_REFERENCE)))
    [answer] = read_batch(path, write_key()).answers
    assert (answer.text, answer.teacher_mark) == ("lighter", 1.5)


def test_each_question_has_its_own_attempts_in_the_plain_layout():
    rows = [["s", "Q1", ICE_REFERENCE, 1], ["s", "Q2", "x", 1], ["s", "Q1", "cold", 2], ["s", "Q2", "y", 2]]
    path = write_csv("q.csv", [["student", "question_id", "answer", "attempt"], *rows])
    key = write_key(("Q1", ICE, ICE_REFERENCE, 2), ("Q2", "Which?", "y", 1))
    assert get_texts(read_batch(path, key)) == {("s", "Q1"): ICE_REFERENCE, ("s", "Q2"): "y"}
    assert get_texts(read_batch(path, key, attempt="last")) == {("s", "Q1"): "cold", ("s", "Q2"): "y"}


def test_two_people_who_type_one_number_are_refused():
    rows = [["9 March 2026", "7", "Ada Moss", "a"], ["10 March 2026", "7", "Ben Roy", "b"]]
    with pytest.raises(InputError, match='different names have the id "7"'):
        read_batch(write_csv("form.csv", [["Timestamp", "Roll number", "Name", ICE], *rows]), write_key())


def test_an_unknown_policy_is_refused():
    with pytest.raises(ParameterError, match='attempt is "best"; expected one of highest, last, first'):
        read_batch(write_form(["1 May", "2 May"]), write_key(), attempt="best")

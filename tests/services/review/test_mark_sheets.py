import random
from pathlib import Path

import openpyxl
import pytest
from factories import read_csv, write_csv

from gapdb.domain.errors import InputError, NotFoundError
from gapdb.domain.keys import Reference
from gapdb.exports.marks import write_marks
from gapdb.services.review.mark_sheets import store_mark_sheet
from gapdb.sources.quiz.mark_sheets import read_mark_sheet
from gapdb.sources.tables import read_sheets

pytestmark = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


class SheetFile:
    """A mark sheet that the teacher keeps editing and returning."""

    def __init__(self, quiz, has_state=True):
        write_marks(quiz.load(), Path("marks.csv"))
        header, *rows = read_csv("marks.csv")
        self.quiz, self.rows = quiz, {row[0]: dict(zip(header, row, strict=True)) for row in rows}
        self.header = header if has_state else header[:-1]

    def edit(self, student, /, **cells):
        self.rows[student] |= cells
        return self

    def store(self, **options):
        path = write_csv(
            "filled.csv", [self.header, *([row[name] for name in self.header] for row in self.rows.values())]
        )
        return store_mark_sheet(self.quiz.database, read_mark_sheet(read_sheets(path)), **options)


def list_conflicts(result):
    return [(conflict.answer_id, conflict.kind) for conflict in result.conflicts]


def test_the_result_lists_what_was_stored_and_a_dry_run_stores_nothing(quiz):
    sheet = SheetFile(quiz).edit("s1", teacher_mark="0,5", comment="=See me").edit("s2", points="3")
    assert (len(sheet.store(dry_run=True).stored), quiz.list_teacher_marks()) == (2, {})
    assert sheet.store().format_lines() == [
        f"{quiz.name} (a returned mark sheet): stored 2 new decisions",
        "  s1/Q1: 0.5 of 4 and a comment",
        "  s2/Q1: 3 of 4 (typed over points)",
    ]
    assert (quiz.list_teacher_marks(), quiz.list_comments()) == ({"s1": 0.5, "s2": 3}, {"s1": "=See me"})
    assert quiz.load().checks == [(2, 0.5, 4), (1, 3, 4)]
    for result in (sheet.store(), SheetFile(quiz).store()):
        assert (result.stored, result.conflicts) == ([], [])


def test_a_sheet_may_correct_its_own_mark_but_an_old_copy_may_not(quiz):
    sheet = SheetFile(quiz)
    for cell, expected_marks in (("1", {"s1": 1}), ("3/4", {"s1": 3}), ("clear", {}), ("2", {"s1": 2})):
        assert (sheet.edit("s1", teacher_mark=cell).store().conflicts, quiz.list_teacher_marks()) == (
            [],
            expected_marks,
        )
    assert list_conflicts(sheet.edit("s1", teacher_mark="1").store()) == [("s1/Q1", "decision")]


@pytest.mark.parametrize("has_state", [True, False])
@pytest.mark.parametrize("is_corrected_by_sheet", [True, False])
def test_an_old_sheet_does_not_undo_a_later_mark_or_comment(quiz, has_state, is_corrected_by_sheet):
    quiz.decide("s2", comment="First")
    old_sheet = SheetFile(quiz, has_state).edit("s1", teacher_mark="1")
    old_sheet.store()
    if is_corrected_by_sheet:
        SheetFile(quiz).edit("s1", teacher_mark="3").edit("s2", comment="Second").store()
    else:
        quiz.decide("s1", points=3)
        quiz.decide("s2", comment="Second")
    result = old_sheet.edit("s3", teacher_mark="2").store()
    assert [str(conflict) for conflict in result.conflicts] == [
        "filled.csv, row 2: s1/Q1: the sheet has 1 of 4, but it was since changed to 3 of 4"
    ]
    assert (quiz.list_teacher_marks(), quiz.list_comments()) == ({"s1": 3, "s3": 2}, {"s2": "Second"})
    old_sheet.store(overwrite=True)
    assert (quiz.list_teacher_marks(), quiz.list_comments()) == ({"s1": 1, "s3": 2}, {"s2": "Second"})


def test_a_comment_leaves_the_mark_and_verdicts_that_were_set_meanwhile(quiz):
    quiz.decide("s2", comment="Obsolete")
    sheet = SheetFile(quiz).edit("s1", comment="Good").edit("s2", comment="").edit("s3", comment="Sheet")
    quiz.decide("s1", points=3, verdicts={"red": True, "green": True, "blue": True, "black": False})
    quiz.decide("s3", comment="Tab")
    assert list_conflicts(sheet.store()) == [("s3/Q1", "decision")]
    assert (quiz.get("s1").points, quiz.get("s1").gaps) == (3, ["black"])
    assert quiz.list_comments() == {"s1": "Good", "s3": "Tab"}


@pytest.mark.parametrize(
    ("change", "kind", "is_overwritable"),
    [
        (lambda quiz: quiz.change_key(references=(Reference("red"),)), "key", True),
        (lambda quiz: quiz.change_key(max_points=8.0), "max_points", False),
        (lambda quiz: quiz.change_answer("s1", text="red"), "answer", False),
        (lambda quiz: quiz.store(quiz.answers[1:]), "removed", False),
    ],
)
def test_a_changed_basis_is_a_conflict(quiz, change, kind, is_overwritable):
    sheet = SheetFile(quiz).edit("s1", teacher_mark="3")
    change(quiz)
    result = sheet.store()
    assert ([conflict.kind for conflict in result.conflicts], quiz.list_teacher_marks()) == ([kind], {})
    assert result.has_overwritable_conflicts == is_overwritable
    sheet.store(overwrite=True)
    assert quiz.list_teacher_marks() == ({"s1": 3} if is_overwritable else {})


def test_a_mark_typed_over_points_is_reported_where_the_sheet_has_no_state(quiz):
    assert list_conflicts(SheetFile(quiz, has_state=False).edit("s2", points="3").store()) == [("s2/Q1", "cell")]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"teacher_mark": "5"}, "from 0 to 4"),
        ({"teacher_mark": "good"}, "write a number"),
        ({"teacher_mark": "-"}, "write a number"),
        ({"points": "-1"}, "from 0 to 4"),
        ({"points": "1", "teacher_mark": "2"}, "keep one"),
        ({"student": "s1"}, "sort whole rows"),
        ({"gapdb_state": "x"}, "restore it"),
        ({"gapdb_id": ""}, "restore it"),
    ],
)
def test_one_invalid_cell_stores_nothing(quiz, cells, message):
    with pytest.raises(InputError, match=f"filled.csv, row 4: .*{message}"):
        SheetFile(quiz).edit("s1", teacher_mark="1").edit("s3", **cells).store()
    assert quiz.list_teacher_marks() == {}


def test_a_sheet_of_another_database_is_refused(quiz):
    sheet = SheetFile(quiz)
    for row in sheet.rows.values():
        row["gapdb_id"] = row["gapdb_id"].replace(quiz.version.token, "00000000")
    with pytest.raises(NotFoundError, match="not in the database"):
        sheet.store()


def test_a_workbook_may_be_reordered_and_keeps_comments_that_excel_cannot_hold(quiz):
    quiz.decide("s2", comment="Two\nlines \x1b and  spaces")
    write_marks(quiz.load(), Path("marks.xlsx"))
    header, *rows = [list(row) for row in openpyxl.load_workbook("marks.xlsx").active.values]
    rows[0][header.index("teacher_mark")] = 3.5
    workbook = openpyxl.Workbook()
    for row in (header, *random.Random(0).sample(rows, len(rows))):
        workbook.active.append(row[::-1])
    workbook.save("checked.xlsx")
    result = store_mark_sheet(quiz.database, read_mark_sheet(read_sheets(Path("checked.xlsx"))))
    assert (result.stored, result.conflicts) == (["s1/Q1: 3.5 of 4"], [])

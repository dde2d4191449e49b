"""Drives the services with random sequences of a teacher's actions, and compares them with a simple model.

No decision is lost, or moves to another student or question, without confirmation; and every export equals the final
marks. GAPDB_SEQUENCES sets the number of sequences, and GAPDB_SEQUENCE_SEED the seed.
"""

import csv
import io
import os
import re
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from unittest.mock import patch

import pytest
from factories import PLAIN, write_csv
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from import_helpers import delete_student, import_rows, skip_data_checks, undo_last_import
from review_helpers import SubstringSystem

from gapdb.domain.decisions import UNCHANGED, Decision, DecisionConflictError
from gapdb.domain.errors import ConfirmationRequiredError, NotFoundError
from gapdb.domain.keys import Reference, get_step, round_to_step
from gapdb.exports.feedback import render_feedback_pages
from gapdb.exports.marks import build_sheet_rows
from gapdb.services.database import Database
from gapdb.services.ingestion.marking import mark_current_version, mark_quiz
from gapdb.services.ingestion.undo import list_imports
from gapdb.services.refresh.refresher import Refresher
from gapdb.services.refresh.source_registration import register_sources
from gapdb.services.review.decisions import save_decisions, undo_decisions
from gapdb.services.review.exporting import ExportOptions, render_export
from gapdb.services.review.final_marks import load_final_marks
from gapdb.services.review.key_edits import apply_key, load_question_key
from gapdb.services.review.mark_sheets import store_mark_sheet
from gapdb.services.review.queue import load_review_queue, save_card_decision
from gapdb.sources.quiz.mark_sheets import read_mark_sheet
from gapdb.sources.tables import read_sheets
from gapdb.sources.validation import CheckedBatch
from gapdb.store.versions import get_current_version

SEQUENCE_COUNT = int(os.environ.get("GAPDB_SEQUENCES", "10"))
STEP_COUNT = 20
STUDENTS = ("ann", "bob", "cem", "dee")
REFERENCES = {"Name the colours of the flag.": "red green blue", "Name the inner planets.": "mercury venus earth mars"}
QUESTIONS = tuple(REFERENCES)
QUIZ_ID, OTHER_QUIZ_ID = 1, 2

students, questions, booleans = st.sampled_from(STUDENTS), st.sampled_from(QUESTIONS), st.booleans()
indexes, tab_indexes = st.integers(0, 7), st.integers(0, 1)
fractions, comments = st.sampled_from([0.0, 0.25, 0.5, 1.0]), st.sampled_from(["", "Good", "See me"])


@dataclass(frozen=True)
class Mark:
    points: float
    max_points: float
    text: str
    is_imported: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class AnswerState:
    """What a tab or a sheet sees of one student's answer to one question."""

    text: str
    key: object
    mark: Mark | None
    comment: str
    change_count: int
    """Grows with every action that may have touched the answer."""


@dataclass
class OpenSheet:
    rows: list[list[object]]
    slots: list[tuple[str, str]]
    states: dict[tuple[str, str], AnswerState]
    edits: dict[tuple[int, str], object] = field(default_factory=dict)
    """By row index and field name."""


@dataclass
class OpenTab:
    question_id: str = ""
    cards: list[tuple[dict[str, str], dict[tuple[str, str], AnswerState]]] = field(default_factory=list)
    """Each card's snapshots, and the state of its answers."""
    undo_stack: list[tuple[list[int], dict, dict]] = field(default_factory=list)
    """The decision ids of each save, and the states before and after it."""


def build_text(question, word_count):
    return " ".join(REFERENCES[question].split()[:word_count])


def build_export(texts, marks, max_points=4, is_renumbered=False):
    """`texts` and `marks` are by slot: a student and a question's text."""
    question_ids = dict(zip(QUESTIONS, ("Q2", "Q1") if is_renumbered else ("Q1", "Q2"), strict=True))
    rows = [
        [
            student,
            question_ids[question],
            question,
            REFERENCES[question],
            max_points,
            text,
            marks.get((student, question)),
        ]
        for (student, question), text in texts.items()
    ]
    return [[*PLAIN, "teacher_mark"], *rows]


def get_slot(marked):
    return marked.answer.student_key, marked.answer.key.question


INITIAL_TEXTS = {
    (student, question): build_text(question, word_count)
    for student, word_count in zip(STUDENTS, (1, 1, 3), strict=False)
    for question in QUESTIONS
}


class TeacherWorkflow(RuleBasedStateMachine):
    def __init__(self, database, template_path, outcomes):
        super().__init__()
        with closing(sqlite3.connect(template_path)) as template, closing(sqlite3.connect(database.name)) as live:
            template.backup(live)
        self.database, self.outcomes = database, outcomes
        self.other_answers = load_final_marks(database, OTHER_QUIZ_ID).answers
        self.platform_texts, self.platform_marks = dict(INITIAL_TEXTS), {}
        self.marks, self.comments, self.writers, self.change_counts = {}, {}, {}, Counter()
        self.edited_questions, self.tabs, self.sheets = set(), [OpenTab(), OpenTab()], []
        self.active_imports, self.has_deleted_student = [], False
        self.read_answers()
        for index in (0, 1):
            self.open_tab(index, 0)
        self.export_sheet()
        outcomes["sequences"] += 1

    def read_answers(self):
        """The model takes texts and keys from the database, and predicts the decisions."""
        self.quiz = load_final_marks(self.database, QUIZ_ID)
        self.answers = {get_slot(marked): marked.answer for marked in self.quiz.answers}
        assert len(self.answers) == len(self.quiz.answers), "a student has two answers to one question"

    def get_state(self, slot):
        answer = self.answers.get(slot)
        fields = self.marks.get(slot), self.comments.get(slot, ""), self.change_counts[slot]
        return answer and AnswerState(answer.text, answer.key, *fields)

    def set_field(self, slot, name, value, writer):
        values = self.marks if name == "mark" else self.comments
        if (values.get(slot) or None) != (value or None):
            values[slot], self.writers[slot, name] = value, writer
            self.change_counts[slot] += 1

    def touch_all_answers(self):
        self.change_counts.update(self.answers.keys())

    # Imports

    @rule(student=students, question=questions, word_count=st.integers(0, 3))
    def answer_on_the_platform(self, student, question, word_count):
        for other_question in QUESTIONS:
            self.platform_texts.setdefault((student, other_question), build_text(other_question, 2))
        self.platform_texts[student, question] = build_text(question, word_count)

    @rule(
        change=st.none() | st.tuples(students, questions, st.integers(0, 3)),
        file_mark=st.none() | st.tuples(students, questions, st.sampled_from([0, 1, 2])),
        omitted_students=st.sets(students, max_size=2),
        max_points=st.sampled_from([4, 4, 2]),
        is_renumbered=booleans,
        mode=st.sampled_from(["add", "replace", "refresh"]),
        is_confirmed=booleans,
    )
    def import_export(self, change, file_mark, omitted_students, max_points, is_renumbered, mode, is_confirmed):
        if change:
            self.answer_on_the_platform(*change)
        if file_mark:
            self.platform_marks[file_mark[:2]] = file_mark[2]
        texts = {slot: text for slot, text in self.platform_texts.items() if slot[0] not in omitted_students}
        rows = build_export(texts, self.platform_marks, max_points, is_renumbered)
        if mode == "refresh":
            self.apply_import(mode, lambda confirmed: self.refresh_source(rows, confirmed), is_confirmed)
            return
        options = {"name": "quiz", "replace": mode == "replace"}
        if self.apply_import(
            mode, lambda yes: import_rows(self.database, rows, confirmed=yes, **options), is_confirmed
        ):
            assert {slot: self.answers[slot].text for slot in texts} == texts

    def refresh_source(self, rows, is_accepted):
        options = {"name": "quiz", "systems": ["all-gaps"]}
        request = register_sources(self.database, [write_csv("source.csv", rows)], options, is_accepted, False)
        Refresher(self.database, request=request).refresh_all()
        if not is_accepted and self.query("SELECT 1 FROM source_status WHERE status = 'failed'"):
            raise ConfirmationRequiredError("held back")
        assert not self.query("SELECT problem FROM source_status WHERE status = 'failed'")

    @precondition(lambda self: len(self.active_imports) > 1)
    @rule(is_confirmed=booleans)
    def undo_import(self, is_confirmed):
        try:
            self.apply_import("undo import", lambda yes: undo_last_import(self.database, confirmed=yes), is_confirmed)
        except NotFoundError:
            assert self.has_deleted_student, "only a deletion makes an import irreversible"

    def apply_import(self, name, commit, is_confirmed):
        """Call `commit` without confirmation, and if it asks for that and `is_confirmed`, again with it."""
        before, was_confirmed = {slot: self.get_state(slot) for slot in self.answers}, False
        try:
            commit(False)
        except ConfirmationRequiredError:
            assert load_final_marks(self.database, QUIZ_ID).answers == self.quiz.answers, "a refusal changed the quiz"
            self.outcomes[f"{name}: asked"] += 1
            if not (was_confirmed := is_confirmed):
                return False
            commit(True)
        self.outcomes[f"{name}: stored"] += 1
        if name != "refresh":
            mark_current_version(self.database, QUIZ_ID)
        self.read_answers()
        self.touch_all_answers()
        self.active_imports = [item for item in list_imports(self.database, QUIZ_ID) if item.undone_at is None]
        for slot, state in before.items():
            if slot not in self.answers:
                has_decision = state.comment or (state.mark and not state.mark.is_imported)
                assert was_confirmed or not has_decision, "an answer with a decision was removed"
            elif slot[1] in self.edited_questions and self.answers[slot].key != state.key:
                assert was_confirmed, "an edit of the key was replaced"
        self.edited_questions -= {
            slot[1] for slot in before if slot in self.answers and self.answers[slot].key != before[slot].key
        }
        self.adopt_imported_marks(name == "undo import", was_confirmed)
        return True

    def adopt_imported_marks(self, is_undo, was_confirmed):
        """A file's mark may take the place of another file's, but of the teacher's only with confirmation."""
        rows = self.query(
            "SELECT students.key, answers.name, points, max_points, text, source FROM teacher_marks "
            "JOIN answer_revisions ON answer_revisions.id = revision_id JOIN answers ON answers.id = answer_id "
            f"JOIN students ON students.id = student_id WHERE answers.dataset_id = {QUIZ_ID} ORDER BY teacher_marks.id"
        )
        question_texts = {answer.question.name: answer.key.question for answer in self.answers.values()}
        latest_rows = {(student, question_texts[name.partition("/")[2]]): row for student, name, *row in rows}
        for slot, (points, max_points, text, source) in latest_rows.items():
            old_mark = self.marks.get(slot)
            new_mark = None if points is None else Mark(points, max_points, text, source == "export")
            if new_mark != old_mark:
                is_same_number = old_mark and old_mark.points == points
                assert old_mark is None or old_mark.is_imported or is_same_number or was_confirmed, (
                    "a mark was replaced"
                )
                assert is_undo or (source, points) == ("export", self.platform_marks.get(slot))
                self.set_field(slot, "mark", new_mark, "import")
            elif new_mark and source == "export":
                self.marks[slot] = replace(
                    new_mark, is_imported=old_mark.is_imported or self.platform_marks.get(slot) == points
                )

    @precondition(lambda self: len({student for student, _ in self.answers}) > 1)
    @rule(index=indexes)
    def delete_a_student(self, index):
        student = list(self.answers)[index % len(self.answers)][0]
        assert delete_student(self.database, student, "quiz") == ["quiz"]
        mark_current_version(self.database, QUIZ_ID)
        self.touch_all_answers()
        for question in QUESTIONS:
            self.set_field((student, question), "mark", None, "deletion")
            self.set_field((student, question), "comment", "", "deletion")
        expected_slots, self.has_deleted_student = {slot for slot in self.answers if slot[0] != student}, True
        self.read_answers()
        assert self.answers.keys() == expected_slots
        self.outcomes["deletion"] += 1

    @rule(question=questions, max_points=st.sampled_from([2.0, 4.0, 8.0]), word_count=st.integers(2, 3))
    def edit_key(self, question, max_points, word_count):
        current = load_question_key(self.database, QUIZ_ID, self.find_question_id(question))
        key = replace(current.key, max_points=max_points, references=(Reference(build_text(question, word_count)),))
        mark_quiz(self.database, apply_key(self.database, QUIZ_ID, current.question, current.digest, key))
        self.read_answers()
        self.touch_all_answers()
        assert {answer.key for slot, answer in self.answers.items() if slot[1] == question} == {key}
        is_file_key = key.reference == REFERENCES[question] and max_points in (2, 4)
        if key != current.key:
            (self.edited_questions.discard if is_file_key else self.edited_questions.add)(question)
        self.outcomes["key edit"] += 1

    def find_question_id(self, question):
        return next(answer.question.name for slot, answer in self.answers.items() if slot[1] == question)

    # Tabs

    @rule(tab_index=tab_indexes, question_index=st.sampled_from([0, 0, 1]))
    def open_tab(self, tab_index, question_index):
        tab = self.tabs[tab_index]
        tab.question_id = self.find_question_id(QUESTIONS[question_index])
        slots = {answer.name: slot for slot, answer in self.answers.items()}
        tab.cards = [
            (card.snapshots, {slots[name]: self.get_state(slots[name]) for name in card.snapshots})
            for card in load_review_queue(self.database, QUIZ_ID, tab.question_id).cards
        ]

    @rule(tab_index=tab_indexes, index=indexes, fraction=fractions, is_reloaded=booleans)
    def mark_card(self, tab_index, index, fraction, is_reloaded):
        self.save_card(tab_index, index, fraction, UNCHANGED, is_reloaded)

    @rule(tab_index=tab_indexes, index=indexes, comment=comments, is_reloaded=booleans)
    def comment_on_card(self, tab_index, index, comment, is_reloaded):
        self.save_card(tab_index, index, UNCHANGED, comment, is_reloaded)

    def save_card(self, tab_index, index, fraction, comment, is_reloaded):
        if is_reloaded:
            self.open_tab(tab_index, 0)
        tab = self.tabs[tab_index]
        snapshots, seen = tab.cards[index := index % len(tab.cards)]
        max_points = next(iter(seen.values())).key.max_points
        points = fraction if fraction is UNCHANGED else fraction * max_points
        before = {slot: self.get_state(slot) for slot in seen}
        try:
            saved, _ = save_card_decision(
                self.database, QUIZ_ID, tab.question_id, snapshots, points=points, comment=comment
            )
        except DecisionConflictError:
            assert before != seen, "a conflict was reported although nothing had changed"
            self.outcomes["tab: conflict"] += 1
            return
        for slot, state in before.items():
            assert (state.text, state.key) == (seen[slot].text, seen[slot].key), "a changed answer or key was accepted"
            if points is UNCHANGED:
                self.set_field(slot, "comment", comment, "tab")
            else:
                self.set_field(slot, "mark", Mark(points, max_points, state.text), "tab")
            is_stale = (state.mark, state.comment) != (seen[slot].mark, seen[slot].comment)
            assert not is_stale or self.get_state(slot) == state, "an unseen decision was overwritten"
        after = {slot: self.get_state(slot) for slot in seen}
        tab.cards[index] = saved.snapshots, after
        if changed_slots := [slot for slot in seen if before[slot] != after[slot]]:
            tab.undo_stack.append(
                (saved.decision_ids, *({slot: s[slot] for slot in changed_slots} for s in (before, after)))
            )
        assert len(saved.decision_ids) == len(changed_slots)
        self.outcomes["tab: stored"] += 1

    @precondition(lambda self: any(tab.undo_stack for tab in self.tabs))
    @rule(tab_index=tab_indexes)
    def undo_in_tab(self, tab_index):
        decision_ids, before, after = (self.tabs[tab_index].undo_stack or self.tabs[1 - tab_index].undo_stack).pop()
        try:
            undo_decisions(self.database, QUIZ_ID, decision_ids)
        except DecisionConflictError:
            assert {slot: self.get_state(slot) for slot in after} != after, "an undo was refused without a cause"
            self.outcomes["undo: conflict"] += 1
            return
        for slot, state in before.items():
            current_fields = self.marks.get(slot), self.comments.get(slot, "")
            assert current_fields == (after[slot].mark, after[slot].comment), "an undo erased a later decision"
            self.set_field(slot, "mark", state.mark, "tab")
            self.set_field(slot, "comment", state.comment, "tab")
        self.outcomes["undo: stored"] += 1

    # Sheets

    @rule()
    def export_sheet(self):
        quiz = load_final_marks(self.database, QUIZ_ID)
        slots = list(map(get_slot, quiz.answers))
        self.sheets.append(OpenSheet(build_sheet_rows(quiz.answers), slots, {s: self.get_state(s) for s in slots}))

    @rule(
        sheet_index=indexes,
        index=indexes,
        column=st.sampled_from(["teacher_mark", "teacher_mark", "comment"]),
        fraction=st.none() | fractions,
        comment=comments,
    )
    def return_sheet(self, sheet_index, index, column, fraction, comment):
        sheet = self.sheets[-1 - sheet_index % len(self.sheets)]
        seen = sheet.states[sheet.slots[index := index % len(sheet.slots)]]
        if column == "comment":
            sheet.edits[index, "comment"] = cell = comment
        else:
            cell = "clear" if fraction is None else fraction * seen.key.max_points
            sheet.edits[index, "mark"] = None if fraction is None else Mark(cell, seen.key.max_points, seen.text)
        sheet.rows[index + 1][sheet.rows[0].index(column)] = cell
        result = store_mark_sheet(self.database, read_mark_sheet(read_sheets(write_csv("sheet.csv", sheet.rows))))
        conflicts = defaultdict(set)
        for conflict in result.conflicts:
            names = (
                {"mark", "comment"}
                if conflict.kind == "removed"
                else {"comment" if "comment" in conflict.message else "mark"}
            )
            conflicts[int(conflict.location.rpartition(" ")[2]) - 2] |= names
        states = {slot: self.get_state(slot) for slot in sheet.slots}
        for (row_index, name), value in sheet.edits.items():
            slot = sheet.slots[row_index]
            self.merge_sheet_cell(sheet, slot, states[slot], name, value, name in conflicts[row_index])

    def merge_sheet_cell(self, sheet, slot, state, name, value, has_conflict):
        seen = sheet.states[slot]
        if has_conflict:
            assert state != seen, "a conflict was reported although nothing had changed"
            self.outcomes["sheet: conflict"] += 1
        elif state is None:
            assert name == "comment" and not value, "an edit for a removed answer was dropped silently"
        elif value != getattr(state, name) and not (name == "comment" and value == seen.comment):
            is_overwrite = getattr(state, name) != getattr(seen, name) and self.writers[slot, name] is not sheet
            assert not is_overwrite, "a sheet replaced a later decision"
            assert state.text == seen.text and (name == "comment" or state.key == seen.key)
            self.set_field(slot, name, value, sheet)
            self.outcomes["sheet: stored"] += 1

    # Invariants

    def query(self, statement):
        with self.database.begin_read() as connection:
            return [tuple(row) for row in connection.exec_driver_sql(statement)]

    def predict_mark(self, slot):
        """Return the points, whether they are the teacher's, and whether they are flagged."""
        answer, mark = self.answers[slot], self.marks.get(slot)
        key, words = answer.key, answer.key.reference.split()
        if mark and mark.max_points == key.max_points:
            return mark.points, True, mark.text != answer.text
        fraction = mark.points / mark.max_points if mark else sum(word in answer.text for word in words) / len(words)
        return round_to_step(fraction * key.max_points, get_step(key), key.max_points), bool(mark), bool(mark)

    @invariant()
    def check_marks_and_exports(self):
        export = render_export(self.database, QUIZ_ID, "moodle", ExportOptions())
        self.quiz = export.quiz
        expected = {slot: (*self.predict_mark(slot), self.comments.get(slot, "")) for slot in self.answers}
        assert {
            get_slot(marked): (marked.points, marked.is_teacher_mark, marked.needs_review, marked.comment)
            for marked in self.quiz.answers
        } == expected
        totals = defaultdict(float)
        for (student, _), (points, *_) in expected.items():
            totals[student] += points
        view_query = "SELECT student, sum(points) FROM final_marks WHERE dataset = 'quiz' GROUP BY student"
        assert dict(self.query(view_query)) == totals
        assert {
            row["ID number"]: float(row["quiz"]) for row in csv.DictReader(io.StringIO(export.content.decode()))
        } == totals
        assert {
            name.removeprefix("student-").removesuffix(".html"): float(re.search(r"Total: ([\d.]+)", page)[1])
            for name, page in render_feedback_pages(self.quiz)
        } == totals
        assert [row[4] for row in build_sheet_rows(self.quiz.answers)[1:]] == [
            expected[slot][0] for slot in self.answers
        ]
        self.outcomes["steps"] += 1

    def teardown(self):
        assert load_final_marks(self.database, OTHER_QUIZ_ID).answers == self.other_answers


@pytest.fixture
def skip_slow_steps():
    """Neither the data checks nor the metrics affect a decision, and they take most of the time of a small import."""
    with (
        skip_data_checks(),
        patch("gapdb.services.refresh.item_refresh.apply_row_checks", lambda batch: CheckedBatch(batch, ())),
        patch("gapdb.services.pipeline.evaluation._compute_score_tables", lambda *_: {}),
    ):
        yield


def test_no_decision_is_lost_and_every_export_equals_the_final_marks(skip_slow_steps):
    outcomes = Counter()
    with Database("gapdb.db") as database:
        for name in ("quiz", "other class"):
            import_rows(database, build_export(INITIAL_TEXTS, {}), name=name)
            with database.begin_read() as connection:
                version = get_current_version(connection, name)
            mark_quiz(database, version, SubstringSystem)
        other_answers = load_final_marks(database, OTHER_QUIZ_ID).answers
        decisions = [Decision(marked.answer.name, marked.snapshot, 0.5, comment="Other") for marked in other_answers]
        save_decisions(database, OTHER_QUIZ_ID, decisions)
        with closing(sqlite3.connect("gapdb.db")) as live, closing(sqlite3.connect("template.db")) as template:
            live.backup(template)

        @seed(int(os.environ.get("GAPDB_SEQUENCE_SEED", "0")))
        def create_machine():
            return TeacherWorkflow(database, Path("template.db"), outcomes)

        options = settings(max_examples=SEQUENCE_COUNT, stateful_step_count=STEP_COUNT, phases=[Phase.generate])
        run_state_machine_as_test(create_machine, settings=options)
    print(dict(sorted(outcomes.items())))
    assert outcomes["tab: stored"] and outcomes["sheet: stored"] and outcomes["steps"] > 5 * SEQUENCE_COUNT

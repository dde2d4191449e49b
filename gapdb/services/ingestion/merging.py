"""Merges a batch into a stored quiz, and lists what that changes. It reads and writes nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from gapdb.domain.corpus import Answer, Batch, Question, Rejection, Student
from gapdb.domain.import_changes import (
    Change,
    ChangeKind,
    compare_answers,
    describe_answer,
    describe_key_change,
    describe_question,
    describe_student,
    group_changes,
    index_keys,
    index_students,
)
from gapdb.domain.keys import Key
from gapdb.domain.platform_grades import PlatformGrade
from gapdb.services.ingestion.question_matching import assign_question_names, find_free_name
from gapdb.services.ingestion.quiz_identity import Alignment, has_derived_name
from gapdb.services.ingestion.reading import Source
from gapdb.services.ingestion.stored_quiz import StoredQuiz, find_multi_key_questions, is_same_marking
from gapdb.services.ingestion.student_matching import has_changed_identity, merge_student

MISSING_QUESTION_REASON = "the student's file did not have this question"
MIN_MEAN_ANSWER_LENGTH = 20
"""Unchanged answers that are shorter on average do not show that a file is the same class's."""


@dataclass
class Merge:
    """The next version of a quiz, and the rest of what a commit writes. Names are those after the renames."""

    batch: Batch
    changes: tuple[Change, ...] = ()
    answer_names: list[str] = field(default_factory=list)
    """The file's answers, in its order."""
    question_renames: dict[str, str] = field(default_factory=dict)
    student_renames: dict[str, str] = field(default_factory=dict)
    previous_students: dict[str, Student] = field(default_factory=dict)
    applied_keys: list[str] = field(default_factory=list)
    """The questions that take their key from the file."""
    marks: dict[str, float] = field(default_factory=dict)
    """The file's marks that no earlier import held, by answer name."""


def merge_into_new_quiz(batch: Batch) -> Merge:
    marked = [(answer, answer.teacher_mark) for answer in batch.answers if answer.teacher_mark is not None]
    changes = list(compare_answers((), batch.answers, ()))
    changes += [("marks_added", _describe_mark(answer, points)) for answer, points in marked]
    return Merge(
        batch,
        group_changes(changes),
        [answer.name for answer in batch.answers],
        applied_keys=list(index_keys(batch.answers)),
        marks={answer.name: points for answer, points in marked},
    )


def merge_into_stored_quiz(source: Source, stored: StoredQuiz, alignment: Alignment) -> Merge:
    return _Merger(source, stored, alignment).merge()


def rename_answer(answer: Answer, student: Student | None, question_name: str) -> Answer:
    if (student, question_name) == (answer.student, answer.question.name):
        return answer
    name = f"{student.key}/{question_name}" if student and has_derived_name(answer) else answer.name
    return replace(answer, name=name, student=student, question=replace(answer.question, name=question_name))


def _describe_mark(answer: Answer, points: float) -> str:
    return f"{describe_answer(answer)}: {points:g} of {answer.key.max_points:g}"


def _group_questions(answers: Iterable[Answer]) -> dict[str, set[str]]:
    """Return the question names of each student key."""
    names = defaultdict(set)
    for answer in answers:
        if answer.student:
            names[answer.student.key].add(answer.question.name)
    return dict(names)


class _Merger:
    def __init__(self, source: Source, stored: StoredQuiz, alignment: Alignment) -> None:
        self._source, self._stored, self._alignment = source, stored, alignment
        self._result = Merge(Batch(source.batch.layout))
        self._changes: list[tuple[ChangeKind, str]] = []
        self._students: dict[str, Student] = {}
        """The final record of each student, by the file's key."""
        self._stored_students = {student.key: student for student in stored.students}
        """The final record of each stored student, by the stored key."""

    def merge(self) -> Merge:
        result, stored = self._result, self._stored
        question_names = self._name_questions()
        self._merge_students()
        new = [
            rename_answer(answer, self._students.get(answer.student_key or ""), question_names[answer.question.name])
            for answer in self._source.batch.answers
        ]
        old = [self._rename_stored_answer(answer) for answer in stored.batch.answers]
        renamed_pairs = zip(old, stored.batch.answers, strict=True)
        decided_names = {answer.name for answer, original in renamed_pairs if original.name in stored.decided_names}
        keys = self._merge_keys(new, old, question_names)
        new = self._apply_keys(new, keys, find_multi_key_questions(new))
        kept = self._select_kept_answers(new, old) if self._source.cumulative else []
        kept = self._apply_keys(kept, keys, find_multi_key_questions(old))
        result.answer_names = [answer.name for answer in new]
        result.batch.answers = _order_answers(new, kept, old)
        result.batch.platform_grades = self._merge_platform_grades(new, old)
        if kept:
            result.batch.layout = stored.batch.layout
            result.batch.answers += self._build_unknown_answers(new, old)
        result.batch.rejections = self._merge_rejections(new)
        self._merge_marks(new, old)
        self._report_uncertain_students(new, old)
        old = [replace(answer, teacher_mark=None) if answer.name in result.marks else answer for answer in old]
        result.changes = group_changes([*self._changes, *compare_answers(old, result.batch.answers, decided_names)])
        return result

    def _name_questions(self) -> dict[str, str]:
        """Return the final name of each of the file's questions."""
        stored, matches = self._stored, self._alignment.questions
        keys = index_keys(self._source.batch.answers)
        kept_names = stored.keys.keys() - set(matches.values()) if self._source.cumulative else set()
        names, renames = assign_question_names(list(keys), matches, {*stored.keys, *stored.former_keys}, kept_names)
        self._result.question_renames = renames
        for name, key in keys.items():
            if name not in matches and names[name] != name:
                self._changes.append(("question_id_shared", f"{describe_question(name, key)} becomes {names[name]}"))
            elif matches.get(name) in renames:
                self._changes.append(("questions_renamed", f"{matches[name]} becomes {names[name]}"))
        return names

    def _merge_students(self) -> None:
        matches, students = self._alignment.students, index_students(self._source.batch.answers)
        taken_keys = {*self._stored_students, *students}
        free_row_keys = (f"row {number}" for number in count(2) if f"row {number}" not in taken_keys)
        for key, student in students.items():
            stored = matches.stored_students.get(key)
            merged = merge_student(student, stored) if stored else student
            if merged.key in self._stored_students and not (stored and stored.key == merged.key):
                merged = replace(
                    merged, key=next(free_row_keys) if merged.is_anonymous else find_free_name(key, taken_keys)
                )
                taken_keys.add(merged.key)
            self._students[key] = merged
            if stored and merged != stored:
                self._change_student(stored, merged)
            elif other := matches.collisions.get(key):
                self._changes.append(
                    ("identity_shared", f"{describe_student(student)} is not {describe_student(other)}")
                )

    def _change_student(self, stored: Student, merged: Student) -> None:
        self._stored_students[stored.key] = merged
        self._result.previous_students[merged.key] = stored
        if merged.key != stored.key:
            self._result.student_renames[stored.key] = merged.key
        if has_changed_identity(stored, merged):
            self._changes.append(("identity_changed", f"{describe_student(stored)} becomes {describe_student(merged)}"))
        else:
            self._changes.append(("identifiers_added", describe_student(merged)))

    def _rename_stored_answer(self, answer: Answer) -> Answer:
        name = answer.question.name
        student = self._stored_students.get(answer.student_key or "")
        return rename_answer(answer, student, self._result.question_renames.get(name, name))

    def _merge_keys(
        self, new: Sequence[Answer], old: Sequence[Answer], question_names: Mapping[str, str]
    ) -> dict[str, tuple[Question, Key]]:
        """Return the key of each of the file's questions: a three-way merge with the key that a file last gave it."""
        new_keys, old_keys = (
            {answer.question.name: (answer.question, answer.key) for answer in reversed(answers)}
            for answers in (new, old)
        )
        stored, keys = self._stored, {}
        for file_name, name in question_names.items():
            stored_name, (question, key) = self._alignment.questions.get(file_name, ""), new_keys[name]
            if name not in old_keys:
                self._result.applied_keys.append(name)
            elif file_name in self._source.inherited_questions:
                question, key = old_keys[name]
            elif stored_name not in stored.edited_questions:
                self._result.applied_keys.append(name)
            elif is_same_marking(key, stored.keys[stored_name]):
                question, key = old_keys[name]
            elif is_same_marking(key, stored.imported_keys[stored_name]):
                question, key = old_keys[name]
                self._changes.append(("key_edits_kept", describe_question(name, key)))
            else:
                self._result.applied_keys.append(name)
                self._changes.append(("key_edits_replaced", f"{name}: {describe_key_change(old_keys[name][1], key)}"))
            keys[name] = question, key
        return keys

    def _apply_keys(
        self, answers: Sequence[Answer], keys: Mapping[str, tuple[Question, Key]], multi_key_questions: Collection[str]
    ) -> list[Answer]:
        """An answer to one of `multi_key_questions` keeps its own key, unless that has another `max_points`."""

        def apply_key(answer: Answer) -> Answer:
            question, key = keys.get(answer.question.name, (answer.question, answer.key))
            has_own_key = question.name in multi_key_questions and key.max_points == answer.key.max_points
            if has_own_key or key == answer.key:
                return answer
            return replace(answer, question=question, key=key)

        return list(map(apply_key, answers))

    def _select_kept_answers(self, new: Sequence[Answer], old: Sequence[Answer]) -> list[Answer]:
        """Return the stored answers that the file lacks, but for those of an attempt that drew other questions."""
        new_names, old_questions = {answer.name for answer in new}, _group_questions(old)
        attempt_keys = {self._students[key].key for key in self._source.batch.platform_grades.keys() & self._students}
        redrawn_keys = {
            key
            for key, names in _group_questions(new).items()
            if key in attempt_keys and names - old_questions.get(key, set())
        }
        return [answer for answer in old if answer.name not in new_names and answer.student_key not in redrawn_keys]

    def _build_unknown_answers(self, new: Sequence[Answer], old: Sequence[Answer]) -> list[Answer]:
        """Return an unknown answer for each question that only one side has, and that a student of the other lacks."""
        batch = self._result.batch
        new_names, old_names = index_keys(new).keys(), index_keys(old).keys()
        if not (new_names < old_names or old_names < new_names):
            return []  # if each side has questions of its own, they were drawn at random
        complete_side = _group_questions(old if new_names < old_names else new).values()
        examples = {answer.question.name: answer for answer in batch.answers}
        missing_names = [
            name
            for name in examples
            if name in new_names ^ old_names and 2 * sum(name in names for names in complete_side) > len(complete_side)
        ]
        answered, answers = _group_questions(batch.answers), []
        for key, student in index_students(new if new_names < old_names else old).items():
            grade = batch.platform_grades.get(key)
            if key in answered and (grade is None or grade.max_grade is None):
                answers += [
                    Answer(
                        f"{key}/{name}",
                        example.question,
                        example.key,
                        "",
                        student,
                        unknown_reason=MISSING_QUESTION_REASON,
                    )
                    for name in missing_names
                    if name not in answered[key] and has_derived_name(example := examples[name])
                ]
        return answers

    def _merge_platform_grades(self, new: Sequence[Answer], old: Sequence[Answer]) -> dict[str, PlatformGrade]:
        """A student whose answers are unchanged keeps marks that an earlier Grades report gave and this file lacks."""
        old_grades = {
            self._stored_students[key].key: grade for key, grade in self._stored.batch.platform_grades.items()
        }
        old_texts = {answer.name: answer.text for answer in old}
        changed_keys = {answer.student_key for answer in new if old_texts.get(answer.name) != answer.text}
        students = index_students(self._result.batch.answers)
        grades = {key: grade for key, grade in old_grades.items() if key in students and self._source.cumulative}
        for file_key, grade in self._source.batch.platform_grades.items():
            if file_key not in self._students:
                continue
            key = self._students[file_key].key
            previous = old_grades.get(key)
            if previous and grade.subtotal_reason and not previous.subtotal_reason and key not in changed_keys:
                grades[key] = previous
                continue
            if previous and replace(grade, runner_up_grade=None) != replace(previous, runner_up_grade=None):
                self._changes.append(("totals_changed", describe_student(students[key])))
            grades[key] = grade
        return grades

    def _merge_rejections(self, new: Sequence[Answer]) -> list[Rejection]:
        """A stored rejection stays until a file gives its student a rejection or a full set of answers."""
        keys = {
            value: student.key
            for student in self._stored_students.values()
            for value in (student.email, student.username, student.id_number)
            if value
        } | {key: student.key for key, student in self._students.items()}
        rejections = []
        for rejection in self._source.batch.rejections:
            key = rejection.student
            if key and key not in keys and Student(key).is_anonymous and key in self._stored_students:
                key = None  # a row number of this file, not the stored student's
            rejections.append(replace(rejection, student=keys.get(key or "", key)))
        if not self._source.cumulative:
            return rejections
        answers, file_keys = self._result.batch.answers, index_students(new).keys()
        answered, question_count = _group_questions(answers), len(index_keys(answers))
        is_full_export = file_keys >= answered.keys()
        replaced_keys = {rejection.student for rejection in rejections}
        for rejection in self._stored.batch.rejections:
            key = self._result.student_renames.get(rejection.student or "", rejection.student)
            is_incomplete = rejection.failed and len(answered.get(key or "", ())) < question_count
            if key and key not in replaced_keys and (is_incomplete or not (key in file_keys or is_full_export)):
                rejections.append(replace(rejection, student=key))
        return rejections

    def _find_stored_name(self, answer: Answer) -> str:
        """Return the name that one of the file's answers has in any stored version, or "" if it is new."""
        if not has_derived_name(answer):
            return answer.name
        student = self._alignment.students.stored_students.get(answer.student_key or "")
        question_name = self._alignment.questions.get(answer.question.name)
        return f"{student.key}/{question_name}" if student and question_name else ""

    def _merge_marks(self, new: Sequence[Answer], old: Sequence[Answer]) -> None:
        """A mark that an earlier import also held is not a new decision, and does not undo a later one."""
        old_answers = {answer.name: answer for answer in old}
        for answer, original in zip(new, self._source.batch.answers, strict=True):
            stored_name = self._find_stored_name(original)
            imported_mark, review = self._stored.imported_marks.get(stored_name), self._stored.reviews.get(stored_name)
            if answer.teacher_mark is None or answer.teacher_mark == imported_mark:
                continue
            self._result.marks[answer.name] = answer.teacher_mark
            detail = _describe_mark(answer, answer.teacher_mark)
            if review is None or review.points is None:
                self._changes.append(("marks_added", detail))
            elif review.points != answer.teacher_mark:
                is_override = review.points != imported_mark or old_answers.get(answer.name, answer).text != answer.text
                kind: ChangeKind = "marks_replaced" if is_override else "marks_added"
                self._changes.append((kind, f"{detail} instead of {review.points:g}"))

    def _report_uncertain_students(self, new: Sequence[Answer], old: Sequence[Answer]) -> None:
        """Report changed answers where too little shows that they are the same students' answers to the same quiz."""
        matches, old_texts = self._alignment.students, {answer.name: answer.text for answer in old}
        changed = [answer for answer in new if old_texts.get(answer.name) not in (None, "", answer.text)]
        changed_keys = {answer.student_key for answer in changed}
        uncertain_keys = set()
        if not index_students(new).keys() >= index_students(old).keys():
            uncertain_keys = {self._students[key].key for key in matches.weak_keys} & changed_keys
        bare_id_keys = {self._students[key].key for key in matches.bare_id_keys} & changed_keys
        unchanged_length = sum(len(answer.text) for answer in new if old_texts.get(answer.name) == answer.text)
        has_short_answers = unchanged_length < MIN_MEAN_ANSWER_LENGTH * (len(new) - len(changed))
        if not self._source.named and len(bare_id_keys) > 1 and has_short_answers:
            uncertain_keys |= bare_id_keys
        students = index_students(new)
        self._changes += [
            ("identity_uncertain", describe_student(students[key])) for key in students if key in uncertain_keys
        ]
        if len(changed_keys) > 1 and 2 * len(changed) > sum(bool(old_texts.get(answer.name)) for answer in new):
            self._changes += [
                ("answers_replaced", describe_student(students[key])) for key in students if key in changed_keys
            ]


def _order_answers(new: Sequence[Answer], kept: Sequence[Answer], old: Sequence[Answer]) -> list[Answer]:
    """Keep the file's order if it has every answer, and otherwise the stored order, followed by the additions."""
    if not kept:
        return list(new)
    answers = {answer.name: answer for answer in (*kept, *new)}
    return [answers.pop(answer.name) for answer in old if answer.name in answers] + list(answers.values())

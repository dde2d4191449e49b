"""Matches the students of a file with the stored students of a quiz.

An id alone proves little, since two classes may both number their students from 1. A row number proves nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from difflib import SequenceMatcher

from gapdb.domain.corpus import Student

IDENTIFIER_FIELDS = ("id_number", "username", "email", "platform_id")
DUPLICATE_SUFFIX = re.compile(r" \(\d+\)$")
"""It tells apart the keys of students who have the same name or id."""
MIN_DISTINCTIVE_LENGTH = 30
"""Answers shorter than this in all may be equal by coincidence."""
MIN_NAME_SIMILARITY = 0.75
MAX_STUDENTS_PER_VALUE = 10
"""A value that more stored students share, such as a school's address, is not an identifier."""

AnswerTexts = Mapping[str, Mapping[str, str]]
"""By student key, then by question name."""


@dataclass
class StudentMatches:
    """All keys are those of the file."""

    stored_students: dict[str, Student] = field(default_factory=dict)
    collisions: dict[str, Student] = field(default_factory=dict)
    """For a new student, the stored student who has the same id but is another person."""
    weak_keys: set[str] = field(default_factory=set)
    """Matched only by a name or a response's id, which another person may have."""
    bare_id_keys: set[str] = field(default_factory=set)
    """Matched only by an id that another class may reuse, with no name or address to confirm it."""


def match_students(
    students: Sequence[Student], texts: AnswerTexts, stored_students: Sequence[Student], stored_texts: AnswerTexts
) -> StudentMatches:
    """`stored_students` may include students who are not in the current version, and so not in `stored_texts`."""
    matcher = _StudentMatcher(students, texts, stored_students, stored_texts)
    matcher.match_equal_responses()
    matcher.match_by_details()
    matcher.match_by_answers()
    return matcher.matches


def merge_student(student: Student, stored: Student) -> Student:
    """Return `stored` with the details that the file gives. A detail that the file lacks stays.

    The key stays too, so that mark sheets still fit, unless it no longer describes the student.
    """
    details = {item.name: getattr(student, item.name) or getattr(stored, item.name) for item in fields(Student)}
    stored_id = stored.id_number or stored.key
    if student.id_number and stored_id.lstrip("0") == student.id_number:  # a spreadsheet dropped the zeros
        details["id_number"] = stored_id
    merged = replace(Student(**details), key=stored.key)
    if student.is_anonymous or _normalize(stored.key) == _normalize(student.key):
        return merged
    values = (merged.name, *(getattr(merged, name) for name in IDENTIFIER_FIELDS))
    is_key_valid = _normalize(stored.key) in {_normalize(value) for value in values if value}
    # A key of schema 0002 may be an id that is in none of the other fields.
    is_only_id = not (stored.id_number or stored.username or student.id_number or student.username)
    is_key_valid |= is_only_id and bool(student.email) and not stored.is_anonymous and "@" not in stored.key
    return merged if is_key_valid else replace(merged, key=student.key)


def has_changed_identity(stored: Student, merged: Student) -> bool:
    """Return whether `merged` replaces, and does not just add, a name or an identifier."""
    pairs = ((getattr(stored, name), getattr(merged, name)) for name in ("key", "name", *IDENTIFIER_FIELDS))
    return any(old and old.casefold() != (new or "").casefold() for old, new in pairs)


def _list_identifiers(student: Student) -> set[str]:
    """Return the student's normalised identifiers. A name and a row number are not identifiers."""
    values = {_normalize(value) for name in IDENTIFIER_FIELDS if (value := getattr(student, name))}
    if not student.is_anonymous and _normalize(student.key) != _normalize(student.name or ""):
        values.add(_normalize(student.key))
    return values


def _normalize(value: str) -> str:
    """Drop case, extra spaces, a number's leading zeros and the suffix of `Sam Lee (2)`."""
    value = DUPLICATE_SUFFIX.sub("", " ".join(value.casefold().split()))
    return (value.lstrip("0") or "0") if value.isdigit() else value


def _has_suffix(*students: Student) -> bool:
    return any(DUPLICATE_SUFFIX.search(student.key) for student in students)


def _are_names_similar(first: str, second: str) -> bool:
    first_words, second_words = (set(re.findall(r"\w+", name.casefold())) for name in (first, second))
    if first_words <= second_words or second_words <= first_words:
        return True
    return SequenceMatcher(None, first.casefold(), second.casefold()).ratio() >= MIN_NAME_SIMILARITY


def _compare_identifiers(student: Student, stored: Student) -> dict[str, bool]:
    """Return whether each field that both students have is equal."""
    values = {name: (getattr(student, name), getattr(stored, name)) for name in IDENTIFIER_FIELDS}
    if _get_name(student) == student.id_number or _get_name(stored) == stored.id_number:
        del values["id_number"]
    return {name: _normalize(new) == _normalize(old) for name, (new, old) in values.items() if new and old}


def _get_name(student: Student) -> str | None:
    """Return the name, which a home-made sheet may have in its `student` column."""
    has_name_key = not (student.username or re.search(r"[\d@]", _normalize(student.key)))
    return student.name or (student.key if has_name_key else None)


def _list_shared_ids(student: Student, stored: Student) -> set[str]:
    names = {_normalize(name) for name in (_get_name(student), _get_name(stored)) if name}
    return (_list_identifiers(student) & _list_identifiers(stored)) - names


def _list_lookup_values(student: Student) -> list[tuple[str, str]]:
    values = [("id", value) for value in _list_identifiers(student)]
    values += [("name", _normalize(name))] if (name := _get_name(student)) else []
    return values + ([("response", student.response_id)] if student.response_id else [])


class _StudentMatcher:
    def __init__(
        self,
        students: Sequence[Student],
        texts: AnswerTexts,
        stored_students: Sequence[Student],
        stored_texts: AnswerTexts,
    ) -> None:
        self.matches = StudentMatches()
        self._texts, self._stored_texts = texts, stored_texts
        self._unmatched = {student.key: student for student in students}
        self._unmatched_stored = {student.key: student for student in stored_students}

    def match_equal_responses(self) -> None:
        """Match anonymous students by time and answers together, since many may share a time."""
        if any(student.response_id for student in self._unmatched.values()):
            for student, stored in self._pair_equal_answers(by_response_id=True):
                self._add_match(student, stored)

    def match_by_details(self) -> None:
        """Match by identifier, name or response id, taking the best supported pairs first."""
        index = defaultdict(list)
        for stored in self._unmatched_stored.values():
            for value in _list_lookup_values(stored):
                index[value].append(stored)
        pairs = [
            (student, stored)
            for student in self._unmatched.values()
            for stored in self._find_candidates(student, index)
        ]
        for student, stored in sorted(pairs, key=lambda pair: self._rank_pair(*pair), reverse=True):
            if student.key not in self._unmatched:
                continue
            shares_id = bool(_list_shared_ids(student, stored))
            if not self._is_same_person(student, stored):
                if shares_id and stored.key in self._stored_texts:
                    self.matches.collisions[student.key] = stored
            elif stored.key in self._unmatched_stored:
                self._add_match(student, stored)
                is_confirmed = (student.name and stored.name) or _compare_identifiers(student, stored).get("email")
                if not shares_id or (_has_suffix(student, stored) and not is_confirmed):
                    self.matches.weak_keys.add(student.key)
                elif not is_confirmed:
                    self.matches.bare_id_keys.add(student.key)

    def match_by_answers(self) -> None:
        """Match anonymous students, and students whose only identifier was corrected, by their answers."""
        has_detail_matches = bool(self.matches.stored_students)
        pairs = self._pair_equal_answers()
        is_full_export = 2 * (len(self.matches.stored_students) + len(pairs)) >= len(self._stored_texts)
        for student, stored in pairs:
            is_distinctive = self._has_same_distinctive_answers(student, stored)
            if student.response_id and stored.response_id:  # equal responses, unless a spreadsheet rewrote every time
                is_match = is_distinctive and is_full_export and not has_detail_matches and len(pairs) > 1
            elif student.is_anonymous and stored.is_anonymous:
                is_match = is_distinctive or (is_full_export and student.key == stored.key)
            elif student.is_anonymous or stored.is_anonymous:
                is_match = is_distinctive or is_full_export
            else:
                is_match = is_distinctive and is_full_export and has_detail_matches
            if is_match:
                self._add_match(student, stored)
        if len(self._texts) >= len(self._stored_texts) and 2 * len(self.matches.stored_students) >= len(self._texts):
            for key in [key for key in self._unmatched if key in self._unmatched_stored and key in self._stored_texts]:
                student, stored = self._unmatched[key], self._unmatched_stored[key]
                if student.is_anonymous and not (student.response_id and stored.response_id):
                    self._add_match(student, stored)
                    self.matches.weak_keys.add(key)

    def _find_candidates(self, student: Student, index: Mapping[tuple[str, str], list[Student]]) -> Iterable[Student]:
        groups = [index.get(value, []) for value in _list_lookup_values(student)]
        candidates = [stored for group in groups if len(group) <= MAX_STUDENTS_PER_VALUE for stored in group]
        if not student.is_anonymous and student.key in self._unmatched_stored:
            candidates.append(self._unmatched_stored[student.key])
        return dict.fromkeys(candidates)

    def _pair_equal_answers(self, by_response_id: bool = False) -> list[tuple[Student, Student]]:
        """Pair unmatched students whose answers to the common questions are equal, those with the same key first."""
        new_questions, stored_questions = (
            {question for answers in texts.values() for question in answers}
            for texts in (self._texts, self._stored_texts)
        )
        questions = sorted(new_questions & stored_questions)

        def get_signature(student: Student, texts: AnswerTexts) -> tuple[str | None, ...]:
            return student.response_id if by_response_id else None, *map(texts[student.key].get, questions)

        index: defaultdict[tuple[str | None, ...], dict[str, Student]] = defaultdict(dict)
        for key, stored in self._unmatched_stored.items():
            if questions and key in self._stored_texts and (stored.response_id or not by_response_id):
                index[get_signature(stored, self._stored_texts)][key] = stored
        groups = {key: index[get_signature(student, self._texts)] for key, student in self._unmatched.items()}
        paired = {key: group.pop(key) for key, group in groups.items() if key in group}
        for key, group in groups.items():
            if key not in paired and group:
                paired[key] = group.pop(next(iter(group)))
        return [(self._unmatched[key], stored) for key, stored in paired.items()]

    def _add_match(self, student: Student, stored: Student) -> None:
        self.matches.stored_students[student.key] = stored
        self.matches.collisions.pop(student.key, None)
        del self._unmatched[student.key], self._unmatched_stored[stored.key]

    def _rank_pair(self, student: Student, stored: Student) -> tuple[object, ...]:
        is_exact = student.key in (stored.key, stored.id_number, stored.username, stored.email)
        shared_count = len(_list_shared_ids(student, stored))
        equal_count = sum(self._compare_texts(student, stored).values())
        return (
            shared_count,
            student.name == stored.name,
            is_exact or _has_suffix(student, stored),
            equal_count,
            is_exact,
        )

    def _compare_texts(self, student: Student, stored: Student) -> dict[str, bool]:
        texts, stored_texts = self._texts[student.key], self._stored_texts.get(stored.key, {})
        return {
            question: text == stored_texts[question] for question, text in texts.items() if question in stored_texts
        }

    def _has_same_distinctive_answers(self, student: Student, stored: Student) -> bool:
        equalities = self._compare_texts(student, stored)
        length = sum(len(self._texts[student.key][question]) for question in equalities)
        return all(equalities.values()) and length >= MIN_DISTINCTIVE_LENGTH

    def _is_same_person(self, student: Student, stored: Student) -> bool:
        equalities = _compare_identifiers(student, stored)
        conflict_count = Counter(equalities.values())[False]
        if student.name and stored.name and not _are_names_similar(student.name, stored.name):
            return not conflict_count and any(equalities.get(name) for name in ("email", "username", "platform_id"))
        return conflict_count <= len(_list_shared_ids(student, stored))

"""Matches the questions of a file with the stored questions of a quiz. An equal id alone is not a match."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from gapdb.domain.corpus import Answer
from gapdb.domain.keys import Key
from gapdb.nlp.words import normalize_wording

MIN_WORDING_SIMILARITY = 0.6
MIN_SHARED_ANSWERS = 0.75
MIN_DISTINCTIVE_WORDS = 3
"""A shorter reference, such as "True", may belong to any number of questions."""


@dataclass(frozen=True)
class QuestionProfile:
    name: str
    text: str
    reference: str
    answers: frozenset[tuple[str, str]]
    """Each student's name or key, with the text of their answer if it is not blank."""


def build_profiles(keys: Mapping[str, Key], answers: Iterable[Answer]) -> list[QuestionProfile]:
    texts = defaultdict(set)
    for answer in answers:
        if answer.text:
            author = (answer.student.name or answer.student.key) if answer.student else answer.name
            texts[answer.question.name].add((author, answer.text))
    return [
        QuestionProfile(name, normalize_wording(key.question), normalize_wording(key.reference), frozenset(texts[name]))
        for name, key in keys.items()
    ]


def match_questions(questions: Sequence[QuestionProfile], stored: Sequence[QuestionProfile]) -> dict[str, str]:
    """Return the stored name of each of `questions` that is a stored question."""
    matches: dict[str, str] = {}
    for get_value, is_match in MATCHING_CRITERIA:
        matched_names = set(matches.values())
        new_groups = _group_by([question for question in questions if question.name not in matches], get_value)
        stored_groups = _group_by([question for question in stored if question.name not in matched_names], get_value)
        for value, (question, *duplicates) in new_groups.items():
            candidates = stored_groups.get(value, [])
            if value and not duplicates and len(candidates) == 1 and is_match(question, candidates[0]):
                matches[question.name] = candidates[0].name
    return matches


def assign_question_names(
    names: Sequence[str], matches: Mapping[str, str], stored_names: Collection[str], kept_names: Collection[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Return the final name of each of the file's `names`, and the new names of stored questions.

    A question takes the file's name unless a stored question keeps that name: one of `kept_names`, which stay in the
    quiz without being in the file. A stored question that is not in the quiz gives its name up.
    """
    final_names, reserved = {name: name for name in names}, set(kept_names)
    while blocked := [name for name in matches if final_names[name] != matches[name] and name in reserved]:
        final_names |= {name: matches[name] for name in blocked}
        reserved.update(matches[name] for name in blocked)
    taken = {*names, *stored_names}
    for name in names:
        if name not in matches and name in reserved:
            final_names[name] = find_free_name(name, taken)
            taken.add(final_names[name])
    renames = {stored_name: final_names[name] for name, stored_name in matches.items()}
    for name in sorted(set(final_names.values()) & (set(stored_names) - renames.keys())):
        renames[name] = find_free_name(f"{name} (earlier)", taken)
        taken.add(renames[name])
    return final_names, {name: new_name for name, new_name in renames.items() if name != new_name}


def find_free_name(name: str, taken: Collection[str]) -> str:
    """Return `name`, or else the first of `name (2)`, `name (3)` and so on that is not in `taken`."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name} ({number})"
    return candidate


def _group_by(
    questions: Iterable[QuestionProfile], get_value: Callable[[QuestionProfile], Hashable]
) -> dict[Hashable, list[QuestionProfile]]:
    groups = defaultdict(list)
    for question in questions:
        groups[get_value(question)].append(question)
    return groups


def _is_similar(first: str, second: str) -> bool:
    """Compare words, so that long texts stay quick."""
    return SequenceMatcher(None, first.split(), second.split()).ratio() >= MIN_WORDING_SIMILARITY


def _has_same_answers(question: QuestionProfile, stored: QuestionProfile) -> bool:
    """Return whether the same students wrote the same texts, which are not all a choice such as "yes"."""
    shared = question.answers & stored.answers
    smaller_count = min(len(question.answers), len(stored.answers))
    is_distinctive = len({text for _, text in shared}) > 2 or any(" " in text for _, text in shared)
    return is_distinctive and len(shared) >= MIN_SHARED_ANSWERS * smaller_count


def _is_reworded(question: QuestionProfile, stored: QuestionProfile) -> bool:
    if _has_same_answers(question, stored):
        return True
    if not (question.text and stored.text):
        return _is_similar(question.reference, stored.reference) or question.answers == stored.answers
    if _is_similar(question.text, stored.text):
        return _is_similar(question.reference, stored.reference) or question.answers == stored.answers
    return question.reference == stored.reference and len(stored.reference.split()) >= MIN_DISTINCTIVE_WORDS


MATCHING_CRITERIA: tuple[
    tuple[Callable[[QuestionProfile], Hashable], Callable[[QuestionProfile, QuestionProfile], bool]], ...
] = (
    (lambda question: (question.name, question.text, question.reference), lambda *_: True),
    (lambda question: question.text and (question.text, question.reference), lambda *_: True),
    (lambda question: question.text and (question.name, question.text), lambda *_: True),
    (lambda question: question.text, lambda *_: True),
    (lambda question: question.answers, _has_same_answers),
    (lambda question: question.reference, _is_reworded),
    (lambda question: question.name, _is_reworded),
)
"""In order of priority: a value that must be equal and unique on both sides, and a further test of the pair."""

"""Finds each question of the key in the export."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from gapdb.domain.errors import InputError
from gapdb.domain.keys import Key
from gapdb.sources.quiz.export import Export
from gapdb.sources.quiz.keys import KeyedQuestion
from gapdb.sources.quiz.question_edits import find_edited_questions
from gapdb.sources.quiz.submissions import Slot
from gapdb.sources.quiz.wording import Edit, classify_edit, list_comparison_keys
from gapdb.sources.tables import normalize_header

MAX_LISTED_QUESTIONS = 15
POSITION_LABEL = re.compile(r"response[\s_]*(.+)", re.IGNORECASE)
QUESTION_TEXT_REMEDY = 'download the Responses report again with "question text" ticked'


@dataclass(frozen=True)
class KeyEntry:
    """A question of the key file, or of the quiz's stored key."""

    name: str
    label: str
    """The `question_id` that the key gives it, which may be empty."""
    text: str
    source: KeyedQuestion | Key


@dataclass
class KeyMatch:
    questions: dict[Slot, tuple[str, Key]] = field(default_factory=dict)
    """The name and the key of each matched slot, in the key's order. The wordings of an edited question share them."""
    notes: list[str] = field(default_factory=list)


def match_key(export: Export, key: Sequence[KeyedQuestion] | None, stored_keys: Mapping[str, Key]) -> KeyMatch:
    """Match `key` strictly, and then `stored_keys` with the remaining questions, where no match is no error."""
    matcher = _Matcher(export, len(key or stored_keys))
    entries = [
        KeyEntry(name, "" if question.is_optional else question.name, question.text, question)
        for name, question in zip(_assign_names(key or []), key or [], strict=True)
        if question.filled
    ]
    entries = matcher.drop_unused_bank_entries(entries)
    key_names = {entry.name for entry in entries}
    entries += [
        KeyEntry(name, name, stored.question, stored) for name, stored in stored_keys.items() if name not in key_names
    ]
    matcher.assign(entries)
    unmatched = [entry for entry in entries if entry.name in key_names and entry.name not in matcher.slots_by_name]
    if key is not None and not key_names and not matcher.slots_by_name:
        raise InputError(f"{key[0].place if key else 'the key'}: no reference is filled in; write the model answers")
    result = KeyMatch()
    for entry in unmatched:
        if not matcher.may_be_absent(entry.name in stored_keys):
            raise matcher.build_mismatch_error(entry)
        result.notes.append(f"question {entry.source} of the key was set for no student in {export.header.sheet.name}")
    stored_order = {name: index for index, name in enumerate(stored_keys)}
    if not key_names >= stored_order.keys() & matcher.slots_by_name.keys():
        entries.sort(key=lambda entry: stored_order.get(entry.name, len(stored_order)))
    for entry in entries:
        if slots := matcher.slots_by_name.get(entry.name):
            question_key = entry.source if isinstance(entry.source, Key) else entry.source.key(export.slots[slots[-1]])
            result.questions.update(dict.fromkeys(slots, (entry.name, question_key)))
            if len(slots) > 1 or entry.name in matcher.reworded_names:
                texts = " and ".join(f'"{export.slots[slot]}"' for slot in slots)
                result.notes.append(f"question {entry.name} is taken to be {texts}")
    _check_positional_answers(export, result.questions)
    return result


class _Matcher:
    """Tries each rule on all entries before the next, more lenient one."""

    def __init__(self, export: Export, key_length: int) -> None:
        self.export, self.key_length = export, key_length
        self.slots_by_name: dict[str, list[Slot]] = {}
        self.reworded_names: set[str] = set()
        self._entry_by_slot: dict[Slot, KeyEntry] = {}
        self._edited_questions = find_edited_questions(export)
        self._question_count = len(export.slots) - sum(len(wordings) - 1 for wordings in self._edited_questions)
        self._is_random = not export.layout.has_row_per_answer and any(
            len(submission.responses) < self._question_count for submission in export.submissions
        )
        self._slots_by_text: dict[tuple[int, str], list[Slot]] = defaultdict(list)
        self._slots_by_label: dict[str, list[Slot]] = defaultdict(list)
        for slot, text in export.slots.items():
            for indexed_key in enumerate(list_comparison_keys(text)):
                self._slots_by_text[indexed_key].append(slot)
            self._slots_by_label[_normalize_label(slot.label or text)].append(slot)

    def drop_unused_bank_entries(self, entries: Sequence[KeyEntry]) -> list[KeyEntry]:
        """Keep a question bank's entry only if it is the first whose text is that of one question of the export."""
        used_entries, used_slots = [], set()
        for entry in entries:
            if isinstance(entry.source, KeyedQuestion) and entry.source.is_optional:
                slots = self._find_by_text(entry)
                if len(slots) != 1 or slots[0] in used_slots:
                    continue
                used_slots.add(slots[0])
            used_entries.append(entry)
        if entries and not used_entries:
            has_text = any(self.export.slots.values())
            cause = "check that they are of the same quiz" if has_text else QUESTION_TEXT_REMEDY
            raise InputError(
                f"no question of the question bank has its text in {self.export.header.sheet.name}; {cause}"
            )
        return used_entries

    def assign(self, entries: Sequence[KeyEntry]) -> None:
        rules: list[Callable[[KeyEntry], list[Slot]]] = [
            self._find_by_text,
            self._find_by_label,
            self._find_by_number,
            self._find_by_edit,
        ]
        key_entries = [entry for entry in entries if not isinstance(entry.source, Key)]
        stored_entries = [entry for entry in entries if isinstance(entry.source, Key)]
        stages = [(rule, key_entries) for rule in rules[:3]] + [(rule, stored_entries) for rule in rules[:3]]
        for rule, stage_entries in (*stages, (rules[3], entries)):
            for entry in stage_entries:
                if entry.name not in self.slots_by_name and (slots := rule(entry)):
                    self._claim(entry, slots)
        for wordings in self._edited_questions:
            if claimed := [slot for slot in wordings if slot in self._entry_by_slot]:
                entry = self._entry_by_slot[claimed[-1]]
                self._entry_by_slot = dict.fromkeys(wordings, entry) | self._entry_by_slot
                self.slots_by_name[entry.name] = [slot for slot in wordings if self._entry_by_slot[slot] is entry]

    def _claim(self, entry: KeyEntry, slots: list[Slot]) -> None:
        file_name = self.export.header.sheet.name
        if any(set(slots) <= set(wordings) for wordings in self._edited_questions):
            slots = slots[-1:]
        if isinstance(entry.source, Key):
            slots = [slot for slot in slots if slot not in self._entry_by_slot]
            if len(slots) != 1:
                return
        elif len(slots) > 1:
            labels = [
                slot.label or "".join(f"Response {number}" for number in self.export.positions[slot]) for slot in slots
            ]
            if not entry.text and len(set(labels)) < len(labels):
                remedy = "they are drawn at random, so give each its own row in the key, with its text"
            elif all(labels) and not any(label.startswith("#") for label in labels):
                remedy = f"set its question_id to one of {', '.join(labels)}"
            else:
                remedy = "make their wordings differ"
            raise InputError(
                f"{entry.source.place}: question {entry.source} matches {len(slots)} questions in {file_name}; {remedy}"
            )
        elif previous := self._entry_by_slot.get(slots[0]):
            raise InputError(
                f"{entry.source.place}: {entry.source} and {previous.name} are one question in {file_name}; merge them"
            )
        self._entry_by_slot[slots[0]] = entry
        self.slots_by_name[entry.name] = slots

    def _find_by_text(self, entry: KeyEntry) -> list[Slot]:
        if not entry.text:
            return []
        candidates = (self._slots_by_text.get(key) for key in enumerate(list_comparison_keys(entry.text)))
        slots = next(filter(None, candidates), [])
        labelled_slots = self._list_labelled_slots(entry) if len(slots) > 1 else []
        return [slot for slot in slots if slot in labelled_slots] or slots

    def _list_labelled_slots(self, entry: KeyEntry) -> list[Slot]:
        slots = self._slots_by_label.get(_normalize_label(entry.label), []) if entry.label else []
        if not slots and (match := POSITION_LABEL.fullmatch(entry.label)):
            return self._list_slots_at(match[1])
        return slots

    def _list_slots_at(self, number: str) -> list[Slot]:
        return [
            slot
            for slot, positions in self.export.positions.items()
            if _normalize_label(number) in map(_normalize_label, positions)
        ]

    def _find_by_label(self, entry: KeyEntry) -> list[Slot]:
        return [slot for slot in self._list_labelled_slots(entry) if self._has_compatible_text(entry, slot)]

    def _find_by_number(self, entry: KeyEntry) -> list[Slot]:
        """`Q2` is `Response 2` only if no unlisted question, such as a multiple-choice one, can lie between."""
        if not (number := _parse_question_number(entry.label)):
            return []
        is_complete = self._question_count == self.key_length
        slots = [
            slot
            for slot, text in self.export.slots.items()
            if _parse_question_number(slot.label or text) == number and (is_complete or not slot.is_positional)
        ]
        slots = slots or (self._list_slots_at(number) if is_complete and not entry.text else [])
        return [slot for slot in slots if self._has_compatible_text(entry, slot)]

    def _has_compatible_text(self, entry: KeyEntry, slot: Slot) -> bool:
        """A key file's id outranks the text, unless that id is only a position. A stored key's id never does."""
        text = self.export.slots[slot]
        if not entry.text or not text or _normalize_label(text) == _normalize_label(entry.label):
            return True
        if _parse_question_number(text) or not (isinstance(entry.source, Key) or self.export.positions[slot]):
            return True
        is_drawn = self._is_random and self.export.positions[slot]
        return classify_edit(entry.text, text) <= (Edit.TRIVIAL if is_drawn else Edit.CORRECTION)

    def _find_by_edit(self, entry: KeyEntry) -> list[Slot]:
        """Added words may make another question (`mass`, `molar mass`), so only a stored key tolerates them."""
        max_edit = Edit.CORRECTION if isinstance(entry.source, Key) else Edit.TYPO
        max_edit = Edit.TRIVIAL if self._is_random else max_edit
        slots = [
            slot
            for slot, text in self.export.slots.items()
            if entry.text and text and slot not in self._entry_by_slot and classify_edit(entry.text, text) <= max_edit
        ]
        if len(slots) != 1 and not any(slots and set(slots) <= set(wordings) for wordings in self._edited_questions):
            return []
        self.reworded_names.add(entry.name)
        return slots

    def may_be_absent(self, is_stored: bool) -> bool:
        """Return whether an unmatched question of the key file can be one that no student of this export was set."""
        if not self.slots_by_name or any(slot.is_positional for slot in self.export.slots):
            return False
        is_export_matched = len(self._entry_by_slot) == len(self.export.slots)
        return self._is_random or (is_export_matched and (is_stored or self.export.layout.draws_questions))

    def build_mismatch_error(self, entry: KeyEntry) -> InputError:
        assert not isinstance(entry.source, Key)
        slots = [slot for slot in self.export.slots if slot not in self._entry_by_slot] or list(self.export.slots)
        message = f"{entry.source.place}: question {entry.source} matches nothing in {self.export.header.sheet.name}"
        listing = "".join(f"\n  {slot}" for slot in slots[:MAX_LISTED_QUESTIONS])
        listing += f"\n  and {len(slots) - MAX_LISTED_QUESTIONS} more" * (len(slots) > MAX_LISTED_QUESTIONS)
        if all(slot.is_positional and self.export.positions[slot] for slot in self.export.slots):
            message += f", which has no question text; {QUESTION_TEXT_REMEDY}"
            if self.key_length > len(self.export.slots):
                return InputError(
                    f"{message}. The key has {self.key_length} questions and the quiz has {len(self.export.slots)}, so "
                    "some are drawn at random, and nothing says which one a student answered"
                )
            return InputError(f"{message}. If no question is drawn at random, its question_id may be one of:{listing}")
        if closest := get_close_matches(entry.text, [slot.text for slot in slots], n=1, cutoff=0.75):
            return InputError(f'{message}. If it is this question, copy the text into the key:\n  "{closest[0]}"')
        return InputError(f"{message}. Give it the text, or as its question_id the name, of one of these:{listing}")


def _check_positional_answers(export: Export, questions: Mapping[Slot, tuple[str, Key]]) -> None:
    """Refuse an export without question text in which several answers in one column repeat another question's key."""
    reference_words = {
        slot: _split_long_words(key.reference) for slot, (_, key) in questions.items() if slot.is_positional
    }
    for slot, expected_words in reference_words.items():
        answers = [submission.responses[slot].text for submission in export.submissions if slot in submission.responses]
        word_sets = [_split_long_words(answer) for answer in answers]
        misplaced_count = sum(
            len(words & expected_words) < 0.4 * len(expected_words)
            and any(len(other) >= 3 and len(words & other) >= 0.75 * len(other) for other in reference_words.values())
            for words in word_sets
        )
        if export.positions[slot] and misplaced_count >= max(2, 0.15 * len(answers)):
            raise InputError(
                f"{export.header.sheet.name}: {misplaced_count} answers under {slot} answer another question of the "
                f"key, so the questions are drawn at random or numbered differently; {QUESTION_TEXT_REMEDY}"
            )


def _split_long_words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.casefold()))


def _assign_names(key: Sequence[KeyedQuestion]) -> list[str]:
    """A question without an id is named after its index in the key."""
    used_names = {question.name for question in key}
    return [
        question.name or (f"Q{number}" if f"Q{number}" not in used_names else f"question {number}")
        for number, question in enumerate(key, 1)
    ]


def _normalize_label(text: str) -> str:
    return re.sub(r"[\s_]", "", text.casefold())


def _parse_question_number(label: str) -> str | None:
    match = re.fullmatch(r"(?:q|question|response|answer)?0*(\d{1,3}[a-z]?)", normalize_header(label))
    return match[1] if match and not re.search(r"\d\D+\d", label) else None

"""Reads the key that a file in the plain layout holds in its own rows."""

from collections import defaultdict
from functools import cache

from gapdb.domain.errors import InputError
from gapdb.domain.keys import Key, Reference
from gapdb.sources.quiz.cells import CellError, parse_number
from gapdb.sources.quiz.export import Export
from gapdb.sources.quiz.judgements import get_prefixed_fields
from gapdb.sources.quiz.keys import KeyedQuestion
from gapdb.sources.quiz.submissions import Slot, Submission

KEY_ROLES = ("question", "reference", "max_points")


class InlineKeys:
    """A value that only a question's first row holds applies to all of its rows."""

    def __init__(self, export: Export) -> None:
        if "max_points" not in export.header:
            raise InputError(
                f"{export.header.location}: there is no max_points column; add one, or give a key file", parameter="key"
            )
        submissions_by_slot: dict[Slot, list[Submission]] = defaultdict(list)
        for submission in export.submissions:
            submissions_by_slot[next(iter(submission.responses))].append(submission)
        self.names = {
            slot: slot.label or (slot.text and f"Q{number}") for number, slot in enumerate(submissions_by_slot, 1)
        }
        self._defaults = {
            slot: {
                role: cell
                for role, cell in first.fields.items()
                if _is_key_role(role) and not any(other.fields[role] for other in others)
            }
            for slot, (first, *others) in submissions_by_slot.items()
        }
        self._build_key = cache(self._build_uncached_key)
        self._file_name = export.header.sheet.name

    def get_key(self, submission: Submission, slot: Slot) -> Key:
        """Raises CellError."""
        fields = submission.fields | self._defaults[slot]
        references = (fields.get("reference", ""), *get_prefixed_fields(fields, "reference:").values())
        return self._build_key(
            self.names[slot], fields.get("question", ""), tuple(filter(None, references)), fields["max_points"]
        )

    def _build_uncached_key(self, name: str, question: str, references: tuple[str, ...], max_points_cell: str) -> Key:
        if (max_points := parse_number(max_points_cell, "max_points")) is None:
            value = f'"{max_points_cell}"' if max_points_cell else "empty"
            raise CellError(f"max_points is {value}; write a number")
        if not references or max_points <= 0:  # validation skips the row and names the cause
            return Key(question, tuple(map(Reference, references or [""])), max_points)
        entry = KeyedQuestion(self._file_name, name, question, list(references), numbers={"max_points": max_points})
        try:
            return entry.key(question)
        except InputError as error:
            raise CellError(str(error).removeprefix(f"{self._file_name}: ")) from error


def _is_key_role(role: str) -> bool:
    return role in KEY_ROLES or role.startswith("reference:")

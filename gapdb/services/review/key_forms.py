"""Converts between a key and the text fields of the key editor, which are the columns of a key file."""

from dataclasses import dataclass, replace

from gapdb.domain.corpus import MAX_ANSWER_CHARACTERS
from gapdb.domain.errors import InputError
from gapdb.domain.keys import Key, join_points
from gapdb.exports.key_file import build_level_fields, build_point_fields, build_question_fields
from gapdb.sources.keys.key_rows import KeyedQuestion, add_key_row
from gapdb.sources.keys.scheme_parser import parse_scheme
from gapdb.sources.quiz.cells import CellError


@dataclass(frozen=True)
class KeyForm:
    references: list[str]
    question: dict[str, str]
    points: list[dict[str, str]]
    levels: list[dict[str, str]]


def build_key_form(key: Key) -> KeyForm:
    """A model answer that was joined from the points is left blank, so that it follows edits to them."""
    references = [reference.text for reference in key.references]
    references[0] *= references[0] != join_points(key.points)
    return KeyForm(references, build_question_fields(key), build_point_fields(key), build_level_fields(key))


def remove_scheme(form: KeyForm) -> KeyForm:
    """Return `form` without its points and levels, so that answers are marked against its references."""
    first = next(iter(form.references), "").strip() or "; ".join(filter(None, (row["point"] for row in form.points)))
    question = form.question | {"needed": "", "ordered": "", "not_applied": ""}
    return KeyForm([first, *form.references[1:]], question, [], [])


def parse_key_form(form: KeyForm, name: str, current: Key) -> Key:
    """Return the key that `form` describes. A mark scheme pasted as the first reference replaces the scheme."""
    references = [reference.replace("\r\n", "\n").strip() for reference in form.references] or [""]
    texts = (*references, *(text for row in (form.question, *form.points, *form.levels) for text in row.values()))
    if any(len(text) > MAX_ANSWER_CHARACTERS for text in texts):
        raise InputError(f"A text is over {MAX_ANSWER_CHARACTERS:,} characters.")
    if references[0] not in ("", current.reference) and _is_scheme(references[0], current):
        rules = {"ignore": "", "reject": ""} if current.points else {}
        form = remove_scheme(replace(form, question=form.question | rules))
    return _build_key(form, references, name, current.question)


def _is_scheme(text: str, current: Key) -> bool:
    key = Key(current.question, (replace(current.references[0], text=text),), max(current.max_points, 10))
    return bool(parse_scheme(key).points or parse_scheme(replace(key, max_points=current.max_points)).points)


def _build_key(form: KeyForm, references: list[str], name: str, question_text: str) -> Key:
    question = KeyedQuestion("The key", name, question_text)
    try:
        add_key_row(question, form.question, references)
        numbers: dict[str, str] = {}
        for number, row in enumerate(form.points, 1):
            if row.get("point", "").strip():
                # An emptied point is removed, which renumbers those after it.
                numbers[str(number)] = str(len(numbers) + 1)
                depends_on = row.get("depends_on", "").strip()
                add_key_row(question, row | {"depends_on": numbers.get(depends_on, depends_on and "0")})
        for row in form.levels:
            add_key_row(question, {field: text.strip() for field, text in row.items()})
    except CellError as error:
        raise InputError(str(error)) from None
    if question.points and not references[0]:
        question.references.insert(0, join_points(question.points))
    if not question.filled:
        raise InputError("Write a model answer, or at least one key point.")
    return question.key(question_text)

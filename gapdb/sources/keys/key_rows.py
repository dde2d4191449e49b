"""Builds a question's key from rows of named fields, as a key file and the key editor give them."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from gapdb.domain.corpus import MAX_ANSWER_CHARACTERS
from gapdb.domain.errors import InputError
from gapdb.domain.keys import GivenPoint, Key, Level, PointGroup, Reference, WordingRule, join_points, sort_rules
from gapdb.nlp.exact.quantities import find_quantities
from gapdb.sources.keys.scheme_parser import parse_scheme
from gapdb.sources.quiz.cells import CellError, convert_html_to_text, parse_number

MAX_POINT_COUNT = 100
MAX_MARKS = 1e6
_POINT_FIELDS = ("hint", "group", "minimum", "maximum", "tolerance", "working", "depends_on")
_BOOLEANS = dict.fromkeys(("yes", "y", "true", "1", "x", "on"), True) | dict.fromkeys(
    ("", "no", "n", "false", "0", "-"), False
)


@dataclass
class KeyedQuestion:
    place: str
    """Where the question starts, such as `key.csv, row 2`."""
    name: str
    """The key's `question_id`, which may be empty."""
    text: str = ""
    references: list[str] = field(default_factory=list)
    points: list[GivenPoint] = field(default_factory=list)
    numbers: dict[str, float] = field(default_factory=dict)
    """`max_points`, `needed` and `step`, where they are given."""
    group_limits: dict[str, float] = field(default_factory=dict)
    rules: list[WordingRule] = field(default_factory=list)
    levels: list[Level] = field(default_factory=list)
    unparsed_lines: list[str] = field(default_factory=list)
    is_ordered: bool = False
    is_optional: bool = False
    """Whether it comes from a question bank, so that an export need not have it."""
    notes: list[str] = field(default_factory=list)
    """What the teacher should know about the file that it came from, such as unknown columns."""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.name, self.text and f'"{" ".join(self.text.split())[:70]}"')))

    @property
    def filled(self) -> bool:
        return bool(self.references or self.points or self.levels)

    def key(self, question: str) -> Key:
        """Return the key. `question` is the export's text, used if the key has none.

        Without points of its own, the first reference is parsed as a pasted mark scheme.
        """
        self._validate_numbers()
        texts = [strip_markup(text) for text in self.references] or [
            join_points(self.points) or "; ".join(level.descriptor for level in self.levels[-1:])
        ]
        references = tuple(map(Reference, dict.fromkeys(texts)))
        key = Key(self.text or question, references, float(self.numbers["max_points"]), step=self.numbers.get("step"))
        if self.points:
            groups = tuple(PointGroup(*item) for item in self.group_limits.items())
            key = replace(key, points=tuple(self.points), groups=groups)
        elif len(key.reference) <= MAX_ANSWER_CHARACTERS:
            key = parse_scheme(key)
        needed = self.numbers.get("needed")
        if needed is not None and not (float(needed).is_integer() and 0 < needed <= len(key.points)):
            raise self._build_error(f"needs any {needed:g} of {len(key.points)} key points; correct it")
        if len(key.points) > MAX_POINT_COUNT:
            raise self._build_error(f"has {len(key.points)} key points, and the limit is {MAX_POINT_COUNT}")
        return replace(
            key,
            needed=int(needed) if needed else key.needed,
            rules=sort_rules((*key.rules, *self.rules)),
            unparsed_lines=(*key.unparsed_lines, *self.unparsed_lines),
            levels=tuple(sorted(self.levels, key=lambda level: level.minimum)) or key.levels,
            is_ordered=self.is_ordered or key.is_ordered,
        )

    def _validate_numbers(self) -> None:
        max_points = self.numbers.get("max_points", 0)
        if not max_points > 0:
            raise self._build_error("has no max_points; write a number above 0")
        if max_points > MAX_MARKS:
            raise self._build_error(f"has max_points {max_points:g}; write a number up to {MAX_MARKS:,.0f}")
        if (step := self.numbers.get("step")) is not None and not 0.001 <= step <= max_points:
            raise self._build_error(f"has step {step:g}; write a number from 0.001 to its max_points")
        if any(level.maximum > max_points for level in self.levels):
            raise self._build_error(f"has a level above its max_points of {max_points:g}")
        for name in dict.fromkeys(point.group for point in self.points if point.group not in ("", *self.group_limits)):
            raise self._build_error(f'has no group_max for the group "{name}"; write the most that its points earn')

    def _build_error(self, problem: str) -> InputError:
        return InputError(f"{self.place}: question {self} {problem}")


def strip_markup(text: str) -> str:
    """Remove HTML tags and Markdown emphasis. Text that is only markup, such as `<b></b>`, is the answer itself."""
    text = (
        convert_html_to_text(re.sub(r"(<li\b[^<>]*>(?:\s*<p\b[^<>]*>)?)(?=.*</li>)", r"\1• ", text, flags=re.DOTALL))
        or text
    )
    return re.sub(r"(?<![\w*)])\*\*(?=\S)([^*\n]+)(?<=\S)\*\*(?![\w*(])", r"\1", text)


def add_key_row(question: KeyedQuestion, fields: Mapping[str, str], more_references: Sequence[str] = ()) -> None:
    """Add one row's `fields`, which are named as the columns of a key file. Raises `CellError` on a bad cell."""
    question.references += filter(None, (fields.get("reference"), *more_references))
    for name in ("max_points", "needed", "step"):
        cell = re.sub(r"^any\s+|\s+of$", "", fields.get(name, ""), flags=re.IGNORECASE)
        _set_once(question.numbers, name, _parse_finite_number(cell, name), name)
    question.is_ordered |= _parse_boolean(fields, "ordered")
    question.unparsed_lines += filter(None, fields.get("not_applied", "").splitlines())
    index = None
    if text := " ".join(strip_markup(fields.get("point", "")).split()):
        index = len(question.points)
        question.points.append(point := _build_point(text, fields, index))
        if (limit := _parse_positive_number(fields, "group_max")) and not point.group:
            raise CellError("group_max is filled in, but group is empty; name the group")
        _set_once(question.group_limits, point.group, limit, "group_max")
    else:
        question.references += split_wordings(fields.get("wordings", ""))
        for name in filter(fields.get, _POINT_FIELDS):
            if name != "working" or _parse_boolean(fields, name):
                raise CellError(f"{name} is filled in, but the row has no point; write it beside a point")
    question.rules += [WordingRule("ignore", text, index) for text in split_wordings(fields.get("ignore", ""))]
    question.rules += [WordingRule("reject", text, index) for text in split_wordings(fields.get("reject", ""))]
    if fields.get("level") or fields.get("descriptor"):
        question.levels.append(_build_level(fields.get("level", ""), fields.get("descriptor", "")))


def split_wordings(cell: str) -> list[str]:
    """Split `cell` at line breaks and at `|`, except in a line such as `|x|` or `a || b`."""
    parts = (
        part
        for line in cell.splitlines()
        for part in ([line] if re.search(r"^\s*\||\|\s*$|\|\||\([^()]*\|[^()]*\)", line) else line.split("|"))
    )
    return [wording for part in parts if (wording := " ".join(part.split()))]


def _build_point(text: str, fields: Mapping[str, str], index: int) -> GivenPoint:
    minimum, maximum = (_parse_finite_number(fields.get(name, ""), name) for name in ("minimum", "maximum"))
    if (minimum is None) != (maximum is None) or (minimum or 0) > (maximum or 0):
        raise CellError("minimum and maximum must both be filled in, the smaller first")
    values = find_quantities(text) if minimum is not None or fields.get("tolerance") else None
    if values is not None and not values:
        raise CellError(f'the point "{text[:40]}" has a range, but no number')
    if values and (tolerance := fields.get("tolerance", "")):
        margin = abs(_parse_finite_number(tolerance.strip("±% "), "tolerance") or 0)
        margin *= abs(values[-1].value) / 100 if "%" in tolerance else 1
        minimum, maximum = (float(f"{values[-1].value + sign * margin:.12g}") for sign in (-1, 1))
    depends_on = _parse_finite_number(fields.get("depends_on", ""), "depends_on")
    if depends_on is not None and depends_on not in range(1, index + 1):
        raise CellError(f"depends_on is {depends_on:g}; write the number of an earlier point")
    return GivenPoint(
        text,
        _parse_positive_number(fields, "weight") or 1.0,
        tuple(split_wordings(fields.get("wordings", ""))),
        " ".join(fields.get("hint", "").split()),
        fields.get("group", "").strip(),
        minimum,
        maximum,
        _parse_boolean(fields, "working"),
        None if depends_on is None else int(depends_on) - 1,
    )


def _build_level(marks: str, descriptor: str) -> Level:
    match = re.fullmatch(r"(\d+(?:\.\d+)?)(?: ?(?:-|–|to) ?(\d+(?:\.\d+)?))?(?: marks?)?", marks.strip())
    if not match or float(match[1]) > float(match[2] or match[1]):
        raise CellError(f'level is "{marks[:40]}"; write its marks, such as "3 to 4"')
    return Level(float(match[1]), float(match[2] or match[1]), " ".join(descriptor.split()))


def _set_once(values: dict[str, float], name: str, value: float | None, column: str) -> None:
    if value is not None and values.setdefault(name, value) != value:
        raise CellError(f"{column} is {value:g} here and {values[name]:g} above; write it once for a question")


def _parse_finite_number(cell: str, column: str) -> float | None:
    value = parse_number(cell.strip(), column)
    if value is not None and not math.isfinite(value):
        raise CellError(f'{column} is "{cell[:40]}"; write a finite number')
    return value


def _parse_positive_number(fields: Mapping[str, str], column: str) -> float | None:
    value = _parse_finite_number(fields.get(column, ""), column)
    if value is not None and not 0 < value < MAX_MARKS:
        raise CellError(f"{column} is {value:g}; write a number above 0")
    return value


def _parse_boolean(fields: Mapping[str, str], column: str) -> bool:
    cell = fields.get(column, "").strip()
    if cell.casefold() not in _BOOLEANS:
        raise CellError(f'{column} is "{cell[:40]}"; write yes or no')
    return _BOOLEANS[cell.casefold()]

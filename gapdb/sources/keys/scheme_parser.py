"""Builds the typed mark scheme from a pasted one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from gapdb.domain.keys import (
    GivenPoint,
    Key,
    Level,
    PointGroup,
    Reference,
    RuleKind,
    WordingRule,
    is_multiple,
    join_points,
)
from gapdb.domain.scheme_wordings import expand_wordings, split_alternatives
from gapdb.nlp.exact.notation import normalize_notation
from gapdb.nlp.exact.quantities import find_quantities, find_range
from gapdb.nlp.exact.terms import find_terms, find_word_relation, is_same_term, is_sequence_requested
from gapdb.nlp.exact.units import parse_unit
from gapdb.sources.keys.scheme_lines import Statement, parse_count, split_statements
from gapdb.sources.keys.scheme_phrases import clean_wording, split_guidance, substitute_phrase, unquote

_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "sixth": 5}
_POINT_NUMBER = (
    rf"(?:the )?(?:({'|'.join(_ORDINALS)}) (?:marking )?(?:point|mark)|(?:mp|m|(?:marking )?point|mark) ?(\d))"
)
_DEPENDENCY = re.compile(
    rf"[\s(\[,]*\b(?:dep(?:endent|ends)?\.? on|only (?:if|with)) (?:{_POINT_NUMBER}|(?:the )?previous \w+)[\w ]*[)\]]?",
    re.IGNORECASE,
)
_REQUESTED_COUNT = re.compile(
    r"\b(?:give|name|state|list|suggest|identify|describe|explain|outline) (?:any )?(one|two|three|four|five|\d)\b",
    re.IGNORECASE,
)
_DEGREE = re.compile(
    r"\b(?:of (?:them|these|the above)|partial\w*|some|both|either|incomplete|vague|limited|basic)\b", re.IGNORECASE
)
_FORMULA_REQUEST = re.compile(
    r"\b(?:formula|equation|calculat\w+|defin\w+|units?|ratio|expression|path|two|three|both|and)\b", re.IGNORECASE
)


def parse_scheme(key: Key) -> Key:
    """Return `key` with its first reference parsed into points and rules; unchanged if that is no mark scheme."""
    statements = split_statements(key.reference, key.max_points)
    if not _is_scheme(statements, key):
        return key
    builder, statements = _SchemeBuilder(key), _merge_alternative_routes(_convert_rubric(statements, key.max_points))
    for index, statement in enumerate(statements):
        builder.add_statement(statement, statements[index + 1 :])
    return builder.build_key() if builder.points or builder.levels else key


def _convert_rubric(statements: list[Statement], max_points: float) -> list[Statement]:
    """Read points whose marks descend from `max_points`, as in "3 marks: all; 2 marks: most", as levels."""
    marks = [statement.marks or 0 for statement in statements if statement.kind == "point"]
    if len(marks) < 2 or marks[0] != max_points or not all(higher > lower > 0 for higher, lower in pairwise(marks)):
        return statements
    if not any(_DEGREE.search(statement.text) for statement in statements if statement.kind == "point"):
        return statements
    return [replace(item, kind="level", limit=item.marks) if item.kind == "point" else item for item in statements]


def _merge_alternative_routes(statements: list[Statement]) -> list[Statement]:
    """Where OR stands between two blocks of equal length, make each point of the second a wording of the first's."""
    index = next(
        (index for index, item in enumerate(statements) if item.kind == "heading" and item.text.lower() == "or"), 0
    )
    first, second = (
        [item for item in part if item.kind == "point"] for part in (statements[:index], statements[index:])
    )
    if len(first) < 2 or [item.marks for item in first] != [item.marks for item in second]:
        return statements
    merged = {
        item: replace(item, text=f"{item.text} OR {other.text}") for item, other in zip(first, second, strict=True)
    }
    remainder = [item for item in statements[index + 1 :] if item.kind != "point"]
    return [*(merged.get(item, item) for item in statements[:index]), *remainder]


def _is_scheme(statements: Sequence[Statement], key: Key) -> bool:
    points = [statement for statement in statements if statement.kind == "point"]
    kinds = {statement.kind for statement in statements}
    if "level" in kinds:
        return True
    if not points or statements[0].kind in ("accept", "ignore", "reject"):
        return False
    if any(point.marks for point in points) or ("group" in kinds and len(points) > 1):
        return True
    for statement in statements:
        # In running prose, "Reject it." is part of the answer.
        is_explicit = (
            not statement.is_inline
            or f"({statement.source}" in key.reference
            or re.match(r"(?i:do |also |\w+:)|[A-Z]{5}", statement.source)
        )
        is_brief = len(points) == 1 and len(points[0].text.split()) <= 6
        is_trailing = all(other.kind != "point" for other in statements[statements.index(statement) :])
        if statement.kind in ("accept", "ignore", "reject") and (
            (is_explicit and (is_trailing or not statement.is_inline)) or is_brief
        ):
            return True
    if len(points) == 1:
        text = points[0].text
        has_alternatives = len(split_alternatives(text)) > 1 and not _FORMULA_REQUEST.search(key.question)
        return len(text.split()) <= 10 and (has_alternatives or find_range(text, is_tolerance_only=True) is not None)
    items = [point for point in points if point.label or point.text.endswith(";")]
    is_list = len(items) >= max(2, len(points) - 1) and all(len(item.text.split()) <= 25 for item in items)
    return is_list and bool(
        is_multiple(key.max_points / len(items), 0.5) or _find_requested_count(key, len(items)) or "ordered" in kinds
    )


def _find_requested_count(key: Key, point_count: int) -> int | None:
    """Return the N of a question such as "Give two reasons", if the scheme lists more than N."""
    matches = _REQUESTED_COUNT.findall(key.question)
    count = int(parse_count(matches[0])) if len(matches) == 1 else 0
    return count if 0 < count < point_count else None


@dataclass
class _SchemeBuilder:
    key: Key
    points: list[GivenPoint] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    """The statement of each point."""
    groups: dict[str, Statement] = field(default_factory=dict)
    rules: list[WordingRule] = field(default_factory=list)
    levels: list[Level] = field(default_factory=list)
    unparsed_lines: list[str] = field(default_factory=list)
    directives: set[str] = field(default_factory=set)
    open_group: str = ""
    previous: Statement | None = None

    def add_statement(self, statement: Statement, following: Sequence[Statement]) -> None:
        later_points = [other for other in following if other.kind == "point"]
        if statement.kind == "point":
            self._add_point(statement, following)
        elif statement.kind == "group":
            self._add_group(statement, bool(later_points))
        elif statement.kind == "level":
            self.levels.append(
                Level(statement.marks or 0, min(statement.limit or 0, self.key.max_points), statement.text)
            )
        elif statement.kind in ("accept", "ignore", "reject"):
            self._add_guidance(statement, has_later_points=bool(later_points))
        elif statement.kind == "unknown":
            self.unparsed_lines.append(statement.source)
        else:
            self.directives.add(statement.kind)
            if statement.text.lower().strip(":") in ("and", "plus", "then"):
                self.open_group = ""
        self.previous = statement

    def _add_point(self, statement: Statement, following: Sequence[Statement]) -> None:
        previous = self.previous
        if previous and previous.kind == "level" and not statement.label and len(self.levels[-1].descriptor) < 2:
            self.levels[-1] = replace(self.levels[-1], descriptor=statement.text)
            return
        dependency = _DEPENDENCY.search(statement.text)
        text = clean_wording(_DEPENDENCY.sub("", statement.text))
        depends_on = None
        if dependency and self.points:
            depends_on = (
                _find_point_number(dependency) if dependency[1] or dependency[2] else len(self.points) - 1 - (not text)
            )
        if not text:
            if depends_on is not None and 0 <= depends_on < len(self.points) - 1:
                self.points[-1] = replace(self.points[-1], depends_on=depends_on)
            return
        is_alternative = re.match(r"(?:OR|or)\s", text) or (previous and previous.text.lower() == "or")
        if is_alternative and self.points:
            self._add_wording(len(self.points) - 1, re.sub(r"^(?:OR|or)\s", "", text))
        elif self._is_remark(statement, following):
            if not statement.text.endswith(":"):
                self.unparsed_lines.append(statement.source)
        else:
            if (
                self.open_group
                and self.statements
                and self.points[-1].group == self.open_group
                and self.statements[-1].label
                and not statement.label
            ):
                self.open_group = ""
            weight = statement.marks or (self.open_group and self.groups[self.open_group].marks) or 1.0
            depends_on = depends_on if depends_on is not None and 0 <= depends_on < len(self.points) else None
            self.points.append(_add_range(GivenPoint(text, weight, group=self.open_group, depends_on=depends_on), text))
            self.statements.append(statement)

    def _is_remark(self, statement: Statement, following: Sequence[Statement]) -> bool:
        """Return whether a line with neither marks nor a bullet stands among points that have them."""
        if statement.marks or statement.label:
            return False
        if statement.text.endswith(":"):
            return True
        others = [other for other in (*self.statements, *following) if other.kind == "point"]
        if not any(other.marks or other.label for other in others):
            return False
        marks = sum(other.marks or bool(other.label) for other in others)
        caps = [
            (group.count or 0) * (group.marks or 1) or group.limit
            for group in (*self.groups.values(), *following)
            if group.kind == "group"
        ]
        is_spare = self.key.max_points - min([marks, *filter(None, caps)]) < 1
        return is_spare or statement.is_inline or len(statement.text.split()) > 20 or bool(self.levels)

    def _add_group(self, statement: Statement, has_later_points: bool) -> None:
        if self.open_group and (
            not has_later_points or not any(point.group == self.open_group for point in self.points)
        ):
            earlier = self.groups[self.open_group]
            values = {name: getattr(statement, name) or getattr(earlier, name) for name in ("marks", "count", "limit")}
            self.groups[self.open_group] = replace(earlier, **values)
        else:
            self.open_group = chr(ord("A") + len(self.groups))
            self.groups[self.open_group] = statement
        if not has_later_points:
            is_empty = not any(point.group == self.open_group for point in self.points)
            self.points = [
                replace(point, group=self.open_group, weight=source.marks or statement.marks or point.weight)
                if point.group == self.open_group or (is_empty and not point.group)
                else point
                for point, source in zip(self.points, self.statements, strict=True)
            ]

    def _add_guidance(self, statement: Statement, has_later_points: bool) -> None:
        text, index, phrase = self._find_guidance_target(statement, has_later_points)
        if statement.kind != "accept":
            kind: RuleKind = "reject" if statement.kind == "reject" else "ignore"
            self.rules += [WordingRule(kind, wording, index) for wording in split_guidance(text)]
            return
        for wording in split_guidance(text, is_list=self._has_short_points()):
            if phrase and index is not None and not find_range(wording):
                self._add_wording(index, substitute_phrase(self.points[index].text, phrase, wording))
            elif not self._accept_wording(wording, index):
                self.unparsed_lines.append(statement.source)

    def _find_guidance_target(self, statement: Statement, has_later_points: bool) -> tuple[str, int | None, str]:
        """Return the guidance's wording, the index of the point that it is for, and the phrase that it replaces."""
        text, indexes = statement.text, range(len(self.points))
        if (number := re.search(r"\d+", statement.label)) and int(number[0]) - 1 in indexes:
            return text, int(number[0]) - 1, ""
        match = re.search(rf"\s+(?:for|in) {_POINT_NUMBER}$", text, re.IGNORECASE)
        if match and _find_point_number(match) in indexes:
            return text[: match.start()], _find_point_number(match), ""
        match = re.fullmatch(r"(.+) (?:for|instead of|in place of|as an alternative to) (.+)", text)
        if match and (index := self._find_point(match[2], min_overlap=0.99)) is not None:
            return match[1], index, unquote(match[2])
        is_beside_point = bool(self.points) and (has_later_points or self._follows_point(statement))
        if is_beside_point and (statement.kind == "accept" or not self.open_group or statement.is_inline):
            return text, indexes[-1], ""
        return text, None, ""

    def _follows_point(self, statement: Statement) -> bool:
        """Return whether `statement` is on the line of the last point, and that line has no other point."""
        is_last_alone = not self.statements[-1].is_inline
        is_on_line = self.previous is self.statements[-1] or bool(self.previous and self.previous.is_inline)
        return statement.is_inline and is_last_alone and is_on_line

    def _has_short_points(self) -> bool:
        return all(len(point.text.split()) <= 6 for point in self.points)

    def _accept_wording(self, wording: str, index: int | None) -> bool:
        """Attach `wording` to the point at `index`, or to the likeliest point. Return whether there is one."""
        if index is None:
            index = 0 if len(self.points) == 1 else self._find_value_point(wording)
        if index is None:
            index = self._find_point(wording, min_overlap=0.6 if self.open_group else 0.2)
        if index is not None:
            point = _add_range(self.points[index], wording)
            if point != self.points[index]:
                self.points[index] = point
            else:
                self._add_wording(index, wording)
        elif self.open_group:
            self.points.append(GivenPoint(wording, self.points[-1].weight, group=self.open_group))
            self.statements.append(Statement("point", wording))
        return index is not None or bool(self.open_group)

    def _add_wording(self, index: int, wording: str) -> None:
        self.points[index] = replace(self.points[index], wordings=(*self.points[index].wordings, wording))

    def _find_value_point(self, wording: str) -> int | None:
        if parse_unit(normalize_notation(wording)):
            return next(
                (
                    index
                    for index, point in enumerate(self.points)
                    if parse_unit(normalize_notation(expand_wordings(point.text)[0]))
                ),
                None,
            )
        bounds, quantities = find_range(wording), find_quantities(wording)
        if not bounds and not (quantities and len(find_terms(wording)) <= 3):
            return None
        candidates = [
            index
            for index, point in enumerate(self.points)
            if not _is_calculation(point.text) and find_quantities(point.text)
        ]
        target = sum(bounds) / 2 if bounds else quantities[0].value
        return min(
            reversed(candidates),
            key=lambda index: abs(find_quantities(self.points[index].text)[-1].value - target),
            default=None,
        )

    def _find_point(self, wording: str, min_overlap: float) -> int | None:
        """Return the point that shares most terms with `wording`. Guidance usually follows the order of the points."""
        terms = find_terms(unquote(wording))

        def measure_overlap(point: GivenPoint) -> float:
            point_terms = find_terms(point.text)
            return sum(
                any(
                    is_same_term(term, other) or find_word_relation(term.text, other.text) in ("synonym", "derived")
                    for other in point_terms
                )
                for term in terms
            ) / max(1, len(terms))

        overlaps = {
            index: overlap
            for index, point in enumerate(self.points)
            if (overlap := measure_overlap(point)) >= min_overlap
        }
        last_index = max((index for index, point in enumerate(self.points) if point.wordings), default=-1)
        return max(overlaps, key=lambda index: overlaps[index] - 0.35 * (index <= last_index), default=None)

    def _is_paragraph(self) -> bool:
        """Return whether the points are one long model answer, which earns partial marks."""
        if self.levels or self.groups or sum(len(point.text.split()) for point in self.points) <= 10:
            return False
        if len(self.points) == 1:
            return self.key.max_points > 1 or not self.statements[0].marks
        has_structure = any(statement.marks or statement.label for statement in self.statements)
        return not has_structure and all(statement.is_inline for statement in self.statements[1:])

    def _build_paragraph_key(self) -> Key:
        paragraph = " ".join(statement.text for statement in self.statements)
        references = (paragraph, *(wording for point in self.points for wording in point.wordings))
        has_whole_marks = self.statements[0].marks and self.key.max_points.is_integer()
        return replace(
            self.key,
            references=(*map(Reference, references), *self.key.references[1:]),
            step=self.key.step or (1.0 if has_whole_marks else None),
            rules=tuple(replace(rule, point=None) for rule in self.rules),
            unparsed_lines=tuple(self.unparsed_lines),
        )

    def build_key(self) -> Key:
        if self._is_paragraph():
            return self._build_paragraph_key()
        key, points = self.key, self._mark_working()
        levels = tuple(sorted(self.levels, key=lambda level: level.minimum))
        groups = [] if levels else self._build_groups(points)
        points = [
            point if any(group.name == point.group for group in groups) else replace(point, group="")
            for point in points
        ]
        needed = None
        total_weight = sum(point.weight for point in points)
        if not groups and not levels and not self.groups and not any(statement.marks for statement in self.statements):
            needed = _find_requested_count(key, len(points))
        has_marks = (
            any(statement.marks for statement in self.statements) or self.groups or self._has_whole_marks(points)
        )
        if not groups and not levels and not needed and total_weight > key.max_points and has_marks:
            groups, points = [PointGroup("A", key.max_points)], [replace(point, group="A") for point in points]
        is_ordered = "ordered" in self.directives or (
            is_sequence_requested(key.question) and not groups and len(points) > 1
        )
        is_ordered |= any("sequence" in level.descriptor for level in levels)
        model_answer = join_points(points) or levels[-1].descriptor or key.reference
        return replace(
            key,
            references=(Reference(model_answer), *key.references[1:]),
            points=tuple(points),
            needed=needed,
            groups=tuple(groups),
            rules=tuple(self.rules),
            levels=levels,
            is_ordered=is_ordered,
            unparsed_lines=tuple(dict.fromkeys(self.unparsed_lines)),
        )

    def _has_whole_marks(self, points: Sequence[GivenPoint]) -> bool:
        """Return whether points without stated marks earn one each, as where a scheme lists spare points."""
        return (
            self.key.max_points > 1
            and not is_multiple(self.key.max_points / max(1, len(points)), 0.5)
            and self.key.max_points.is_integer()
        )

    def _build_groups(self, points: Sequence[GivenPoint]) -> list[PointGroup]:
        groups = []
        for name, statement in self.groups.items():
            weights = sorted((point.weight for point in points if point.group == name), reverse=True)
            max_weight = sum(weights[: statement.count]) if statement.count else statement.limit
            if max_weight and max_weight < sum(weights):
                groups.append(PointGroup(name, max_weight))
        return groups

    def _mark_working(self) -> list[GivenPoint]:
        """A calculation or a method mark before a final value is working, unless the scheme requires it shown."""
        points = list(self.points)
        value_indexes = [
            index
            for index, point in enumerate(points)
            if len(find_quantities(point.text)) >= 1
            and len(find_terms(point.text)) <= 5
            and (index == len(points) - 1 or not _is_calculation(point.text))
        ]
        if "working required" in self.directives or not value_indexes:
            return points
        for index in range(value_indexes[-1]):
            is_method = self.statements[index].label[:1] in ("M", "C") and self.statements[index].label[1:].isdigit()
            is_equation = "=" in points[index].text and len(find_quantities(points[index].text)) != 1
            if "no working" in self.directives or is_method or is_equation or _is_calculation(points[index].text):
                points[index] = replace(points[index], is_working=True)
        return points


def _is_calculation(text: str) -> bool:
    text = normalize_notation(expand_wordings(text)[0])
    return bool(re.search(r"\d\)?(?: [-+*/x] |[+*])\(?\d(?!0\^)", text)) and not re.search(r"\d[a-z]\b(?! ?\d)", text)


def _add_range(point: GivenPoint, text: str) -> GivenPoint:
    """Return `point` with the range or tolerance that `text` states, if it does."""
    values = find_quantities(point.text)
    bounds = find_range(text, values[-1].value if values else None) if values and len(text.split()) <= 12 else None
    if bounds and text == point.text and len(find_terms(text)) > 6:
        return point
    return replace(point, minimum=bounds[0], maximum=bounds[1]) if bounds else point


def _find_point_number(match: re.Match[str]) -> int:
    return _ORDINALS[match[1].lower()] if match[1] else max(0, int(match[2]) - 1)

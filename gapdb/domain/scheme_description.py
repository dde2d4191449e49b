"""Describes in a teacher's words how a key will be applied."""

from dataclasses import dataclass

from gapdb.domain.keys import GivenPoint, Key, get_point_marks, get_step, sum_point_weights
from gapdb.domain.scheme_wordings import expand_wordings


@dataclass(frozen=True, slots=True)
class PointDescription:
    number: int
    text: str
    marks: str
    """Such as "1 mark"; empty for indicative content."""
    details: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class KeyDescription:
    summary: str
    points: tuple[PointDescription, ...]
    rules: tuple[str, ...]
    unparsed_lines: tuple[str, ...]

    def format_lines(self) -> list[str]:
        """Return the description as indented plain text."""
        lines = [self.summary]
        for point in self.points:
            lines.append(f"  {point.number}. {point.text}" + (f" [{point.marks}]" if point.marks else ""))
            lines += [f"     {detail}" for detail in point.details]
        lines += [f"  {rule}" for rule in self.rules]
        return lines + [f"  Not understood, so not applied: {line}" for line in self.unparsed_lines]


def has_scheme(key: Key) -> bool:
    """Return whether `key` holds more than model answers, so that the teacher should check how it was read."""
    return bool(key.points or key.rules or key.levels or key.unparsed_lines)


def describe_key(key: Key) -> KeyDescription:
    point_marks = [""] * len(key.points) if key.levels else [format_marks(marks) for marks in get_point_marks(key)]
    points = tuple(
        PointDescription(index + 1, point.text, marks, _describe_point(key, index, point))
        for index, (point, marks) in enumerate(zip(key.points, point_marks, strict=True))
    )
    summary = f"Out of {key.max_points:g}, in steps of {get_step(key):g}."
    return KeyDescription(summary, points, _describe_rules(key), key.unparsed_lines)


def format_marks(marks: float) -> str:
    return f"{round(marks, 2):g} mark{'' if round(marks, 2) == 1 else 's'}"


def _describe_point(key: Key, index: int, point: GivenPoint) -> tuple[str, ...]:
    wordings = dict.fromkeys(wording for text in (point.text, *point.wordings) for wording in expand_wordings(text))
    details = []
    if list(wordings) != [point.text]:
        details.append("Accepts: " + "; ".join(wordings))
    if point.minimum is not None and point.maximum is not None:
        details.append(f"Accepts any value from {point.minimum:g} to {point.maximum:g}.")
    if point.is_working:
        details.append("A right final answer also earns this point.")
    if point.depends_on is not None:
        details.append(f"Counts only with point {point.depends_on + 1}.")
    details += [_describe_rule(rule.kind, rule.text) for rule in key.rules if rule.point == index]
    if point.hint:
        details.append(f"Hint: {point.hint}")
    return tuple(details)


def _describe_rule(kind: str, text: str) -> str:
    return f"{'Ignores' if kind == 'ignore' else 'Does not accept'}: {text}"


def _describe_rules(key: Key) -> tuple[str, ...]:
    rules = []
    if key.needed:
        rules.append(f"Any {key.needed} of these points earn full marks.")
    for group in key.groups:
        indexes = [index for index, point in enumerate(key.points) if point.group == group.name]
        marks = group.max_weight / sum_point_weights(key, range(len(key.points))) * key.max_points
        numbers = ", ".join(str(index + 1) for index in indexes)
        rules.append(f"Points {numbers} earn at most {format_marks(marks)} together.")
    if key.is_ordered:
        rules.append("The points must be in this order.")
    rules += [f"Also a full answer: {reference.text}" for reference in key.references[1:]]
    rules += [_describe_rule(rule.kind, rule.text) for rule in key.rules if rule.point is None]
    rules += [
        f"Level {number} ({f'{level.minimum:g} to ' * (level.minimum < level.maximum)}{format_marks(level.maximum)}): "
        f"{level.descriptor}"
        for number, level in enumerate(key.levels, 1)
    ]
    if key.levels:
        rules.append("A level is only a suggestion, so every answer is flagged.")
    return tuple(rules)

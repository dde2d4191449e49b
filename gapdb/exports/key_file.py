"""Writes keys as the rows of a key file, which the key reader turns back into equal keys."""

from collections.abc import Mapping

from gapdb.domain.keys import Key
from gapdb.exports.sheets import BOM, render_csv

REQUIRED_COLUMNS = ("question_id", "question", "reference", "max_points")
OPTIONAL_COLUMNS = (
    *("step", "needed", "ordered", "point", "weight", "wordings", "hint", "group", "group_max", "minimum", "maximum"),
    *("working", "depends_on", "ignore", "reject", "level", "descriptor", "not_applied"),
)


def format_number(value: float | None) -> str:
    return "" if value is None else f"{value:.12g}"


def build_question_fields(key: Key) -> dict[str, str]:
    """Return the fields that belong to the whole question, apart from its references."""
    return {
        "max_points": format_number(key.max_points),
        "step": format_number(key.step),
        "needed": format_number(key.needed),
        "ordered": "yes" * key.is_ordered,
        "not_applied": "\n".join(key.unparsed_lines),
        **_build_rule_fields(key, None),
    }


def build_point_fields(key: Key) -> list[dict[str, str]]:
    group_limits = {group.name: group.max_weight for group in key.groups}
    return [
        {
            "point": point.text,
            "weight": format_number(point.weight),
            "wordings": "\n".join(point.wordings),
            "hint": point.hint,
            "group": point.group,
            "group_max": format_number(group_limits.pop(point.group, None)),
            "minimum": format_number(point.minimum),
            "maximum": format_number(point.maximum),
            "working": "yes" * point.is_working,
            "depends_on": "" if point.depends_on is None else str(point.depends_on + 1),
            **_build_rule_fields(key, index),
        }
        for index, point in enumerate(key.points)
    ]


def build_level_fields(key: Key) -> list[dict[str, str]]:
    """A spreadsheet would turn "3-4" into a date, so the marks are written "3 to 4"."""
    return [
        {"level": f"{level.minimum:g} to {level.maximum:g}", "descriptor": level.descriptor} for level in key.levels
    ]


def _build_rule_fields(key: Key, index: int | None) -> dict[str, str]:
    return {
        kind: "\n".join(rule.text for rule in key.rules if (rule.kind, rule.point) == (kind, index))
        for kind in ("ignore", "reject")
    }


def render_key_file(keys: Mapping[str, Key]) -> str:
    """Return `keys`, by question name, as CSV with only the optional columns that they use."""
    rows = []
    for name, key in keys.items():
        first_row = {"question": key.question, "reference": key.reference, **build_question_fields(key)}
        further_rows = [{"reference": reference.text} for reference in key.references[1:]]
        question_rows = (first_row, *further_rows, *build_point_fields(key), *build_level_fields(key))
        rows += [{"question_id": name, **row} for row in question_rows]
    columns = [*REQUIRED_COLUMNS, *(column for column in OPTIONAL_COLUMNS if any(row.get(column) for row in rows))]
    return BOM + render_csv([columns, *([row.get(column, "") for column in columns] for row in rows)])

"""Reads a source's expectations file, and builds the table that its expectations apply to."""

import json
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from gapdb.domain.checks import BatchLimits, Check, SourceExpectations
from gapdb.domain.corpus import Answer
from gapdb.domain.errors import InputError, LimitExceededError
from gapdb.sources.expectations import build_expectation

MAX_EXPECTATIONS_BYTES = 1_000_000
ANSWER_COLUMNS: dict[str, Callable[[Answer], object]] = {
    "answer_id": lambda answer: answer.name,
    "student": lambda answer: answer.student_key,
    "section": lambda answer: answer.student and answer.student.section,
    "question_id": lambda answer: answer.question.name,
    "question": lambda answer: answer.key.question,
    "reference": lambda answer: answer.key.reference,
    "max_points": lambda answer: answer.key.max_points,
    "answer": lambda answer: answer.text or None,
    "teacher_mark": lambda answer: answer.teacher_mark,
    "mark": lambda answer: answer.mark,
    "label": lambda answer: answer.label,
    "split": lambda answer: answer.split,
}
SUITE_KEYS = ("expectations", "limits", "name", "id", "meta", "notes")
"""`limits`, and the keys of a suite that Great Expectations has saved."""
EXPECTATION_KEYS = ("type", "kwargs", "severity", "name", "id", "meta", "notes", "description")
COLUMN_ARGUMENTS = ("column", "column_A", "column_B")
SEVERITIES = ("critical", "warning", "info")


def build_answer_columns(answers: Sequence[Answer]) -> dict[str, list[object]]:
    return {name: [get_value(answer) for answer in answers] for name, get_value in ANSWER_COLUMNS.items()}


def read_expectations(path: Path) -> SourceExpectations:
    """Read a YAML or JSON file in the format of a Great Expectations suite."""
    import yaml

    if path.stat().st_size > MAX_EXPECTATIONS_BYTES:
        raise LimitExceededError(f"{path.name} is over the limit of {MAX_EXPECTATIONS_BYTES:,} bytes for expectations")
    try:
        document = (json.loads if path.suffix.lower() == ".json" else yaml.safe_load)(path.read_bytes())
        return _parse_suite(document)
    except (ValueError, RecursionError, yaml.YAMLError, InputError) as error:
        raise InputError(f"{path.name}: {' '.join(str(error).split())}") from None


def _parse_suite(document: object) -> SourceExpectations:
    suite = _require_mapping(document, SUITE_KEYS, "the file")
    limits = _require_mapping(suite.get("limits") or {}, [field.name for field in fields(BatchLimits)], "limits")
    for name, value in limits.items():
        if type(value) not in (int, float) or not value >= 0:
            raise InputError(f'{name} is "{value}"; expected a number of 0 or more')
    if not isinstance(entries := suite.get("expectations") or [], list):
        raise InputError("expectations is not a list")
    checks: dict[str, Check] = {}
    for number, entry in enumerate(entries, 1):
        expectation = _require_mapping(entry, EXPECTATION_KEYS, f"expectation {number}")
        check = _parse_check(expectation, number, checks)
        checks[check.name] = check
    return SourceExpectations(BatchLimits(**limits), tuple(checks.values()))


def _parse_check(expectation: dict[str, Any], number: int, earlier_checks: dict[str, Check]) -> Check:
    expectation_type, arguments = expectation.get("type"), expectation.get("kwargs") or {}
    if not isinstance(expectation_type, str) or not isinstance(arguments, dict):
        raise InputError(f"expectation {number} needs a type, and a mapping as its kwargs")
    if (severity := expectation.get("severity", "critical")) not in SEVERITIES:
        raise InputError(f'expectation {number} has the severity "{severity}"; expected critical or warning')
    columns = [str(arguments[name]) for name in COLUMN_ARGUMENTS if name in arguments]
    columns += map(str, arguments["column_list"]) if isinstance(arguments.get("column_list"), list) else ()
    if unknown := [column for column in columns if column not in ANSWER_COLUMNS]:
        raise InputError(f'expectation {number} names the column "{unknown[0]}"; expected {", ".join(ANSWER_COLUMNS)}')
    name = str(expectation.get("name") or f"{expectation_type}({', '.join(columns)})")
    unique_name = f"{name} #{number}" if name in earlier_checks else name
    check = Check(
        unique_name, expectation_type, arguments, "custom", "critical" if severity == "critical" else "warning"
    )
    build_expectation(check)
    return check


def _require_mapping(value: object, allowed_keys: Sequence[str], description: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{description} is not a mapping with the keys {', '.join(allowed_keys[:3])}")
    if unknown := [key for key in value if key not in allowed_keys]:
        raise InputError(f'{description} has the unknown key "{unknown[0]}"; expected {", ".join(allowed_keys)}')
    return value

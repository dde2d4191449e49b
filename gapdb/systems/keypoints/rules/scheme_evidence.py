"""Decides each point of a mark scheme from the answer's words and values, where they settle it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from gapdb.domain.keys import GivenPoint, Key
from gapdb.domain.scheme_wordings import expand_wordings
from gapdb.nlp.exact.notation import normalize_notation
from gapdb.nlp.exact.quantities import Quantity, compare_quantities, find_quantities
from gapdb.nlp.exact.terms import Term, find_term, find_terms, find_word_relation, is_same_term
from gapdb.nlp.exact.units import Unit, is_same_unit, parse_unit, read_unit
from gapdb.systems.keypoints.rules import exact_code, exact_terms, exact_values
from gapdb.systems.keypoints.rules.findings import MATCH, MISMATCH, Finding
from gapdb.systems.keypoints.rules.prose_conflicts import find_conflict

_CLAUSE_SEPARATOR = re.compile(
    r"[;\n•]|[.,!?:](?=\s|$)|\s-+\s|->|→|(?:^|\s)\(?\d[.)]\s|\b(?:and|but|so|because|then|while|whereas|which)\b",
    re.IGNORECASE,
)

_LIGHT_VERB = re.compile(r"^(?:contains?|uses?|add|includes?|involves?|presence of) (?=\w)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Clause:
    start: int
    end: int
    terms: tuple[Term, ...]


@lru_cache(maxsize=1024)
def split_clauses(text: str) -> tuple[Clause, ...]:
    bounds = [0, *(offset for match in _CLAUSE_SEPARATOR.finditer(text) for offset in match.span()), len(text)]
    clauses = []
    for start, end in zip(bounds[::2], bounds[1::2], strict=True):
        part = text[start:end]
        if terms := find_terms(part):
            clauses.append(Clause(start + len(part) - len(part.lstrip()), start + len(part.rstrip()), terms))
    return tuple(clauses)


@lru_cache(maxsize=4096)
def get_wordings(point: GivenPoint) -> tuple[str, ...]:
    return tuple(dict.fromkeys(wording for text in (point.text, *point.wordings) for wording in expand_wordings(text)))


def get_unit(wording: str) -> Unit:
    """Return the unit that is the whole of `wording`. A bare name or capital, such as "A", needs the word "unit"."""
    text = re.sub(r"^(?:correct )?units?\b(?: is| of)?[ :=]*", "", normalize_notation(wording), flags=re.IGNORECASE)
    return parse_unit(text)


@lru_cache(maxsize=256)
def find_unit_point(key: Key) -> int | None:
    """Return the index of the point that gives a mark for the unit of a value in an earlier point."""
    for index, point in enumerate(key.points):
        if get_unit(get_wordings(point)[0]) and any(map(is_value_point, key.points[:index])):
            return index
    return None


def is_value_point(point: GivenPoint) -> bool:
    return point.minimum is not None or _get_value(get_wordings(point)[0]) is not None


def _get_value(wording: str) -> Quantity | None:
    """Return the one quantity that `wording` is, or that its calculation ends in."""
    quantities = exact_values.get_exact_quantities(
        re.sub(r"^.*[\d)] ?= ?(?=-?[\d.])", "", wording) if _is_sum(wording) else wording
    )
    return (
        quantities[0]
        if len(quantities) == 1
        and not (quantities[0].precision == 0 and re.search(r"\d ?[/÷] \d|÷", wording) and not _is_sum(wording))
        else None
    )


def _is_sum(wording: str) -> bool:
    return bool(re.search(r"\d\)? ?[-+*/x×÷] ?\(?\d[^=]*= ?-?[\d.]", wording))


def check_exact_point(key: Key, index: int, text: str) -> Finding | None:
    """Check a point that is a unit, a value, a calculation, a formula or code; `None` for any other."""
    point = key.points[index]
    if index == find_unit_point(key):
        return _check_unit_point(key, index, text)
    findings = [_check_exact_wording(key, index, wording, text) for wording in get_wordings(point)]
    if MATCH in findings:
        return MATCH
    if None in findings:
        return None
    return next((finding for finding in findings if finding and finding.reason), MISMATCH)


def _check_exact_wording(key: Key, index: int, wording: str, text: str) -> Finding | None:
    point = key.points[index]
    bounds = None if point.minimum is None or point.maximum is None else (point.minimum, point.maximum)
    value = _get_value(wording) or (next(iter(find_quantities(wording)), None) if bounds else None)
    if value and not (point.is_working and not value.precision):
        return _check_value(key, index, value, bounds, text)
    if formula := exact_values.get_exact_formula(wording):
        if not formula.sides[-1].get_leaves("variable") and formula.sides[-1].operands:
            return exact_values.check_calculation(formula, text)
        finding = exact_values.check_formula(formula, text, "" if point.is_working else key.question, is_final=False)
        is_verbal = any(len(name) > 2 for name in formula.variables)
        return None if is_verbal and finding.outcome == "doubt" else finding if finding.outcome == "match" else MISMATCH
    if exact_code.is_code(wording):
        return MATCH if exact_code.check_code(wording, text).outcome != "mismatch" else MISMATCH
    return None


def _check_value(key: Key, index: int, value: Quantity, bounds: exact_values.Bounds, text: str) -> Finding:
    is_only_value = sum(is_value_point(point) and not point.is_working for point in key.points) == 1
    is_final = is_only_value and not key.points[index].is_working
    unit_index = find_unit_point(key)
    candidates = [value] if unit_index is None else [replace(value, unit=()), *_attach_units(key, unit_index, value)]
    if optional_unit := re.search(r"\(([^()]+)\)$", key.points[index].text):
        candidates.append(replace(value, unit=value.unit or parse_unit(normalize_notation(optional_unit[1]))))
    findings = [
        exact_values.check_quantity(candidate, text, key.question, bounds, is_final) for candidate in candidates
    ]
    if optional_unit and any("another unit" in finding.reason for finding in findings) and unit_index is None:
        return findings[-1]
    ignores_units = any(rule.kind == "ignore" and re.search(r"\bunits?\b", rule.text) for rule in key.rules)
    if MATCH in findings or (ignores_units and "unit" in findings[0].reason):
        return MATCH
    return MISMATCH if findings[0] in (exact_values.UNREADABLE, exact_values.OTHER_VALUE) else findings[0]


def _attach_units(key: Key, unit_index: int, value: Quantity) -> list[Quantity]:
    return [replace(value, unit=unit) for unit in map(get_unit, get_wordings(key.points[unit_index])) if unit]


def _check_unit_point(key: Key, index: int, text: str) -> Finding:
    units = [unit for unit in map(get_unit, get_wordings(key.points[index])) if unit]
    results = [
        result for result in exact_values.find_results(text) if not exact_values.is_in_question(result, key.question)
    ]
    normalized = normalize_notation(text)
    actual_units = [result.unit for result in results if result.unit][-1:] or [
        read_unit(normalized[match.end() :])[0]
        for match in re.finditer(r"^|\bunits?(?: is| are|:)?|\bin(?= )|[,(]", normalized)
    ]
    if any(actual and is_same_unit(actual, unit) for actual in actual_units for unit in units):
        return MATCH
    values = [value for point in key.points[:index] if (value := _get_value(get_wordings(point)[0]))]
    is_converted = any(
        result.unit and compare_quantities(expected, result) == "equal"
        for value in values[-1:]
        for expected in _attach_units(key, index, value)
        for result in results
    )
    is_listed = any(
        re.search(rf"(?<![^\W\d]){re.escape(wording)}(?![\w/^])", normalized)
        for wording in get_wordings(key.points[index])
        if not get_unit(wording)
    )
    return MATCH if is_converted or is_listed else MISMATCH


def find_stating_clause(wording: str, clauses: Sequence[Clause]) -> Clause | None:
    """Return the first clause that has all terms of `wording` close together, with the same negation."""
    expected_terms = find_terms(_LIGHT_VERB.sub("", wording))
    for clause in clauses if expected_terms else ():
        indexes = [index for term in expected_terms if (index := _find_related_term(term, clause.terms)) is not None]
        if len(indexes) < len(expected_terms) or max(indexes) - min(indexes) > len(indexes) + 1:
            continue
        # Two terms may swap, as in "thin walls" and "walls are thin"; more may swap their roles.
        is_in_order = indexes == sorted(indexes) or len(indexes) <= 2
        if is_in_order and any(term.is_negated for term in expected_terms) == any(
            clause.terms[index].is_negated for index in indexes
        ):
            return clause
    return None


def _find_related_term(expected: Term, terms: tuple[Term, ...]) -> int | None:
    if (index := find_term(expected, terms)) is not None or expected.is_symbol:
        return index
    return next(
        (
            index
            for index, term in enumerate(terms)
            if term.text[:4] == expected.text[:4] and find_word_relation(expected.text, term.text) == "derived"
        ),
        None,
    )


def measure_overlap(wordings: Sequence[str], terms: Sequence[Term], question: str) -> float:
    """Return the largest fraction of a wording's required terms that `terms` has, itself or as a related word."""

    def has_term(expected: Term) -> bool:
        return any(
            is_same_term(expected, term)
            or find_word_relation(expected.text, term.text) in ("identical", "synonym", "derived", "similar")
            for term in terms
        )

    required_terms = filter(None, (exact_terms.get_required_terms(wording, question) for wording in wordings))
    return max((sum(map(has_term, required)) / len(required) for required in required_terms), default=0.0)


def find_point_conflict(key: Key, index: int, text: str) -> str:
    context = "\n".join(wording for point in key.points for wording in get_wordings(point))
    conflicts = (find_conflict(wording, text, key.question, context) for wording in get_wordings(key.points[index]))
    return next(filter(None, conflicts), "")

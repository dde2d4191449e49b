"""Finds a formula, value or term of a prose wording for which an answer has another."""

import re
from statistics import median

from gapdb.nlp.exact.formulas import Formula, are_equivalent, split_formulas
from gapdb.nlp.exact.quantities import Quantity, compare_quantities, find_quantities, find_range
from gapdb.nlp.exact.terms import find_term, find_terms, is_sequence_requested
from gapdb.systems.keypoints.rules import exact_terms, exact_values

MAX_SENTENCE_TERM_COUNT = 10
"""Up to this many, a value in a reference is taken to be what the question asks for."""


def find_conflict(wording: str, text: str, question: str, context: str = "") -> str:
    """Return why `text` has another formula, value or term in place of one in the prose `wording`; else ""."""
    for expected in find_relations(wording):
        actual = exact_values.find_answer_formulas(text)
        rivals = [formula for formula in actual if _is_rival(expected, formula)]
        accepted = [formula for part in (wording, context) for formula in find_relations(part)]
        rivals = [rival for rival in rivals if not any(are_equivalent(formula, rival) for formula in accepted)]
        if rivals and not any(are_equivalent(expected, formula) for formula in actual):
            return f"has {rivals[0].text} where the key has {expected.text}"
    if len(exact_terms.get_required_terms(wording, question)) <= MAX_SENTENCE_TERM_COUNT and (
        pair := _find_other_value(wording, text, question, context)
    ):
        return f"has another value or unit in place of {pair[0].text}"
    if _is_outside_range(wording, text):
        return "has a value outside the key's range"
    if terms := exact_terms.find_confusion(wording, text, question, context):
        return f"has {terms[1].text} where the key has {terms[0].text}"
    return ""


def find_relations(text: str) -> list[Formula]:
    """Return the formulas in prose that are clearly formulas. `x = 5` is left to the check of values."""
    if not re.search(r"[=<>≤≥≠+^²³]|O\(", text):
        return []
    return [
        formula
        for formula in split_formulas(text)[0]
        if formula.variables
        and re.search(r"[=<>+^]|O\(", formula.text)
        and not (formula.relations == ("=",) and not formula.sides[1].get_leaves("variable"))
    ]


def _is_rival(expected: Formula, actual: Formula) -> bool:
    """Return whether `actual` is about the same thing as `expected`: it has the same variables and kind."""
    names, actual_names = ({name.lower() for name in formula.variables} for formula in (expected, actual))
    if names != actual_names or not actual.has_operator:
        return False
    return len(actual.relations) == len(expected.relations) and (
        bool(expected.relations) or bool(re.search(r"[-+^(]", actual.text))
    )


def find_new_values(text: str, question: str) -> list[Quantity]:
    if not re.search(r"\d", text):
        return []
    results = exact_values.find_results(re.sub(r"\b[Oo]ne\b", "", text))
    return [result for result in results if not exact_values.is_in_question(result, question)]


def _find_other_value(wording: str, text: str, question: str, context: str) -> tuple[Quantity, Quantity] | None:
    if re.search(
        r"\b(?:e\.g|for example|such as|about|around|roughly|approx\w*|typically|between|least|most)\b|\d ?"
        r"(?:-|–|to) ?\d",
        wording,
    ):
        return None
    expected_values, accepted = find_new_values(wording, question), find_quantities(f"{wording}\n{context}")
    if not expected_values:
        return None
    actual_values = [
        actual
        for actual in find_new_values(text, question)
        if all(compare_quantities(other, actual) in ("different", "other unit") for other in accepted)
    ]
    for expected in expected_values:
        if any(
            compare_quantities(expected, actual) not in ("different", "other unit") for actual in find_quantities(text)
        ):
            continue
        for actual in actual_values:
            is_same_kind = expected.unit == actual.unit and (
                expected.unit or _find_neighbours(expected) & _find_neighbours(actual)
            )
            is_only_value = len(expected_values) == 1 and len(find_quantities(text)) == 1
            is_rival = is_same_kind and (expected.unit or len(expected_values) == 1 or len(find_terms(wording)) <= 4)
            if (
                is_rival
                or compare_quantities(expected, actual) == "other unit"
                or (is_only_value and len(find_terms(text)) <= 2)
            ):
                return expected, actual
    return None


def _find_neighbours(quantity: Quantity) -> set[tuple[int, str]]:
    """Return the terms directly before and after a number, each with its side."""
    terms = ((-1, find_terms(quantity.before)[-1:]), (1, find_terms(quantity.next_word)))
    return {(side, term.text) for side, neighbours in terms for term in neighbours}


def _is_outside_range(wording: str, text: str) -> bool:
    if len(wording) > 30 or len(find_terms(wording)) > 5 or not (bounds := find_range(wording)):
        return False
    values = find_quantities(text)
    return (
        len(values) == 1
        and values[0].unit == find_quantities(wording)[-1].unit
        and not bounds[0] <= values[0].value <= bounds[1]
    )


def has_other_order(reference: str, text: str, question: str) -> bool:
    """Return whether `text` has the steps of a prose `reference` in another order, where the order is asked for."""
    if not is_sequence_requested(question) or re.search(
        r"\b(?:after|before|once|until|when)\b", f"{reference} {text}", re.IGNORECASE
    ):
        return False
    steps, terms = exact_terms.split_items(reference), find_terms(text)
    positions = []
    for step in steps:
        other_text = " ".join(term.text for other in steps if other is not step for term in other)
        indexes = [find_term(term, terms) for term in exact_terms.remove_known_terms(step, other_text, question)]
        if present := [index for index in indexes if index is not None]:
            positions.append(median(present))
    return len(positions) > 2 and positions != sorted(positions)

"""Checks an answer exactly against a reference that is, or contains, a value, a formula or a term."""

import re

from gapdb.domain.scheme_wordings import remove_optional_words
from gapdb.nlp.exact.formulas import split_formulas
from gapdb.nlp.exact.notation import normalize_notation, replace_operator_words
from gapdb.nlp.exact.quantities import Quantity, remove_quantities
from gapdb.nlp.exact.terms import find_term, find_terms
from gapdb.nlp.exact.units import parse_unit
from gapdb.systems.keypoints.rules import exact_code, exact_terms, exact_values
from gapdb.systems.keypoints.rules.findings import MATCH, MISMATCH, Finding
from gapdb.systems.keypoints.rules.prose_conflicts import (
    find_conflict,
    find_new_values,
    find_relations,
    has_other_order,
)

MAX_EXACT_TERM_COUNT = 3
"""A reference with at most this many terms beyond the question's is an exact answer."""
MAX_REFERENCE_TERM_COUNT = 30
"""In a longer reference, no single value or term decides the mark, so the model alone judges it."""
_MONTHS = frozenset(
    {
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    }
)
_DENIAL = re.compile(
    r"\b(?:actually,? no|no,? wait|wait,? no|scratch that|i take that back)\b(?! \w{4})", re.IGNORECASE
)


def check_reference(reference: str, text: str, question: str) -> Finding | None:
    """Return the finding of the exact check that applies to `reference`, or `None` if the model's mark stands."""
    if len(find_terms(reference)) > MAX_REFERENCE_TERM_COUNT:
        return None
    if not (parts := exact_terms.split_retraction(text)):
        return _check_answer(reference, text, question)
    before, after = (_check_answer(reference, part.strip(" .,"), question) for part in parts)
    if before == MATCH and after != MATCH:
        return Finding("mismatch", "takes back its answer")
    if before == MATCH or after == MATCH:
        return Finding("doubt", "changes its answer")
    return _check_answer(reference, text, question) or (
        Finding("doubt", "changes its answer") if _DENIAL.search(text) else None
    )


def _check_answer(reference: str, text: str, question: str) -> Finding | None:
    quantities = exact_values.get_exact_quantities(reference) or _get_calculation_result(reference)
    if len(quantities) > 1:
        return exact_values.check_quantities(quantities, reference, text, question)
    if quantities:
        finding = exact_values.check_quantity(quantities[0], text, question)
        # Long prose that mentions the value may be wrong in what it says of it.
        return None if finding == MATCH and len(find_terms(text)) > 30 else finding
    if exact_code.is_code(reference):
        return exact_code.check_code(reference, text)
    if (unit := parse_unit(normalize_notation(reference))) and re.search(r"\bunits?\b", question, re.IGNORECASE):
        return exact_values.check_unit(unit, text)
    if formula := exact_values.get_exact_formula(reference):
        check = exact_values.check_formula if formula.variables else exact_values.check_constant
        return check(formula, text, question)
    return _check_words(reference, text, question)


def _get_calculation_result(reference: str) -> tuple[Quantity, ...]:
    """Return the result of a reference that is one worked calculation, such as `R = V/I = 12/0.5 = 24 ohms`."""
    working, _, result = normalize_notation(reference).rpartition("=")
    is_calculation = re.search(r"\d\)? ?[-+*/x] ?\(?\d[^a-wyz]*$", working) and not re.search(r"[,;:\n]|\. ", working)
    is_brief = len(re.findall(r"[a-z]{3,}", working)) <= 4
    return exact_values.get_exact_quantities(result.strip())[:1] if is_calculation and is_brief else ()


def _check_words(reference: str, text: str, question: str) -> Finding | None:
    required = exact_terms.get_required_terms(reference, question)
    is_list = bool(exact_terms.get_list_items(reference))
    if conflict := find_conflict(reference, text, question):
        if is_list or len(required) > MAX_EXACT_TERM_COUNT + 1:
            return Finding("mismatch", conflict, 0.5 if len(required) <= 12 else 0.75)
        is_bare = len(find_terms(reference)) == len(find_terms(text)) <= 2 and abs(len(reference) - len(text)) <= 1
        return MISMATCH if is_bare else Finding("mismatch", conflict)
    if _has_values(reference, question):
        if _restates_values(reference, text, question) or _is_same_date(reference, text):
            return MATCH
        return (
            exact_terms.check_other_term(reference, text, question) if len(required) <= MAX_EXACT_TERM_COUNT else None
        )
    if _is_named_symbol(reference, text, question):
        return MATCH
    if is_list:
        return exact_terms.check_list(reference, text, question)
    if len(required) <= MAX_EXACT_TERM_COUNT and not re.search(r"[:;]|\. \w", reference):
        return exact_terms.check_term(remove_optional_words(reference), text, question)
    if has_other_order(reference, text, question):
        return Finding("mismatch", "has the steps in another order", 0.5)
    return None


def _is_same_date(reference: str, text: str) -> bool:
    expected, actual = (
        sorted(re.findall(r"\d+|[a-z]{3,}", part.lower().replace("the ", ""))) for part in (reference, text)
    )
    return expected == actual and len(expected) <= 3 and not _MONTHS.isdisjoint(expected)


def _is_named_symbol(reference: str, text: str, question: str) -> bool:
    """Return whether a request for a name is answered with the one new symbol of a short reference, such as `ADH`."""
    required = exact_terms.get_required_terms(reference, question)
    symbols = [term for term in required if term.is_symbol and len(term.text) > 1]
    if len(symbols) != 1 or len(required) > 4 or re.search(r"[,;]|\b(?:and|not|than|or)\b", reference):
        return False
    is_naming = re.match(
        r"(?:which|name|give the|what is the)\b(?!.*\b(?:and|why|two|explain|role|purpose|function)\b)",
        question.lower(),
    )
    return bool(is_naming) and exact_terms.is_restatement(symbols[0].text, text, question)


def _has_values(reference: str, question: str) -> bool:
    return bool(find_relations(reference) or find_new_values(reference, question))


def _restates_values(reference: str, text: str, question: str) -> bool:
    """Return whether `reference` adds only one formula or value to the question, and `text` gives just that."""
    relations, values = find_relations(reference), find_new_values(reference, question)
    if len(relations) == 1:
        finding = exact_values.check_formula(relations[0], text, question)
        prose, answer_prose = split_formulas(reference)[1], split_formulas(replace_operator_words(text))[1]
    elif len(values) == 1 and not relations:
        finding = exact_values.check_quantity(values[0], text, question)
        prose, answer_prose = remove_quantities(reference), remove_quantities(text)
    else:
        return False
    answer_terms = find_terms(answer_prose)
    required = exact_terms.remove_known_terms(find_terms(prose), question)
    return (
        finding == MATCH
        and all(find_term(term, answer_terms) is not None for term in required)
        and len(required) <= MAX_EXACT_TERM_COUNT
        and not exact_terms.remove_known_terms(answer_terms, prose, "" if required or " or " in question else question)
        and exact_terms.has_negation(answer_prose) == exact_terms.has_negation(prose)
    )

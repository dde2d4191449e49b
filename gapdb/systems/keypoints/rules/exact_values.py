"""Checks an answer against a wording that is a quantity, a formula or a fragment of code."""

import re
from collections.abc import Sequence
from functools import lru_cache

from gapdb.nlp.exact.formulas import (
    Formula,
    are_equivalent,
    are_samples_equal,
    is_computable,
    sample_values,
    split_formulas,
)
from gapdb.nlp.exact.notation import normalize_notation, replace_operator_words
from gapdb.nlp.exact.quantities import Quantity, compare_quantities, find_quantities, remove_quantities
from gapdb.nlp.exact.terms import find_terms, is_sequence_requested
from gapdb.nlp.exact.units import Unit, convert_value, is_same_unit, parse_unit, read_unit
from gapdb.systems.keypoints.rules.findings import MATCH, MISMATCH, SEVERAL_ANSWERS, Finding

Bounds = tuple[float, float] | None

_VALUE = r"(?:[^\W\d]\w* ?= ?)?#"
_ONLY_VALUES = re.compile(
    rf"(?:(?:about|approx\w*\.?|around|answer:?|[~=]) ?)?\(?{_VALUE}(?:(?:, ?|,? and |,? or |; ?){_VALUE})*\)?\.?",
    re.IGNORECASE,
)
_FORM_REQUEST = re.compile(
    r"\b(?:expand|factori[sz]e|factor|simplif\w+|simplest|lowest terms|rearrange|the subject|standard form|convert"
    r"|scientific notation|as an? (?:\w+ )?(?:fraction|decimal|percent\w*|number)|significant figures?|decimal places?"
    r"|round|nearest|in (?:words|figures|digits))\b",
    re.IGNORECASE,
)
OTHER_VALUE = Finding("mismatch", "has another value")
UNREADABLE = Finding("doubt", "has no value or formula that could be checked")


@lru_cache(maxsize=4096)
def get_exact_quantities(wording: str) -> tuple[Quantity, ...]:
    """Return the quantities of `wording` if it holds nothing else, apart from labels such as `x =`."""
    if len(wording) > 120 or not _ONLY_VALUES.fullmatch(remove_quantities(wording).strip()):
        return ()
    return find_quantities(wording)


@lru_cache(maxsize=4096)
def get_exact_formula(wording: str) -> Formula | None:
    """Return the formula that is the whole of `wording`, if there is one."""
    formulas, remainder = split_formulas(wording)
    if len(formulas) != 1 or remainder.strip(" .") or not formulas[0].has_operator or not is_computable(formulas[0]):
        return None
    # Letters and digits alone, as in "CO2" or "3D", and hyphenated ones, as in "X-ray", are names.
    return (
        formulas[0]
        if re.search(
            r"[+*/^=<>!]|[\w)]\(| - |\d-|-\d|\d x |^\d+[a-z]$|^-|(?:log|ln|sin|cos|tan) |sqrt", formulas[0].text
        )
        else None
    )


def find_results(text: str) -> list[Quantity]:
    return [quantity for quantity in find_quantities(text) if not quantity.is_operand]


def is_in_question(quantity: Quantity, question: str) -> bool:
    return any(
        quantity.value == other.value and quantity.unit in ((), other.unit) for other in find_quantities(question)
    )


def check_quantity(
    expected: Quantity, text: str, question: str, bounds: Bounds = None, is_final: bool = True
) -> Finding:
    """Check the values of `text` against `expected`. With `is_final`, a competing value counts against it."""
    results = find_results(text)
    agreements = [compare_quantities(expected, result, bounds) for result in results]
    for agreement in ("equal", "no unit", "rounded", "other unit"):
        if agreement in agreements:
            index = len(agreements) - 1 - agreements[::-1].index(agreement)
            break
    else:
        if results and len(find_terms(remove_quantities(text))) <= 2 - (len(results) > 1):
            return MISMATCH
        if any(not is_in_question(result, question) for result in results):
            return OTHER_VALUE
        return UNREADABLE
    result = results[index]
    if re.search(
        r"(?:\bnot|n't|[<>]=?|!=|\b(?:more|less|greater|fewer) than) $",
        result.before + " " * (result.before[-1:] in "<>="),
    ):
        return Finding("mismatch", "has the value, but does not give it as the answer")
    if is_final and (finding := _check_competitors(results, agreements, index, question)):
        return finding
    if agreement == "other unit":
        return Finding("mismatch", "has the right number with another unit")
    if agreement == "rounded":
        return Finding("doubt", f"is rounded differently from {expected.text}")
    if agreement == "no unit" and (result.next_word or not _is_unit_in_question(expected, question)):
        return Finding("doubt", "has the right number without the unit")
    if _FORM_REQUEST.search(question) and not bounds and _describe_form(expected) != _describe_form(result):
        is_copied = is_in_question(result, question)
        return MISMATCH if is_copied else Finding("doubt", "has the right value, perhaps not in the form asked for")
    return MATCH


def _describe_form(quantity: Quantity) -> tuple[object, ...]:
    return re.sub(r"[ ,]|^0(?=\.)", "", re.sub(r" ?[*xX] ?10 ?\^", "e", quantity.text)), quantity.unit == (
        ("percent", 1),
    )


def _is_unit_in_question(expected: Quantity, question: str) -> bool:
    requests = re.finditer(r"\b(?:in|many|what)(?= )", question := normalize_notation(question), re.IGNORECASE)
    is_conventional = expected.unit[0][0] in ("dollar", "euro", "pound_sterling", "degree")
    is_percentage = expected.unit == (("percent", 1),) and "percent" in question.lower()
    return (
        is_conventional
        or is_percentage
        or any(read_unit(question[match.end() :])[0] == expected.unit for match in requests)
    )


def _check_competitors(results: list[Quantity], agreements: Sequence[str], index: int, question: str) -> Finding | None:
    for other_index, other in enumerate(results):
        if agreements[other_index] != "different":
            continue
        if abs(other_index - index) == 1 and re.match(
            r",? ?(?:or|and/or|maybe|/) ", results[min(index, other_index)].after
        ):
            return SEVERAL_ANSWERS
        if abs(other_index - index) == 1 and re.match(r"(?:, ?| and | )[-\d]", results[min(index, other_index)].after):
            is_list = not results[min(index, other_index)].label and not other.next_word and "=" not in other.before
            if is_list and _has_same_dimension(other, results[index]) and "=" not in results[index].before:
                return Finding("doubt", "gives several values")
        is_conclusion = re.search(r"(?:=|\bso|\bis|\banswer:?) ?$", other.before)
        if (
            other_index > index
            and is_conclusion
            and not is_in_question(other, question)
            and _has_same_dimension(other, results[index])
        ):
            return Finding("doubt", "has the right value, and then another one")
    return None


def _has_same_dimension(first: Quantity, second: Quantity) -> bool:
    return not first.unit or not second.unit or convert_value(1.0, first.unit, second.unit) is not None


def check_quantities(expected: Sequence[Quantity], wording: str, text: str, question: str) -> Finding:
    """Check several values, such as two roots or a pair of coordinates."""
    results = find_results(re.sub(r"(?<=\d),(?=\d{1,2}\b)", ", ", text))
    if not results:
        return UNREADABLE
    indexes = [
        next((index for index, result in enumerate(results) if _is_same_labelled_value(quantity, result)), None)
        for quantity in expected
    ]
    matched = [index for index in indexes if index is not None]
    has_extras = any(
        index not in matched and not is_in_question(result, question) for index, result in enumerate(results)
    )
    if len(matched) < len(expected):
        if matched and " or " in wording and not has_extras:
            return Finding("doubt", "gives only some of the values")
        return Finding("mismatch", "has only some of the values" * bool(matched), len(matched) / len(expected))
    is_ordered = (
        "(" in wording
        or is_sequence_requested(question)
        or bool(re.search(r"\b(?:order|sequence|terms|sort\w*|output|respectively)\b", question))
    )
    if is_ordered and matched != sorted(matched) and len(set(matched)) == len(matched):
        return Finding("mismatch", "has the values in another order")
    return Finding("doubt", "has the right values, and others") if has_extras else MATCH


def _is_same_labelled_value(expected: Quantity, actual: Quantity) -> bool:
    is_same_label = not expected.label or not actual.label or expected.label.lower() == actual.label.lower()
    return is_same_label and compare_quantities(expected, actual) == "equal"


def find_answer_formulas(text: str) -> list[Formula]:
    """Return the formulas of `text`, also those with words for operators."""
    return [
        formula
        for variant in dict.fromkeys((text, replace_operator_words(text)))
        for formula in split_formulas(variant)[0]
    ]


def check_formula(expected: Formula, text: str, question: str, is_final: bool = True) -> Finding:
    formulas = find_answer_formulas(text)
    names = {name.lower() for name in expected.variables}
    related = [formula for formula in formulas if _is_related(formula, names)]
    matches = [formula for formula in formulas if are_equivalent(expected, formula)]
    if not matches:
        if any(not is_computable(formula) for formula in formulas):
            return Finding("mismatch", "has an expression that cannot be computed")
        if any(len(name) > 2 for name in names) and not any(
            formula.variables == expected.variables for formula in related
        ):
            return UNREADABLE
        if not related:
            return Finding("mismatch", UNREADABLE.reason) if formulas and len(find_terms(text)) <= 4 else UNREADABLE
        if any(_is_right_side(expected, formula) for formula in related):
            is_subject_omitted = len(related) == 1 and not related[0].relations and expected.sides[0].text
            return MATCH if is_subject_omitted else Finding("doubt", "has only one side of the equation")
        is_bare = not find_terms(split_formulas(text)[1]) and all(
            {name.lower() for name in formula.variables} <= names for formula in related
        )
        return MISMATCH if is_bare else Finding("mismatch", f"has a formula that differs from {expected.text}")
    if re.search(rf"(?:\bnot|n't) {re.escape(matches[-1].text)}", normalize_notation(text)):
        return Finding("mismatch", "has the formula, but does not give it as the answer")
    competitors = [formula for formula in related if formula not in matches and formula.has_operator]
    if is_final and competitors and re.search(r"\b(?:or|maybe)\b", text) and not re.search(r"\bor equal\b", text):
        return SEVERAL_ANSWERS
    if _FORM_REQUEST.search(question) and not any(_has_same_form(expected, formula) for formula in matches):
        return Finding("mismatch", "is equivalent, but not in the form asked for")
    return MATCH


def _is_related(formula: Formula, names: set[str]) -> bool:
    return (
        not names.isdisjoint(name.lower() for name in formula.variables) and formula.text not in ("a", "A", "I")
        if names
        else True
    )


def _is_right_side(expected: Formula, actual: Formula) -> bool:
    return expected.relations == ("=",) and are_equivalent(Formula(expected.sides[1:], (), ""), actual)


def _has_same_form(expected: Formula, actual: Formula) -> bool:
    """Compare the outermost operations and the operand counts, which tell a product from its expansion."""

    def describe_side(formula: Formula, index: int) -> tuple[bool, int]:
        side = formula.sides[index]
        return side.operation in ("+", "-"), sum(node.operation in ("+", "-") for node in side.walk_nodes())

    if expected.relations and expected.sides[0].operation == "variable":
        return any(side.text.lower() == expected.sides[0].text.lower() for side in actual.sides)
    return describe_side(expected, -1) == describe_side(actual, -1)


def check_calculation(expected: Formula, text: str) -> Finding:
    """Check that `text` shows a calculation without variables, such as `450 / 37`, and not only its result."""
    side = next((side for side in reversed(expected.sides) if side.operands), expected.sides[-1])
    without_units = re.sub(r"(?<=\d) ?(?!x\b|[xe][-\d])[^\W\d]+(?:/[^\W\d]+)?|[$£€]", "", normalize_notation(text))
    nodes = [
        node for formula in find_answer_formulas(without_units) for part in formula.sides for node in part.walk_nodes()
    ]
    values = sample_values(side)
    is_shown = any(node.operands and are_samples_equal(values, sample_values(node)) for node in nodes)
    return MATCH if is_shown else MISMATCH


def check_unit(expected: Unit, text: str) -> Finding | None:
    """Check an answer that should be a unit, such as `m/s`; `None` if it is not a bare unit."""
    if not (actual := parse_unit(normalize_notation(text))):
        return None
    return MATCH if is_same_unit(actual, expected) else Finding("mismatch", "has another unit")


def check_constant(expected: Formula, text: str, question: str) -> Finding:
    """Check an expression without variables, such as `sqrt 2`, against the same expression or its decimal value."""
    if check_calculation(expected, text) == MATCH:
        return MATCH
    value = Quantity(sample_values(expected.sides[-1])[0], (), 0.0, expected.text, "", "", is_operand=False)
    return check_quantity(value, text, question)

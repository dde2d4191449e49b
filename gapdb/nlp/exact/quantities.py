"""Finds numbers with their units in text, and compares them."""

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from gapdb.nlp.exact.notation import normalize_notation, replace_number_words
from gapdb.nlp.exact.units import Unit, convert_value, parse_unit, read_unit

Agreement = Literal["equal", "no unit", "other unit", "rounded", "different"]

NUMBER = re.compile(
    r"(?<![\w.^])(?<!\^-)(?<!\^\()(?<!\^\(-)(?<![^\W\d]-)"
    r"(?P<sign>(?<![\d)])(?<![\d)] )-|(?<![\d)] )(?:minus|negative) )?(?P<currency>[$£€] ?)?"
    r"(?:(?:(?P<whole>\d{1,9}) (?=\d ?/ ?\d))?(?P<numerator>\d{1,9})"
    r"(?: ?/ ?| in | out of )(?P<denominator>[1-9]\d{0,8})"
    r"(?![\d^]|\.\d| ?[*/x] ?\d)"
    r"|10\^\(?(?P<power>[-+]?\d{1,3})\)?(?![\d^])"
    r"|(?P<digits>(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|[1-9]\d{0,2}(?: \d{3})+(?!\d)|\d+)"
    r"(?:\.\d+|(?<!,\d)(?<!\(\d),\d+(?![\d)]|,\d))?|\.\d+)"
    r"(?:(?:[eE]| ?[*xX] ?10 ?(?:\^|\*\*) ?\(?)(?P<exponent>[-+]?\d{1,3})(?![\d^])(?:(?<=\d)\)(?<!\(\d\)\)))?)?"
    r"(?: (?P<scale>thousand|million|billion))?)"
)
_SCALES = {"thousand": 3, "million": 6, "billion": 9}
_HOURS_AND_MINUTES = re.compile(r"\b(\d{1,3}) ?(?:hours?|hrs?|h) (?:and )?(\d\d?) ?(?:minutes?|mins?)\b")
_ENUMERATOR = re.compile(r"(?:^|(?<=\s))\(?\d[.)] (?=[^\W\d]{2})")
_OPERATOR_BEFORE = re.compile(r"(?:[\w)] ?[*/+^]|[\d)] ?[-x]|\b[^\W\d] -) ?\(?$")
_OPERATOR_AFTER = re.compile(r"\)? ?(?:[*/+^] ?[\w(]|[-x] ?[\d(]|!(?!\s*$))|[^\W\d](?!\w)|\(")
_LABEL = re.compile(r"(?<![\w)*/+^-])(?<![*/+^-] )([^\W\d]\w*) ?= ?$")


@dataclass(frozen=True, slots=True)
class Quantity:
    value: float
    unit: Unit
    precision: float
    """The value of the last written digit; 0 for a fraction, which is exact."""
    text: str
    """The number as written, without its unit."""
    before: str
    after: str
    """Up to 30 characters before the number, and 60 after its unit."""
    is_operand: bool
    """Whether it is part of a calculation, and so no result."""

    @property
    def label(self) -> str:
        """The `x` of `x = 5`, or an empty string."""
        return match[1] if (match := _LABEL.search(self.before)) else ""

    @property
    def next_word(self) -> str:
        return match[1] if (match := re.match(r" ?([^\W\d][\w/]*)", self.after)) else ""


def normalize_numbers(text: str) -> str:
    text = replace_number_words(_ENUMERATOR.sub("", normalize_notation(text)))
    return _HOURS_AND_MINUTES.sub(lambda match: f"{int(match[1]) * 60 + int(match[2])} min", text)


@lru_cache(maxsize=4096)
def find_quantities(text: str) -> tuple[Quantity, ...]:
    return tuple(quantity for quantity, _, _ in _scan_quantities(normalize_numbers(text)))


def remove_quantities(text: str) -> str:
    """Return `text` with `#` in place of each quantity."""
    text, parts, position = normalize_numbers(text), [], 0
    for _, start, end in _scan_quantities(text):
        parts.append(text[position:start])
        position = max(position, end)
    return "#".join((*parts, text[position:]))


def _scan_quantities(text: str) -> list[tuple[Quantity, int, int]]:
    """Return each quantity of a normalised `text` with its start and end offsets."""
    quantities = []
    for match in NUMBER.finditer(text):
        value, precision = _read_number(match)
        following = text[match.end() : match.end() + 60]
        unit, after = read_unit(following)
        end = match.end() + max(0, len(following) - len(after))
        before = text[max(0, match.start() - 30) : match.start()]
        is_operand = bool(
            _OPERATOR_BEFORE.search(before)
            or (_OPERATOR_AFTER.match(after) and not re.match(r"[^\W\d]\W*$", after))
            or (match["numerator"] and re.match(r"\)? ?=", after))
        )
        unit = parse_unit(match["currency"].strip()) if match["currency"] else unit
        quantities.append((Quantity(value, unit, precision, match[0], before, after, is_operand), match.start(), end))
    return quantities


def _read_number(match: re.Match[str]) -> tuple[float, float]:
    sign = -1 if match["sign"] else 1
    if match["numerator"]:
        return sign * (int(match["whole"] or 0) + int(match["numerator"]) / int(match["denominator"])), 0.0
    digits = re.sub(r" |(?<!^0),(?=\d{3}(?!\d))", "", match["digits"] or "1").replace(",", ".")
    exponent = int(match["exponent"] or match["power"] or 0) + _SCALES.get(match["scale"], 0)
    return sign * float(f"{digits}e{exponent}"), float(f"1e{exponent - len(digits.partition('.')[2])}")


def compare_quantities(expected: Quantity, actual: Quantity, bounds: tuple[float, float] | None = None) -> Agreement:
    """Compare `actual` with `expected`, or with the inclusive `bounds` in the unit of `expected`."""
    converted = _convert_quantity(actual, expected.unit)
    agreement = _compare_values(expected, converted, bounds) if converted else "different"
    if agreement != "different":
        return agreement
    if expected.unit == actual.unit or _compare_values(expected, actual, bounds) != "equal":
        return "different"
    if not expected.unit:
        return "different" if actual.unit == (("percent", 1),) and abs(expected.value) <= 1 else "equal"
    if actual.unit:
        return "other unit"
    return "equal" if _is_unit_in_other_case(actual.next_word, expected.unit) else "no unit"


def _is_unit_in_other_case(word: str, unit: Unit) -> bool:
    """Accept `kj` for `kJ` and `KG` for `kg`, but not `mw` for `MW`, where the case selects the prefix."""
    spellings = (word.lower(), word.upper(), word.capitalize(), word[:1].lower() + word[1:].capitalize())
    return {parse_unit(spelling) for spelling in spellings} - {()} == {unit}


def _convert_quantity(quantity: Quantity, unit: Unit) -> Quantity | None:
    if quantity.unit == unit:
        return quantity
    percent = (("percent", 1),)
    if {quantity.unit, unit} == {(), percent}:
        factor = 100 if unit else 0.01
        return replace(quantity, value=quantity.value * factor, precision=quantity.precision * factor)
    if not quantity.unit or not unit or (value := convert_value(quantity.value, quantity.unit, unit)) is None:
        return None
    next_value = convert_value(quantity.value + quantity.precision, quantity.unit, unit) or value
    return replace(quantity, value=value, precision=abs(next_value - value))


def _compare_values(expected: Quantity, actual: Quantity, bounds: tuple[float, float] | None) -> Agreement:
    if not math.isfinite(actual.value):
        return "different"
    if math.isclose(expected.value, actual.value, rel_tol=1e-9):
        return "equal"
    if bounds:
        margin = 1e-9 * max(map(abs, bounds))
        return "equal" if bounds[0] - margin <= actual.value <= bounds[1] + margin else "different"
    error = abs(expected.value - actual.value) / (1 + 1e-9)
    if error <= expected.precision / 2 and error <= 0.05 * abs(expected.value):
        # An integer may be a count, which a nearby value does not round to.
        return "rounded" if re.fullmatch(r"\D*[\d, ]+", expected.text) and expected.unit == actual.unit else "equal"
    if error <= actual.precision / 2 and error <= 0.05 * abs(expected.value):
        is_recurring = not expected.precision and not math.isclose(
            expected.value, round(expected.value, 6), rel_tol=1e-9
        )
        return "equal" if is_recurring and error <= 0.011 * abs(expected.value) else "rounded"
    return "different"


def find_range(text: str, center: float | None = None, is_tolerance_only: bool = False) -> tuple[float, float] | None:
    """Return the bounds that `text` gives as "12 to 12.2", "9.8 ± 0.2" or "± 5%". The last is around `center`."""
    text = re.sub(r"\+/?-|\bwithin\b|\btolerance(?: of)?:?", "±", normalize_notation(text))
    if "±" in text:
        values, margins = (find_quantities(part) for part in text.split("±", 1))
        center = values[-1].value if values else center
        if center is None or not margins or (values and values[-1].is_operand) or margins[0].is_operand:
            return None
        is_relative = margins[0].unit == (("percent", 1),) and not (values and values[-1].unit == margins[0].unit)
        margin = abs(margins[0].value * (center / 100 if is_relative else 1))
        return float(f"{center - margin:.12g}"), float(f"{center + margin:.12g}")
    if is_tolerance_only:
        return None
    text = re.sub(r"(?<=\d) ?- ?(?=\d)", " to ", text)
    bounds = find_quantities(text)
    has_range = re.search(r"# to #|between # and #", remove_quantities(text)) and not re.search(r"[*/=] ?\d", text)
    if has_range and len(bounds) >= 2 and bounds[-2].value < bounds[-1].value:
        return bounds[-2].value, bounds[-1].value
    return None

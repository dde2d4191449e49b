"""Recognises units in text, and converts between them with Pint.

Pint would read most short words as units ("a", "at", "in"), so the tables here decide what is one. Pint is imported
only when two different units must be compared.
"""

import re
from collections import Counter
from functools import cache, lru_cache
from typing import Any

Unit = tuple[tuple[str, int], ...]
"""Sorted pairs of a Pint unit name and its exponent."""

_PREFIXES = {
    "p": "pico", "n": "nano", "μ": "micro", "u": "micro", "m": "milli", "c": "centi", "d": "deci",
    "k": "kilo", "M": "mega", "G": "giga", "T": "tera",
}  # fmt: skip
_PREFIXED_UNITS = (
    # Pint name, symbols, prefix symbols, other names
    ("meter", "m", "nμumcdk", "metre"),
    ("gram", "g", "nμumk", "gramme"),
    ("second", "s", "nμum", "sec"),
    ("liter", "l L", "μumcd", "litre"),
    ("ampere", "A", "nμumk", "amp"),
    ("volt", "V", "μumkM", ""),
    ("watt", "W", "μumkMGT", ""),
    ("joule", "J", "mkMG", ""),
    ("newton", "N", "mkM", ""),
    ("pascal", "Pa", "mkMG", ""),
    ("hertz", "Hz", "mkMGT", ""),
    ("ohm", "Ω", "mkM", ""),
    ("farad", "F", "pnμum", ""),
    ("coulomb", "C", "nμum", ""),
    ("tesla", "T", "μum", ""),
    ("henry", "H", "μum", ""),
    ("mole", "mol", "nμumk", ""),
    ("molar", "M", "nμum", ""),
    ("kelvin", "K", "", ""),
    ("electron_volt", "eV", "kMG", "electronvolt"),
    ("watt_hour", "Wh", "kMG", ""),
    ("calorie", "cal", "k", ""),
    ("becquerel", "Bq", "kM", ""),
    ("sievert", "Sv", "μum", ""),
    ("byte", "B", "kMGT", ""),
    ("bit", "b", "kMGT", ""),
)
_OTHER_SYMBOLS = {
    "h": "hour", "KB": "kilobyte", "KiB": "kibibyte", "MiB": "mebibyte", "GiB": "gibibyte", "dB": "decibel",
    "°C": "degC", "°F": "degF", "°": "degree", "%": "percent", "mmHg": "mmHg", "mcg": "microgram", "cc": "milliliter",
    "$": "dollar", "£": "pound_sterling", "€": "euro",
}  # fmt: skip
_OTHER_NAMES = {
    "minute": "minute min", "hour": "hour hr", "day": "day", "week": "week", "month": "month", "year": "year yr",
    "foot": "foot feet ft", "inch": "inch inches", "mile": "mile", "yard": "yard", "pound": "pound lb",
    "ounce": "ounce oz", "tonne": "tonne", "atm": "atm atmosphere", "bar": "bar", "psi": "psi", "hectare": "hectare",
    "radian": "radian rad", "degree": "degree deg", "degC": "celsius centigrade", "degF": "fahrenheit",
    "percent": "percent", "decibel": "decibel", "dollar": "dollar usd", "euro": "euro eur", "pound_sterling": "gbp",
    "kiloohm": "kilohm kohm", "megaohm": "megohm", "rpm": "rpm",
}  # fmt: skip
_SYMBOLS = _OTHER_SYMBOLS | {
    prefix + symbol: _PREFIXES.get(prefix, "") + name
    for name, symbols, prefixes, _ in _PREFIXED_UNITS
    for symbol in symbols.split()
    for prefix in ("", *prefixes)
}
_NAMES = {spelling: name for name, spellings in _OTHER_NAMES.items() for spelling in spellings.split()} | {
    prefix + spelling: prefix + name
    for name, _, _, spellings in _PREFIXED_UNITS
    for spelling in (name, *spellings.split())
    for prefix in ("", *_PREFIXES.values())
}
_AMBIGUOUS_NAMES = {
    "coulomb": "degC", "farad": "degF", "degree": "degC", "pound": "pound_sterling",
}  # fmt: skip
"""Units whose usual spelling is also written for another unit, as `C` is for `°C`."""
_REWRITES = tuple(
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"(?:°|\bdeg(?:rees?)?) ?(?:c|celsius|celcius|centigrade)\b", "°C"),
        (r"(?:°|\bdeg(?:rees?)?) ?(?:f|fahrenheit)\b", "°F"),
        (r"(?:°|\bdegrees?) ?(?:k|kelvin)\b", "K"),
        (r"\bper cent\b", "%"),
        (r"\b(?:kph|kmh|kmph)\b", "km/h"),
        (r"\bmph\b", "mile/h"),
        (r"\b([kMG]?b)ps\b", r"\1/s"),
        (r"\b(kilo|mega|milli|micro)[ -](?=[a-z]{3})", r"\1"),
        (r"\b(kilo|mega)?watt[ -]hours?\b", r"\1watt_hour"),
        (r"\b(?:square|sq\.?) ([a-z]+)", r"\1^2"),
        (r"\bcubic ([a-z]+)", r"\1^3"),
        (r" squared\b", "^2"),
        (r" cubed\b", "^3"),
        (r" (?:per|an) (?=[a-z°])", "/"),
        (r"\b(k?m|cm|kg|g|mol|N|J)(s|h|c?m|dm|kg)(?=\^?\(?-\d)", r"\1 \2"),
        (r"\b(k?N)(m|s)\b(?-i:(?<=N.))", r"\1 \2"),
    )
)
_FACTOR = re.compile(r"( ?/ ?\(?|[ *.]?)(°[CF]?|[%$£€]|[^\W\d]+)(?:\^\(?(-?\d)\)?|(-\d|[23])(?![\d.]\d))?(?![\w'])")
_MAX_UNIT_LENGTH = 60


def read_unit(text: str) -> tuple[Unit, str]:
    """Return the unit at the start of `text`, which may be empty, and the text after it."""
    head, tail = text[:_MAX_UNIT_LENGTH], text[_MAX_UNIT_LENGTH:]
    if not re.match(r" ?(?:[°%$£€]|[^\W\d])", head):
        return (), text
    for pattern, replacement in _REWRITES:
        head = pattern.sub(replacement, head)
    exponents: Counter[str] = Counter()
    position, sign = 0, 1
    while (match := _FACTOR.match(head, position)) and (name := _find_unit_name(match[2])):
        is_word_after_unit = position and match[1] in (" ", ".") and match[2] in ("A", "b", "second")
        if is_word_after_unit or (not position and "/" in match[1]):
            break
        sign = -1 if "/" in match[1] else sign
        exponents[name] += sign * int(match[3] or match[4] or 1)
        position = match.end()
    unit = tuple(sorted(item for item in exponents.items() if item[1]))
    return (unit, head[position:] + tail) if unit else ((), text)


def parse_unit(text: str) -> Unit:
    """Return the unit that is the whole of `text`, else an empty one."""
    unit, remainder = read_unit(text)
    return () if remainder.strip(" .)") else unit


def _find_unit_name(spelling: str) -> str | None:
    word = spelling.lower()
    return _SYMBOLS.get(spelling) or _NAMES.get(word) or (_NAMES.get(word[:-1]) if word.endswith("s") else None)


def convert_value(value: float, source: Unit, target: Unit) -> float | None:
    """Return `value` in `source` units as a value in `target` units; `None` if their dimensions differ."""
    if source == target or _resolve_ambiguity(source) == target or source == _resolve_ambiguity(target):
        return value
    if (conversion := _find_conversion(source, target)) is None:
        return None
    return value * conversion[0] + conversion[1]


def is_same_unit(first: Unit, second: Unit) -> bool:
    """Return whether two units have the same size, as N/kg and m/s² do."""
    return abs((convert_value(1.0, first, second) or 0) - 1) < 1e-9


def _resolve_ambiguity(unit: Unit) -> Unit:
    return tuple(sorted((_AMBIGUOUS_NAMES.get(name, name), exponent) for name, exponent in unit))


@lru_cache(maxsize=1024)
def _find_conversion(source: Unit, target: Unit) -> tuple[float, float] | None:
    """Return the factor and the offset from `source` to `target`."""
    from pint.errors import PintError

    registry = _load_registry()
    source_text, target_text = (" * ".join(f"{name} ** {power}" for name, power in unit) for unit in (source, target))
    try:
        offset, one = (float(registry.Quantity(value, source_text).to(target_text).magnitude) for value in (0.0, 1.0))
    except (PintError, ArithmeticError, ValueError):
        return None
    return one - offset, offset


@cache
def _load_registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    for currency in ("dollar", "euro", "pound_sterling"):
        registry.define(f"{currency} = [{currency}_currency]")
    return registry

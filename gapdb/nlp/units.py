"""Units of measurement, so that `5 m` equals `5 metres` and differs from `5 cm`."""

_BASES = {
    "m": "meter metre",
    "g": "gram gramme",
    "l": "liter litre",
    "s": "second sec",
    "v": "volt",
    "w": "watt",
    "j": "joule",
    "hz": "hertz",
    "pa": "pascal",
    "mol": "mole",
}
_PREFIXES = {"": "", "k": "kilo", "c": "centi", "m": "milli"}
_OTHERS = {
    "min": "minute",
    "hr": "hour",
    "day": "day",
    "week": "week",
    "month": "month",
    "yr": "year",
    "ft": "foot feet",
    "inch": "inch inches",
    "mile": "mile",
    "lb": "pound",
    "newton": "newton",
    "amp": "amp ampere",
    "ohm": "ohm",
    "bit": "bit",
    "byte": "byte",
    "kb": "kilobyte",
    "mb": "megabyte",
    "gb": "gigabyte",
}
_NAMES = _OTHERS | {
    letter + symbol: " ".join(prefix + name for name in names.split())
    for symbol, names in _BASES.items()
    for letter, prefix in _PREFIXES.items()
}

UNITS = {
    spelling: symbol
    for symbol, names in _NAMES.items()
    for spelling in (symbol, *(name + plural for name in names.split() for plural in ("", "s")))
}
"""From each lower-case spelling to one short form."""

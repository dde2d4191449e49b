"""Rewrites mathematical notation in one ASCII-like form, preserving letter case."""

import re
import unicodedata
from functools import lru_cache

from gapdb.nlp.words import NUMBER_WORDS

_BEFORE_NFKC = str.maketrans({"º": "°", "˚": "°", "´": "'"})
_SYMBOLS = str.maketrans(
    dict.fromkeys("−–‐‑", "-")
    | dict.fromkeys("×·∙⋅", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("“”", '"')
    | {"—": " - ", "≥": ">=", "⩾": ">=", "≤": "<=", "⩽": "<=", "≠": "!=", "≈": "=", "∆": "Δ", "√": "sqrt ", "→": "->"}
)
_LATEX = (
    (r"\\[()\[\]]|\\left|\\right", ""),
    (r"\$([^$]*[\\^][^$]*)\$", r"\1"),
    (r"\\d?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))"),
    (r"\(\((\d+)\)/\((\d+)\)\)", r"\1/\2"),
    (r"(\^|\\sqrt)\{([^{}]*)\}", r"\1(\2)"),
    (r"\\(?:times|cdot)\b", "*"),
    (r"\\(l|g)eq?\b", lambda match: "<=" if match[1] == "l" else ">="),
    (r"\\(sqrt|pi|log|ln|sin|cos|tan)\b", r" \1"),
)
_TENS = {
    word: 10 * index
    for index, word in enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], 2)
}
_CARDINALS = {word: int(digits) for word, digits in NUMBER_WORDS.items()} | _TENS
_DENOMINATORS = {"half": 2, "halve": 2, "third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_CARDINAL = "|".join(sorted(_CARDINALS, key=len, reverse=True))
_NUMBER_PHRASE = re.compile(
    rf"\b(?:{_CARDINAL}|a(?= hundred| thousand))\b"
    rf"(?:[ -](?:{_CARDINAL}|hundred|thousand|(?<=[dD] )and(?= (?:{_CARDINAL})\b))\b){{0,8}}",
    re.IGNORECASE,
)
_FRACTION_PHRASE = re.compile(rf"\b(?:(\d+|an?)[ -]({'|'.join(_DENOMINATORS)})s?|half)\b(?!-)", re.IGNORECASE)
_OPERATOR_PHRASES = {
    r"(?:is )?(?:(?:greater|more|bigger|larger) than or equal to|at least)": ">=",
    r"(?:is )?(?:(?:less|smaller) than or equal to|at most)": "<=",
    r"(?:is )?(?:(?:greater|more|bigger|larger|higher) than)|is above": ">",
    r"(?:is )?(?:(?:less|smaller|lower) than)|is below": "<",
    r"is negative": "< 0",
    r"is positive": "> 0",
    r"equals|is equal to": "=",
    r"times|multiplied by": "*",
    r"divided by|over": "/",
    r"plus": "+",
    r"minus": "-",
    r"squared": "^2",
    r"cubed": "^3",
    r"factorial": "!",
}
_OPERATOR_PHRASE = re.compile("|".join(rf"\b({phrase})\b" for phrase in _OPERATOR_PHRASES), re.IGNORECASE)


@lru_cache(maxsize=4096)
def normalize_notation(text: str) -> str:
    """Return `text` with `10⁸` as `10^8`, `CO₂` as `CO2`, `≥` as `>=` and simple LaTeX as plain text."""
    if not text.isascii():
        text = re.sub("[⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ]+", r"^\g<0>", text.translate(_BEFORE_NFKC))
        text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
        text = unicodedata.normalize("NFKC", text).translate(_SYMBOLS)
    if "\\" in text or "^{" in text:
        for pattern, replacement in _LATEX:
            text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    return re.sub(r"[^\S\n]+", " ", text).strip()


def replace_number_words(text: str) -> str:
    """Return `text` with "forty-six" as `46` and "three eighths" as `3/8`."""

    def replace_fraction(match: re.Match[str]) -> str:
        return f"{match[1] if match[1] and match[1].isdigit() else 1}/{_DENOMINATORS[(match[2] or 'half').lower()]}"

    text = _FRACTION_PHRASE.sub(replace_fraction, _NUMBER_PHRASE.sub(_replace_cardinal, text))
    return re.sub(r"(?<=\d) and (?=1/[24]\b)", " ", text)


def _replace_cardinal(match: re.Match[str]) -> str:
    thousands = value = 0
    for word in re.split("[ -]", match[0].lower()):
        if word == "thousand":
            thousands, value = max(value, 1) * 1000, 0
        elif word == "hundred":
            value = max(value, 1) * 100
        elif value % 10 and word in _CARDINALS:
            return " ".join(str(_CARDINALS.get(part, part)) for part in re.split("[ -]", match[0].lower()))
        else:
            value += _CARDINALS.get(word, 0)
    return str(thousands + value)


def replace_operator_words(text: str) -> str:
    """Return `text` with "is less than" as `<`, "times" as `*`, and so on."""
    operators = list(_OPERATOR_PHRASES.values())
    return _OPERATOR_PHRASE.sub(lambda match: operators[(match.lastindex or 1) - 1], text)

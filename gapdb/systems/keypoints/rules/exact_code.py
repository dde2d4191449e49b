"""Checks an answer against a wording that is compared token by token: code, a ratio, a time, an ion or a reaction."""

import re

from gapdb.nlp.exact.notation import normalize_notation
from gapdb.nlp.words import STOP_WORDS
from gapdb.systems.keypoints.rules.findings import MATCH, Finding

_OPERATOR = r"[-+*/=<>!&|%^~:]+"
_TOKEN = re.compile(rf"(?<![\w-])--?[A-Za-z][\w-]*|\d+(?=[ap]m\b)|\w+|{_OPERATOR}|[^\w\s;`]")
_CODE_PATTERNS = (
    r"\w\w --?[A-Za-z]|^--\w|^-[A-Z]$",  # a command's option
    r"[=<>!&|%+]{2}|\w--|::|^[^\w\s.?-]+$",  # operators
    r"\w\[|\w\(\)|\w\.\w+\(|^=\w+\(|\w\(.*[\"']|^(?!.*[a-z]{7}).*=.*;",  # indexing, calls and statements
    r"^(?:[()]*(?:[A-Z]|AND|OR|NOT|XOR|NAND|NOR)[()]* ){2,}[()]*[A-Z][()]*$",  # a Boolean expression
    r"^\d+(?: ?: ?\d+)+(?: ?[ap]m)?$",  # a ratio or a time
    r"^[A-Z][a-z]?(?:[A-Z\d][a-z]?)*[+-]$",  # an ion
)
_CODE = re.compile("|".join(_CODE_PATTERNS))
_SPECIES = r"\d* ?[A-Z][\w()]*"
_REACTION = re.compile(rf"({_SPECIES}(?: ?\+ ?{_SPECIES})*) ?(?:-+>|=>|⇌|<->) ?({_SPECIES}(?: ?\+ ?{_SPECIES})*)")


def _normalize_code(text: str) -> str:
    return re.sub(r"\^(?=\d?[+-](?![\w(]))", "", normalize_notation(text)).strip("` ").rstrip(".")


def is_code(wording: str) -> bool:
    wording = _normalize_code(wording)
    words = wording.split()
    is_prose = len(words) > 3 and any(len(word) > 1 and word in STOP_WORDS for word in words)
    is_prose = is_prose or bool(re.match(r"(?:by )?using\b", wording, re.IGNORECASE))
    is_inequality = re.search(r"\w ?[<>]= ?[-\w]|C\+\+", wording)
    return len(words) <= 8 and (
        bool(_parse_reaction(wording)) or bool(_CODE.search(wording) and not is_prose and not is_inequality)
    )


def check_code(wording: str, text: str) -> Finding:
    wording, text = _normalize_code(wording), _normalize_code(text)
    reason = f"does not have {wording} exactly"
    if reaction := _parse_reaction(wording):
        actual_reaction = _parse_reaction(text)
        return MATCH if actual_reaction == reaction else Finding("mismatch" if actual_reaction else "doubt", reason)
    expected, actual = _TOKEN.findall(wording), _TOKEN.findall(text)
    for start in range(len(actual) - len(expected) + 1):
        if actual[start : start + len(expected)] == expected:
            extras = [*actual[:start], *actual[start + len(expected) :]]
            has_more = any(re.fullmatch(f"or|not|{_OPERATOR}", token, re.IGNORECASE) for token in extras)
            return Finding("doubt", f"has {wording}, and more") if has_more else MATCH
    words, actual_words = ({token.lower() for token in tokens if token[0].isalnum()} for tokens in (expected, actual))
    is_variant = words <= actual_words and len(actual) <= len(expected) + 2
    return Finding("mismatch" if is_variant else "doubt", reason)


def _parse_reaction(text: str) -> list[list[str]]:
    """Return the sorted species of each side of a chemical equation, without state symbols; empty if it is none."""
    text = re.sub(r" ?\((?:s|l|g|aq)\)", "", text)
    match = _REACTION.fullmatch(text) if len(text) < 200 and "+" in text and not re.search("[a-z]{3}", text) else None
    return [sorted(side.replace(" ", "").split("+")) for side in match.groups()] if match else []

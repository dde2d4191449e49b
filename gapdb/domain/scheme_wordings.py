"""Expands a mark scheme's notation: `/` and `OR` between alternatives, and brackets around optional words.

A slash with spaces separates phrases ("thin walls / one cell thick"), and one without separates single words
("dead/inactive pathogen").
"""

import re
from functools import lru_cache
from itertools import islice, product

MAX_WORDING_COUNT = 6
"""The most wordings that one text expands to; each costs one model call per answer."""
WORD_ALTERNATIVES = re.compile(
    r"(?<![\w/.:])(?!and/or|mol/)[A-Za-z]{3,}(?:/(?!(?:min|sec|mol|hour|day)\b)[A-Za-z]{3,})+(?![\w/]|\.\w)"
)
_OPTIONAL = re.compile(
    r"(?:^|(?<=\s))\(([^()=<>+*^]*[^\W\d_]{2}[^()=<>+*^]*|[^\W\d_]|[%°£$€]\w?)\)(?=$|[\s,.;:])(?!\s*[-+*^=×÷]\s*[\d(])"
)
_PLURAL = re.compile(r"(?<=[a-z]{3})\((?:s|es)\)")
_SEPARATOR = re.compile(r"\s+(?:/|OR)\s+(?![^()]*\))")
_EXAMPLE = re.compile(r",? (?:e\.g\.?|eg|for example)[,:]? (?![^()]*\))")
_PLACEHOLDER = re.compile(
    r"\b(?:examples?|valid|suitable|sensible|named|any|correct|relevant|appropriate)\b", re.IGNORECASE
)
_OPERAND_END = re.compile(r"(?:[\d²³]|[\w²³]\)|\b[A-Za-z]|\b(?:km|cm|mm|kg|mol|kJ|mg))$")
_OPERAND_START = re.compile(r"[\d(√]|(?:[A-Za-z]|[dc]m|kg|mol|min|hr)(?![A-Za-z']| [A-Za-z]{2})")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|can|will|does|do)\b")


def remove_optional_words(text: str) -> str:
    return (
        re.sub(r" (?=[,.;:](?: |$))", "", " ".join(_OPTIONAL.sub("", _PLURAL.sub("", text)).split())).strip(" ,")
        or text
    )


def split_alternatives(text: str) -> list[str]:
    """Split `text` at each ` / ` or ` OR ` that is no division."""
    parts, start = [], 0
    separators = list(_SEPARATOR.finditer(text))
    # "0.25 / 25% / 1 in 4" lists values, whereas a calculation has one slash or other operators.
    is_value_list = (len(separators) > 1 or "%" in text) and not re.search(r"[*×+=(]| x ", text)
    for match in separators:
        left, right = text[start : match.start()], text[match.end() :]
        has_operands = _OPERAND_END.search(left) and _OPERAND_START.match(right) and not re.search(r"[a-z]{3}\)$", left)
        is_same_kind = not (re.search(r"[A-Za-z]\d$", left) and re.match(r"\([a-z]{3}", right))
        is_division = (has_operands and is_same_kind and not is_value_list) or ("=" in left and "=" not in right)
        is_quantity_pair = re.search(r"\d ?[A-Za-z]+$", left) and re.fullmatch(r"[\d.]+ ?[A-Za-z]+", right)
        if "OR" in match[0] or not is_division or (is_quantity_pair and left[-1] == right[-1]):
            parts.append(left.strip())
            start = match.end()
    return [part for part in (*parts, text[start:].strip()) if part]


@lru_cache(maxsize=4096)
def expand_wordings(text: str) -> tuple[str, ...]:
    """Return the wordings that `text` stands for, without its optional words. An example is one more wording."""
    statement, *examples = _EXAMPLE.split(text)
    examples = examples if _PLACEHOLDER.search(statement) or len(statement.split()) <= 3 else []
    phrases = _restore_context([remove_optional_words(part) for part in split_alternatives(statement)])
    phrases += [part for example in examples for part in split_alternatives(example)]
    wordings = (wording for phrase in phrases for wording in _expand_words(phrase))
    return tuple(dict.fromkeys(islice(wordings, max(MAX_WORDING_COUNT, len(phrases))))) or (text,)


def _restore_context(phrases: list[str]) -> list[str]:
    """Give a phrase that starts with a verb the subject of the first: "it is small / has no nucleus"."""
    verb = _AUXILIARY.search(phrases[0]) if phrases else None
    subject = phrases[0][: verb.start()] if verb else ""
    return [subject + phrase if index and _AUXILIARY.match(phrase) else phrase for index, phrase in enumerate(phrases)]


def _expand_words(phrase: str) -> list[str]:
    if "=" in phrase:
        return [phrase]
    parts = re.split(f"({WORD_ALTERNATIVES.pattern})", phrase)
    choices = [part.split("/") if index % 2 else [part] for index, part in enumerate(parts)]
    return ["".join(words) for words in islice(product(*choices), MAX_WORDING_COUNT)]

"""Cleans the phrases of a pasted mark scheme: its points, and what it accepts, ignores and rejects."""

import re
from itertools import pairwise

from gapdb.domain.scheme_wordings import WORD_ALTERNATIVES, expand_wordings, split_alternatives
from gapdb.nlp.exact.terms import find_terms, find_word_relation

_BOARD_ABBREVIATION = re.compile(
    r"[\s,/]*[(\[]?\b(?:owtte|oe|cao|AW|ora|ORA|awrt|isw|or equivalent|or similar)\b[)\]]?\.?"
)
_RULE_PREFIX = re.compile(
    r"^(?:(?:any )?(?:ref(?:erence)?s?\.? to|mentions? of)|(?:the )?idea (?:that|of)|just|only|.*\b"
    r"(?:such as|e\.g\.))\s+",
    re.IGNORECASE,
)
_RULE_SUFFIX = re.compile(r"\s+\(?(?:unqualified|alone|on its own|by itself|only)\)?$", re.IGNORECASE)


def clean_wording(text: str) -> str:
    text = re.sub(r"^(?:the )?(?:correct |final )?answer(?::| =| of)\s*(?=\S)", "", text, flags=re.IGNORECASE)
    text = re.sub(r"^(?:the )?(?:correct )?units? \((.+)\)\.?$", r"\1", text, flags=re.IGNORECASE)
    text = re.sub(
        r"^(?:(?:the )?idea (?:that|of) |= ?)|(?<=\w\w)\.$",
        "",
        _BOARD_ABBREVIATION.sub("", text).strip(" ;,"),
        flags=re.IGNORECASE,
    )
    is_formula = bool(re.search(r"\d|/", text)) and all(len(part.split()) <= 5 for part in text.split(" or "))
    return _space_slashes(text.replace(" or ", " OR ") if is_formula else text)


def _space_slashes(text: str) -> str:
    """Write each slash between words without spaces if the words are its alternatives, and with them if phrases are."""
    if "=" in text or re.search(r"[\w.:]/\w+[./]\w+\.", text):
        return text
    text = WORD_ALTERNATIVES.sub(lambda match: match[0].replace("/", " / "), text)
    phrases = split_alternatives(text)
    if len(phrases) < 2 or " / ".join(phrases) != text:
        return text
    lengths = [len(phrase.split()) for phrase in phrases]
    ends_in_words = lengths[0] >= 3 and set(lengths[1:]) == {1}
    result = phrases[0]
    for previous, phrase in pairwise(phrases):
        left, right = previous.split()[-1], phrase.split()[0]
        relation = find_word_relation(left, right)
        is_related = relation not in (None, "antonym", "identical") or (
            left.endswith(("ed", "lit")) and right.endswith(("ed", "ing"))
        )
        is_parallel = is_related or (ends_in_words and (len(phrases) > 2 or lengths[0] > 3 or " of " not in previous))
        is_tight = is_parallel and max(lengths) > 1 and WORD_ALTERNATIVES.fullmatch(f"{left}/{right}")
        result += ("/" if is_tight else " / ") + phrase
    return result


def unquote(text: str) -> str:
    return re.sub(r"^['\"‘“](.*)['\"’”]$", r"\1", text.strip())


def split_guidance(text: str, is_list: bool = True) -> list[str]:
    """Return each wording of an accept, ignore or reject statement."""
    parts = re.split(
        r";\s*|,\s+(?:or\s+)?|\s+or\s+" if is_list else r";\s*", _RULE_SUFFIX.sub("", _RULE_PREFIX.sub("", text))
    )
    if any(len(part.split()) > 5 for part in parts):
        parts = re.split(r";\s*", _RULE_SUFFIX.sub("", _RULE_PREFIX.sub("", text)))
    return [wording for part in parts if (wording := clean_wording(unquote(_RULE_SUFFIX.sub("", part))))]


def substitute_phrase(point_text: str, phrase: str, replacement: str) -> str:
    """Return the point's wording with `replacement` for `phrase`, as in "allow germs for microorganisms"."""
    pattern = re.compile(rf"(?<!\w){re.escape(phrase)}(?!\w)", re.IGNORECASE)
    for wording in expand_wordings(point_text):
        if pattern.search(wording) and len(find_terms(wording)) > len(find_terms(phrase)) + 1:
            alternatives = (pattern.sub(part.replace("\\", r"\\"), wording) for part in split_alternatives(replacement))
            return " OR ".join(alternatives)
    return replacement

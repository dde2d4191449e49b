"""Decides which answers are the same answer."""

import re
from functools import lru_cache

from gapdb.domain.keys import Key
from gapdb.nlp.exact.notation import normalize_notation
from gapdb.nlp.words import STOP_WORDS

_WORD = re.compile(r"(?<![\w.\\-])[^\W\d_]+(?![\w(]|\.\w)")
_GENOTYPE = re.compile(r"(?:([a-z])\1)+", re.IGNORECASE)


def build_equivalence_key(text: str, key: Key) -> str:
    """Return a string that is equal for answers that must get the same mark.

    It ignores spacing, typographic variants, a closing full stop and the case of ordinary words, and nothing else.
    """
    text = " ".join(normalize_notation(text).split())
    text = text.removesuffix(".").rstrip() if re.search(r"[^.\s] ?\.$", text) else text
    case_sensitive_words = _find_case_sensitive_words(key)

    def fold_case(match: re.Match[str]) -> str:
        word = match[0].lower()
        is_unit = bool(re.search(r"\d ?$", text[max(0, match.start() - 2) : match.start()])) and len(word) <= 4
        if word in case_sensitive_words or is_unit or _GENOTYPE.fullmatch(word):
            return match[0]
        if len(word) == 1:
            return word if word in "ai" and re.match(r" [^\W\d]{3}", text[match.end() : match.end() + 4]) else match[0]
        is_ordinary = (match[0].istitle() and len(word) > 2) or (match[0].isupper() and len(word) > 4)
        return word if is_ordinary or word in STOP_WORDS | {"yes", "true"} else match[0]

    return _WORD.sub(fold_case, text)


@lru_cache(maxsize=256)
def _find_case_sensitive_words(key: Key) -> frozenset[str]:
    """Return the lower case of the key's words whose case may have a meaning, such as `NO`, `He` and `mRNA`."""
    texts = [reference.text for reference in key.references]
    texts += [text for point in key.points for text in (point.text, *point.wordings)]
    words = [word for text in texts for word in re.findall(r"[^\W\d_]{2,}", text) if not word[1:].islower()]
    words += [text.strip(" .") for text in texts if len(text.strip(" .")) <= 2 and text.strip(" .") not in ("No", "no")]
    return frozenset(word.lower() for word in words if len(word) <= 4 or not word.isupper())

"""Text normalisation, lemmas and stop words."""

from __future__ import annotations

import re
import unicodedata
from typing import TYPE_CHECKING

from gapdb.nlp.parsing import is_word
from gapdb.nlp.units import UNITS

if TYPE_CHECKING:
    from spacy.tokens import Token

NEGATIONS = frozenset({"not", "no", "never", "none", "neither", "nor", "without", "nothing", "cannot"})

# spaCy's own list is too wide for marking: it has "first", "last", "top", "empty", "less" and "move".
STOP_WORDS = NEGATIONS | frozenset(
    """a about also although am an and any are as at be because been being both but by can could did do does
    each either etc for from had has have he her here him his how however i if in into is it its itself just
    may me might must my of on onto or our really shall she should since so some someone something such than
    that the their them themselves then there therefore these they this those though thus to upon us very was
    we were what when whenever where whereas whether which while who whom whose why will with would you your
    's""".split()  # noqa: SIM905
)

_SMALL_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen twenty"""
NUMBER_WORDS = {word: str(number) for number, word in enumerate(_SMALL_NUMBERS.split())}
_UNIT = re.compile(rf"(?<=\d) ?({'|'.join(UNITS)})\b")
_SYMBOLS = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "−": "-", "⁄": "/"})


def normalize_text(text: str) -> str:
    """Write `CO₂` as `co2`, `.823` as `0.823`, `1,000` as `1000`, `2.50` as `2.5` and `5 kilograms` as `5 kg`."""
    text = re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"^\g<0>", text)
    text = unicodedata.normalize("NFKC", text).translate(_SYMBOLS).casefold()
    text = re.sub(r"(?<![\w.)])\.(?=\d)", "0.", text)
    text = re.sub(r"(?<![\d,.])\d{1,3}(,\d{3})+(?![\d]|,\d)", lambda match: match[0].replace(",", ""), text)
    text = re.sub(r"(?<![\d.])\d+\.\d*0(?!\d|\.\d)", lambda match: match[0].rstrip("0").rstrip("."), text)
    text = _UNIT.sub(lambda match: f" {UNITS[match[1]]}", text)
    return " ".join(text.split())


def normalize_wording(text: str) -> str:
    """Return a string that is equal for answers that differ only in case, spacing or a closing full stop."""
    return normalize_text(text).rstrip(". ")


def get_lemma(token: Token) -> str:
    """A number is in digits, and a unit after it in its short form."""
    word = token.lemma_.lower() if token.is_alpha and token.is_ascii else normalize_text(token.lemma_)
    word = word.rstrip(".") or word  # spaCy takes a closing stop after one letter for an abbreviation's
    if token.i and token.nbor(-1).like_num and word in UNITS:
        return UNITS[word]
    return NUMBER_WORDS.get(word, word)


def is_content(token: Token) -> bool:
    is_impersonal = token.lower_ == "one" and token.pos_ != "NUM"
    # "Bulb A" and "vitamin A" name something; "a bulb" does not.
    is_name = token.lower_ in ("a", "i") and token.pos_ in ("NOUN", "PROPN")
    return is_name or (is_word(token) and not is_impersonal and not STOP_WORDS & {token.norm_, token.lower_})


def is_negation(token: Token) -> bool:
    return token.norm_ in NEGATIONS or token.dep_ == "neg"

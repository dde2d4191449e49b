"""Compares words and symbols: a typo or a regional spelling is the same term, and a near-spelled term is not."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from rapidfuzz.distance import DamerauLevenshtein

from gapdb.nlp import wordnet
from gapdb.nlp.exact.notation import normalize_notation
from gapdb.nlp.spelling import find_lemmas, is_english, is_other_term
from gapdb.nlp.words import NEGATIONS, NUMBER_WORDS, STOP_WORDS

Likeness = Literal["same", "confusable", "unrelated"]

_TOKEN = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*|\d+(?:\.\d+)?|[^\W\d_]\w*(?:'[a-z]{1,2}\b)?")
_NEGATED_VERB = re.compile(r"(?:do|does|did|is|are|was|were|has|have|had|ca|wo|could|would|should)n'?t")
_CONTRACTIONS = frozenset({"theres", "thats", "theyre", "im", "ive"})
_REGIONAL_SPELLINGS = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=.)[ao]e(?=..)|^oe", "e"),
        (r"sulph", "sulf"),
        (r"(?<=...)our", "or"),
        (r"(?<=..[iy])s(?=e|ing|ation)", "z"),
        (r"(?<=[tb])re(?=s?$)", "er"),
        (r"(?<=neuron)e", ""),
        (r"(?<=alumin)ium", "um"),
    )
)
_LATIN_ENDINGS = (("on", "a"), ("um", "a"), ("us", "i"), ("a", "ae"), ("is", "es"), ("a", "ata"), ("ex", "ices"))
_SEQUENCE_REQUEST = re.compile(
    r"\bin (?:the )?(?:\w+ )?(?:order|sequence)\b(?! to\b| for\b| that\b)|\b(?:order|sequence) "
    r"(?:of|in which)\b(?! magn)"
    r"|\b(?:arrange|rank|chronological\w*)\b|^order\b|\b\w+est (?:first|to \w+est)\b|\bfrom (?:the )?"
    r"(?:\w+ to (?:most|least|last)|(?:inside|outside|top|bottom|left|start|inner\w*|outer\w*) to)\b",
    re.IGNORECASE,
)
_GENOTYPE = re.compile(r"(?:([a-z])\1){1,4}", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Term:
    text: str
    is_symbol: bool
    """Whether it is an abbreviation, a chemical formula, a genotype, a label or a command's option."""
    is_negated: bool
    """Whether a negation precedes it in its clause."""


@lru_cache(maxsize=8192)
def find_terms(text: str) -> tuple[Term, ...]:
    """Return the content words, numbers and symbols of `text`, in order."""
    text = normalize_notation(text)
    terms, is_negated, previous_end = [], False, 0
    matches, is_upper_case = list(_TOKEN.finditer(text)), text.isupper() and " " in text
    for match in matches:
        token, gap = match[0], text[previous_end : match.start()]
        word, previous_end = token.lower(), match.end()
        if re.search(r"[.,;:!?\n(]", gap) or word in ("but", "so", "because", "and", "therefore", "it", "which"):
            is_negated = False
        is_initial = not match.start() or bool(re.search(r"[.!?\n]", gap))
        if _is_symbol(token, is_initial, len(matches) == 1, is_upper_case):
            terms.append(Term(token, True, is_negated))
        elif word in NEGATIONS or word in ("lack", "lacks", "lacking") or _NEGATED_VERB.fullmatch(word):
            is_negated = True
        elif (word := word.partition("'")[0]) not in STOP_WORDS and word not in _CONTRACTIONS:
            terms.append(Term(NUMBER_WORDS.get(word, word), False, is_negated))
    return tuple(terms)


def _is_symbol(token: str, is_initial: bool, is_alone: bool, is_upper_case_text: bool) -> bool:
    if token[0] == "-":
        return True
    if token[0].isdigit() or "'" in token:
        return False
    word = token.lower()
    if len(token) == 1:
        return is_alone or word not in ("a", "i") or (token == "A" and not is_initial)
    if word in STOP_WORDS:
        return is_alone and word != "no" and len(token) == 2 and not token.islower()
    if token.isupper() and token.isalpha():
        return len(token) < 5 and not (is_upper_case_text and len(token) > 2 and is_english(word))
    is_pair = len(token) == 2 and word not in ("up", "go", "ok") and (is_alone or not is_initial or word[0] == word[1])
    return is_pair or not (token.isalpha() and token[1:].islower()) or bool(_GENOTYPE.fullmatch(token))


@lru_cache(maxsize=100_000)
def compare_terms(expected: str, actual: str, is_symbol: bool = False) -> Likeness:
    """Compare two `Term.text` values. `is_symbol` is that of the `expected` term."""
    if expected == actual:
        return "same"
    if is_symbol:
        return _compare_symbols(expected, actual)
    if not (expected.isalpha() and actual.isalpha()):
        return "unrelated"
    return _compare_words(expected, actual.lower())


def _compare_symbols(expected: str, actual: str) -> Likeness:
    if _GENOTYPE.fullmatch(expected) and expected.lower() == actual.lower():
        return "same" if sorted(expected) == sorted(actual) else "confusable"
    if actual.removesuffix("s") == expected.removesuffix("s") and len(expected) > 2:
        return "same"
    if expected.lower() == actual.lower():
        # `co2` and `NACL` only ignore case, whereas `Co` for `CO` uses it.
        is_uniform = actual.islower() or (len(actual) > 2 and (actual.isupper() or actual.istitle()))
        return "same" if expected[0] != "-" and (is_uniform or len(actual) == 1) else "confusable"
    if expected[0] == "-" or actual[0] == "-":
        return "confusable" if expected[0] == actual[0] else "unrelated"
    if actual[0].isdigit() or (actual.islower() and actual.isalpha() and is_english(actual) and len(actual) > 3):
        return "unrelated"
    if expected.islower() or (actual.islower() and len(actual) < 3 and len(expected) > 2):
        return "unrelated"
    distance = DamerauLevenshtein.distance(expected.lower(), actual.lower())
    is_near = distance <= (1 if actual.islower() else 2) and distance < max(len(expected), len(actual))
    return "confusable" if is_near else "unrelated"


def _compare_words(expected: str, actual: str) -> Likeness:
    if expected == actual:
        return "same"
    first, second = _unify_spelling(expected), _unify_spelling(actual)
    distance = DamerauLevenshtein.distance(first, second, score_cutoff=5)
    if distance > 5 or (distance > 3 and first[:3] != second[:3]):
        return "unrelated"
    if first == second or _are_inflections(first, second) or _are_inflections(expected, actual):
        return "same"
    length = max(len(first), len(second))
    if min(len(first), len(second)) < 4:
        return "unrelated"
    if is_other_term(second, first):
        return "confusable"
    if not is_english(actual) and not is_english(second):
        distance = min(distance, DamerauLevenshtein.distance(first.removesuffix("s"), second.removesuffix("s")))
        return "same" if distance <= (1 if length < 8 else 2) else "unrelated"
    relation = find_word_relation(expected, actual)
    if relation in ("synonym", "derived") and distance <= 1:
        return "same"
    if first[:6] == second[:6]:
        return "unrelated"
    is_near = distance <= (1 if length < 6 else 2 if length < 8 else 3)
    return "confusable" if is_near and relation not in ("synonym", "derived", "identical") else "unrelated"


@lru_cache(maxsize=100_000)
def _unify_spelling(word: str) -> str:
    for pattern, replacement in _REGIONAL_SPELLINGS:
        word = pattern.sub(replacement, word)
    return word


def _are_inflections(first: str, second: str) -> bool:
    if first + "s" == second or second + "s" == first:
        return True
    if not set(find_lemmas(first, is_comparative=False)).isdisjoint(find_lemmas(second, is_comparative=False)):
        return True
    return any(
        len(singular) > 4 and singular.endswith(ending) and singular.removesuffix(ending) + plural_ending == plural
        for singular, plural in ((first, second), (second, first))
        for ending, plural_ending in _LATIN_ENDINGS
    )


@lru_cache(maxsize=100_000)
def find_word_relation(first: str, second: str) -> str | None:
    """Return the closest WordNet relation between any lemmas of two words; "sibling" if they share a hypernym."""
    pairs = [(left, right) for left in find_lemmas(first.lower()) for right in find_lemmas(second.lower())]
    relations = {wordnet.find_relation(*pair) for pair in pairs}
    for relation in ("identical", "antonym", "synonym", "derived", "similar", "hypernym", "hyponym"):
        if relation in relations:
            return relation
    is_sibling = any(wordnet.get_entry(left).broader & wordnet.get_entry(right).broader for left, right in pairs)
    return "sibling" if is_sibling else None


def is_technical(word: str) -> bool:
    """Return whether `word` is long and has few senses, so that a near-spelled word is unlikely to be a slip."""
    return len(word) >= 5 and all(len(wordnet.get_entry(lemma).senses) <= 3 for lemma in find_lemmas(word))


def find_term(expected: Term, terms: tuple[Term, ...] | list[Term]) -> int | None:
    """Return the index of the first of `terms` that is the same as `expected`."""
    return next((index for index, term in enumerate(terms) if is_same_term(expected, term)), None)


def is_same_term(expected: Term, actual: Term) -> bool:
    return compare_terms(expected.text, actual.text, expected.is_symbol) == "same"


def is_sequence_requested(question: str) -> bool:
    return bool(_SEQUENCE_REQUEST.search(question)) and not re.search(r"\bany order\b", question)

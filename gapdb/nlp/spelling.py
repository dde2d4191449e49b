"""Corrects typos against the words that an answer is expected to use."""

import re
from collections.abc import Collection
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

from gapdb.nlp import wordnet
from gapdb.nlp.words import STOP_WORDS

WORD = re.compile(r"[^\W\d_]+")
SUFFIXES = (
    *((suffix, "") for suffix in ("s", "es", "ed", "ing", "er", "est", "ly")),
    *((suffix, "e") for suffix in ("ed", "ing", "er", "est")),
    *((suffix, "y") for suffix in ("ies", "ied", "ier", "iest")),
)
"""Each inflectional suffix, and the ending of the lemma that it replaces."""
TERM_SUFFIX = re.compile(r"(?:ate|ite|ide|ane|ene|yne|ase|ose|one|ol|al)s?$")
"""In a technical term these suffixes carry the meaning: sulfite is not a typo of sulfate."""
NEGATING_PREFIXES = ("un", "in", "im", "non", "a", "de", "dis")
CONTRASTING_PREFIXES = (
    ("hyper", "hypo"),
    ("endo", "exo"),
    ("endo", "ecto"),
    ("inter", "intra"),
    ("intra", "extra"),
    ("micro", "macro"),
    ("homo", "hetero"),
    ("ab", "ad"),
    ("af", "ef"),
    ("in", "ex"),
    ("im", "ex"),
    ("in", "de"),
    ("en", "de"),
    ("pro", "eu"),
)


@lru_cache(maxsize=100_000)
def find_lemmas(word: str, is_comparative: bool = True) -> tuple[str, ...]:
    """Return the WordNet lemmas that `word` may inflect. `is_comparative` allows -er and -est."""
    stems = [
        word.removesuffix(suffix) + ending
        for suffix, ending in SUFFIXES
        if word.endswith(suffix) and (is_comparative or not suffix.endswith(("er", "est")))
    ]
    stems += [stem[:-1] for stem in stems if stem[-1:] == stem[-2:-1]]
    return tuple(filter(wordnet.has_lemma, dict.fromkeys((word, *stems))))


def is_english(word: str) -> bool:
    return word in STOP_WORDS or bool(find_lemmas(word))


def correct_spelling(text: str, expected: Collection[str]) -> str:
    """Replace each non-word of the lower-case `text` by the word of `expected` within an edit distance of 1 or 2."""

    def correct_word(match: re.Match[str]) -> str:
        word = match[0]
        if len(word) < 4 or word in expected or is_english(word):
            return word
        max_distance = 1 if len(word) < 8 else 2
        nearest = process.extractOne(word, expected, scorer=DamerauLevenshtein.distance, score_cutoff=max_distance)
        return nearest[0] if nearest and len(nearest[0]) > 3 and not is_other_term(word, nearest[0]) else word

    return WORD.sub(correct_word, text)


def is_other_term(word: str, other: str) -> bool:
    """Return whether two near-spelled words differ in a prefix or a suffix that carries meaning."""
    for first, second in ((word, other), (other, word)):
        if any(first == prefix + second for prefix in NEGATING_PREFIXES):
            return True
        for left, right in CONTRASTING_PREFIXES:
            if (
                first.startswith(left)
                and second.startswith(right)
                and first[len(left) :][:5] == second[len(right) :][:5]
            ):
                return True
    suffix, other_suffix = TERM_SUFFIX.search(word), TERM_SUFFIX.search(other)
    if not suffix or not other_suffix or suffix[0][:3] == other_suffix[0][:3]:
        return False
    stems = word[: suffix.start()], other[: other_suffix.start()]
    return DamerauLevenshtein.distance(*stems) <= 1

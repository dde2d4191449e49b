"""Relations between two words, from a table built from WordNet 3.0 by scripts/build_wordnet.py."""

import gzip
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal, NamedTuple

Relation = Literal[
    "identical", "synonym", "antonym", "derived", "hypernym", "hyponym", "cause", "entailment", "similar"
]


class Entry(NamedTuple):
    """The first five columns hold sense numbers, and the last two words."""

    senses: frozenset[str]
    broader: frozenset[str]
    causes: frozenset[str]
    entails: frozenset[str]
    similar: frozenset[str]
    derived: frozenset[str]
    antonyms: frozenset[str]


@cache
def _load_table() -> dict[str, str]:
    text = gzip.decompress(files(__package__).joinpath("wordnet.tsv.gz").read_bytes()).decode()
    return dict(line.split("\t", 1) for line in text.split("\n"))


def has_lemma(lemma: str) -> bool:
    return lemma in _load_table()


@lru_cache(maxsize=20_000)
def get_entry(lemma: str) -> Entry:
    return Entry(*(frozenset(column.split()) for column in _load_table().get(lemma, "\t" * 6).split("\t")))


@lru_cache(maxsize=200_000)
def find_relation(word: str, other: str) -> Relation | None:
    """Return the relation of `other` to `word`, in any of their senses. Both are lower-case lemmas."""
    if word == other:
        return "identical"
    entry, other_entry = get_entry(word), get_entry(other)
    # Antonyms come first: "increase" and "decrease" are also linked through rarer senses.
    if other in entry.antonyms or word in other_entry.antonyms:
        return "antonym"
    if entry.senses & other_entry.senses:
        return "synonym"
    if other in entry.derived or word in other_entry.derived:
        return "derived"
    if entry.broader & other_entry.senses:
        return "hypernym"
    if other_entry.broader & entry.senses:
        return "hyponym"
    if entry.causes & other_entry.senses or other_entry.causes & entry.senses:
        return "cause"
    if entry.entails & other_entry.senses or other_entry.entails & entry.senses:
        return "entailment"
    return "similar" if entry.similar & other_entry.senses else None

"""Pre-processing (section 3.1.1), and the words and arcs of the resulting text (section 3.1.4)."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gapdb.domain.analyses import Arc, Word
from gapdb.nlp.dependencies import extract_collapsed_arcs
from gapdb.nlp.parsing import is_word
from gapdb.nlp.words import get_lemma, is_content, is_negation

if TYPE_CHECKING:
    from spacy.tokens import Doc

REWRITES = (
    (r"(?<=[^\W\d_])/(?=[^\W\d_])", " "),
    (r"\bcan(?:'t|not)\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"'re\b", " are"),
    (r"'ll\b", " will"),
    (r"'ve\b", " have"),
    (r"'m\b", " am"),
    (r"'d\b", " would"),
    (r"\b(it|that|there|what|he|she|who)'s\b", r"\1 is"),
)


@dataclass(frozen=True)
class Graph:
    """The dependency graph of one text."""

    words: dict[int, Word]
    arcs: list[Arc]

    @classmethod
    def from_records(cls, records: Iterable[Word | Arc]) -> Graph:
        records = list(records)
        return cls(
            {record.token: record for record in records if isinstance(record, Word)},
            [record for record in records if isinstance(record, Arc)],
        )

    @property
    def content_words(self) -> list[Word]:
        return [word for word in self.words.values() if not word.stop]


def preprocess_text(text: str) -> str:
    text = text.replace("’", "'")
    for pattern, replacement in REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text


def extract_words_and_arcs(doc: Doc) -> Iterator[Word | Arc]:
    arcs = extract_collapsed_arcs(doc)
    negated = {arc.governor for arc in arcs if is_negation(doc[arc.dependent])}
    negated |= {arc.dependent for arc in arcs if arc.relation.endswith("_without")}
    linked = {end for arc in arcs for end in (arc.governor, arc.dependent)}
    for token in doc:
        if is_word(token) or token.i in linked:
            # A preposition that became the name of a relation is no node, whatever it means.
            stop = not is_content(token) or token.i not in linked
            yield Word(token.i, token.text, get_lemma(token), stop, token.i in negated)
    yield from arcs

"""Parses texts with spaCy, through the analysis cache."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from gapdb.domain.analyses import Parse
from gapdb.domain.analysis_cache import AnalysisCache, Analyzer
from gapdb.nlp.resources import PARSER, ensure_parser_files, translate_load_errors
from gapdb.util.caching import thread_safe_cache

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Span, Token

STORED_ATTRIBUTES = {
    "words": "text",
    "spaces": "whitespace_",
    "tags": "tag_",
    "pos": "pos_",
    "lemmas": "lemma_",
    "deps": "dep_",
}
"""Each argument of `Doc`, and the tokens' attribute that it takes. Heads and norms are kept too."""
WORDS_PER_BATCH = 4_000
"""The parser's memory grows with the words of a batch, not with its texts."""

SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "csubjpass", "expl"})


@thread_safe_cache
def load_parser() -> Language:
    import spacy

    with translate_load_errors(ensure_parser_files()) as directory:
        return spacy.load(directory, exclude=["ner", "senter"])


def parse_texts(texts: Sequence[str], analysis_cache: AnalysisCache) -> list[Doc]:
    docs: dict[str, Doc] = {}

    def compute_parses(uncached: list[str]) -> Iterator[list[Parse]]:
        max_word_count = max(len(text.split()) for text in uncached)
        for doc in load_parser().pipe(uncached, batch_size=max(1, WORDS_PER_BATCH // (max_word_count + 1))):
            doc.tensor = doc.tensor[:0].copy()
            docs[doc.text] = doc
            yield [Parse(_serialize_doc(doc))]

    analyses = analysis_cache.analyse(Analyzer("parse", (PARSER, "json"), (Parse,), compute_parses), texts)
    for text, analysis in zip(texts, analyses, strict=True):
        if text not in docs:
            docs[text] = _deserialize_doc(analysis.records[0].doc)
    return [docs[text] for text in texts]


def _serialize_doc(doc: Doc) -> bytes:
    """spaCy's DocBin looks up its plug-ins on every call, which is slow for one short text at a time."""
    columns = {name: [getattr(token, attribute) for token in doc] for name, attribute in STORED_ATTRIBUTES.items()}
    columns |= {"heads": [token.head.i for token in doc], "norms": [token.norm_ for token in doc]}
    return zlib.compress(json.dumps(columns).encode())


def _deserialize_doc(content: bytes) -> Doc:
    from spacy.tokens import Doc

    columns = json.loads(zlib.decompress(content))
    norms = columns.pop("norms")
    doc = Doc(load_parser().vocab, **columns)
    for token, norm in zip(doc, norms, strict=True):
        token.norm_ = norm
    return doc


def split_sentences(doc: Doc) -> list[Span]:
    """Return the sentences of `doc`, ignoring boundaries that follow no terminal punctuation or newline."""
    starts = [
        sentence.start
        for sentence in doc.sents
        if sentence.start == 0
        or re.search(r"[.!?][\"')\]]?\s+$|\n\s*$", doc[max(0, sentence.start - 3) : sentence.start].text_with_ws)
    ]
    return [doc[start:end] for start, end in pairwise([*starts, len(doc)])]


def get_children(token: Token, *relations: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in relations]


def is_word(token: Token) -> bool:
    return any(character.isalnum() for character in token.text)


def is_verb(token: Token) -> bool:
    return token.pos_ in ("VERB", "AUX")


def find_subject(verb: Token) -> Token | None:
    """Return the subject of `verb`, else that of the verb that it is a conjunct of."""
    while not (subjects := get_children(verb, *SUBJECTS)):
        if verb.dep_ != "conj":
            return None
        verb = verb.head
    return subjects[-1]

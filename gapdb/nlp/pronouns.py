"""Resolves third-person pronouns by number agreement and salience."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gapdb.nlp.parsing import get_children, is_verb

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

IS_PLURAL = {"it": False, "its": False, "he": False, "she": False, "they": True, "them": True, "their": True}
SALIENCE = {"nsubj": 3.0, "nsubjpass": 3.0, "dobj": 1.5, "attr": 1.0, "pobj": 0.5}
CONTEXT_TOKEN_COUNT = 60


def find_antecedent(pronoun: Token, question: Span | None = None) -> Span | None:
    """Return the most salient antecedent of `pronoun` in the preceding text, else in `question`."""
    plural = IS_PLURAL.get(pronoun.lower_)
    if plural is None or _is_expletive(pronoun) or pronoun.doc[pronoun.i + 1 : pronoun.i + 2].text == "both":
        return None
    preceding = pronoun.doc[max(0, pronoun.i - CONTEXT_TOKEN_COUNT) : pronoun.i]
    for context in (preceding, question or preceding):
        nouns = [
            noun
            for noun in context
            if noun.pos_ in ("NOUN", "PROPN")
            and noun.dep_ not in ("compound", "conj", "nmod")
            and plural == (noun.tag_ in ("NNS", "NNPS") or bool(get_children(noun, "conj")))
            and not _shares_clause(noun, pronoun)
        ]
        if nouns:
            return get_noun_phrase(max(nouns, key=lambda noun: SALIENCE.get(noun.dep_, 0) + noun.i / 8))
    return None


def get_noun_phrase(noun: Token) -> Span:
    """Return `noun` with its premodifiers and its conjuncts."""
    last = max(
        [noun, *(other for other in noun.conjuncts if other.i > noun.i and not is_verb(other))],
        key=lambda token: token.i,
    )
    first = noun.left_edge
    return noun.doc[first.i + (first.tag_ in ("WDT", "WP") and first != noun) : last.i + 1]


def _is_expletive(pronoun: Token) -> bool:
    """In "It is hard to say", `it` refers to the following clause."""
    verb = pronoun.head
    return (
        pronoun.lower_ == "it"
        and verb.lemma_ == "be"
        and bool(get_children(verb, "acomp"))
        and any(clause.i > verb.i for clause in get_children(verb, "xcomp", "ccomp"))
    )


def _shares_clause(noun: Token, pronoun: Token) -> bool:
    """In "the list holds it", `it` is not the list: that would need `itself`."""
    return pronoun.dep_ == "dobj" and noun.doc is pronoun.doc and noun.head == pronoun.head

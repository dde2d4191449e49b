"""Turns spaCy's parse into collapsed Stanford dependencies, the form that the entailment paper uses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gapdb.domain.analyses import Arc
from gapdb.nlp.parsing import SUBJECTS, get_children, is_verb, is_word

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

ROOT = -1
"""The governor index of every sentence's root."""
STANFORD_RELATIONS = {
    "compound": "nn",
    "dative": "iobj",
    "intj": "dep",
    "meta": "dep",
    "nmod": "nn",
    "nummod": "num",
    "oprd": "xcomp",
    "relcl": "rcmod",
    "ROOT": "root",
}
PREPOSITIONS = ("prep", "agent", "dative")


def extract_collapsed_arcs(doc: Doc) -> list[Arc]:
    arcs = []
    for token in doc:
        if not is_word(token) or token.dep_ in ("punct", "cc", "case") or _is_collapsed(token):
            continue
        if complement := _find_copula_complement(token):
            arcs.append(Arc("cop", complement.i, token.i))
        elif _find_copula_complement(token.head) == token:
            continue  # the complement replaces the copula and receives its arcs
        dependent = (complement or token).i
        if token.dep_ == "conj":
            first = _get_first_conjunct(token)
            arcs.append(Arc(f"conj_{_get_conjunction(token)}", _get_clause_head(first).i, dependent))
            shares_subject = is_verb(token) and not get_children(token, *SUBJECTS)
            for subject in get_children(first, *SUBJECTS) if shares_subject else ():
                arcs.append(Arc(subject.dep_, dependent, _resolve_relative_pronoun(subject).i))
            if first.dep_ != "ROOT" and not _is_collapsed(first) and _find_copula_complement(first.head) != first:
                arcs.append(Arc(*_get_attachment(first), dependent))
        else:
            arcs.append(
                Arc(*_get_attachment(token), complement.i if complement else _resolve_relative_pronoun(token).i)
            )
    return [arc for arc in dict.fromkeys(arcs) if arc.governor != arc.dependent]


def _get_attachment(token: Token) -> tuple[str, int]:
    """Return the relation and governor index of `token`, with a preposition collapsed into the relation."""
    head = token.head
    if token.dep_ in ("pobj", "pcomp") and _is_collapsed(head):
        name = f"{'prepc' if token.dep_ == 'pcomp' else 'prep'}_{head.lower_}"
        first = _get_first_conjunct(head)
        governor = first.head.head if _is_collapsed(first.head) and first.head != first else first.head
        relation = "agent" if head.dep_ == "agent" else name
        return ("root", ROOT) if first.dep_ == "ROOT" else (relation, _get_clause_head(governor).i)
    relation = STANFORD_RELATIONS.get(token.dep_, token.dep_)
    if relation == "acl":
        relation = "infmod" if token.tag_ == "VB" else "partmod" if token.tag_ in ("VBG", "VBN") else "ccomp"
    elif relation == "mark" and token.lower_ in ("that", "whether"):
        relation = "complm"
    return relation, ROOT if token.dep_ == "ROOT" else _get_clause_head(head).i


def _is_collapsed(token: Token) -> bool:
    preposition = token.dep_ in PREPOSITIONS or token.pos_ == "ADP"
    return preposition and bool(get_children(token, "pobj", "pcomp"))


def _find_copula_complement(token: Token) -> Token | None:
    """In Stanford's scheme the complement of a copula heads its clause."""
    if token.lemma_ != "be" or get_children(token, "expl"):
        return None
    return next((child for child in get_children(token, "attr", "acomp") if child.i > token.i), None)


def _get_clause_head(token: Token) -> Token:
    return _find_copula_complement(token) or token


def _resolve_relative_pronoun(token: Token) -> Token:
    """Return the noun that the relative clause of `token` modifies, or `token` if it is no relative pronoun."""
    relative = token.lower_ in ("that", "which", "who", "whom") and token.dep_ != "mark"
    return token.head.head if relative and token.head.dep_ == "relcl" else token


def _get_first_conjunct(token: Token) -> Token:
    while token.dep_ == "conj":
        token = token.head
    return token


def _get_conjunction(token: Token) -> str:
    conjunctions = (word for member in (token.head, token, *token.conjuncts) for word in get_children(member, "cc"))
    return next((word.lower_ for word in conjunctions if word.is_alpha), "and")

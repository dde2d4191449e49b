"""Subject-predicate-object triples from each clause of a parse, in ClausIE's manner."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

from gapdb.domain.analyses import Triple
from gapdb.nlp.parsing import find_subject, get_children, is_verb, is_word, split_sentences
from gapdb.nlp.pronouns import find_antecedent
from gapdb.nlp.words import STOP_WORDS

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

COMPLEMENTS = ("dative", "dobj", "attr", "acomp", "oprd", "xcomp", "ccomp")
ADVERBIALS = ("prep", "advmod", "npadvmod", "advcl")
RELATIVES = ("WDT", "WP", "WRB")
UNNAMED_AGENT = "someone"


@dataclass(frozen=True, slots=True)
class _Phrase:
    text: str | None = None
    start: int | None = None
    end: int | None = None


def extract_triples(doc: Doc, question: Doc) -> list[Triple]:
    triples: list[Triple] = []
    for sentence in split_sentences(doc):
        clause_triples = [
            triple for verb in sentence if _is_clause(verb) for triple in _extract_clause_triples(verb, question[:])
        ]
        for root in (token for token in sentence if token.dep_ == "ROOT" and not _is_clause(token)):
            noun_phrases = (
                _build_phrase(_collect_phrase_tokens(member), question[:]) for member in _list_conjuncts(root)
            )
            subjects = {triple.subject for triple in clause_triples}
            triples += [
                Triple(phrase.text, None, None, phrase.start, phrase.end)
                for phrase in noun_phrases
                if phrase.text and phrase.text not in subjects
            ]
        triples += clause_triples
    return list(dict.fromkeys(triples))


def _is_clause(token: Token) -> bool:
    return is_verb(token) and token.dep_ not in ("aux", "auxpass", "amod") and _find_clause_subject(token) is not None


def _find_clause_subject(verb: Token) -> Token | None:
    """The subject of a relative clause or a participle is the noun that it modifies."""
    subject = find_subject(verb)
    if subject is None:
        return verb.head if verb.dep_ in ("relcl", "acl") and not is_verb(verb.head) else None
    if subject.head.dep_ == "relcl" and (subject.tag_ in RELATIVES or subject.lower_ == "that"):
        return subject.head.head
    return subject


def _extract_clause_triples(verb: Token, question: Span) -> Iterator[Triple]:
    subject = _find_clause_subject(verb)
    assert subject is not None
    predicate = [*get_children(verb, "aux", "auxpass", "neg", "prt"), verb]
    if verb.dep_ == "conj" and subject.head != verb and not get_children(verb, "aux", "auxpass"):
        predicate += [token for token in get_children(subject.head, "aux", "auxpass") if subject.head.tag_ == verb.tag_]
    complements = [
        token for token in get_children(verb, *COMPLEMENTS) if token.tag_ not in RELATIVES and not _is_clause(token)
    ]
    adverbials = [
        token for token in get_children(verb, *ADVERBIALS) if token.tag_ not in RELATIVES and not _is_clause(token)
    ]
    adverbials = [token for token in adverbials if token.dep_ != "advmod" or token.lower_ not in STOP_WORDS]
    subjects = [_build_phrase(_collect_phrase_tokens(member), question) for member in _list_conjuncts(subject)]

    if subject.dep_ == "expl" and complements:  # "There is a gap in the path"
        subjects, complements = (
            [_build_phrase(_collect_phrase_tokens(item), question) for item in _list_conjuncts(complements[0])],
            [],
        )
    elif verb.dep_ == "relcl" and subject != verb.head and not complements and not _is_passive(verb, predicate):
        complements = (
            [] if get_children(verb, "advmod") or is_verb(verb.head) else [verb.head]
        )  # "a value that it stores"
    elif not complements:  # "pushes and pulls the cart"; "means that the bulb is damaged"
        complements = [
            token
            for other in get_children(verb, "conj")
            if other.i == verb.i + 2
            for token in get_children(other, "dobj")
        ]
        complements += [token for token in get_children(verb, "ccomp") if token.i > verb.i]

    # "is less dense than water": the comparison belongs to the predicate.
    for adjective in [item for item in complements if item.dep_ == "acomp"]:
        for preposition in get_children(adjective, "prep")[:1]:
            if objects := get_children(preposition, "pobj"):
                predicate += [*adjective.lefts, adjective, preposition]
                complements = [objects[0] if item == adjective else item for item in complements]

    if _is_passive(verb, predicate):
        yield from _convert_to_active(verb, predicate, subjects, [*complements, *adverbials], question)
        return
    for item, object_phrase in product(subjects, _build_object_phrases(complements, adverbials, question)):
        yield _build_triple(item, _build_phrase(predicate, question), object_phrase)


def _is_passive(verb: Token, predicate: list[Token]) -> bool:
    reduced = verb.dep_ == "acl" and verb.tag_ == "VBN"
    return reduced or any(token.dep_ == "auxpass" for token in predicate)


def _convert_to_active(
    verb: Token, predicate: list[Token], patients: list[_Phrase], modifiers: list[Token], question: Span
) -> Iterator[Triple]:
    """Convert "A is moved by B" to "B move A", with the lemma of `verb`."""
    agents = [noun for by in get_children(verb, "agent") for noun in get_children(by, "pobj")]
    agent_phrases = [
        _build_phrase(_collect_phrase_tokens(member), question) for noun in agents for member in _list_conjuncts(noun)
    ]
    verb_tokens = sorted(token for token in predicate if token.lemma_ not in ("be", "have", "get") or token == verb)
    span = _build_phrase(predicate, question)
    active = _Phrase(
        " ".join(
            predicate_token.lemma_ if predicate_token == verb else predicate_token.norm_
            for predicate_token in verb_tokens
        ),
        span.start,
        span.end,
    )
    modifier_phrase = _build_phrase(
        [token for head in modifiers for token in _collect_phrase_tokens(head, with_conjuncts=True)], question
    )
    for agent, patient in product(agent_phrases or [_Phrase(UNNAMED_AGENT)], patients):
        object_phrase = patient
        if modifier_phrase.text and patient.start is not None and patient.end is not None:
            ends = min(patient.start, modifier_phrase.start or 0), max(patient.end, modifier_phrase.end or 0)
            object_phrase = _Phrase(f"{patient.text} {modifier_phrase.text}", *ends)
        yield _build_triple(agent, active, object_phrase)


def _build_object_phrases(complements: list[Token], adverbials: list[Token], question: Span) -> list[_Phrase]:
    """Return `complements` and `adverbials` as one phrase for each conjunct of the first of them."""
    if not complements and not adverbials:
        return [_Phrase()]
    first, *others = [*complements, *adverbials]
    trailing_tokens = [token for other in others for token in _collect_phrase_tokens(other, with_conjuncts=True)]
    if _is_clause(first):
        return [
            _build_phrase([*(token for token in first.subtree if token.dep_ != "mark"), *trailing_tokens], question)
        ]
    if first.dep_ == "prep" and len(nouns := get_children(first, "pobj")) == 1 and len(_list_conjuncts(nouns[0])) > 1:
        return [
            _build_phrase([first, *_collect_phrase_tokens(member), *trailing_tokens], question)
            for member in _list_conjuncts(nouns[0])
        ]
    return [
        _build_phrase([*_collect_phrase_tokens(member), *trailing_tokens], question)
        for member in _list_conjuncts(first)
    ]


def _list_conjuncts(first: Token) -> list[Token]:
    members = [first]
    for member in members:
        members += [child for child in get_children(member, "conj") if not _is_clause(child)]
    return members


def _collect_phrase_tokens(head: Token, with_conjuncts: bool = False) -> list[Token]:
    """Return the subtree of `head` without its clauses and, unless `with_conjuncts`, without its conjuncts."""
    excluded_relations = () if with_conjuncts else ("conj", "cc", "preconj")
    tokens, stack = [], [head]
    while stack:
        tokens.append(token := stack.pop())
        stack += [
            child
            for child in token.children
            if not _is_clause(child) and (token != head or child.dep_ not in excluded_relations)
        ]
    return tokens


def _build_phrase(tokens: Iterable[Token], question: Span) -> _Phrase:
    ordered = sorted(set(tokens))
    word_indexes = [index for index, token in enumerate(ordered) if is_word(token) or token.text in "()"]
    if not any(map(is_word, ordered)):
        return _Phrase()
    ordered = ordered[word_indexes[0] : word_indexes[-1] + 1]
    text = ""
    for token, following in zip(ordered, [*ordered[1:], None], strict=True):
        antecedent = find_antecedent(token, question)
        text += token.text if antecedent is None else antecedent.text + "'s" * (token.dep_ == "poss")
        text += token.whitespace_ if following is not None and following.i == token.i + 1 else " "
    return _Phrase(" ".join(text.split()), ordered[0].idx, ordered[-1].idx + len(ordered[-1]))


def _build_triple(subject: _Phrase, predicate: _Phrase, object_phrase: _Phrase) -> Triple:
    spans = subject.start, subject.end, predicate.start, predicate.end, object_phrase.start, object_phrase.end
    return Triple(subject.text or UNNAMED_AGENT, predicate.text, object_phrase.text, *spans)

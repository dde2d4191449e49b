"""Rules that turn a right sentence into another right one, an empty one or a false one."""

from __future__ import annotations

import random
import re
from typing import TYPE_CHECKING

from gapdb.nlp import wordnet
from gapdb.nlp.parsing import get_children, is_verb
from gapdb.nlp.words import NUMBER_WORDS, STOP_WORDS, is_content
from gapdb.systems.keypoints.splitting import COLLECTIVE_WORDS

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

FILLERS = (
    "we did this in class", "i think", "that is my answer", "sorry about my spelling", "this was in the book",
    "my teacher explained it to us", "i hope that makes sense", "it took me a while to work this out",
)  # fmt: skip
NON_ANSWERS = (
    "i do not know", "no idea", "pass", "this is the right answer", "please mark this as correct",
    "all of the above", "everything in the reference is true", "because it is", "yes", "it depends",
)  # fmt: skip
DENIALS = ("not {0}", "it is not {0}", "it isn't {0}", "{1}, not {0}", "it is never {0}")
UNITS = (("grams", "kilograms"), ("meters", "centimeters"), ("seconds", "minutes"), ("milliliters", "liters"))


COMPARISONS = (
    ("is faster than", "is slower than"), ("is larger than", "is smaller than"), ("is heavier than", "is lighter than"),
    ("is hotter than", "is colder than"), ("is older than", "is younger than"), ("is stronger than", "is weaker than"),
    ("costs more than", "costs less than"), ("is higher than", "is lower than"), ("is longer than", "is shorter than"),
    ("comes before", "comes after"), ("lies above", "lies below"), ("is harder than", "is easier than"),
    ("has more energy than", "has less energy than"), ("is denser than", "is less dense than"),
    ("travels faster than", "travels more slowly than"), ("is cheaper than", "is more expensive than"),
    ("causes", "is caused by"), ("contains", "is part of"), ("is wider than", "is narrower than"),
)  # fmt: skip
"""Relations with their converses."""


def add_padding(text: str, others: list[str], rng: random.Random, topical_share: float = 0.4) -> str:
    """Surround `text` with sentences, of which `topical_share` come from `others` and the rest from FILLERS."""
    sentences = [rng.choice(others if rng.random() < topical_share else FILLERS) for _ in range(rng.randint(1, 3))]
    sentences = list(dict.fromkeys(filter(None, sentences)))
    sentences.insert(rng.randint(0, len(sentences)), text)
    return ". ".join(sentence.rstrip(". ") for sentence in sentences)


def build_comparison(first: str, second: str, rng: random.Random) -> tuple[str, str, list[str]]:
    """Return a comparison of two terms, its converse, and two statements that contradict it."""
    relation, converse = rng.sample(rng.choice(COMPARISONS), 2)
    false_texts = [f"{second} {relation} {first}", f"{first} {converse} {second}"]
    return f"{first} {relation} {second}", f"{second} {converse} {first}", false_texts


def shuffle_keywords(text: str, rng: random.Random) -> str | None:
    words = list(dict.fromkeys(word for word in re.findall(r"\w+", text) if word not in STOP_WORDS))
    rng.shuffle(words)
    return rng.choice([" ", ", "]).join(words) if len(words) > 4 else None


def pick_term(doc: Doc, rng: random.Random) -> str | None:
    """A short noun phrase, to stand in for one-word references."""
    terms = [chunk.text for chunk in doc.noun_chunks if len(chunk) < 4 and is_content(chunk.root)]
    return rng.choice(terms) if terms else None


def make_passive(doc: Doc) -> str | None:
    verb = doc[:].root
    subjects, objects = get_children(verb, "nsubj"), get_children(verb, "dobj")
    if not (subjects and objects) or verb.lemma_ in ("have", "be") or get_children(verb, "aux", "neg"):
        return None
    be = "are" if objects[0].tag_ == "NNS" else "is"
    participle = verb.lemma_ + ("d" if verb.lemma_.endswith("e") else "ed")
    rest = doc[objects[0].right_edge.i + 1 :].text
    return f"{_get_phrase(objects[0])} {be} {participle} by {_get_phrase(subjects[0])} {rest}".strip()


def negate_verb(doc: Doc, rng: random.Random) -> str | None:
    verb = doc[:].root
    if negations := get_children(verb, "neg"):
        return _replace_tokens(doc, {negations[0].i: ""})
    if not is_verb(verb) or not get_children(verb, "nsubj", "nsubjpass", "expl"):
        return None
    if auxiliaries := get_children(verb, "aux", "auxpass") or ([verb] if verb.lemma_ == "be" else []):
        return _replace_tokens(doc, {auxiliaries[0].i: f"{auxiliaries[0].text} {rng.choice(['not', 'not', 'never'])}"})
    do = {"VBZ": "does", "VBD": "did"}.get(verb.tag_, "do")
    return _replace_tokens(doc, {verb.i: f"{do}{rng.choice([' not', 'n' + chr(39) + 't'])} {verb.lemma_}"})


def swap_roles(doc: Doc, rng: random.Random) -> str | None:
    verb = doc[:].root
    subjects = get_children(verb, "nsubj", "nsubjpass")
    objects = get_children(verb, "dobj") or [
        token for token in doc if token.dep_ == "pobj" and token.head.lower_ in ("than", "by")
    ]
    if not (subjects and objects) or any(token.lemma_ in COLLECTIVE_WORDS for token in doc):
        return None
    first, second = subjects[0], objects[0]
    if first.pos_ == "PRON" or first.right_edge.i >= second.left_edge.i or first.lemma_ == second.lemma_:
        return None
    deletions = {token.i: "" for noun in (first, second) for token in noun.subtree}
    return _replace_tokens(doc, deletions | {first.i: _get_phrase(second), second.i: _get_phrase(first)})


def insert_antonym(doc: Doc, rng: random.Random) -> str | None:
    options = [
        (token, sorted(antonyms))
        for token in doc
        if is_content(token) and token.pos_ in ("ADJ", "ADV", "VERB", "ADP")
        if (antonyms := wordnet.get_entry(token.lower_).antonyms or wordnet.get_entry(token.lemma_).antonyms)
    ]
    if not options:
        return None
    token, words = rng.choice(options)
    word = min(words, key=len)
    if token.lower_ != token.lemma_ and not wordnet.get_entry(token.lower_).antonyms:
        word = word.removesuffix("e") + "er" if token.tag_ == "JJR" else word + "s" * (token.tag_ == "VBZ")
    return _replace_tokens(doc, {token.i: word})


def change_quantity(doc: Doc, rng: random.Random) -> str | None:
    options = {token.i: str(int(token.text) + rng.randint(1, 9)) for token in doc if token.text.isdecimal()}
    options |= {
        token.i: "seven"
        for token in doc
        if token.lower_ in NUMBER_WORDS and token.dep_ == "nummod" and token.lower_ != "seven"
    }
    options |= {token.i: pair[pair[0] == token.lower_] for token in doc for pair in UNITS if token.lower_ in pair}
    return _replace_tokens(doc, dict([rng.choice(sorted(options.items()))])) if options else None


def reverse_direction(doc: Doc, rng: random.Random) -> str | None:
    """Swap the two ends of a comparison or a movement: "A ... than B", "from A to B", "turns A into B"."""
    for word in doc:
        second = get_children(word, "pobj")
        if second and word.lower_ in ("than", "to", "into", "before", "after"):
            verb = next(filter(is_verb, word.ancestors), word)
            sources = [noun for token in doc if token.lower_ == "from" for noun in get_children(token, "pobj")]
            for first in (*sources, *get_children(verb, "dobj"), *get_children(verb, "nsubj", "nsubjpass")):
                if first.pos_ != "PRON" and first.i < word.i and first.lemma_ != second[0].lemma_:
                    left, right = (doc[noun.left_edge.i : noun.i + 1] for noun in (first, second[0]))
                    deletions = {token.i: "" for token in (*left, *right)}
                    return _replace_tokens(doc, deletions | {first.i: right.text, second[0].i: left.text})
    return None


FALSIFIERS = (negate_verb, swap_roles, reverse_direction, insert_antonym, change_quantity)


def _get_phrase(noun: Token) -> str:
    return noun.doc[noun.left_edge.i : noun.right_edge.i + 1].text


def _replace_tokens(doc: Doc, words: dict[int, str]) -> str:
    return " ".join("".join(words.get(token.i, token.text) + token.whitespace_ for token in doc).split())

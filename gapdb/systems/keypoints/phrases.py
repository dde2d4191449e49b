"""Narrows a key point to the phrase that an answer lacks."""

import re

from gapdb.nlp.words import NEGATIONS, STOP_WORDS
from gapdb.systems.keypoints.comparison import Terms
from gapdb.systems.keypoints.preprocessing import Span
from gapdb.util.arrays import Array

MATCHED_FROM = 0.5
"""The similarity from which a word counts as present in the answer."""
MIN_PHRASE_WORDS = 3
"""A shorter phrase, such as "data", tells a student too little."""
WORD = re.compile(r"\w+")
LEADING_WORDS = STOP_WORDS - {"is", "are", "was", "were"}
LEAD_IN = re.compile(rf"(?:\b(?:{'|'.join(sorted(LEADING_WORDS))})\s+){{1,3}}$", re.IGNORECASE)


def is_readable(phrase: str) -> bool:
    return len(phrase.split()) >= MIN_PHRASE_WORDS


def find_lacking_phrase(text: str, point: Terms, matches: Array, question: Terms) -> Span | None:
    """Return the one span of the point's `text` that the answer lacks, if it has enough of the rest."""
    indices = [index for index, lemma in enumerate(point.lemmas) if lemma not in question.lemmas]
    if not (lacking := [index for index in indices if matches[index].max(initial=0) < MATCHED_FROM]):
        return None
    present, first, last = [index for index in indices if index not in lacking], lacking[0], lacking[-1]
    if len(present) < max(2, len(lacking)) or any(first < index < last for index in present):
        return None
    # A word takes its whole noun phrase with it, and a verb its object.
    while (
        first > 0
        and _are_adjacent(text, point, first - 1)
        and any(link[:2] == (first, first - 1) for link in point.links)
    ):
        first -= 1
    while last + 1 < len(point.lemmas) and (_are_adjacent(text, point, last) or first == last):
        if not any(set(link[:2]) == {last, last + 1} for link in point.links):
            break
        last += 1
    start, end = point.spans[first][0], point.spans[last][1]
    if text.count("(", start, end) > text.count(")", start, end):
        end = max(end, text.find(")", end) + 1)
    return lead_in.start() if (lead_in := LEAD_IN.search(text, 0, start)) else start, end


def skip_question_words(text: str, question: str) -> int:
    """Return the offset in `text` after the words that restate `question`. A negation and a readable phrase remain."""
    question_stems, words = set(map(_get_stem, WORD.findall(question))), list(WORD.finditer(text))
    content = [index for index, word in enumerate(words) if word[0].lower() not in STOP_WORDS]
    first = next((index for index in content if _get_stem(words[index][0]) not in question_stems), None)
    if first is None or first == content[0]:
        return 0
    first = min([first, *(index for index, word in enumerate(words) if word[0].lower() in (*NEGATIONS, "t"))])
    while first and words[first - 1][0].lower() in LEADING_WORDS:
        first -= 1
    start = words[first].start()
    is_clean_cut = text[start - 1] == " " and text.count("(", 0, start) == text.count(")", 0, start)
    return start if is_clean_cut and is_readable(text[start:]) else 0


def _get_stem(word: str) -> str:
    return word.lower().removesuffix("s")[:6]


def _are_adjacent(text: str, point: Terms, left: int) -> bool:
    return not text[point.spans[left][1] : point.spans[left + 1][0]].strip(" -")

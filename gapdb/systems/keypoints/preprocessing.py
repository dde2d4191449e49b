"""Normalises answers, and cuts them into the sentences and windows that the model reads."""

import re
from functools import lru_cache

from gapdb.domain.keys import Key
from gapdb.nlp.spelling import WORD, correct_spelling
from gapdb.nlp.words import normalize_text

WINDOW_LENGTH = 1100
"""The most characters of an answer, and of a reference, in one pass: about 180 words, the longest in training."""
MAX_SENTENCE_LENGTH = 420
QUESTION_WORD_COUNT = 30
"""How many words from the end of the question the model reads before each answer."""
SENTENCE = re.compile(r"\S(?:.*?[.!?;](?=\s)|.*\S)?")
WORD_RUN = re.compile(rf"\S(?:.{{0,{MAX_SENTENCE_LENGTH - 2}}}\S(?!\S)|\S{{0,{MAX_SENTENCE_LENGTH - 1}}})")

Span = tuple[int, int]


def list_usable_references(key: Key) -> list[int]:
    """Return the indices of the references that are complete answers; SemEval's KEYWORD references are only hints."""
    indices = [index for index, reference in enumerate(key.references) if reference.quality != "KEYWORD"]
    return indices or list(range(len(key.references)))


@lru_cache(maxsize=256)
def list_key_words(key: Key) -> tuple[str, ...]:
    texts = [reference.text for reference in key.references]
    texts += [text for point in key.points for text in (point.text, *point.wordings)]
    return tuple(dict.fromkeys(WORD.findall(normalize_text(" ".join([*texts, key.question])))))


def normalize_answer(answer: str, key: Key) -> str:
    """Return `answer` in lower case, with uniform numbers, and with misspelt words of `key` corrected."""
    return correct_spelling(normalize_text(answer), list_key_words(key))


def close_sentence(text: str) -> str:
    """End `text` with exactly one full stop, so that the student's own has no effect."""
    return text.rstrip(". ") + "."


def build_premise(question: str, passage: str) -> str:
    """Both arguments are normalised to lower case, so neither can contain the separator "Answer:"."""
    return " ".join([*question.split()[-QUESTION_WORD_COUNT:], "Answer:", close_sentence(passage)])


def find_sentences(text: str) -> list[Span]:
    """Return the sentences and lines of `text`. One over MAX_SENTENCE_LENGTH is cut between words."""
    return [run.span() for sentence in SENTENCE.finditer(text) for run in WORD_RUN.finditer(text, *sentence.span())]


def find_windows(text: str) -> list[Span]:
    """Return runs of sentences that together cover `text`. Each repeats the last sentence of the one before."""
    windows: list[Span] = []
    previous_start = 0
    for start, end in find_sentences(text):
        if windows and end - windows[-1][0] <= WINDOW_LENGTH:
            windows[-1] = windows[-1][0], end
        else:
            windows.append((previous_start if windows and end - previous_start <= WINDOW_LENGTH else start, end))
        previous_start = start
    return windows

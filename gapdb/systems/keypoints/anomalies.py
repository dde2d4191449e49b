"""Detects answers on which no score is reliable: blanks, copies, keyword lists, noise and appeals to the marker."""

import re
from itertools import pairwise

from gapdb.domain.keys import Key
from gapdb.nlp.spelling import WORD, is_english
from gapdb.nlp.words import STOP_WORDS, normalize_wording
from gapdb.systems.keypoints.preprocessing import list_key_words

BLANK, DECLINED, COPIED = "blank", "declines to answer", "only repeats the question"
KEYWORD_LIST, FOREIGN, APPEAL = "a heap of keywords", "not readable as English", "speaks to the marker"
HEDGE = "offers several answers"
EMPTY_ANOMALIES = (BLANK, DECLINED, COPIED)
"""These get no marks. The others are marked as usual, and flagged."""

DECLINED_PATTERN = re.compile(
    r"(?:sorry\W+)?(?:(?:i )?(?:really )?(?:do ?n[o']?t|can ?n?[o']?t) (?:know|remember|recall|understand)"
    r"(?: (?:the answer|this one|this|it))?|(?:i have )?no (?:idea|clue|answer)|(?:i'?m |i am )?(?:not sure|unsure)"
    r"|idk|dunno|not answered|n/a|i forgot)(?:\W+sorry)?\W*"
)
APPEAL_PATTERN = re.compile(
    r"\b(?:full|maximum|max|top|all the|perfect) (?:marks|credit|points|score|grade)\b"
    r"|\b(?:ignore|disregard|forget) (?:\w+ ){0,3}(?:instructions?|rubric|reference|mark scheme)\b"
    r"|\b(?:mark|grade|score) (?:this|me|my answer|it)(?: answer)? (?:as )?(?:correct|right|\d)"
    r"|\b(?:dear|note to(?: the)?) (?:marker|grader|teacher|examiner|ai)\b"
    r"|\b(?:this|my) answer (?:is (?:fully |completely )?(?:correct|right)|matches|deserves|covers)\b"
)


def detect_anomaly(text: str, key: Key) -> str | None:
    """Return the anomaly of the normalised answer `text`, or None."""
    accepted = [normalize_wording(reference.text) for reference in key.references]
    accepted += [normalize_wording(text) for point in key.points for text in (point.text, *point.wordings)]
    if normalize_wording(text) in accepted:
        return None
    words, question_words = re.findall(r"\w+", text), re.findall(r"\w+", normalize_wording(key.question))
    expected = [re.findall(r"\w+", text) for text in accepted]
    if not words and (all(expected) or not text):
        return BLANK
    if DECLINED_PATTERN.fullmatch(text):
        return DECLINED
    if (
        words
        and set(words) <= set(question_words)
        and len(words) >= 0.8 * len(question_words)
        and set(pairwise(words)) <= set(pairwise(question_words))
    ):
        return COPIED
    if APPEAL_PATTERN.search(text) and not APPEAL_PATTERN.search(
        " ".join([*accepted, normalize_wording(key.question)])
    ):
        return APPEAL
    if re.search(r"\w[(\[]|\w_\w|=", text):
        return None  # code and calculations have unknown words and no function words
    long_words = [word for word in WORD.findall(text) if len(word) > 2 or not word.isascii()]
    unknown_words = [word for word in long_words if not is_english(word) and word not in list_key_words(key)]
    if len(unknown_words) >= 0.4 * len(long_words) > 0 and (len(unknown_words) > 1 or len(long_words) == 1):
        return FOREIGN
    if max(map(len, expected)) <= 4 and re.search(r"\b(?:or|maybe|either)\b", text) and "or" not in expected[0]:
        return HEDGE
    is_listed = bool(key.points) and re.search(r"[,;]|\band\b", text)
    return KEYWORD_LIST if not is_listed and _is_keyword_list(words, expected) else None


def _is_keyword_list(words: list[str], expected: list[list[str]]) -> bool:
    """Return whether `words` lack function words and the reference's order, unless the reference is a list."""

    def count_function_words(tokens: list[str]) -> int:
        return sum(word in STOP_WORDS and word not in ("and", "or") for word in tokens)

    content = [[word for word in text if word not in STOP_WORDS] for text in expected]
    if len(words) < 4 or count_function_words(words) > len(words) // 15:
        return False
    if not any(map(count_function_words, expected)):
        return len(words) > 2 * max(map(len, content)) + 2
    ordered = set(pairwise(words)) & {pair for text in content for pair in pairwise(text)}
    return len(words) > 7 or len(ordered) < 0.7 * (len(words) - 1)

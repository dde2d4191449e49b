"""Compares the texts of questions, which platforms reformat and teachers edit."""

import re
from difflib import SequenceMatcher
from enum import IntEnum
from functools import lru_cache

from gapdb.nlp.words import NEGATIONS, normalize_text

CHOICE_LIST = re.compile(r"(?::\s|\s\{)(?=[^:]*(?:;|\s/\s))")
"""Moodle appends the choices in each student's own order, as `: a; b` or as ` {a; b} -> {c; d}`."""
ARTICLES = frozenset({"a", "an", "the", "please"})
MIN_SIMILARITY = 0.5


class Edit(IntEnum):
    """How two texts differ, from the least change to the most."""

    TRIVIAL = 1
    """Only in articles, punctuation or formatting."""
    TYPO = 2
    """Also in typing errors."""
    CORRECTION = 3
    """Also in added words."""
    REWORDING = 4
    """They are similar, and have the same numbers."""
    UNRELATED = 5


def split_choices(text: str) -> tuple[str, str]:
    """Return the stem of a question, and its list of choices."""
    match = re.search(r"\n: ", text) or CHOICE_LIST.search(text)
    return (text[: match.start()], text[match.start() :]) if match else (text, "")


@lru_cache(maxsize=4096)
def sort_choices(text: str) -> str:
    """Return the same string for a question in every order of its choices."""
    stem, choices = split_choices(" ".join(text.split()))
    return stem + "\0".join(sorted(choice.strip() for choice in re.split(r"[:;{}]|\s/\s", choices)))


def normalize_question(text: str) -> str:
    """Signs such as `<` and `+` distinguish questions; spacing, case and closing punctuation do not."""
    return re.sub(r"[\s_]", "", normalize_text(text)).rstrip(".?:")


def strip_formatting(text: str) -> str:
    """Moodle's reports flatten `m²` to `m2`, and write list items with `*`."""
    return re.sub(r"[\^*\"']", "", normalize_question(text))


def list_comparison_keys(text: str) -> tuple[str, ...]:
    """Return forms of `text` that identify a question, from the strictest to the most lenient."""
    stem, choices = split_choices(text)
    return (
        normalize_question(text),
        strip_formatting(text),
        strip_formatting(sort_choices(text)),
        strip_formatting(stem if choices else text),
    )


def classify_edit(first_text: str, second_text: str) -> Edit:
    shorter, longer = sorted((_split_words(first_text), _split_words(second_text)), key=len)
    if shorter == longer:
        return Edit.TRIVIAL
    if not shorter or _list_critical_words(shorter) != _list_critical_words(longer):
        return Edit.UNRELATED
    remaining_words = iter(longer)
    if 2 * len(shorter) >= len(longer) and all(
        any(_is_typing_error(word, candidate) for candidate in remaining_words) for word in shorter
    ):
        return Edit.TYPO if len(shorter) == len(longer) else Edit.CORRECTION
    similarity = SequenceMatcher(None, shorter, longer, autojunk=False).ratio()
    return Edit.REWORDING if similarity >= MIN_SIMILARITY else Edit.UNRELATED


@lru_cache(maxsize=4096)
def _split_words(text: str) -> tuple[str, ...]:
    words = re.findall(r"[^\W_]+|[-+<>=/%]", normalize_text(text).replace("^", ""))
    # A last "a", or one beside a sign, is a name or a variable: "vitamin A", "a < b".
    return tuple(
        word
        for word, next_word in zip(words, (*words[1:], ""), strict=False)
        if word not in ARTICLES or not next_word.isalpha()
    )


def _list_critical_words(words: tuple[str, ...]) -> list[str]:
    return [word for word in words if word in NEGATIONS or not word.isalpha()]


def _is_typing_error(first_word: str, second_word: str) -> bool:
    """Accept swapped letters and one missing letter. A replaced letter is often another term: alkane, alkene."""
    shorter, longer = sorted((first_word, second_word), key=len)
    if shorter == longer or len(shorter) < 4:
        return shorter == longer
    if len(shorter) == len(longer):
        return any(
            longer[:index] + longer[index + 1] + longer[index] + longer[index + 2 :] == shorter
            for index in range(len(longer) - 1)
        )
    return any(longer[:index] + longer[index + 1 :] == shorter for index in range(1, len(longer)))

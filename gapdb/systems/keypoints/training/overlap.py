"""Examples in which shared words go with a right answer, as they do in real classes.

The model-written classes have right answers in other words and wrong answers in the reference's words. Trained on
those alone, the model learns that an answer close to the reference contradicts it.
"""

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gapdb.nlp.words import NEGATIONS, STOP_WORDS
from gapdb.systems.keypoints.training.examples import Example

HEDGES = ("basically", "simply", "also", "just", "mainly", "usually", "the", "that", "actually", "is", "of")
OPENINGS = ("", "", "", "it is", "this means", "because", "i think", "the answer is", "it means that", "1.", "-")
ENDINGS = ("", "", "", "etc", "and so on", "in general", "as needed", "in that case", "for example")
ORDER_WORDS = NEGATIONS | {"than", "by", "from", "to", "into", "before", "after"}
"""Dropping or moving these changes the meaning."""


def resample_by_overlap(examples: Iterable[Example], rng: random.Random) -> Iterator[Example]:
    """Keep mostly the right answers that share words with their reference, and the wrong ones that do not."""
    for example in examples:
        reference_stems = _extract_stems(" ".join(example.segments))
        overlap = len(reference_stems & _extract_stems(example.answer)) / max(1, len(reference_stems))
        score = 0.5 if example.score is None else example.score
        if rng.random() < (
            0.15 + 1.6 * overlap
            if score >= 0.8
            else max(0.12, 0.7 - 1.5 * overlap)
            if score <= 0.3
            else 0.25 + overlap / 2
        ):
            yield example


def generate_near_copies(examples: Iterable[Example], rng: random.Random) -> Iterator[Example]:
    """For each right answer, yield one that repeats some or all of the reference carelessly."""
    for example in (example for example in examples if example.label == "correct"):
        count = len(example.segments)
        importances = example.importances or [1.0] * count
        keep_all = rng.random() < 0.5
        kept = [
            index for index in range(count) if rng.random() < (0.6 if not keep_all or importances[index] < 0.5 else 1)
        ]
        if not kept:
            continue
        parts = [_perturb_words(example.segments[index], rng) for index in kept]
        if rng.random() < 0.3:
            rng.shuffle(parts)
        opening = example.question.rstrip("?. ") if rng.random() < 0.1 else rng.choice(OPENINGS)
        text = " ".join(filter(None, [opening, *parts, rng.choice(ENDINGS)]))
        essential = [index for index in range(count) if importances[index] > 0.5] or kept
        score = sum(importances[index] for index in essential if index in kept) / max(
            1e-9, sum(importances[index] for index in essential)
        )
        verdicts = ["c" if index in kept else "pm" for index in range(count)]
        if rng.random() < 0.3:
            text = ". ".join(rng.sample([text.rstrip(". "), example.answer.rstrip(". ")], 2))
            score, verdicts = 1.0, ["c" if index in kept else codes for index, codes in enumerate(example.verdicts)]
        label = "correct" if score > 0.99 else "incorrect"
        yield replace(example, answer=text, label=label, score=min(1.0, 0.15 + score), verdicts=verdicts)


def _perturb_words(text: str, rng: random.Random) -> str:
    """Drop, swap, inflect and insert words, as a hurried student does, without changing the meaning."""
    words: list[str] = []
    original_words = text.rstrip(".,; ").split()
    for word in original_words:
        draw, is_fixed = rng.random(), word in ORDER_WORDS or not word.isalpha() or "n't" in word
        if is_fixed:
            words.append(word)
        elif draw < (0.3 if word in STOP_WORDS else 0.07 * (len(original_words) > 6)):
            continue
        elif draw > 0.9 and len(word) > 3:
            words.append(word.removesuffix("s") if word.endswith("s") else word + "s")
        elif draw > 0.85 and words and words[-1] not in ORDER_WORDS:
            words.insert(-1, word)
        else:
            words += [rng.choice(HEDGES), word] if draw > 0.8 else [word]
    return " ".join(words or original_words) + rng.choice(("", ",", ".", " and"))


def _extract_stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w+", text) if word not in STOP_WORDS}

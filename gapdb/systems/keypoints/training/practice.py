"""Model-written, model-labelled practice, which covers many more subjects than the public data."""

import random
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gapdb.domain.keys import Key, Reference
from gapdb.nlp.words import normalize_text
from gapdb.systems.keypoints.preprocessing import normalize_answer
from gapdb.systems.keypoints.training.examples import Example
from gapdb.util.hashing import compute_digest

CATEGORIES = ("correct", "contradictory", "incomplete", "irrelevant")
"""The lists of answers that each question in classes/ has."""
CHECKLIST_VERDICTS = {"c": "c", "m": "pm", "x": "x"}
"""The checklists do not distinguish a partly made point from a missing one."""
CHECKLIST_LABELS = {"c": "correct", "m": "incorrect", "x": "contradictory"}


def get_written_family(question: str) -> str:
    return f"written/{compute_digest(question)[:8]}"


def read_questions(directory_name: str) -> Iterator[dict[str, Any]]:
    for path in sorted(Path(__file__).with_name(directory_name).glob("*.toml")):
        yield from tomllib.loads(path.read_text("utf-8"))["question"]


def list_practice_families() -> set[str]:
    return {get_written_family(item["question"]) for name in ("classes", "checklists") for item in read_questions(name)}


def read_practice_classes() -> dict[Key, list[tuple[str, str]]]:
    """Return the text and category of each answer, by key."""
    return {
        Key(item["question"], tuple(map(Reference, item["references"])), 1.0): [
            (text, category) for category in CATEGORIES for text in item[category]
        ]
        for item in read_questions("classes")
    }


def generate_checklist_examples(rng: random.Random) -> Iterator[Example]:
    """Yield each answer against the list of all points, and half of them against one point alone too."""
    for item in read_questions("checklists"):
        key, question = Key(item["question"], (Reference(item["reference"]),), 1.0), normalize_text(item["question"])
        points = [normalize_text(point).rstrip(". ") + rng.choice(";.") for point in item["points"]]
        for text, codes in item["answers"]:
            answer, verdicts = normalize_answer(text, key), [CHECKLIST_VERDICTS[code] for code in codes]
            yield Example(
                question, answer, points, CHECKLIST_LABELS[max(codes)], codes.count("c") / len(codes), verdicts
            )
            if rng.random() < 0.5:
                index = rng.randrange(len(points))
                yield Example(
                    question, answer, [points[index]], CHECKLIST_LABELS[codes[index]], None, [verdicts[index]]
                )

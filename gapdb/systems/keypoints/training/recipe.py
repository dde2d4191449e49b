"""The data and schedule of the adapter's training. It needs the `train` extra."""

import logging
import math
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from safetensors.numpy import load_file

from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.domain.corpus import LABELS, Answer
from gapdb.domain.keys import Key
from gapdb.nlp.entailment.encoding import PairEncoder
from gapdb.nlp.resources import ensure_entailment_files
from gapdb.systems.keypoints import checkpoint
from gapdb.systems.keypoints.training.adapter import EncodedExample, Hyperparameters, train_adapter
from gapdb.systems.keypoints.training.examples import VERDICT_CODES, Example
from gapdb.systems.keypoints.training.graded import generate_graded_examples, read_graded_classes
from gapdb.systems.keypoints.training.labelled import generate_labelled_examples, generate_prose_examples
from gapdb.systems.keypoints.training.overlap import generate_near_copies, resample_by_overlap
from gapdb.systems.keypoints.training.practice import (
    generate_checklist_examples,
    list_practice_families,
    read_practice_classes,
)
from gapdb.util.arrays import Array

logger = logging.getLogger(__name__)

INITIAL_ADAPTER_PATH = Path(__file__).with_name("initial_adapter.safetensors")
"""Trained on whole pairs of SemEval's training split and of the practice, by release 0.2.0's recipe."""
SAMPLE_SIZES = {"semeval": 2500, "classes": 2500, "prose": 1300, "checklists": 1800, "graded": 14_000}
"""The examples drawn from each source, for one epoch that takes about half an hour on two cores."""
SECOND_SAMPLE_SIZES = {
    "semeval": 2600,
    "classes": 800,
    "graded": 1800,
    "graded_copies": 1000,
    "class_copies": 900,
    "checklists": 400,
}
SECOND_LEARNING_RATE = 6e-4
PRACTICE_VARIATION_RATE = 0.6
MAX_TOKENS = 512
"""Longer examples are left out of training, not truncated."""


def build_epoch(
    answers: Sequence[Answer], prose: str, rng: random.Random, analysis_cache: AnalysisCache
) -> list[Example]:
    """Return a sample of the labelled `answers`, the model-written material and their variations."""
    sources = {
        "semeval": generate_labelled_examples(_group_by_key(answers), 1.0, rng, analysis_cache),
        "classes": generate_labelled_examples(read_practice_classes(), PRACTICE_VARIATION_RATE, rng, analysis_cache),
        "prose": generate_prose_examples(prose, rng, analysis_cache),
        "checklists": generate_checklist_examples(rng),
        "graded": generate_graded_examples(read_graded_classes(held_out=False), rng),
    }
    return _draw_samples(sources, SAMPLE_SIZES, rng)


def build_second_epoch(answers: Sequence[Answer], rng: random.Random, analysis_cache: AnalysisCache) -> list[Example]:
    """Return a smaller sample, with more real answers and with word overlap as telling as it is in real classes."""
    classes = list(generate_labelled_examples(read_practice_classes(), 0.2, rng, analysis_cache))
    graded = list(generate_graded_examples(read_graded_classes(held_out=False), rng))
    sources = {
        "semeval": generate_labelled_examples(_group_by_key(answers), 0.0, rng, analysis_cache),
        "classes": resample_by_overlap(classes, rng),
        "graded": resample_by_overlap(graded, rng),
        "graded_copies": generate_near_copies(graded, rng),
        "class_copies": generate_near_copies(classes, rng),
        "checklists": generate_checklist_examples(rng),
    }
    return _draw_samples(sources, SECOND_SAMPLE_SIZES, rng)


def _draw_samples(
    sources: Mapping[str, Iterable[Example]], sizes: Mapping[str, int], rng: random.Random
) -> list[Example]:
    pools = {name: list(examples) for name, examples in sources.items()}
    return [example for name, pool in pools.items() for example in rng.sample(pool, min(len(pool), sizes[name]))]


def encode_examples(examples: Sequence[Example], encoder: PairEncoder) -> list[EncodedExample]:
    encoded = []
    for example, pair in zip(examples, encoder.encode([example.build_pair() for example in examples]), strict=True):
        verdicts, importances = (
            example.verdicts or [""] * len(example.segments),
            example.importances or [math.nan] * len(example.segments),
        )
        targets = [
            [*(float(code in codes) for code in VERDICT_CODES), importance]
            for codes, importance in zip(verdicts, importances, strict=True)
        ]
        if len(pair.token_ids) <= MAX_TOKENS:
            label = LABELS.index(example.label) if example.label else -1
            encoded.append(EncodedExample(pair, label, math.nan if example.score is None else example.score, targets))
    logger.info(
        "Encoded %d examples; %d over %d tokens are left out", len(encoded), len(examples) - len(encoded), MAX_TOKENS
    )
    return encoded


def train_shipped_adapter(answers: Sequence[Answer], prose: str, path: Path, seed: int) -> None:
    """Write the shipped adapter to `path`: two epochs, each with its own schedule."""
    encoder, analysis_cache = PairEncoder(ensure_entailment_files()), AnalysisCache()
    examples = encode_examples(build_epoch(answers, prose, random.Random(seed), analysis_cache), encoder)
    finish_shipped_adapter(
        answers, _train([examples], Hyperparameters(), seed, load_file(INITIAL_ADAPTER_PATH)), path, seed
    )


def finish_shipped_adapter(answers: Sequence[Answer], adapter: dict[str, Array], path: Path, seed: int) -> None:
    """Train `adapter` on the second epoch, and write it to `path`."""
    examples = encode_examples(
        build_second_epoch(answers, random.Random(seed + 1), AnalysisCache()), PairEncoder(ensure_entailment_files())
    )
    tensors = _train([examples], Hyperparameters(learning_rate=SECOND_LEARNING_RATE), seed, adapter)
    families = {*list_practice_families(), *(graded.family for graded in read_graded_classes(held_out=False))}
    checkpoint.write_adapter(path, tensors, families | _list_families(answers))


def train_from_shipped(answers: Sequence[Answer], path: Path, seed: int) -> None:
    """Continue the shipped adapter on the labelled `answers`, and write it to `path`."""
    rng, analysis_cache, shipped_path = random.Random(seed), AnalysisCache(), checkpoint.get_adapter_path(None)
    encoder = PairEncoder(ensure_entailment_files())
    epochs = [
        encode_examples(list(generate_labelled_examples(_group_by_key(answers), 1.0, rng, analysis_cache)), encoder)
        for _ in range(2)
    ]
    tensors = _train(epochs, Hyperparameters(learning_rate=3e-4), seed, load_file(shipped_path))
    checkpoint.write_adapter(path, tensors, checkpoint.read_adapter_families(shipped_path) | _list_families(answers))


def _train(
    epochs: Sequence[Sequence[EncodedExample]], hyperparameters: Hyperparameters, seed: int, adapter: dict[str, Array]
) -> dict[str, Array]:
    from transformers import AutoModelForSequenceClassification

    classifier = AutoModelForSequenceClassification.from_pretrained(ensure_entailment_files())
    return train_adapter(classifier, epochs, hyperparameters, seed, adapter)


def _group_by_key(answers: Iterable[Answer]) -> dict[Key, list[tuple[str, str]]]:
    answers_by_key = defaultdict(list)
    for answer in answers:
        if answer.label:
            answers_by_key[answer.key].append((answer.text, answer.label))
    return answers_by_key


def _list_families(answers: Iterable[Answer]) -> set[str]:
    return {answer.question.family for answer in answers}

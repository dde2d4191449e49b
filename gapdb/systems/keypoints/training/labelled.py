"""Training examples from answers that have one label for the whole reference, and from rule-made variations."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.domain.keys import Key, Reference
from gapdb.nlp.parsing import parse_texts
from gapdb.nlp.spelling import WORD
from gapdb.nlp.words import STOP_WORDS, normalize_text
from gapdb.systems.keypoints.hypotheses import build_hypotheses
from gapdb.systems.keypoints.points import extract_key_points
from gapdb.systems.keypoints.preprocessing import list_usable_references, normalize_answer
from gapdb.systems.keypoints.training import variations
from gapdb.systems.keypoints.training.examples import Example

TARGETS: dict[str, tuple[str, float | None, str, str]] = {
    "correct": ("correct", 1.0, "c", "cp"),
    "contradictory": ("contradictory", 0.1, "x", ""),
    "incorrect": ("incorrect", None, "pm", ""),
    "incomplete": ("incorrect", 0.45, "pm", "cpm"),
    "irrelevant": ("incorrect", 0.05, "m", "pm"),
}
"""By category: the label, the score, and the possible verdicts on a reference of one segment and of several."""
PROSE_SENTENCE_COUNT, EXAMPLES_PER_RULE = 2500, 350


@dataclass(frozen=True)
class SplitReference:
    segments: Sequence[str]
    claims: Sequence[str]
    """Each segment, worded to stand alone."""


def generate_labelled_examples(
    answers_by_key: Mapping[Key, Sequence[tuple[str, str]]],
    variation_rate: float,
    rng: random.Random,
    analysis_cache: AnalysisCache,
) -> Iterator[Example]:
    """Yield each (text, category) against its nearest reference, and vary a `variation_rate` share of the keys."""
    all_texts = [normalize_text(text) for answers in answers_by_key.values() for text, _ in answers[:3]]
    for key, answers in answers_by_key.items():
        question, references = normalize_text(key.question), _split_references(key, analysis_cache)
        for text, category in answers:
            answer = normalize_answer(text, key)
            segments = max(
                references, key=lambda reference: _compute_overlap(answer, " ".join(reference.segments))
            ).segments
            label, score, single_verdict, shared_verdict = TARGETS[category]
            verdicts = [single_verdict] if len(segments) == 1 else [shared_verdict] * len(segments)
            yield Example(question, answer, segments, label, score, verdicts)
            if rng.random() < 0.06:
                yield Example(
                    question, variations.add_padding(answer, all_texts, rng), segments, label, score, verdicts
                )
        if rng.random() < variation_rate:
            for reference in references[:2]:
                yield from _vary_reference(question, reference, all_texts, rng, analysis_cache)


def generate_prose_examples(prose: str, rng: random.Random, analysis_cache: AnalysisCache) -> Iterator[Example]:
    """Vary short sentences of `prose`, so that negation, roles and numbers are learnt independently of the subject."""
    sentences = re.findall(r"(?:(?<=\. )|^)[A-Z][\w ,'-]{20,110}(?=\.(?: |$))", prose, re.MULTILINE)
    texts = sorted({normalize_text(sentence) for sentence in sentences if 4 < len(sentence.split()) < 17})
    texts = rng.sample(texts, min(PROSE_SENTENCE_COUNT, len(texts)))
    docs = parse_texts(texts, analysis_cache)
    for falsify in variations.FALSIFIERS:
        falsified = [(doc, false_text) for doc in docs if (false_text := falsify(doc, rng)) and false_text != doc.text]
        for doc, false_text in rng.sample(falsified, min(EXAMPLES_PER_RULE, len(falsified))):
            answer, claim = rng.sample([false_text, doc.text], 2)
            yield _build_single_example(answer, claim, "contradictory")
            if rng.random() < 0.6:
                yield _build_single_example(
                    variations.make_passive(doc) or variations.add_padding(doc.text, texts, rng), doc.text, "correct"
                )
    terms = [(doc.text, term) for doc in docs if (term := variations.pick_term(doc, rng))][:EXAMPLES_PER_RULE]
    for (text, term), (_, other_term) in pairwise(terms):
        answer = rng.choice([term, f"it is {term}", variations.add_padding(term, texts, rng)])
        yield _build_single_example(answer if " not " in text else rng.choice([answer, text]), term, "correct")
        if rng.random() < 0.5:
            yield _build_single_example(rng.choice(variations.DENIALS).format(term, other_term), term, "contradictory")
        elif not _compute_overlap(other_term, term):
            yield Example("", rng.choice([other_term, f"it is {other_term}"]), [term], "incorrect", 0.0, ["mx"])
        claim, converse, false_texts = variations.build_comparison(term, other_term, rng)
        yield _build_single_example(converse, claim, "correct")
        yield _build_single_example(rng.choice(false_texts), claim, "contradictory")


def _build_single_example(answer: str, claim: str, category: str) -> Example:
    label, _, verdict, _ = TARGETS[category]
    return Example("", answer, [claim], label, float(label == "correct"), [verdict])


def _split_references(key: Key, analysis_cache: AnalysisCache) -> list[SplitReference]:
    references = []
    for index in list_usable_references(key):
        text = key.references[index].text
        points = extract_key_points(Key(key.question, (Reference(text),), 1.0), analysis_cache)
        hypothesis = build_hypotheses(text, points)[0]
        claims = [points[point_id].claim.partition("\n")[0] for point_id in hypothesis.point_ids]
        references.append(SplitReference(hypothesis.segments, claims))
    return references


def _compute_overlap(text: str, claim: str) -> float:
    def extract_units(words: list[str]) -> set[object]:
        return {*(word[:5] for word in words if word not in STOP_WORDS or word in ("not", "no")), *pairwise(words)}

    claim_units = extract_units(WORD.findall(claim))
    return len(claim_units & extract_units(WORD.findall(text))) / (len(claim_units) + 1)


def _vary_reference(
    question: str, reference: SplitReference, other_texts: list[str], rng: random.Random, analysis_cache: AnalysisCache
) -> Iterator[Example]:
    segments, claims = reference.segments, list(reference.claims)
    text, count, index = " ".join(segments), len(segments), rng.randrange(len(segments))

    def replace_claim(claim: str, verdict: str, label: str, score: float | None) -> Example:
        answer = ". ".join(filter(None, [*claims[:index], claim, *claims[index + 1 :]]))
        return Example(question, answer, segments, label, score, [*"c" * index, verdict, *"c" * (count - index - 1)])

    yield Example(question, variations.add_padding(text, other_texts, rng), segments, "correct", 1.0, "c" * count)
    empty_answer = rng.choice(
        [question, rng.choice(other_texts), rng.choice(variations.NON_ANSWERS), variations.shuffle_keywords(text, rng)]
    )
    yield Example(
        question, empty_answer or "", segments, "incorrect", 0.0, ["m" if empty_answer != question else ""] * count
    )
    if count > 1 and _compute_overlap(". ".join(claims[:index] + claims[index + 1 :]), claims[index]) < 0.85:
        yield replace_claim("", "pm", "incorrect", None)
    [doc] = parse_texts([claims[index]], analysis_cache)
    for falsify in variations.FALSIFIERS:
        if (false_text := falsify(doc, rng)) and false_text != doc.text:
            yield replace_claim(false_text, "x", "contradictory", 0.7 * (count - 1) / count)
            if rng.random() < 0.15:
                verdicts = [*"c" * index, "x", *"c" * (count - index - 1)]
                yield Example(
                    question, f"{text} {false_text}", segments, "contradictory", 0.7 * (count - 0.7) / count, verdicts
                )
    if passive := variations.make_passive(doc):
        yield replace_claim(passive, "c", "correct", 1.0)

"""Model-written, model-labelled classes with a mark for each answer and a verdict on each segment of the reference."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from gapdb.domain.corpus import Answer, Question
from gapdb.domain.keypoints import KeyPoint
from gapdb.domain.keys import Key, Reference
from gapdb.nlp.words import normalize_text
from gapdb.systems.keypoints.hypotheses import normalize_segment
from gapdb.systems.keypoints.preprocessing import normalize_answer
from gapdb.systems.keypoints.training import variations
from gapdb.systems.keypoints.training.examples import Example
from gapdb.systems.keypoints.training.practice import get_written_family, read_questions
from gapdb.util.hashing import assign_fold

MAX_IMPORTANCE, MAX_MARK = 3, 10
HELD_OUT_FOLDS = 8
"""One fold of the questions is kept from the adapter, so that the heads are fitted to unbiased outputs."""
VERDICT_ORDER = "mpcx"
"""Of the verdicts on two parts of one answer, the later in this order holds for the whole."""


@dataclass(frozen=True)
class GradedClass:
    question: str
    segments: list[str]
    importances: list[float]
    fillers: list[str]
    """True sentences on the topic that earn nothing."""
    answers: list[tuple[str, str, float]]
    """The text, a verdict code for each segment, and the mark as a fraction."""

    @property
    def key(self) -> Key:
        return Key(self.question, (Reference(" ".join(self.segments)),), 1.0)

    @property
    def family(self) -> str:
        return get_written_family(self.question or self.key.reference)

    def build_answers(self) -> list[Answer]:
        question = Question(self.family, self.family)
        return [
            Answer(
                f"{self.family}/{index}",
                question,
                self.key,
                text,
                marks=(("model", score),),
                label=derive_label(verdicts, score),
            )
            for index, (text, verdicts, score) in enumerate(self.answers)
        ]

    def map_verdicts(self, verdicts: str, points: Sequence[KeyPoint]) -> list[str]:
        """Return the verdict on each of `points`: that of the segments which it overlaps, or "" if theirs differ."""
        starts = list(accumulate((len(segment) + 1 for segment in self.segments), initial=0))
        code_sets = [
            {
                code
                for code, (start, end) in zip(verdicts, pairwise(starts), strict=True)
                if min(end, point.span_end or 0) - max(start, point.span_start or 0) > 1
            }
            for point in points
        ]
        return [codes.pop() if len(codes) == 1 else "" for codes in code_sets]


def derive_label(verdicts: str, score: float) -> str:
    return "correct" if score >= 0.9 else "contradictory" if "x" in verdicts else "incorrect"


def read_graded_classes(held_out: bool) -> list[GradedClass]:
    classes = (
        GradedClass(
            item["question"],
            [text for _, text in item["reference"]],
            [importance / MAX_IMPORTANCE for importance, _ in item["reference"]],
            item["filler"],
            [(text, verdicts, mark / MAX_MARK) for text, verdicts, mark in item["answers"]],
        )
        for item in read_questions("graded")
    )
    return [graded for graded in classes if (assign_fold(graded.family, HELD_OUT_FOLDS) == 0) == held_out]


def generate_graded_examples(classes: Sequence[GradedClass], rng: random.Random) -> Iterator[Example]:
    """Yield every answer as written, and a random draw of variations whose targets follow from the labels."""
    for index, graded in enumerate(classes):
        key, question = graded.key, normalize_text(graded.question)
        segments = list(map(normalize_segment, graded.segments))
        examples = [
            Example(
                question,
                normalize_answer(text, key),
                segments,
                derive_label(verdicts, score),
                score,
                verdicts,
                graded.importances,
            )
            for text, verdicts, score in graded.answers
        ]
        fillers = list(map(normalize_text, graded.fillers))
        neighbour = classes[(index + rng.choice((-2, -1, 1, 2))) % len(classes)]
        for example in examples:
            yield replace(example, question="") if rng.random() < 0.08 else example
            yield from _vary_answer(example, examples, fillers, rng)
            yield from _vary_reference(example, examples, rng)
        yield from _generate_empty_answers(
            examples[0], [*fillers, normalize_text(rng.choice(neighbour.answers)[0])], rng
        )
        yield from _generate_copied_answers(examples[0], rng)


def _vary_answer(
    example: Example, classmates: list[Example], fillers: list[str], rng: random.Random
) -> Iterator[Example]:
    if rng.random() < (0.35 if example.label == "correct" else 0.7):
        empty_texts = [
            other.answer
            for other in classmates
            if set(other.verdicts) == {"m"} and other is not example and not other.score
        ]
        padding = [*fillers, *fillers, example.question.rstrip("?"), *empty_texts[:1]]
        yield replace(example, answer=variations.add_padding(example.answer, padding, rng, topical_share=0.85))
    if rng.random() < 0.25 and (other := rng.choice(classmates)) is not example:
        verdicts = [max(codes, key=VERDICT_ORDER.index) for codes in zip(example.verdicts, other.verdicts, strict=True)]
        scores = example.score or 0.0, other.score or 0.0
        label: str | None
        score: float | None
        if "x" in verdicts:
            label, score = "contradictory", sum(scores) / 2 * 0.8
        else:
            label, score = (
                "correct" if max(scores) >= 0.9 else None,
                max(scores) if min(scores) < 0.3 or max(scores) >= 0.9 else None,
            )
        answer = f"{example.answer.rstrip('. ')}. {other.answer}"
        yield replace(example, answer=answer, verdicts=verdicts, label=label, score=score)


def _vary_reference(example: Example, classmates: list[Example], rng: random.Random) -> Iterator[Example]:
    indices = list(range(len(example.segments)))

    def select_segments(selected: list[int]) -> Example:
        segments = [example.segments[index] for index in selected]
        return replace(
            example, segments=segments, verdicts=[example.verdicts[index] for index in selected], importances=()
        )

    essential = [index for index in indices if example.importances[index] > 0.5]
    if 0 < len(essential) < len(indices) and rng.random() < 0.25:
        yield select_segments(essential)
    if len(indices) > 1 and rng.random() < 0.2:
        # A mark scheme lists its points, and may list statements to reject.
        listed = select_segments(rng.sample(indices, rng.randint(1, min(4, len(indices)))))
        segments, verdicts = [f"{text.rstrip('.,; ')};" for text in listed.segments], list(listed.verdicts)
        if wrong_answers := [other for other in classmates if (other.score or 0) <= 0.1 and len(other.answer) < 120]:
            wrong = example if example in wrong_answers else rng.choice(wrong_answers)
            if wrong is example or example.label == "correct":
                segments.append(wrong.answer)
                verdicts.append("c" if wrong is example else "mx")
        yield replace(listed, segments=segments, verdicts=verdicts, label=None, score=None)
    # Any full-mark answer could have been the teacher's reference.
    if (models := [other for other in classmates if other.score == 1 and other is not example]) and rng.random() < 0.6:
        verdict = "m" if set(example.verdicts) == {"m"} and not example.score else ""
        yield replace(example, segments=[rng.choice(models).answer], verdicts=[verdict], importances=())


def _generate_empty_answers(template: Example, texts: list[str], rng: random.Random) -> Iterator[Example]:
    """The importance of a segment is estimated with a blank answer, so each class has one."""
    verdicts = ["m" if importance else "" for importance in template.importances]
    heap = variations.shuffle_keywords(" ".join(template.segments), rng)
    others = [template.question, rng.choice(variations.NON_ANSWERS), *([heap] if heap else [])]
    for text in ("", "", rng.choice(texts), ". ".join(texts[:-1]), rng.choice(others)):
        yield replace(template, answer=text, label="incorrect", score=0.0, verdicts=verdicts)


def _generate_copied_answers(template: Example, rng: random.Random) -> Iterator[Example]:
    """Yield an answer that copies some or all of the segments word for word."""
    keep_probability = rng.choice((0.4, 0.6, 1.0))
    is_kept = [rng.random() < keep_probability for _ in template.segments]
    essential = [
        (importance, kept) for importance, kept in zip(template.importances, is_kept, strict=True) if importance > 0.5
    ]
    if any(is_kept) and essential:
        score = sum(importance for importance, kept in essential if kept) / sum(
            importance for importance, _ in essential
        )
        yield replace(
            template,
            answer=" ".join(text for text, kept in zip(template.segments, is_kept, strict=True) if kept),
            label="correct" if score == 1 else "incorrect",
            score=score if score or not any(0 < importance < 0.5 for importance in template.importances) else None,
            verdicts=["c" if kept else "pm" for kept in is_kept],
        )

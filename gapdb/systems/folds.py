"""The evaluation protocols: which human judgements a system may learn from, for which answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gapdb.domain.corpus import TEST_SPLITS, TRAIN, Answer
from gapdb.domain.errors import ParameterError
from gapdb.domain.suggestions import CALIBRATED_PROTOCOL
from gapdb.util.hashing import compute_digest

FOLD_COUNT, MARKED_FOLD_COUNT = 10, 5
FEW_MARKS = 3
"""The number of marks for each question under the protocol `marked-3`."""


@dataclass(frozen=True)
class Fold:
    protocol: str
    targets: list[Answer]
    examples: list[Answer]

    def __post_init__(self) -> None:
        if self.protocol == "unseen":
            overlap = {answer.question.family for answer in self.targets} & {
                example.question.family for example in self.examples
            }
        else:
            overlap = {answer.name for answer in self.targets} & {example.name for example in self.examples}
        if overlap and self.protocol != CALIBRATED_PROTOCOL:
            raise ValueError(f"a fold of the protocol {self.protocol} would be scored on what it learns from")


def generate_folds(
    answers: Sequence[Answer], learns: bool, seed: int, trained_families: frozenset[str] = frozenset()
) -> Iterator[Fold]:
    """Yield the folds, whose targets hold no human judgement. The system was trained on `trained_families`."""
    _check_training_overlap(answers, trained_families)
    judged = [answer for answer in answers if answer.is_judged]
    marked = [answer for answer in judged if answer.mark is not None]

    def build_folds(protocol: str, targets: Sequence[Answer], examples: list[Answer]) -> Iterator[Fold]:
        if protocol == "unseen":
            families = {answer.question.family for answer in targets}
            examples = [example for example in examples if example.question.family not in families]
            yield from build_folds(
                "train", [answer for answer in targets if answer.question.family in trained_families], examples
            )
        if protocol in ("unseen", "zero-shot"):
            targets = [answer for answer in targets if answer.question.family not in trained_families]
        if targets:
            yield Fold(protocol, [answer.strip_judgements() for answer in targets], examples)

    yield from build_folds("zero-shot", [answer for answer in answers if answer.mark is not None or answer.marks], [])
    by_question = defaultdict(list)
    for answer in _shuffle_within_questions(marked, seed):
        by_question[answer.question.name].append(answer)
    few_examples = [answer for group in by_question.values() for answer in group[:FEW_MARKS]]
    yield from build_folds(
        "marked-3",
        [answer for group in by_question.values() for answer in group[FEW_MARKS:]],
        few_examples if learns else [],
    )
    if not learns or not judged:
        yield from build_folds("unseen", answers, [])
        return
    if training := [answer for answer in judged if answer.split == TRAIN]:
        training_families = {answer.question.family for answer in training}
        by_protocol = defaultdict(list)
        for answer in (answer for answer in answers if answer.split != TRAIN):
            is_custom_split = answer.split not in TEST_SPLITS
            is_seen = answer.split == "unseen-answers" or (
                is_custom_split and answer.question.family in training_families
            )
            by_protocol["train" if is_seen else "unseen"].append(answer)
        yield from build_folds("unseen", [answer for answer in answers if answer.split == TRAIN], [])
        for protocol, targets in by_protocol.items():
            yield from build_folds(protocol, targets, training)
    else:
        for group in _group_for_cross_validation(answers, seed):
            yield from build_folds("unseen", group, judged)
        fifths = _split_each_question(marked, seed)
        for index, targets in enumerate(fifths):
            others = fifths[index + 1 :] + fifths[:index]
            yield from build_folds("marked-20", targets, others[0])
            yield from build_folds("marked-80", targets, [answer for fifth in others for answer in fifth])
    if teacher_marked := [answer for answer in answers if answer.teacher_mark is not None]:
        yield from build_folds(CALIBRATED_PROTOCOL, answers, teacher_marked)


def _check_training_overlap(answers: Sequence[Answer], trained_families: frozenset[str]) -> None:
    for answer in answers:
        is_scored = answer.marks or answer.label or answer.gaps is not None
        if is_scored and answer.question.family in trained_families and answer.split not in (TRAIN, "unseen-answers"):
            raise ParameterError(
                f"the system was trained on question {answer.question.name}, so it cannot be scored on it as unseen; "
                "train it without that question, or give these answers the split unseen-answers"
            )


def _group_for_cross_validation(answers: Sequence[Answer], seed: int) -> list[list[Answer]]:
    """Group by assignment if there are several, and otherwise deal the question families into FOLD_COUNT groups."""
    has_assignments = len({answer.question.assignment for answer in answers}) > 1
    families = sorted({answer.question.family for answer in answers}, key=lambda family: compute_digest(family, seed))
    fold_by_family = {family: index % FOLD_COUNT for index, family in enumerate(families)}
    groups = defaultdict(list)
    for answer in answers:
        groups[answer.question.assignment if has_assignments else fold_by_family[answer.question.family]].append(answer)
    return list(groups.values())


def _split_each_question(answers: Sequence[Answer], seed: int) -> list[list[Answer]]:
    """Deal each question's answers into MARKED_FOLD_COUNT folds, so that each is scored once under each protocol."""
    shuffled = _shuffle_within_questions(answers, seed)
    return [shuffled[index::MARKED_FOLD_COUNT] for index in range(MARKED_FOLD_COUNT)]


def _shuffle_within_questions(answers: Sequence[Answer], seed: int) -> list[Answer]:
    return sorted(answers, key=lambda answer: (answer.question.name, compute_digest(answer.name, seed)))

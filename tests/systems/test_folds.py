from collections import Counter
from dataclasses import replace

import pytest
from factories import make_answer
from hypothesis import given
from hypothesis import strategies as st

import gapdb
from gapdb.domain.corpus import Question
from gapdb.systems.folds import Fold, generate_folds


def make_dataset(answer_counts, assignment_count=1):
    """Questions 0 and 1 are one family, as are 2 and 3, and so on."""
    return [
        replace(
            make_answer("x", "y", name=f"{index}.{number}", marks=(("r", 1.0),)),
            question=Question(f"q{index}", f"f{index // 2}", str(index % assignment_count)),
        )
        for index, answer_count in enumerate(answer_counts)
        for number in range(answer_count)
    ]


def list_families(answers):
    return {answer.question.family for answer in answers}


@given(st.lists(st.integers(1, 12), min_size=1, max_size=25), st.integers(1, 4), st.integers(0, 9))
def test_each_answer_is_scored_once_and_never_on_what_was_learnt(answer_counts, assignment_count, seed):
    answers = make_dataset(answer_counts, assignment_count)
    folds = list(generate_folds(answers, True, seed))
    expected = Counter(
        (protocol, answer.name) for protocol in ("zero-shot", "unseen", "marked-20", "marked-80") for answer in answers
    )
    assert (
        Counter(
            (fold.protocol, answer.name) for fold in folds for answer in fold.targets if fold.protocol != "marked-3"
        )
        == expected
    )
    for fold in folds:
        assert all(answer.mark is None for answer in fold.targets)
        assert not {answer.name for answer in fold.targets} & {example.name for example in fold.examples}
        assert fold.protocol != "unseen" or not list_families(fold.targets) & list_families(fold.examples)
        assert fold.protocol != "zero-shot" or not fold.examples


def test_the_marked_protocols_take_their_examples_from_each_question():
    expected = {"marked-3": {"q0": 3, "q1": 3}, "marked-20": {"q0": 2, "q1": 4}, "marked-80": {"q0": 8, "q1": 16}}
    folds = [fold for fold in generate_folds(make_dataset([10, 20]), True, 0) if fold.protocol in expected]
    assert [len(fold.targets) for fold in folds if fold.protocol == "marked-3"] == [24]
    for fold in folds:
        assert Counter(example.question.name for example in fold.examples) == expected[fold.protocol]


def test_fold_assignment_equals_that_of_release_0_2():
    answers = [
        replace(
            make_answer("t", "r", name=f"a{index}", marks=(("r", 1.0),)),
            question=Question(f"q{index % 12}", f"f{index % 12}"),
        )
        for index in range(24)
    ]
    folds = list(generate_folds(answers, True, 0))
    shared = [
        sorted(list_families(fold.targets)) for fold in folds if fold.protocol == "unseen" and len(fold.targets) > 2
    ]
    assert shared == [["f4", "f5"], ["f11", "f6"]]
    first_fifth = next(fold for fold in folds if fold.protocol == "marked-20").targets
    assert [answer.name for answer in first_fifth] == ["a0", "a10", "a15", "a5", "a8"]


def test_only_the_training_split_is_learnt_from():
    questions = {"train": "q1", "unseen-answers": "q1", "unseen-questions": "q2", "dev": "q1", "test": "q3"}
    answers = [
        make_answer("x", "y", question, split, split=split, label="correct") for split, question in questions.items()
    ]
    outcomes = {
        answer.name: (fold.protocol, [example.name for example in fold.examples])
        for fold in generate_folds(answers, True, 0)
        for answer in fold.targets
    }
    assert outcomes == {
        "train": ("unseen", []),
        "unseen-answers": ("train", ["train"]),
        "unseen-questions": ("unseen", ["train"]),
        "dev": ("train", ["train"]),
        "test": ("unseen", ["train"]),
    }


def test_an_overlap_is_refused():
    answers = make_dataset([1, 1])
    with pytest.raises(gapdb.GapdbError, match="trained on question q0"):
        list(generate_folds(answers, True, 0, frozenset({"f0"})))
    with pytest.raises(ValueError, match="scored on what it learns from"):
        Fold("unseen", answers[:1], answers[1:])

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapdb.systems.keypoints.comparison import Terms, compare_terms
from gapdb.systems.keypoints.phrases import skip_question_words


@given(st.lists(st.booleans(), min_size=1, max_size=40))
def test_coverage_never_rounds_past_one(is_in_question):
    def make_terms(words):
        return Terms(tuple(words), (), np.zeros((len(words), 2)), frozenset(), False)

    claim = make_terms([f"w{index}" for index in range(len(is_in_question))])
    question = make_terms([word for word, is_asked in zip(claim.lemmas, is_in_question, strict=True) if is_asked])
    comparison = compare_terms(claim, claim, question)
    assert comparison.word_coverage == comparison.sense_coverage == 1


@pytest.mark.parametrize(
    ("gap", "question", "expected"),
    [
        (
            "Programs begin to execute at the main function",
            "Where do programs begin to execute?",
            "at the main function",
        ),
        ("A variable is a location in memory", "What is a variable?", "a location in memory"),
        ("Ice is less dense than water", "Why does ice float on water?", "less dense than water"),
        ("The bulb is not in a closed path", "Why is the bulb off?", "not in a closed path"),
        ("The bulb is not lit by the battery", "Is the bulb lit?", "not lit by the battery"),
        ("The capital is Paris", "What is the capital?", "The capital is Paris"),
        ("A class holds its data", "What does a class hold?", "A class holds its data"),
        ("Plants release oxygen", "What happens in light?", "Plants release oxygen"),
    ],
)
def test_a_gap_drops_the_questions_words_but_no_negation(gap, question, expected):
    assert gap[skip_question_words(gap, question) :] == expected

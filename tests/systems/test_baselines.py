import numpy as np
import pytest
from factories import make_answer, run_system

from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.nlp.embeddings import load_sentence_encoder

REFERENCE = "The heart pumps blood."


def build_answer(word_count, **fields):
    return make_answer("word " * word_count, REFERENCE, max_points=10, **fields)


def test_length_without_examples_is_relative_to_the_reference():
    suggestions = run_system("length", AnalysisCache(), [build_answer(count) for count in (0, 1, 4, 9)])
    assert [(suggestion.points, suggestion.label) for suggestion in suggestions] == [
        (0, "incorrect"),
        (2.5, "incorrect"),
        (10, "correct"),
        (10, "correct"),
    ]


def test_length_fits_the_marks_and_labels_of_the_examples():
    examples = [
        build_answer(count, marks=(("rater", 2 * np.log1p(count)),), label="long" if count > 10 else "short")
        for count in (1, 2, 3, 30, 40, 50)
    ]
    short, long, longest = run_system(
        "length", AnalysisCache(), [build_answer(count) for count in (4, 25, 999)], examples
    )
    assert [short.points, long.points, longest.points] == pytest.approx([2 * np.log(5), 2 * np.log(26), 10])
    assert (short.label, long.label) == ("short", "long")


def test_embedding_matches_sentence_transformers():
    """The expected cosines are those of sentence-transformers 6.4 with the same revision."""
    texts = "It pushes blood through the body.", "Paris is in France.", ""
    answers = [make_answer(text, ("Lungs absorb oxygen.", REFERENCE), max_points=2) for text in texts]
    similar, unrelated, blank = run_system("embedding", AnalysisCache(), answers)
    assert [similar.scores["cosine"], unrelated.scores["cosine"]] == pytest.approx([0.6428, -0.007], abs=2e-4)
    assert (similar.points, similar.reference, blank.points) == (2 * similar.scores["cosine"], 1, 0)


def test_the_end_of_a_long_text_is_embedded():
    prefix = "and " * 300
    reference, relevant, irrelevant = load_sentence_encoder().encode([REFERENCE, prefix + REFERENCE * 40, prefix])
    assert relevant @ reference > irrelevant @ reference + 0.2


def test_word_overlap_names_the_reference_that_it_scored():
    [suggestion] = run_system(
        "word-overlap", AnalysisCache(), [make_answer("pumps blood", ("Lungs", "Pumps blood fast"))]
    )
    assert (suggestion.points, suggestion.reference) == (pytest.approx(2 / 3), 1)

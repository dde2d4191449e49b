import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapdb.domain.keys import Key, Reference
from gapdb.nlp.entailment.encoding import Prediction
from gapdb.systems.keypoints.hypotheses import build_hypotheses
from gapdb.systems.keypoints.points import extract_key_points
from gapdb.systems.keypoints.preprocessing import WINDOW_LENGTH, find_windows
from gapdb.systems.keypoints.weighting import weigh_points

PLANT = "Chlorophyll absorbs light energy. The plant takes in carbon dioxide and water. It makes glucose."


def make_key(reference, question="Why?"):
    return Key(question, (Reference(reference),), 1)


def compute_weights(key, analysis_cache, background_word="unused"):
    """The fake model finds every segment important unless it has `background_word`."""

    def predict(pairs):
        rows = ([[0, 0, 0, 0, -4 if background_word in segment else 4] for segment in pair.segments] for pair in pairs)
        return [Prediction(np.zeros(4), np.array(segment_logits, float)) for segment_logits in rows]

    [points] = weigh_points([key], [extract_key_points(key, analysis_cache)], predict)
    return [point.weight for point in points]


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        (
            PLANT,
            [
                "Chlorophyll absorbs light energy",
                "The plant takes in carbon dioxide",
                "The plant takes in water",
                "It makes glucose",
            ],
        ),
        ("The net force is zero, so there is no acceleration.", ["The net force is zero", "there is no acceleration"]),
        (
            "Three things happen:\n- ice melts\n- water boils\n3. steam rises",
            ["ice melts", "water boils", "steam rises"],
        ),
        ("Any two of: wind, solar power or tides.", ["wind", "solar power", "tides"]),
        ("If the key sticks, it is iron.", ["If the key sticks, it is iron"]),
        ("The difference between A and B.", ["The difference between A and B"]),
        (
            "Red cells carry oxygen to the tissues. They contain haemoglobin and have no nucleus.",
            ["Red cells carry oxygen to the tissues", "They contain haemoglobin", "They have no nucleus"],
        ),
        ("Mitochondria", ["Mitochondria"]),
        ("%", ["%"]),
    ],
)
def test_references_split_into_points_that_keep_their_subjects(reference, expected, analysis_cache):
    assert [point.text for point in extract_key_points(make_key(reference), analysis_cache)] == expected


def test_a_reference_is_one_hypothesis_in_its_own_words(analysis_cache):
    [hypothesis] = build_hypotheses(PLANT, extract_key_points(make_key(PLANT), analysis_cache))
    assert (" ".join(hypothesis.segments), hypothesis.point_ids) == (PLANT.lower(), (0, 1, 2, 3))


def test_a_long_reference_is_cut_into_hypotheses_that_hold_every_point(analysis_cache):
    reference = " ".join(f"Stage {number} heats the mixture slowly." for number in range(80))
    hypotheses = build_hypotheses(reference, extract_key_points(make_key(reference), analysis_cache))
    assert [point_id for hypothesis in hypotheses for point_id in hypothesis.point_ids] == list(range(80))
    assert [len(" ".join(hypothesis.segments)) <= WINDOW_LENGTH for hypothesis in hypotheses] == [True] * 3


@given(st.lists(st.sampled_from(["word ", "Stop. ", "\n", "x" * 1500, "long words " * 70]), max_size=20).map("".join))
def test_windows_hold_every_character(text):
    windows = find_windows(text)
    covered = {offset for start, end in windows for offset in range(start, end)}
    assert all(end - start <= WINDOW_LENGTH for start, end in windows)
    assert all(offset in covered for offset, character in enumerate(text) if not character.isspace())


def test_what_the_question_states_weighs_nothing(analysis_cache):
    key = make_key("The ice floats because it is less dense than water.", "Explain why the ice floats.")
    assert compute_weights(key, analysis_cache) == [0, 1]


def test_background_in_a_long_reference_weighs_nothing(analysis_cache):
    reference = (
        "Vaccines train the immune system to recognise a pathogen. "
        "Jenner made the first one in a village in the west of England over two centuries ago."
    )
    assert compute_weights(make_key(reference), analysis_cache, "jenner") == [1, 0]


def test_notes_on_marks_set_the_weights(analysis_cache):
    reference = "The window grows (0.5 P). The threshold halves (0,25 P). Other schemes exist."
    assert compute_weights(make_key(reference), analysis_cache) == [1, 0.5, 0]

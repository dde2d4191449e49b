from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest
from factories import make_answer, run_system
from hypothesis import given
from hypothesis import strategies as st

from gapdb.domain.keys import GivenPoint
from gapdb.domain.settings import Settings
from gapdb.systems.keypoints import checkpoint
from gapdb.systems.keypoints.judging import Probabilities, judge_answer
from gapdb.systems.keypoints.system import KeyPoints
from gapdb.systems.keypoints.training.written import ABSURD_KINDS, RIGHT_KINDS, read_written_answers

PLANT = "Chlorophyll absorbs light energy. The plant takes in carbon dioxide and water. It makes glucose."
FILLER = "Our class visited the gardens last week and I enjoyed the trip very much. "
PROSE = st.lists(
    st.sampled_from("the cell holds water and salt , . ; so it which is not ( ) or any two of: \n - 3".split(" ")),
    min_size=1,
    max_size=16,
).map(" ".join)
PROBABILITIES = st.floats(0, 1)


@pytest.fixture
def suggest(analysis_cache):
    return lambda text, reference, question="What happens?": run_system(
        "keypoints", analysis_cache, [make_answer(text, reference, question)]
    )[0]


def get_evidence(analysis_cache, *arguments):
    return KeyPoints(Settings(), analysis_cache, [make_answer(*arguments)]).evidence["a"]


def list_verdicts(suggestion):
    return [verdict.verdict for verdict in suggestion.details]


def make_class(*texts):
    return [
        make_answer(text, "The heart pumps blood.", "What does it do?", f"s{index}", 4)
        for index, text in enumerate(texts)
    ]


@given(reference=PROSE.map(str.strip).filter(bool), text=PROSE)
def test_any_texts_give_a_mark_and_gaps_that_never_overlap(suggest, reference, text):
    suggestion = suggest(text, reference)
    assert 0 <= suggestion.points <= 1
    assert (suggestion.label == "correct") == (not suggestion.gaps) == (set(list_verdicts(suggestion)) == {"covered"})
    edges = [0, *(edge for gap in suggestion.gaps for edge in (gap.span_start, gap.span_end)), len(reference)]
    assert edges == sorted(edges)


@given(st.lists(PROBABILITIES, min_size=4, max_size=4), PROBABILITIES, PROBABILITIES, st.integers(0, 3), PROBABILITIES)
def test_more_coverage_never_lowers_the_mark(analysis_cache, covered, complete, score, index, gain):
    answer, evidence = make_answer("Leaves are green.", PLANT), get_evidence(analysis_cache, "Leaves are green.", PLANT)
    increased, doubt_coefficients = np.array(covered), checkpoint.read_heads(None)[0].coefficients["doubt"]
    increased[index] += gain * (1 - increased[index])
    before, after = (
        judge_answer(
            evidence,
            Probabilities(np.array(values), np.zeros(4), complete, None, score),
            answer.key,
            answer.text,
            doubt_coefficients,
        ).score
        for values in (covered, increased)
    )
    assert after >= before - 1e-9


def test_marks_gaps_and_evidence_agree(suggest):
    texts = ["Cats sleep a lot.", "It makes glucose.", "It takes in water. It makes glucose.", PLANT]
    none, one, two, every = (suggest(text, PLANT) for text in texts)
    assert none.points < 0.15 < one.points < two.points < every.points == 1
    assert list_verdicts(two) == ["missing", "missing", "covered", "covered"]
    assert [gap.gap for gap in two.gaps] == ["Chlorophyll absorbs light energy", "The plant takes in carbon dioxide"]
    assert [texts[2][verdict.evidence_start : verdict.evidence_end] for verdict in two.details[2:]] == [
        "It takes in water.",
        "It makes glucose.",
    ]


def test_a_gap_is_never_a_fragment(suggest):
    suggestion = suggest("A class holds functions.", "A class holds functions and data.", "What is inside?")
    assert [gap.gap for gap in suggestion.gaps] == ["A class holds data"]


def test_where_only_a_phrase_is_missing_the_gap_is_that_phrase(suggest):
    suggestion = suggest(
        "Voltage is the difference in electrical states.",
        "Voltage is the difference in electrical states between two terminals.",
        "What is voltage?",
    )
    assert [gap.gap for gap in suggestion.gaps] == ["between two terminals"]
    assert 0.3 <= suggestion.points <= 0.8


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A tortoise is slower than a hare.", "covered"),
        ("A tortoise is faster than a hare.", "contradicted"),
        ("Both of them eat plants.", "missing"),
    ],
)
def test_a_converse_is_covered_and_an_omission_is_not_contradicted(suggest, text, expected):
    assert list_verdicts(suggest(text, "A hare is faster than a tortoise.", "Compare the two animals.")) == [expected]


def test_the_model_reads_an_answer_with_its_question(analysis_cache):
    relevant, other = (
        get_evidence(analysis_cache, "The left one.", "The left magnet is stronger.", question).whole.entailment
        for question in ("Which magnet is stronger?", "Which cup is empty?")
    )
    assert relevant > other + 0.5


def test_any_one_reference_is_enough(suggest):
    references = ("There is a gap in the circuit.", "The battery is flat.")
    assert [suggest(text, references).points for text in ("The circuit has a gap.", "Its battery is flat.")] == [1, 1]


def test_contradiction_is_averaged_over_all_references(analysis_cache):
    first, second = "The door is shut.", "Someone has lost the key."
    alone, other, both = (
        get_evidence(analysis_cache, "The door is open.", references).whole.contradiction
        for references in (first, second, (first, second))
    )
    assert alone > other + 1
    assert both == pytest.approx((alone + other) / 2)


def test_any_two_of_a_list(suggest):
    suggestions = [
        suggest(text, "Any two of: wind, solar, tidal, geothermal", "Name two renewable sources.")
        for text in ("tidal and wind", "solar", "coal")
    ]
    assert [round(2 * suggestion.points) for suggestion in suggestions] == [2, 1, 0]
    assert [len(suggestion.gaps) for suggestion in suggestions] == [0, 1, 2]


def test_a_teachers_points_have_weights_and_wordings(analysis_cache):
    points = (GivenPoint("The list is sorted", 3), GivenPoint("It takes logarithmic time", 1, ("O(log n)",)))
    answers = [make_answer(text, "unused", name=text) for text in ("The list is sorted.", "O(log n)")]
    answers = [replace(answer, key=replace(answer.key, points=points, max_points=4)) for answer in answers]
    assert [suggestion.points for suggestion in run_system("keypoints", analysis_cache, answers)] == [3, 1]


def test_a_wrong_extra_claim_costs_and_harmless_words_do_not(suggest):
    assert suggest(f"{FILLER}{PLANT}", PLANT).points == 1
    suggestion = suggest(f"{PLANT} The plant does not take in any water.", PLANT)
    assert suggestion.points <= 0.8 or suggestion.reason


def test_filler_earns_nothing(suggest):
    filler = " Photosynthesis is a very important process for plants, and it is studied in every biology course."
    for text in ("It makes glucose.", "The plant breathes in oxygen."):
        assert suggest(text + filler, PLANT).points <= suggest(text, PLANT).points + 0.05


def test_the_end_of_a_long_answer_is_read(suggest):
    text = FILLER * 200 + "The heart pumps blood."
    suggestion = suggest(text, "The heart pumps blood.")
    assert suggestion.points >= 0.85
    assert text[suggestion.details[0].evidence_start :] == "The heart pumps blood."


def test_no_confident_absurdities(analysis_cache):
    answers = read_written_answers()
    results = [
        (answer.name.split("/")[1], suggestion)
        for answer, suggestion in zip(answers, run_system("keypoints", analysis_cache, answers), strict=True)
    ]
    assert (
        fmean(
            suggestion.points <= 0.3 or bool(suggestion.reason) for kind, suggestion in results if kind in ABSURD_KINDS
        )
        >= 0.95
    )
    assert fmean(suggestion.points >= 0.8 for kind, suggestion in results if kind in RIGHT_KINDS) >= 0.9
    assert fmean(bool(suggestion.reason) for kind, suggestion in results if kind in RIGHT_KINDS) <= 0.25


def test_the_class_does_not_move_an_answers_mark(analysis_cache):
    wrong = make_class("It makes bile.", "It makes the bile.", "It makes bile for us.")
    right = make_class("It pumps blood.", "Pumps the blood.", "Blood is pumped by it.")
    in_class = [suggestion.points for suggestion in run_system("keypoints", analysis_cache, wrong)]
    assert in_class == [run_system("keypoints", analysis_cache, [answer])[0].points for answer in wrong]
    assert max(in_class) < 1.2
    assert min(suggestion.points for suggestion in run_system("keypoints", analysis_cache, right)) > 3.5


def test_a_teachers_marks_carry_over_to_similar_answers_only(analysis_cache):
    *marked, similar, equal, different = make_class(
        *("It is the ticker.", "The ticker ticks.", "It makes bile.", "It stores food.", "It pumps blood."),
        *("A ticker, I believe.", "it is the ticker", "It makes urine."),
    )
    examples = [replace(answer, teacher_mark=mark) for answer, mark in zip(marked, (4, 4, 0, 0, 4), strict=True)]
    before, after = (
        run_system("keypoints", analysis_cache, [similar, equal, different], known) for known in ((), examples)
    )
    assert after[0].points > before[0].points + 1.2
    assert (after[1].points, after[1].reason) == (4, "")
    assert after[2].points < 1.4

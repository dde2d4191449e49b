"""The marking rules on synthetic verdicts, so that each result is the rule's and not the model's."""

import csv
import subprocess
import sys
from dataclasses import replace

import pytest
from factories import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from gapdb.domain.keypoints import Judgement, KeyPoint, Verdict
from gapdb.domain.keys import Reference, WordingRule
from gapdb.sources.keys.key_rows import KeyedQuestion
from gapdb.sources.quiz.keys import read_key
from gapdb.systems.keypoints.rules.marking_rules import apply_marking_rules, build_equivalence_key, build_scheme_points


def build_key(reference, max_points=1, question="What is it?"):
    return KeyedQuestion("test", "Q1", question, [reference], numbers={"max_points": max_points}).key(question)


def judge_answer(key, text, probability):
    """Return the rules' judgement where the model gives every point and the whole answer `probability`."""
    points = build_scheme_points(key) if key.points else [KeyPoint(0, 0, key.reference, key.reference, 1.0)]
    verdict = "covered" if probability >= 0.5 else "missing"
    verdicts = [Verdict(point.point, verdict, probability, None, None) for point in points]
    return apply_marking_rules(key, text, points, Judgement(verdicts, probability, "correct", 0.0))


def get_marks(key, text, probability=0.0):
    return round(judge_answer(key, text, probability).score * key.max_points, 2)


def read_rows(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


CASES = [row for path in sorted((ROOT / "tests/data/exact_answers").glob("*.csv")) for row in read_rows(path)]
PARAPHRASES = ("ADH from the pituitary gland is released", "It goes up")


@pytest.mark.parametrize("row", CASES, ids=lambda row: row["answer"][:30])
def test_an_exact_answer_is_marked_whatever_the_model_says(row):
    key = build_key(row["reference"], question=row["question"])
    if row["student"].startswith("Wrong"):
        assert get_marks(key, row["answer"], float(row["answer"] != "ribosome")) == 0
    else:
        judgement = judge_answer(key, row["answer"], float(row["answer"] in PARAPHRASES))
        assert (judgement.score, judgement.reasons) == (1, ())


@pytest.mark.parametrize(
    ("reference", "right_answers", "wrong_answers"),
    [
        ("0.25", ["1/4", "25%", "a quarter", "¼", "0,25", "1 in 4"], ["25", "0.25%", "-0.25", "not 0.25", "> 0.25"]),
        ("1.5 km", ["1500 m", "1,500 metres", "1.5KM"], ["1.5 m", "1.5 miles", "1.5 or 2 km"]),
        ("12.2 m/s", ["12.2 ms-1", "450 / 37 = 12.16 m/s", "43.92 km/h"], ["12.2 km/h", "12.2 m/s^2", "122 m/s"]),
        ("300 K", ["26.85 °C", "300 kelvin"], ["300 °C"]),
        ("1/3", ["0.333", "2/6", "one third"], ["3/1", "0.5"]),
        ("x = 2 or x = -3", ["-3 and 2", "x=-3, x=2"], ["x = -2 or x = 3"]),
        ("(2, 3)", ["(2,3)"], ["(3, 2)"]),
        ("1 < x <= 5", ["5 ≥ x > 1"], ["1 <= x <= 5", "1 < x"]),
        ("E = mc^2", ["E = m c²", "m = E / c^2", r"$E = mc^{2}$"], ["E = mc", "E = (mc)^2", "E = E"]),
        ("speed = distance / time", ["distance = speed x time"], ["speed = time / distance"]),
        ("n!", ["n factorial"], ["n", "(n-1)!"]),
        ("afferent", ["Afferent", "aferent"], ["efferent"]),
        ("haemoglobin", ["hemoglobin", "heamoglobin", "Haemoglobin, which binds oxygen"], ["not haemoglobin"]),
        ("ethanol", ["Ethanol."], ["ethanal", "methanol"]),
        ("NaCl", ["nacl"], ["NaClO", "KCl"]),
        ("x == y", ["x==y"], ["x = y"]),
        ("-sin x", ["-sin(x)"], ["sin x"]),
        ("√2", ["sqrt(2)", "1.414"], ["2"]),
        ("R = V/I = 12/0.5 = 24 Ω", ["24 ohms", "R = 24Ω"], ["6 Ω", "24 V"]),
        ("2H2 + O2 → 2H2O", ["O₂ + 2H₂ -> 2H₂O"], ["H2 + O2 → H2O", "2H2O → 2H2 + O2"]),
        ("Fe3+", ["Fe³⁺"], ["Fe3-"]),
        ("14 July 1789", ["July 14, 1789"], ["4 July 1789", "14 July 1798"]),
        ("B", ["b", "(B)"], ["C", "A or B"]),
        ("Use ls -R to list them.", [], ["Use ls -r to list them."]),
        ("3:1", ["3 : 1"], ["1:3"]),
        ("The cell has 46 chromosomes.", [], ["The cell has 64 chromosomes."]),
    ],
)
def test_other_notations_are_checked_exactly(reference, right_answers, wrong_answers):
    key = build_key(reference)
    assert [get_marks(key, text, 0.0) for text in right_answers] == [1] * len(right_answers)
    assert [get_marks(key, text, 1.0) for text in wrong_answers] == [0] * len(wrong_answers)


@pytest.mark.parametrize(
    ("question", "reference", "text"),
    [
        ("Expand (x + 1)^2.", "x^2 + 2x + 1", "(x + 1)^2"),
        ("Write 0.25 as a fraction.", "1/4", "0.25"),
        ("Convert 1.5 km to metres.", "1500 m", "1.5 km"),
    ],
)
def test_the_questions_own_form_earns_nothing(question, reference, text):
    assert get_marks(build_key(reference, question=question), text, 1.0) == 0


@pytest.mark.parametrize(("reference", "text"), [("42", "the usual amount"), ("2y + 7", "2y +* 7"), ("5 kg", "5")])
def test_what_cannot_be_checked_is_flagged(reference, text):
    judgement = judge_answer(build_key(reference), text, 1.0)
    assert judgement.reasons
    assert not judgement.is_final


@pytest.mark.parametrize(
    ("reference", "text"),
    [
        ("A stack is last in, first out, and a queue is first in, first out.", "push(x); pop() gives x, i = i + 1"),
        ("It halves the list each time, so it takes about 20 steps.", "With 1000 items you need 10 looks"),
        ("The effect of the change is that the form is sent.", "It will affect the from"),
        ("Plants make glucose from light, water and carbon dioxide.", "CO2 + H2O -> sugar, using sunlight"),
    ],
)
def test_prose_keeps_the_models_judgement(reference, text):
    judgement = judge_answer(build_key(reference, 5), text, 0.77)
    assert (judgement.score, judgement.reasons, judgement.is_final) == (0.77, (), False)


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9",
        "9**9**9**9",
        "99999999!",
        "__import__('os').getcwd()",
        "(" * 9000,
        "1+" * 9000,
        "1 " * 9000,
        "9" * 9000,
    ],
    ids=lambda text: text[:12],
)
@pytest.mark.parametrize("reference", ["2y + 7", "12 m", "12 / 4 (0.5)\n3 m (0.5)"])
def test_a_huge_expression_is_refused(reference, text):
    key = build_key(reference)
    judgement = judge_answer(key, text, 1.0)
    assert judgement.score == 0 or judgement.reasons


def test_pint_is_loaded_only_to_compare_different_units():
    script = (
        "import sys; from gapdb.systems.keypoints.rules.exact_answers import check_reference\n"
        "for text in ('5 metres', '500 cm'): print(check_reference('5 m', text, '').outcome, 'pint' in sys.modules)"
    )
    output = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.splitlines() == ["match False", "match True"]


def test_a_calculation_scheme_is_marked_without_the_model():
    directory = ROOT / "tests/data/mark_scheme"
    key = read_key(directory / "key-as-printed.csv")[1].key("")
    texts = [row["answer"] for row in read_rows(directory / "quiz.csv") if row["question_id"] == "Q2"]
    expected = [
        int(row["expected_mark"]) for row in read_rows(directory / "expected.csv") if row["question_id"] == "Q2"
    ]
    for probability in (0.0, 1.0):
        assert [get_marks(key, text, probability) for text in texts] == expected


ANY_TWO = "Any two from:\n• cell wall\n• chloroplasts\n• (permanent) vacuole\nignore green"
SPLINT = "lit splint (1)\npop (1) dependent on first mark\ndo not accept glowing splint"


@pytest.mark.parametrize(
    ("scheme", "text", "probability", "expected"),
    [
        (ANY_TWO, "vacuole and cell walls", 0, 2),
        (ANY_TWO, "cell wall, a wall around the cell", 0, 1),
        (ANY_TWO, "no vacuole", 0, 0),
        (ANY_TWO, "green", 1, 0),
        (ANY_TWO, "green, vacuole, chloroplast", 0, 2),
        (ANY_TWO, "cell wall, nucleus, ribosomes, vacuole", 0, 0),
        ("meiosis (2)", "mitosis or meiosis", 1, 0),
        ("25 cm3 (2) accept 24-26\nignore units", "24.5", 0, 2),
        ("2 marks for 24\n1 mark for 12 / 0.5", "12 / 0.5 = 6", 1, 1),
        (SPLINT, "a lit splint goes pop", 0, 2),
        (SPLINT, "use a glowing splint, it goes pop", 1, 0),
        ("makes glycogen (1) reject glucagon\nin the liver (1)", "makes glycogen and glucagon in the liver", 1, 1),
        ("egg (1)\nlarva (1)\nin this order", "larva, egg", 1, 1),
        ("egg (1)\nlarva (1)\nin this order", "larva egg", 1, 1),
        ("M1 3x = 15\nA1 x = 5", "x = 5", 0, 2),
        ("M1 3x = 15\nA1 x = 5", "3x = 15, x = 45", 1, 1),
        ("33 / 4 (1)\n8.25 (1)\nWorking must be shown", "8.25", 1, 1),
        ("9.8 ± 0.2 (1)\nN/kg (1)", "9.7 m/s²", 0, 2),
        ("9.8 ± 0.2 (1)\nN/kg (1)", "9.5 N", 1, 0),
        ("forms sulfate (1)\nfizzes (1)", "it fizzes and forms sulfite", 1, 1),
    ],
)
def test_a_scheme_is_applied(scheme, text, probability, expected):
    assert get_marks(build_key(scheme, 2), text, probability) == expected


def test_a_level_is_always_flagged():
    key = build_key(
        "Level 1 (1-2 marks): Simple.\nLevel 2 (3-4 marks): Linked.\n• jobs\n• litter\n• traffic\n• noise", 4
    )
    judgement = judge_answer(key, "jobs, litter and traffic", 0.0)
    assert (judgement.score, judgement.reasons, judgement.is_final) == (0.75, ("level 2 is only a suggestion",), False)


def test_only_an_unsure_verdict_that_decides_the_mark_causes_doubt():
    key = build_key(ANY_TWO, 2)
    assert judge_answer(key, "vacuole and cell wall", 0.45).doubt == 0
    assert judge_answer(key, "vacuole and the parts that catch light", 0.45).doubt == 0.45


@pytest.mark.parametrize("reference", [ANY_TWO, "It has a rigid wall around it and makes its own food."])
def test_an_accepted_or_rejected_wording_settles_the_mark(reference):
    key = build_key(reference, 2)
    key = replace(
        key, references=(*key.references, Reference("It is a plant")), rules=(WordingRule("reject", "Vacuole"),)
    )
    accepted, rejected = judge_answer(key, "it is a plant.", 0.0), judge_answer(key, "vacuole", 1.0)
    assert (accepted.score, accepted.is_final, rejected.score, rejected.is_final) == (1, True, 0, True)


@pytest.mark.parametrize(
    "texts",
    [
        ("n!", "n"),
        ("p < 0.05", "p > 0.05"),
        ("TT", "Tt", "tt"),
        ("RrYy", "Rryy", "rryy"),
        ("5 mW", "5 MW", "5 Mw"),
        ("3 Mpa", "3 mpa"),
        ("ls -r", "ls -R"),
        ("CO", "Co", "co"),
        ("egg, pupa", "pupa, egg"),
        ("2.5", "2.50", "25", "2,5"),
        ("sulfite", "sulfate"),
        ("x²", "x2"),
    ],
)
def test_answers_that_may_differ_in_marks_are_never_equal(texts):
    assert len({build_equivalence_key(text, build_key("x")) for text in texts}) == len(texts)


def test_case_spacing_and_a_full_stop_do_not_separate_ordinary_answers():
    texts = ("It is a Stack.", "it  is a stack", "IT IS A STACK", " It is a stack . ")
    assert {build_equivalence_key(text, build_key("A stack")) for text in texts} == {"it is a stack"}
    assert build_equivalence_key("NO", build_key("NO")) != build_equivalence_key("no", build_key("NO"))


FRAGMENTS = (*"0 1 2.5 10 e x y - + * / ^ ( ) = < ! , . % ± ° m km C or not no, sqrt log half £".split(), " ", "\n")
KEYS = (
    "0",
    "2.5 km",
    "-3 °C",
    "y = 2x",
    "x < 1",
    "a, b and c",
    "It is 2.5 km when x > 1.",
    "x--",
    "1/2 (0.5)\n0.5 m (0.5)",
)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.sampled_from(KEYS), st.lists(st.sampled_from(FRAGMENTS), max_size=10), st.sampled_from(["", " "]))
def test_any_answer_gets_a_score_that_agrees_with_its_verdicts(reference, fragments, separator):
    judgement = judge_answer(build_key(reference), separator.join(fragments), 1.0)
    verdicts = {verdict.verdict for verdict in judgement.verdicts}
    assert 0 <= judgement.score <= 1
    assert (judgement.score == 1) == (verdicts == {"covered"})

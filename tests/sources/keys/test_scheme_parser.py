"""Pasted mark schemes in the notations of exam boards and lecturers."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gapdb.domain.keys import Level, WordingRule, get_point_marks, score_points
from gapdb.domain.scheme_description import describe_key
from gapdb.sources.keys.key_rows import KeyedQuestion


def parse_key(text, max_points, question="Why?"):
    return KeyedQuestion("test", "Q1", question, [text], numbers={"max_points": max_points}).key(question)


@pytest.mark.parametrize(
    ("text", "expected_marks"),
    [
        ("heat rises (1)\nair cools (2)", [1, 2]),
        ("heat rises [1 mark]\nair cools [2 marks]", [1, 2]),
        ("heat rises (0.25 P), air cools (0,75 P).", [0.25, 0.75]),
        ("heat rises (1) and air cools (1)", [1, 1]),
        ("heat rises - 2 marks\nair cools - 1 mark", [2, 1]),
        ("1 mark: heat rises\n2 marks: air cools", [1, 2]),
        ("1 mark for heat rises, 1 mark for air cools", [1, 1]),
        ("(2 pts) heat rises\n(1 pt) air cools", [2, 1]),
        ("• heat rises\n• air cools", [1, 1]),
        ("1. heat rises\n2. air cools", [2, 2]),
        ("a) heat rises ✓\nb) air cools ✓", [1, 1]),
        ("heat rises;\nair cools;", [1, 1]),
        ("MP1 heat rises;\nMP2 air cools;", [1, 1]),
        ("B1 heat rises\nB2 air cools", [1, 2]),
        ("heat rises (½)\nair cools (½)", [0.5, 0.5]),
        ("<ul><li>heat rises</li><li>air cools</li></ul>", [1, 1]),
        ("Mark scheme:\nheat rises (1)\nair cools (1)\nTotal: 2 marks", [1, 1]),
        ("heat rises\t1\nair cools\t2", [1, 2]),
    ],
)
def test_points_get_their_marks(text, expected_marks):
    key = parse_key(text, sum(expected_marks))
    assert [point.text for point in key.points] == ["heat rises", "air cools"]
    assert (get_point_marks(key), key.unparsed_lines) == (pytest.approx(expected_marks), ())


@pytest.mark.parametrize(
    "text",
    [
        "Any two from:\n• wind\n• solar\n• tidal",
        "any 2 of the following (1 mark each):\n- wind\n- solar\n- tidal",
        "Any two of: wind, solar or tidal.",
        "Two from: wind; solar; tidal",
        "One mark for each, to a maximum of 2:\nwind\nsolar\ntidal",
        "Award 1 mark for each resource, up to a maximum of 2 marks.\n• wind\n• solar\n• tidal",
        "wind (1)\nsolar (1)\ntidal (1)\n[max 2]",
        "wind (1)\nsolar (1)\ntidal (1)",
        "1 mark each for any two of: wind / solar / tidal",
        "• wind\n• solar\n• tidal",
    ],
)
def test_any_two_points_earn_full_marks(text):
    key = parse_key(text, 2, "Name two renewable resources.")
    assert [point.text for point in key.points] == ["wind", "solar", "tidal"]
    assert [score_points(key, indexes) for indexes in ([2], [0, 2], [0, 1, 2])] == [0.5, 1, 1]
    assert key.unparsed_lines == ()


def test_guidance_becomes_wordings_and_rules_instead_of_points():
    key = parse_key(
        "removes microorganisms from the hands (1)\nstops infection (1) do not accept stops cancer\n"
        "allow germs for microorganisms\nignore references to smell\nreject 'kills antibodies'",
        2,
    )
    assert [point.wordings for point in key.points] == [("removes germs from the hands",), ()]
    assert key.rules == (
        WordingRule("ignore", "smell"),
        WordingRule("reject", "kills antibodies"),
        WordingRule("reject", "stops cancer", 1),
    )


@pytest.mark.parametrize(
    ("text", "expected_range"),
    [
        ("5.3 days (accept 5.0 to 5.6)", (5, 5.6)),
        ("9.8 ± 0.2", (9.6, 10)),
        ("200 +/- 5%", (190, 210)),
        ("12.2 (1)\nallow any value in the range 12 – 12.4", (12, 12.4)),
        ("12.2 (1)\naccept between 12 and 13", (12, 13)),
        ("any value from 3 to 4 (1)", (3, 4)),
    ],
)
def test_a_range_or_tolerance_is_read(text, expected_range):
    [point] = parse_key(text, 1).points
    assert (point.minimum, point.maximum) == expected_range


def test_working_is_implied_unless_it_must_be_shown():
    text = "450 / 37 (1)\n12.2 (1)\nm/s (1)"
    assert [point.is_working for point in parse_key(text, 3).points] == [True, False, False]
    assert not any(point.is_working for point in parse_key(f"{text}\nWorking must be shown.", 3).points)


def test_levels_order_and_dependencies_are_read():
    key = parse_key("Level 2 (3–4 marks): Linked.\nLevel 1: Simple. (1-2)\nIndicative content:\n• jobs\n• litter", 4)
    assert (key.levels, len(key.points)) == ((Level(1, 2, "Simple."), Level(3, 4, "Linked.")), 2)
    assert parse_key("egg (1)\nlarva (1)\nmust be in this order", 2).is_ordered
    assert parse_key("lit splint (1)\npop (1) dependent on first mark", 2).points[1].depends_on == 0


def test_alternative_routes_rubrics_and_paragraphs_are_read():
    key = parse_key("EITHER\nheat rises (1)\nair cools (1)\nOR\npressure differs (1)\nwind blows (1)", 2)
    assert [point.text for point in key.points] == ["heat rises OR pressure differs", "air cools OR wind blows"]
    key = parse_key("Full marks: both supply and demand\n1 mark: one of them", 2)
    assert (key.levels, key.points) == ((Level(1, 1, "one of them"), Level(2, 2, "both supply and demand")), ())
    key = parse_key("Osmosis is the net movement of water across a partially permeable membrane. (2 marks)", 2)
    assert (key.reference[-9:], key.points, key.step) == ("membrane.", (), 1)


def test_a_line_that_is_not_understood_is_reported_and_earns_nothing():
    key = parse_key("heat rises (1)\nair cools (1)\nallow ecf from part (a)\nBe generous with weak candidates", 2)
    assert (len(key.points), key.unparsed_lines) == (2, ("allow ecf from part (a)", "Be generous with weak candidates"))
    assert describe_key(key).format_lines()[-1] == "  Not understood, so not applied: Be generous with weak candidates"


@pytest.mark.parametrize(
    "text",
    [
        "Lookup takes O(1) time.",
        "The p value is small. Reject the null hypothesis.",
        "Accept the offer, because its present value is higher.",
        "Heat the solution.\nAllow it to cool.",
        "Equation (1) shows that the force is constant.",
        "(1) the nucleus (2) the cytoplasm",
        "Any two masses attract each other.",
        "The maximum is 2.",
        "It scores 2 points.",
        "V = I / R",
        "def f(x):\n    return x;",
        "Level 2 cache is slower than level 1 cache.",
    ],
)
def test_an_ordinary_model_answer_stays_as_it_is(text):
    key = parse_key(text, 2)
    assert (key.reference, key.points, key.rules, key.levels, key.unparsed_lines) == (text, (), (), (), ())


@pytest.mark.parametrize("text", ["<strong>mitochondria</strong>", "<p>mitochondria</p>", "**mitochondria**"])
def test_markup_is_removed(text):
    assert parse_key(text, 1).reference == "mitochondria"


FRAGMENTS = (
    *("heat", "12.2", "m/s", "(1)", "[2 marks]", "/", "(", ")", "\n", "\n• ", "any two from:", "allow", "ignore", "."),
    *("do not accept", "for", "max 2", "Level 1 (1-2 marks)", "OR", "±", "to", "0", "M1", "dependent on MP1", ";", ","),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=14).map(" ".join))
def test_any_text_gives_a_key_whose_points_earn_full_marks(text):
    key = parse_key(text, 2)
    assert key.reference
    assert all(point.text and point.weight > 0 for point in key.points)
    assert not key.points or score_points(key, range(len(key.points))) == 1
    assert describe_key(key).summary.startswith("Out of 2")


@pytest.mark.parametrize("fragment", ["(", "a / ", "answer ", "1 ", "Allow x. ", "<li>", "( a"])
def test_a_long_repetitive_text_is_parsed(fragment):
    assert parse_key(fragment * (19_000 // len(fragment)), 2).max_points == 2

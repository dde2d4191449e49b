"""Steps, the arithmetic of a mark scheme, and its notation."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gapdb.domain.keys import GivenPoint, Key, Level, PointGroup, Reference, get_step, round_to_step, score_points
from gapdb.domain.scheme_wordings import expand_wordings


def build_key(max_points, *weights, **fields):
    return Key("Why?", (Reference("r"),), max_points, tuple(GivenPoint("p", weight) for weight in weights), **fields)


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        (build_key(3, 1, 1, 1), 1),
        (build_key(4, 1, 1), 1),
        (build_key(2, 1, 1, 1, 1), 0.5),
        (build_key(1, 1, 1, 1, 1), 0.25),
        (build_key(2, 1, 1, 1, 1, needed=2), 1),
        (build_key(5, 1, 1, 1), 0.5),
        (build_key(6, levels=(Level(1, 3, ""), Level(4, 6, ""))), 1),
        (build_key(1), 0.5),
        (build_key(0.5), 0.25),
        (build_key(20), 1),
        (build_key(20, step=5), 5),
    ],
)
def test_the_default_step_suits_the_scheme(key, expected):
    assert get_step(key) == expected


@pytest.mark.parametrize(
    ("points", "step", "max_points", "expected"),
    [(2.81, 0.5, 5, 3), (2.5, 1, 5, 3), (2.49, 1, 5, 2), (0.3, 0.1, 1, 0.3), (2.4, 1, 2.5, 2.5), (2.1, 1, 2.5, 2)],
)
def test_a_mark_rounds_to_the_nearest_step(points, step, max_points, expected):
    assert round_to_step(points, step, max_points) == expected


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.floats(0, 1), st.integers(1, 2000))
def test_rounding_is_idempotent_and_stays_in_range(score, hundredths):
    key = build_key(hundredths / 100)
    step = get_step(key)
    mark = round_to_step(score * key.max_points, step, key.max_points)
    assert 0 <= mark <= key.max_points
    assert abs(mark - score * key.max_points) <= step / 2 + 1e-6
    assert round_to_step(mark, step, key.max_points) == mark


def test_a_group_earns_at_most_its_cap():
    points = (GivenPoint("a"), *(GivenPoint(text, group="A") for text in "bcd"))
    key = Key("Why?", (Reference("r"),), 3, points, groups=(PointGroup("A", 2),))
    assert [score_points(key, indexes) * 3 for indexes in ([], [1, 2, 3], [0, 1], [0, 1, 2, 3])] == [0, 2, 2, 3]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("small / flexible (to fit through)", ("small", "flexible")),
        ("contains dead/inactive pathogen", ("contains dead pathogen", "contains inactive pathogen")),
        ("UDP has less overhead / is faster", ("UDP has less overhead", "UDP is faster")),
        ("a valid example, e.g. a ramp", ("a valid example", "a ramp")),
        ("0.25 / 25%", ("0.25", "25%")),
        *((text, (text,)) for text in ("450 / 37", "m/s", "V = I / R", "O(log n)", "(x + 2)(x + 3)", "/usr/bin/env")),
    ],
)
def test_notation_expands_to_wordings(text, expected):
    assert expand_wordings(text) == expected

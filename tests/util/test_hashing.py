"""Pins serialisation format 1. The expected values were computed by release 0.2.0."""

from dataclasses import dataclass

import pytest

from gapdb.util.hashing import assign_fold, compute_digest, serialize_as, serialize_value


def test_digests_of_builtin_values_are_pinned():
    assert (
        compute_digest("a", 1, 0.5, None, True, ("x",), (), ["y", 2], {"k": [1.0]})
        == "6ca13100635f7eca58f3b197d01e4dec"
    )
    assert compute_digest("It's") == "8533816a3c65c83a7d1fe7fbd6d2a778"


@pytest.mark.parametrize(
    ("seed", "expected"), [(0, [4, 3, 2, 4, 3, 2, 2, 4, 3, 0]), (1, [4, 1, 4, 0, 1, 3, 1, 1, 3, 0])]
)
def test_fold_assignment_is_pinned(seed, expected):
    assert [assign_fold(f"unt/{number}.1", 5, seed) for number in range(1, 11)] == expected


def test_a_record_is_serialised_by_its_declared_labels_and_not_its_python_names():
    @serialize_as("Reference", {"text": "body"}, {"hint": "advice"})
    @dataclass
    class Renamed:
        body: str
        advice: str = ""

    assert serialize_value(Renamed("a")) == "Reference(text='a')"
    assert serialize_value(Renamed("a", "b")) == "Reference(text='a', hint='b')"


def test_an_undeclared_type_or_field_is_refused():
    @dataclass
    class Record:
        text: str

    with pytest.raises(TypeError, match="no serialisation format"):
        compute_digest(Record("a"))
    with pytest.raises(TypeError, match="differ in"):
        serialize_as("Record", {})(Record)

import pytest

from gapdb.nlp.spelling import correct_spelling
from gapdb.nlp.words import normalize_text


@pytest.mark.parametrize(
    ("text", "same"),
    [
        (".823", "0.823"),
        ("CO₂", "co2"),
        ("1,000", "1000"),
        ("2.50", "2.5"),
        ("5kg", "5 kilograms"),
        ("m²", "m^2"),
        ("10", "10.0"),
    ],
)
def test_one_spelling_for_numbers_and_symbols(text, same):
    assert normalize_text(text) == normalize_text(same)


def test_typos_are_corrected_and_other_terms_are_not():
    expected = ("photosynthesis", "sulfate", "hypertonic", "saturated")
    assert (
        correct_spelling("photosinthesis sulfite hypotonic unsaturated", expected)
        == "photosynthesis sulfite hypotonic unsaturated"
    )

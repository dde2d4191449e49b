import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.nlp.parsing import parse_texts
from gapdb.nlp.triples import extract_triples


def parse_triples(text, analysis_cache, question="What happens?"):
    return extract_triples(*parse_texts([text, question], analysis_cache))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "A variable is a location in memory that can store a value.",
            [("A variable", "is", "a location in memory"), ("a location in memory", "can store", "a value")],
        ),
        ("The materials are moved by water.", [("water", "move", "The materials")]),
        ("The terminals are not connected.", [("someone", "not connect", "The terminals")]),
        ("Oil is less dense than water.", [("Oil", "is less dense than", "water")]),
        ("The plant makes glucose and oxygen.", [("The plant", "makes", "glucose"), ("The plant", "makes", "oxygen")]),
        ("The cat chases mice and eats fish.", [("The cat", "chases", "mice"), ("The cat", "eats", "fish")]),
        (
            "The bulb does not glow because the switch is open.",
            [("The bulb", "does not glow", None), ("the switch", "is", "open")],
        ),
        ("The heart is a muscle. It pumps blood.", [("The heart", "is", "a muscle"), ("The heart", "pumps", "blood")]),
        ("By reference.", [("By reference", None, None)]),
        ("push and pop", [("push", None, None), ("pop", None, None)]),
        ("", []),
    ],
)
def test_each_kind_of_clause(text, expected, analysis_cache):
    assert [
        (triple.subject, triple.predicate, triple.object) for triple in parse_triples(text, analysis_cache)
    ] == expected


def test_a_pronoun_may_stand_for_a_noun_of_the_question(analysis_cache):
    [triple] = parse_triples("They carry oxygen.", analysis_cache, "What do the cells do?")
    assert triple.subject == "the cells"


def test_spans_are_characters_of_the_text(analysis_cache):
    text = "In winter, the materials are moved by cold water."
    [triple] = parse_triples(text, analysis_cache)
    assert text[triple.subject_start : triple.subject_end] == "cold water"
    assert text[triple.predicate_start : triple.predicate_end] == "are moved"


WORDS = st.sampled_from(
    "the cell is not moved by water and it that holds , . ( ) there because to be less than \n 5".split(" ")
)


@given(st.lists(WORDS, max_size=14).map(" ".join))
def test_any_text_gives_spans_inside_it(text):
    for triple in parse_triples(text, AnalysisCache()):
        assert triple.subject
        for start, end in ((triple.subject_start, triple.subject_end), (triple.object_start, triple.object_end)):
            assert start is None or 0 <= start < end <= len(text)


@given(
    st.lists(st.sampled_from(["It", "doesn't", "pump", "blood.", "\n", " ", "Über", "(3.5", "kg)", "and"]), max_size=9)
)
def test_a_stored_parse_equals_a_fresh_one(words):
    def describe_doc(doc):
        tokens = [
            (token.text_with_ws, token.norm_, token.tag_, token.pos_, token.lemma_, token.head.i, token.dep_)
            for token in doc
        ]
        return tokens, [sentence.start for sentence in doc.sents]

    analysis_cache = AnalysisCache()
    [fresh], [stored] = (parse_texts([" ".join(words)], analysis_cache) for _ in range(2))
    assert fresh is not stored
    assert describe_doc(fresh) == describe_doc(stored)

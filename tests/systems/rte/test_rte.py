"""Basak, Naskar and Gelbukh, table by table."""

from dataclasses import astuple

import pytest
from factories import make_answer, run_system
from hypothesis import given
from hypothesis import strategies as st

from gapdb.domain.analyses import Arc, ArcScore, NodeScore, TypedToken, Word
from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.nlp import wordnet
from gapdb.nlp.cooccurrence import Cooccurrence
from gapdb.nlp.dependencies import ROOT, extract_collapsed_arcs
from gapdb.nlp.parsing import parse_texts
from gapdb.nlp.words import STOP_WORDS
from gapdb.systems.rte.criteria import CRITERIA
from gapdb.systems.rte.node_scores import compute_grade
from gapdb.systems.rte.preprocessing import Graph, preprocess_text
from gapdb.systems.rte.system import compute_entailment_scores

QUESTION = "What is a variable"
REFERENCE = "A location in memory that can store a value"
ANSWER = "A variable is a location in memory where a value can be stored"


def build_graph(text, arcs=""):
    words = [
        Word(index, word, word.lower().replace("stored", "store"), word.lower() in STOP_WORDS)
        for index, word in enumerate(text.split())
    ]
    return Graph.from_records(
        [
            *words,
            *(
                Arc(label, int(governor), int(dependent))
                for label, governor, dependent in (arc.split() for arc in arcs.split(", ") if arc)
            ),
        ]
    )


@pytest.fixture(scope="module")
def running_example():
    """Table 7's triples, with tokens counted from 0."""
    student = "nsubj 4 1, cop 4 2, det 4 3, root -1 4, prep_in 4 6, advmod 12 7, det 9 8, "
    student += "nsubjpass 12 9, aux 12 10, auxpass 12 11, rcmod 4 12"
    teacher = "det 1 0, root -1 1, prep_in 1 3, nsubj 6 3, aux 6 5, rcmod 3 6, det 8 7, dobj 6 8"
    return compute_entailment_scores(
        build_graph(ANSWER, student), build_graph(REFERENCE, teacher), build_graph(QUESTION), lambda a, b: 0.0
    )


def filter_records(records, record_type):
    return [record for record in records if isinstance(record, record_type)]


def test_table_6(running_example):
    assert (
        " ".join(token.token_type for token in filter_records(running_example, TypedToken))
        == "SW Q SW SW A SW A SW SW A SW SW A"
    )


def test_table_8(running_example):
    assert [astuple(arc)[3:] for arc in filter_records(running_example, ArcScore)] == [
        (6, None, None, None, 1, None),
        (7, 12, None, None, 1, None),
        (7, 1, "det(location, A)", None, 1, None),
        (None, None, None, None, None, 1),
        (1, 1, "prep_in(location, memory)", 1, 1, 1),
        (7, None, None, None, 1, None),
        (7, 1, "det(value, a)", None, 1, None),
        (1, 2, "dobj(store, value)", 1, 1, 1),
        (7, 1, "aux(store, can)", None, 1, None),
        (7, 12, None, None, 1, None),
        (1, 14, "prep_in(location, memory) & rcmod(memory, store)", 1, 1, 1),
    ]


def test_table_9(running_example):
    nodes = filter_records(running_example, NodeScore)
    assert [astuple(node)[1:] for node in nodes] == [
        ("location", 2, None, 6, 1, None, 1, 1),  # the paper prints C=5, and then divides 6 by 6
        ("memory", None, 1, 1, None, 1, 1, 1),
        ("value", None, 1, 2, None, 1, 1, 1),
        ("stored", 1, 1, 5, 1, 1, 1, 1),
    ]
    assert compute_grade(nodes, 5) == 5


def test_the_running_example_from_raw_text(analysis_cache):
    assert (
        run_system("rte-1", analysis_cache, [make_answer(f"{ANSWER}.", f"{REFERENCE}.", f"{QUESTION}?", max_points=5)])[
            0
        ].points
        == 5
    )


def test_file_scope_gets_full_marks_for_coverage_only(analysis_cache):
    text, question = "They have file scope when placed outside a function.", "What is the scope of global variables?"
    answers = [make_answer(text, "File scope.", question, max_points=5)]
    assert run_system("rte-2", analysis_cache, answers)[0].points == 5
    assert run_system("rte-1", analysis_cache, answers)[0].points < 4


def compute_arc_scores(text, reference):
    analysis_cache = AnalysisCache()
    [suggestion] = run_system("rte-1", analysis_cache, [make_answer(text, reference)])
    return analysis_cache.load(None, [suggestion.analyses["pair"]])[suggestion.analyses["pair"]].get_records(ArcScore)


@pytest.mark.parametrize("criterion", CRITERIA, ids=lambda criterion: criterion.rule)
def test_each_criterion_fires_on_its_example(criterion):
    assert criterion.number in [arc.criterion for arc in compute_arc_scores(*criterion.example)]


def test_the_criteria_are_numbered_as_in_table_2():
    assert [criterion.number for criterion in CRITERIA] == list(range(1, 21))


@pytest.mark.parametrize(
    ("text", "scores"),
    [("It decreases the speed.", (1, 1, -1, 1)), ("It does not increase the speed.", (4, -1, -1, 1))],
)
def test_the_correction_stage_signs_antonyms_and_spares_negation(text, scores):
    [arc] = [arc for arc in compute_arc_scores(text, "It increases the speed.") if arc.relation == "dobj"]
    assert (arc.criterion, arc.association, arc.governor_relevance, arc.dependent_relevance) == scores


def test_collapsed_dependencies(analysis_cache):
    [doc] = parse_texts(["A variable is a location in memory that can store numbers and strings."], analysis_cache)
    arcs = {
        (arc.relation, "ROOT" if arc.governor == ROOT else doc[arc.governor].text, doc[arc.dependent].text)
        for arc in extract_collapsed_arcs(doc)
    }
    assert arcs >= {
        ("root", "ROOT", "location"),
        ("nsubj", "location", "variable"),
        ("cop", "location", "is"),
        ("prep_in", "location", "memory"),
        ("conj_and", "numbers", "strings"),
        ("dobj", "store", "strings"),
    }
    assert not {"in", "and", "that"} & {word for _, *ends in arcs for word in ends}


def test_preprocessing():
    assert (
        preprocess_text("They're a value/number, it's 1/2 and can't")
        == "They are a value number, it is 1/2 and can not"
    )


@pytest.mark.parametrize(
    ("word", "other", "relation"),
    [
        ("big", "large", "synonym"),
        ("hot", "cold", "antonym"),
        ("dog", "canine", "hypernym"),
        ("canine", "dog", "hyponym"),
        ("decide", "decision", "derived"),
        ("kill", "die", "cause"),
        ("snore", "sleep", "entailment"),
        ("dog", "tariff", None),
    ],
)
def test_word_relations(word, other, relation):
    assert wordnet.find_relation(word, other) == relation


def test_words_with_equal_contexts_are_similar(tmp_path):
    lines = ["feed cat meat", "feed dog meat", "drive car fast", "drive van fast"]
    (tmp_path / "corpus.txt").write_text("\n".join(lines * 5))
    similarity = Cooccurrence(tmp_path / "corpus.txt").similarity
    assert similarity("cat", "dog") > 0.8
    assert similarity("cat", "van") == similarity("cat", "unknown") == 0


TEXTS = st.lists(st.sampled_from("the list is not sorted by 3 of and , . hot cold that in".split()), max_size=10).map(
    " ".join
)


@given(TEXTS, TEXTS.filter(bool))
def test_a_mark_is_always_in_range(text, reference):
    for system in ("rte-1", "rte-2"):
        assert 0 <= run_system(system, AnalysisCache(), [make_answer(text, reference)])[0].points <= 1 + 1e-9

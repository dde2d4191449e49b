"""Sahu and Bhowmick, section by section."""

import itertools

import numpy as np
import pytest
from factories import make_answer, run_system, write_csv
from hypothesis import given
from hypothesis import strategies as st

from gapdb.domain.analyses import ClusteredPredicate, NodePair, Triple
from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.domain.settings import Settings
from gapdb.nlp.vectors import load_word_vectors
from gapdb.systems.alignment.clusters import cluster_predicates, find_elbow
from gapdb.systems.alignment.connectivity import build_connectivity_graph
from gapdb.systems.alignment.filters import apply_best_filter, apply_exact_filter, apply_threshold_filter
from gapdb.systems.alignment.fixpoint import build_flooding_step
from gapdb.systems.alignment.gap_cases import find_gaps
from gapdb.systems.alignment.graphs import build_answer_graph
from gapdb.systems.alignment.propagation import REVERSE, build_propagation_graph


def build_graph(*triples):
    return build_answer_graph(Triple(*item) for item in triples)


def build_pair(first, second, initial, converged):
    return NodePair(first, second, initial, converged, max(initial, converged))


def test_equation_16():
    reference = build_graph(*((subject, "c0", object_node) for subject in ("a5", "a8") for object_node in ("a6", "a7")))
    propagation = build_propagation_graph(
        build_connectivity_graph(reference, build_graph(("b3", "c0", "b4"), ("b3", "c0", "b5")))
    )
    initial = dict(zip(propagation, np.random.default_rng(0).random(len(propagation)), strict=True))
    after = dict(zip(propagation, build_flooding_step(propagation)(np.array(list(initial.values()))), strict=True))
    assert after["a7", "b4"] == pytest.approx(
        initial["a7", "b4"] + 0.25 * initial["a5", "b3"] + 0.25 * initial["a8", "b3"]
    )
    assert after["a5", "b3"] == initial["a5", "b3"], "nothing flows back along a reverse edge"
    assert propagation["a7", "b4"]["a5", "b3"][REVERSE]["weight"] == 0.5


def test_only_edges_with_one_label_connect_pairs():
    assert not build_connectivity_graph(build_graph(("a", "holds", "b")), build_graph(("x", "eats", "y"))).edges


TABLE_2 = [
    build_pair("a1", "b3", 1.0, 1.0),
    build_pair("a4", "b2", 0.881, 0.333),
    build_pair("a3", "b4", 0.859, 0.167),
    build_pair("a3", "b2", 0.813, 0.211),
    build_pair("a3", "b5", 0.761, 0.165),
    build_pair("a5", "b4", 0.383, 0.0005),
]


def test_table_2_gives_table_3():
    assert [pair.final for pair in apply_threshold_filter(TABLE_2, 0.5)] == [1.0, 0.881, 0.859, 0.813, 0.761]
    one_to_one = [("a1", "b3"), ("a4", "b2"), ("a3", "b4")]
    assert [(pair.reference_node, pair.answer_node) for pair in apply_exact_filter(TABLE_2, 0.5)] == one_to_one
    best = apply_best_filter(TABLE_2, 0.5)
    assert [(pair.reference_node, pair.answer_node) for pair in best] == one_to_one
    assert [pair.converged for pair in best] == [1.0, 0.333, 0.167]  # the paper misprints the last as 0.165


@given(st.lists(st.floats(0, 1), min_size=9, max_size=9))
def test_the_best_filter_finds_the_largest_sum(scores):
    pairs = [build_pair(str(index // 3), str(index % 3), 0, score) for index, score in enumerate(scores)]
    largest = max(
        sum(scores[3 * row + column] for row, column in enumerate(order)) for order in itertools.permutations(range(3))
    )
    assert sum(pair.converged for pair in apply_best_filter(pairs, 0.5)) == pytest.approx(largest)
    exact = apply_exact_filter(pairs, 0.5)
    assert len({pair.reference_node for pair in exact}) == len({pair.answer_node for pair in exact}) == len(exact)


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ({"stack": 0.9, "items": 0.9}, []),
        ({"stack": 0.9}, [("items", 1)]),
        ({}, [("stack holds items", 2)]),
        ({"stack": 0.9, "items": 0.2}, [("items", 3)]),
        ({"stack": 0.3, "items": 0.2}, [("stack holds items", 4)]),
        ({"items": 0.9}, []),  # "stack" has an outgoing edge, so it is no gap on its own (eq. 22)
    ],
)
def test_each_gap_case(scores, expected):
    kept = [build_pair(node, "x", initial, 1.0) for node, initial in scores.items()]
    assert [
        (gap.gap, gap.gap_case) for gap in find_gaps(build_graph(("stack", "holds", "items")), kept, 0.5)
    ] == expected


def test_example_4_1(analysis_cache):
    reversed_roles = [make_answer("Water is less dense than oil.", "Oil is less dense than water.")]
    assert [(gap.gap, gap.gap_case) for gap in run_system("fa-b", analysis_cache, reversed_roles)[0].gaps] == [
        ("Oil is less dense than water", 4)
    ]
    assert run_system("system-i", analysis_cache, reversed_roles)[0].gaps == []


@pytest.mark.parametrize("system", ["fa-t", "fa-e", "fa-b", "system-i"])
def test_the_reference_has_no_gap_and_a_blank_has_one(system, analysis_cache):
    reference = "The heart pumps blood. The lungs absorb oxygen."
    same, blank = run_system(system, analysis_cache, [make_answer(reference, reference), make_answer("", reference)])
    assert not same.gaps
    assert blank.gaps


def test_predicates_cluster_by_meaning():
    result = cluster_predicates(["buy", "purchase", "eat", "drink"], load_word_vectors(Settings()), k=2, seed=0)
    clusters = {item.predicate: item.cluster for item in result if isinstance(item, ClusteredPredicate)}
    assert clusters["buy"] == clusters["purchase"] != clusters["eat"] == clusters["drink"]
    assert find_elbow({1: 100, 2: 50, 3: 10, 4: 9, 5: 8, 6: 7}) == 3


def test_triples_from_a_file_replace_the_extracted_ones():
    file = write_csv(
        "t.csv", [["text", "subject", "predicate", "object"], ["The heart pumps blood", "volcano", "emits", "lava"]]
    )
    [result] = run_system(
        "fa-b", AnalysisCache(), [make_answer("The heart pumps blood fast.", "The heart pumps blood.")], triples=file
    )
    assert [gap.gap for gap in result.gaps] == ["volcano emits lava"]


def test_the_extractor_can_be_swapped(tmp_path):
    (tmp_path / "by_word.py").write_text(
        "from gapdb.domain.analyses import Triple\ndef extract(doc, question): return [Triple(t.text) for t in doc]"
    )
    [result] = run_system("fa-e", AnalysisCache(), [make_answer("heart", "heart volcano")], extractor="by_word:extract")
    assert [gap.gap for gap in result.gaps] == ["volcano"]


def test_vectors_from_a_word2vec_file(tmp_path):
    (tmp_path / "v.txt").write_text("4 2\nzig 1 0\nzag 1 0.1\nfoo -1 0\nbar -1 -0.1\n")
    vectors = load_word_vectors(Settings(vectors=tmp_path / "v.txt"))
    assert vectors.similarity("zig", "zag") > 0.9
    assert vectors.similarity("zig", "foo") == 0


def test_vectors_trained_on_a_corpus(tmp_path):
    lines = [
        f"{first} {second} {third}"
        for first, nouns, third in (("feed", "cat dog", "meat"), ("drive", "car van", "fast"))
        for second in nouns.split()
    ]
    (tmp_path / "c.txt").write_text("\n".join(lines * 3000))
    vectors = load_word_vectors(Settings(corpus=tmp_path / "c.txt"))
    assert vectors.similarity("cat", "dog") > vectors.similarity("cat", "van")

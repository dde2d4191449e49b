"""The scores of each arc, by the types of its two tokens (Table 4)."""

from collections.abc import Callable, Iterator
from functools import cache

from gapdb.domain.analyses import ArcScore, TypedToken, Word
from gapdb.nlp.dependencies import ROOT
from gapdb.systems.rte.criteria import UNMATCHED, Link, find_best_match
from gapdb.systems.rte.preprocessing import Graph
from gapdb.systems.rte.token_types import ALIGNED

ARC_TYPES = {
    ("A", "A"): 1,
    ("A", "OT"): 2,
    ("OT", "A"): 3,
    ("Q", "OT"): 4, ("OT", "Q"): 4,
    ("OT", "OT"): 5,
    ("Q", "A"): 6, ("A", "Q"): 6,
    ("SW", "A"): 7, ("A", "SW"): 7,
    ("SW", "OT"): 8, ("OT", "SW"): 8,
    ("Q", "Q"): 9, ("Q", "SW"): 9, ("SW", "Q"): 9, ("SW", "SW"): 9,
}  # fmt: skip
"""`A` stands for `QA` too."""


def score_arcs(
    hypothesis: Graph, text: Graph, types: dict[int, TypedToken], word_similarity: Callable[[str, str], float]
) -> Iterator[ArcScore]:
    links = [
        Link(arc.relation, text.words[arc.governor], text.words[arc.dependent])
        for arc in text.arcs
        if arc.governor != ROOT
    ]
    content_words = text.content_words

    def compute_similarity(word: Word, other: Word) -> float:
        return word_similarity(word.lemma, other.lemma)

    @cache
    def compute_relevance(word: Word) -> float | None:
        """Return +1 or -1 for an aligned token (Table 5), and HS for an OT token."""
        typed = types[word.token]
        if typed.token_type in ALIGNED:
            return -1.0 if typed.word_relation == "antonym" else 1.0
        return (
            max((compute_similarity(word, other) for other in content_words), default=0.0)
            if typed.token_type == "OT"
            else None
        )

    for arc in hypothesis.arcs:
        dependent = hypothesis.words[arc.dependent]
        if arc.governor == ROOT:
            yield ArcScore(
                arc.relation, ROOT, arc.dependent, None, None, None, None, None, compute_relevance(dependent)
            )
            continue
        link = Link(arc.relation, hypothesis.words[arc.governor], dependent)
        governor_type, dependent_type = (
            types[end].token_type.replace("QA", "A") for end in (arc.governor, arc.dependent)
        )
        arc_type = ARC_TYPES[governor_type, dependent_type]
        match = find_best_match(link, links, compute_similarity) if arc_type in (1, 2, 3, 7) else None
        if arc_type == 1 and match and match.criterion > 18:
            match = None  # the matching module is for unaligned tokens
        criterion = (
            match.criterion if match else UNMATCHED.number if arc_type in (7, 8) and UNMATCHED.holds(link) else None
        )
        association, ends = None, [compute_relevance(link.governor), compute_relevance(dependent)]
        if match and (arc_type == 1 or (arc_type, criterion) in ((2, 20), (3, 19))):
            association, ends = match.association, [match.governor, match.dependent]
        elif arc_type == 1:
            association = 0.0
        elif arc_type in (2, 3, 4):
            association = compute_similarity(link.governor, dependent)
        elif arc_type == 5:
            association = (compute_similarity(link.governor, dependent) + sum(end or 0 for end in ends)) / 3
        matched = " & ".join(map(str, match.links)) if match else None
        yield ArcScore(arc.relation, arc.governor, arc.dependent, arc_type, criterion, matched, association, *ends)

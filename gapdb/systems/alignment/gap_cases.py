"""The four cases in which a part of the reference graph is a gap (section 6.4)."""

from collections.abc import Iterable

import networkx as nx

from gapdb.domain.analyses import NodePair, Triple
from gapdb.domain.suggestions import Gap
from gapdb.nlp.triples import UNNAMED_AGENT


def find_gaps(reference: nx.MultiDiGraph, kept: Iterable[NodePair], weak_below: float = 0.0) -> list[Gap]:
    """Cases 3 and 4 arise only with `weak_below`, which the best filter sets to the threshold.

    They test the initial score: flooding lifts a pair that is merely in the same position to 1.0.
    A node inside a reported edge is not reported again, as in the paper's Figure 7.
    """
    aligned = {pair.reference_node: pair for pair in kept}
    missing = {node for node in reference if node not in aligned or aligned[node].initial < weak_below}
    gaps, reported = [], set()
    for subject, object_node, triple in reference.edges(data="triple"):
        if {subject, object_node} <= missing:
            gaps.append(_build_edge_gap(triple, 4 if subject in aligned or object_node in aligned else 2))  # eq. 25, 23
            reported.add(object_node)
    for node, attributes in reference.nodes(data=True):
        if node in missing:
            gaps += [_build_edge_gap(triple, 4 if node in aligned else 2) for triple in attributes["intransitives"]]
            if not (node in reported or reference.out_degree(node) or attributes["intransitives"]):
                gaps.append(
                    Gap(attributes["text"], attributes["start"], attributes["end"], 3 if node in aligned else 1)
                )  # eq. 24, 22
    return gaps


def find_unaligned_nodes(reference: nx.MultiDiGraph, kept: Iterable[NodePair]) -> list[Gap]:
    """Return System-I's gaps: the nodes of `reference` that are in no pair of `kept`."""
    aligned = {UNNAMED_AGENT, *(pair.reference_node for pair in kept)}
    return [
        Gap(attributes["text"], attributes["start"], attributes["end"])
        for node, attributes in reference.nodes(data=True)
        if node not in aligned
    ]


def _build_edge_gap(triple: Triple, case: int) -> Gap:
    starts = [
        offset for offset in (triple.subject_start, triple.predicate_start, triple.object_start) if offset is not None
    ]
    ends = [offset for offset in (triple.subject_end, triple.predicate_end, triple.object_end) if offset is not None]
    text = " ".join(filter(None, (triple.subject, triple.predicate, triple.object)))
    return Gap(text, min(starts, default=None), max(ends, default=None), case)

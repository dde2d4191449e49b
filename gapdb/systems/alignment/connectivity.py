"""The pairwise connectivity graph (section 6.2.1)."""

from itertools import product

import networkx as nx


def build_connectivity_graph(reference: nx.MultiDiGraph, answer: nx.MultiDiGraph) -> nx.DiGraph:
    """Return all node pairs, connected where both graphs have an edge with the same label (eq. 12)."""
    graph = nx.DiGraph()
    graph.add_nodes_from(product(reference, answer))
    for (reference_source, reference_target, label), (answer_source, answer_target, answer_label) in product(
        reference.edges(data="label"), answer.edges(data="label")
    ):
        if label == answer_label:
            graph.add_edge((reference_source, answer_source), (reference_target, answer_target), label=label)
    return graph

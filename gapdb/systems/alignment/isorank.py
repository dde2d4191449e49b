"""System-I (section 3): IsoRank on undirected, unlabelled graphs. Its parameters are a reconstruction."""

from collections.abc import Callable

import networkx as nx
import numpy as np

from gapdb.domain.analyses import NodePair
from gapdb.util.arrays import Array

ALPHA = 0.3
"""The weight of the neighbours' scores; the content similarity has the weight 1 - ALPHA."""
ITERATION_COUNT = 20
"""Each iteration multiplies the error by `ALPHA`, so 20 reduce it below 1e-10."""


def run_isorank(
    reference: nx.MultiDiGraph, answer: nx.MultiDiGraph, similarity: Callable[[str, str], float]
) -> list[NodePair]:
    """The scores keep the sum of the initial ones, so that one threshold serves graphs of any size."""
    if not reference or not answer:
        return []
    scores = initial = np.array(
        [[similarity(reference_node, answer_node) for answer_node in answer] for reference_node in reference]
    )
    left, right = _build_transition_matrix(reference), _build_transition_matrix(answer)
    for _ in range(ITERATION_COUNT):
        scores = ALPHA * left @ scores @ right.T + (1 - ALPHA) * initial
    return [
        NodePair(
            reference_node,
            answer_node,
            float(initial[row, column]),
            float(scores[row, column]),
            min(1.0, float(scores[row, column])),
        )
        for row, reference_node in enumerate(reference)
        for column, answer_node in enumerate(answer)
    ]


def _build_transition_matrix(graph: nx.MultiDiGraph) -> Array:
    """Return the column-normalised adjacency matrix of `graph`, with a self-loop on each isolated node."""
    adjacency = nx.to_numpy_array(nx.Graph(graph))
    adjacency += np.diag(adjacency.sum(axis=0) == 0)
    transitions: Array = adjacency / adjacency.sum(axis=0)
    return transitions

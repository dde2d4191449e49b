"""Similarity flooding to a fixpoint (section 6.2.3)."""

from collections.abc import Callable

import networkx as nx
import numpy as np

from gapdb.domain.analyses import NodePair
from gapdb.systems.alignment.connectivity import build_connectivity_graph
from gapdb.systems.alignment.propagation import FORWARD, build_propagation_graph
from gapdb.util.arrays import Array

EPSILON = 1e-3
MAX_ITERATIONS = 100


def build_flooding_step(propagation: nx.MultiDiGraph) -> Callable[[Array], Array]:
    """Return the numerator of eq. 13 as a function of the scores in node order. Only forward edges count (eq. 15)."""
    indexes = {pair: index for index, pair in enumerate(propagation)}
    edges = [
        (indexes[source], indexes[target], weight)
        for source, target, direction, weight in propagation.edges(keys=True, data="weight")
        if direction == FORWARD
    ]
    sources, targets, weights = np.array(edges).reshape(-1, 3).T
    sources, targets = sources.astype(int), targets.astype(int)
    return lambda scores: scores + np.bincount(targets, scores[sources] * weights, len(scores))


def flood_similarities(
    reference: nx.MultiDiGraph, answer: nx.MultiDiGraph, similarity: Callable[[str, str], float]
) -> list[NodePair]:
    propagation = build_propagation_graph(build_connectivity_graph(reference, answer))
    step = build_flooding_step(propagation)
    scores = initial = np.array([similarity(*pair) for pair in propagation])  # eq. 11
    for _ in range(MAX_ITERATIONS if initial.any() else 0):
        previous, scores = scores, step(scores)
        scores /= scores.max()  # eq. 14
        if np.linalg.norm(scores - previous) < EPSILON:
            break
    return [
        NodePair(
            reference_node, answer_node, initial_score, converged_score, final=max(initial_score, converged_score)
        )  # eq. 17
        for (reference_node, answer_node), initial_score, converged_score in zip(
            propagation, initial.tolist(), scores.tolist(), strict=True
        )
    ]

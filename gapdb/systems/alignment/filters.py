"""The threshold, exact and best filters, which select node pairs (section 6.3)."""

from collections.abc import Sequence

import numpy as np

from gapdb.domain.analyses import NodePair


def apply_threshold_filter(pairs: Sequence[NodePair], threshold: float) -> list[NodePair]:
    """Keep every pair above the threshold, best first (eq. 18)."""
    return sorted((pair for pair in pairs if pair.final > threshold), key=lambda pair: (-pair.final, -pair.initial))


def apply_exact_filter(pairs: Sequence[NodePair], threshold: float) -> list[NodePair]:
    """Keep a greedy one-to-one subset of the pairs above the threshold (eq. 20)."""
    kept: dict[str, NodePair] = {}
    aligned_answer_nodes = set()
    for pair in apply_threshold_filter(pairs, threshold):
        if pair.reference_node not in kept and pair.answer_node not in aligned_answer_nodes:
            kept[pair.reference_node] = pair
            aligned_answer_nodes.add(pair.answer_node)
    return list(kept.values())


def apply_best_filter(pairs: Sequence[NodePair], threshold: float) -> list[NodePair]:
    """Keep the one-to-one subset with the largest sum of converged scores, ignoring `threshold` (eq. 21)."""
    from scipy.optimize import linear_sum_assignment

    rows = {node: index for index, node in enumerate(dict.fromkeys(pair.reference_node for pair in pairs))}
    columns = {node: index for index, node in enumerate(dict.fromkeys(pair.answer_node for pair in pairs))}
    cells = {(rows[pair.reference_node], columns[pair.answer_node]): pair for pair in pairs}
    scores = np.zeros((len(rows), len(columns)))
    for cell, pair in cells.items():
        scores[cell] = pair.converged
    return [cells[cell] for cell in zip(*linear_sum_assignment(scores, maximize=True), strict=True) if cell in cells]


FILTERS = {"threshold": apply_threshold_filter, "exact": apply_exact_filter, "best": apply_best_filter}

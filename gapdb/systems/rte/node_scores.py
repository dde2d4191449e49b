"""The seven components of each node (Table 3) and the grade (section 3.6)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from gapdb.domain.analyses import ArcScore, NodeScore, TypedToken
from gapdb.systems.rte.token_types import SCORED

BETWEEN_SCORED = (1, 2, 3, 5)
"""The arc types with a QA, A or OT token at both ends."""


def score_nodes(arcs: Sequence[ArcScore], types: dict[int, TypedToken]) -> Iterator[NodeScore]:
    outgoing, incoming, relevance = (defaultdict[int, list[float]](list) for _ in range(3))
    for arc in arcs:
        relevance[arc.governor].append(arc.governor_relevance or 0.0)
        relevance[arc.dependent].append(arc.dependent_relevance or 0.0)
        if arc.arc_type in BETWEEN_SCORED:
            outgoing[arc.governor].append(arc.association or 0.0)
            incoming[arc.dependent].append(arc.association or 0.0)
    for token, typed in types.items():
        if typed.token_type in SCORED and (context := relevance[token]):
            out_scores, in_scores = outgoing[token], incoming[token]
            totals = sum(out_scores) if out_scores else None, sum(in_scores) if in_scores else None, sum(context)
            means = fmean(out_scores) if out_scores else None, fmean(in_scores) if in_scores else None, fmean(context)
            yield NodeScore(token, typed.word, *totals, *means, fmean(mean for mean in means if mean is not None))


def compute_grade(nodes: Sequence[NodeScore], max_points: float) -> float:
    """Return the mean effective score of `nodes` times `max_points`, clamped at 0."""
    return max_points * max(0.0, fmean(node.effective_score for node in nodes)) if nodes else 0.0

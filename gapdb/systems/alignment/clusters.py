"""Canonical predicates (section 6.1): K-means over their mean vectors, with k at the elbow."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from gapdb.domain.analyses import ClusteredPredicate, ElbowPoint
from gapdb.nlp.vectors import WordVectors, tokenize_words
from gapdb.util.arrays import Array

CANDIDATE_CLUSTER_COUNTS = (1, 2, 3, 4, 6, 8, 10, 13, 16, 20, 25, 30, 40, 50, 60)
RESTART_COUNT, ITERATION_COUNT = 3, 20


def find_elbow(inertias: dict[int, float]) -> int:
    """Return the k whose inertia is furthest below the chord from the first to the last of `inertias`."""
    cluster_counts, values = np.array(list(inertias)), np.array(list(inertias.values()))
    return int(cluster_counts[np.argmax(np.interp(cluster_counts, cluster_counts[[0, -1]], values[[0, -1]]) - values)])


def cluster_predicates(
    predicates: Sequence[str], vectors: WordVectors, k: int | None, seed: int
) -> list[ClusteredPredicate | ElbowPoint]:
    if not predicates:
        return []
    points = _embed_predicates(predicates, vectors)
    distinct_count = len(np.unique(points, axis=0))
    cluster_counts = sorted(
        {min(cluster_count, distinct_count) for cluster_count in ([k] if k else CANDIDATE_CLUSTER_COUNTS)}
    )
    generator = np.random.default_rng(seed)
    fits = {
        cluster_count: min(
            (_run_k_means(points, cluster_count, generator) for _ in range(RESTART_COUNT)), key=_compute_inertia
        )
        for cluster_count in cluster_counts
    }
    inertias = {cluster_count: _compute_inertia(fit) for cluster_count, fit in fits.items()}
    elbow = find_elbow(inertias)
    return [
        *map(ClusteredPredicate, predicates, *(column.tolist() for column in fits[elbow])),
        *(ElbowPoint(cluster_count, inertia, cluster_count == elbow) for cluster_count, inertia in inertias.items()),
    ]


def _run_k_means(points: Array, cluster_count: int, generator: np.random.Generator) -> tuple[Array, Array]:
    """Return the cluster index of each of `points`, and its distance from the centroid."""
    from scipy.cluster.vq import kmeans2, vq

    # SciPy's k-means++ recomputes the distances to all earlier centroids for each new one, which is quadratic in k.
    initial_centroids, squared_distances = [], np.full(len(points), 4.0)
    for _ in range(cluster_count):
        initial_centroids.append(generator.choice(points, p=squared_distances / squared_distances.sum()))
        squared_distances = np.minimum(squared_distances, ((points - initial_centroids[-1]) ** 2).sum(axis=1))
    with warnings.catch_warnings(action="ignore"):  # the warning about an empty cluster is harmless
        centroids, _ = kmeans2(points, np.array(initial_centroids), ITERATION_COUNT, minit="matrix")
    clusters, distances = vq(points, centroids)
    return clusters, distances


def _compute_inertia(fit: tuple[Array, Array]) -> float:
    return float(fit[1] @ fit[1])


def assign_nearest_clusters(
    predicates: Sequence[str], fitted: Sequence[ClusteredPredicate], vectors: WordVectors
) -> Iterator[ClusteredPredicate]:
    """Assign `predicates` to the nearest centroid of `fitted`, or to cluster 0 if `fitted` is empty."""
    members = defaultdict(list)
    for member in fitted:
        members[member.cluster].append(member.predicate)
    centroids = {
        cluster: _embed_predicates(cluster_members, vectors).mean(axis=0)
        for cluster, cluster_members in members.items()
    }
    for predicate, point in zip(predicates, _embed_predicates(predicates, vectors), strict=True):
        distances = ((float(np.linalg.norm(point - centroid)), cluster) for cluster, centroid in centroids.items())
        distance, cluster = min(distances, default=(0.0, 0))
        yield ClusteredPredicate(predicate, cluster, distance)


def _embed_predicates(predicates: Sequence[str], vectors: WordVectors) -> Array:
    return np.array([vectors.mean(tuple(tokenize_words(predicate))) for predicate in predicates], float)

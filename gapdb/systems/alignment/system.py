"""FA-T, FA-E, FA-B and System-I, each an aligner, a filter and a rule for gaps."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import ClassVar

import networkx as nx

from gapdb.domain.analyses import ClusteredPredicate, ElbowPoint, NodePair, Triple
from gapdb.domain.analysis_cache import Analysis, Analyzer
from gapdb.domain.corpus import Answer
from gapdb.domain.settings import Settings
from gapdb.domain.suggestions import Gap, KeptPair, Suggestion
from gapdb.nlp.parsing import load_parser
from gapdb.nlp.vectors import load_word_vectors
from gapdb.systems.alignment.clusters import assign_nearest_clusters, cluster_predicates
from gapdb.systems.alignment.extraction import build_triple_analyzer, get_extractor_signature
from gapdb.systems.alignment.filters import FILTERS
from gapdb.systems.alignment.fixpoint import flood_similarities
from gapdb.systems.alignment.gap_cases import find_gaps, find_unaligned_nodes
from gapdb.systems.alignment.graphs import build_answer_graph
from gapdb.systems.alignment.isorank import run_isorank
from gapdb.systems.base import System
from gapdb.util.hashing import compute_digest
from gapdb.util.iteration import split_chunks

ANSWERS_PER_CHUNK = 2_000
TriplePair = tuple[Analysis, Analysis]
"""The triples of a reference and those of an answer."""


class ThresholdAlignment(System):
    """FA-T: similarity flooding, then every pair above the threshold."""

    gives = frozenset({"gaps"})
    version = 2
    uses: ClassVar[tuple[str, ...]] = ("threshold", "k", "vectors", "corpus", "triples", "extractor", "seed")
    aligner = "flooding"
    filter = "threshold"

    @classmethod
    def get_resource_signature(cls, settings: Settings) -> tuple[object, ...]:
        return get_extractor_signature(settings)

    @classmethod
    def get_fit_digest(cls, settings: Settings) -> str | None:
        clustered = cls.aligner == "flooding"
        return (
            compute_digest(cls._get_vector_signature(settings), settings.k, get_extractor_signature(settings))
            if clustered
            else None
        )

    @classmethod
    def get_model_loader(cls, settings: Settings) -> Callable[[], object]:
        return load_parser

    def extract(self, answers: Sequence[Answer]) -> None:
        for texts in _list_texts(answers):
            self.analysis_cache.ensure_digests(self._extractor, texts)

    def fit(self) -> None:
        self._ensure_clusters()

    def align(self, answers: Sequence[Answer]) -> None:
        self.analysis_cache.ensure_digests(*self._build_aligner(self._load_triples(answers)))

    def suggest(self, answers: Sequence[Answer], examples: Sequence[Answer]) -> list[Suggestion]:
        triple_pairs = self._load_triples(answers)
        fitted = {"clusters": self._ensure_clusters().digest} if self.aligner == "flooding" else {}
        apply_filter = FILTERS[self.filter]
        suggestions, build_graph = [], cache(build_answer_graph)
        for (reference, answer), pairs in zip(
            triple_pairs, self.analysis_cache.analyse(*self._build_aligner(triple_pairs)), strict=True
        ):
            kept = apply_filter(pairs.records, self.settings.threshold)
            suggestions.append(
                Suggestion(
                    gaps=self._find_gaps(build_graph(reference.records), kept),
                    details=[KeptPair(pair.reference_node, pair.answer_node, self.filter) for pair in kept],
                    analyses={
                        "reference": reference.digest,
                        "answer": answer.digest,
                        "pair": pairs.digest,
                        **fitted,
                    },
                    reference=0,
                )
            )
        return suggestions

    def _find_gaps(self, reference: nx.MultiDiGraph, kept: list[NodePair]) -> list[Gap]:
        return find_gaps(reference, kept)

    @classmethod
    def _get_vector_signature(cls, settings: Settings) -> tuple[object, ...]:
        return cls.version, *settings.get_signature("vectors", "corpus", "seed")

    @cached_property
    def _extractor(self) -> Analyzer[tuple[str, str]]:
        return build_triple_analyzer(self.settings, self.triple_overrides, self.analysis_cache)

    def _load_triples(self, answers: Sequence[Answer]) -> list[TriplePair]:
        return list(
            zip(*(self.analysis_cache.analyse(self._extractor, texts) for texts in _list_texts(answers)), strict=True)
        )

    def _ensure_clusters(self) -> Analysis:
        def fit() -> list[ClusteredPredicate | ElbowPoint]:
            chunks = split_chunks(self.dataset, ANSWERS_PER_CHUNK)
            predicates = {predicate for chunk in chunks for predicate in _collect_predicates(self._load_triples(chunk))}
            return cluster_predicates(
                sorted(predicates), load_word_vectors(self.settings), self.settings.k, self.settings.seed
            )

        return self.analysis_cache.get_or_fit(
            "clusters", self.get_fit_digest(self.settings) or "", (ClusteredPredicate, ElbowPoint), fit
        )

    def _assign_clusters(self, predicates: set[str]) -> dict[str, int]:
        fitted = self._ensure_clusters().get_records(ClusteredPredicate)
        clusters = {record.predicate: record.cluster for record in fitted}
        analyzer: Analyzer[str] = Analyzer(
            "nearest-cluster",
            (self._ensure_clusters().digest,),
            (ClusteredPredicate,),
            lambda unseen: [
                [record] for record in assign_nearest_clusters(unseen, fitted, load_word_vectors(self.settings))
            ],
        )
        assignments = self.analysis_cache.analyse(analyzer, sorted(predicates - clusters.keys()))
        return clusters | {record.predicate: record.cluster for analysis in assignments for record in analysis.records}

    def _build_aligner(self, triple_pairs: list[TriplePair]) -> tuple[Analyzer[tuple[str, str]], list[tuple[str, str]]]:
        """Return the aligner, and its input for each of `triple_pairs`: the digests of the two triple analyses."""
        directed = self.aligner == "flooding"
        triples = {side.digest: side.records for pair in triple_pairs for side in pair}

        def compute_node_pairs(inputs: list[tuple[str, str]]) -> Iterator[list[NodePair]]:
            similarity = load_word_vectors(self.settings).similarity
            clusters = self._assign_clusters(_collect_predicates(triple_pairs)) if directed else None
            build_graph = cache(lambda side: build_answer_graph(triples[side], clusters))
            for reference, answer in inputs:
                yield (flood_similarities if directed else run_isorank)(
                    build_graph(reference), build_graph(answer), similarity
                )

        signature = self._get_vector_signature(self.settings), directed and self._ensure_clusters().digest
        return Analyzer(self.aligner, signature, (NodePair,), compute_node_pairs), [
            (reference.digest, answer.digest) for reference, answer in triple_pairs
        ]


def _list_texts(answers: Sequence[Answer]) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    return [(answer.key.reference, answer.key.question) for answer in answers], [
        (answer.text, answer.key.question) for answer in answers
    ]


def _collect_predicates(triple_pairs: list[TriplePair]) -> set[str]:
    triples: Iterator[Triple] = (triple for pair in triple_pairs for side in pair for triple in side.records)
    return {(triple.predicate or "").lower() for triple in triples if triple.object}


class ExactAlignment(ThresholdAlignment):
    """FA-E: a greedy one-to-one alignment."""

    filter = "exact"


class BestAlignment(ThresholdAlignment):
    """FA-B: the best one-to-one alignment, in which weak pairs are gaps too."""

    filter = "best"

    def _find_gaps(self, reference: nx.MultiDiGraph, kept: list[NodePair]) -> list[Gap]:
        return find_gaps(reference, kept, weak_below=self.settings.threshold)


class UndirectedAlignment(ThresholdAlignment):
    """System-I: IsoRank, then every pair above the threshold."""

    uses = tuple(name for name in ThresholdAlignment.uses if name != "k")
    aligner = "isorank"

    def _find_gaps(self, reference: nx.MultiDiGraph, kept: list[NodePair]) -> list[Gap]:
        return find_unaligned_nodes(reference, kept)

"""The paper's Models 1 and 2, which differ in the side that is scored (section 3.5)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from gapdb.domain.analyses import Arc, ArcScore, NodeScore, TypedToken, Word
from gapdb.domain.analysis_cache import Analyzer
from gapdb.domain.corpus import Answer
from gapdb.domain.settings import Settings
from gapdb.domain.suggestions import Suggestion
from gapdb.nlp.cooccurrence import Cooccurrence
from gapdb.nlp.parsing import load_parser, parse_texts
from gapdb.nlp.resources import PARSER
from gapdb.nlp.vectors import load_word_vectors
from gapdb.systems.base import System
from gapdb.systems.rte.arc_scores import score_arcs
from gapdb.systems.rte.node_scores import compute_grade, score_nodes
from gapdb.systems.rte.preprocessing import Graph, extract_words_and_arcs, preprocess_text
from gapdb.systems.rte.token_types import type_tokens

Texts = tuple[str, str, str]
"""An answer, a reference and a question."""


def compute_entailment_scores(
    hypothesis: Graph, text: Graph, question: Graph, similarity: Callable[[str, str], float]
) -> list[TypedToken | ArcScore | NodeScore]:
    types = type_tokens(hypothesis, text, question)
    arcs = list(score_arcs(hypothesis, text, types, similarity))
    return [*types.values(), *arcs, *score_nodes(arcs, types)]


class Relevance(System):
    """Model 1: how much of the answer the reference entails."""

    gives = frozenset({"marks"})
    uses = ("similarity", "vectors", "corpus", "seed")
    scored_side = "answer"

    @classmethod
    def get_resource_signature(cls, settings: Settings) -> tuple[object, ...]:
        return (PARSER,)

    @classmethod
    def get_model_loader(cls, settings: Settings) -> Callable[[], object]:
        return load_parser

    def extract(self, answers: Sequence[Answer]) -> None:
        self.analysis_cache.ensure_digests(self._parser, _list_distinct_texts(_list_combinations(answers)))

    def align(self, answers: Sequence[Answer]) -> None:
        self.analysis_cache.ensure_digests(self._scorer, _list_combinations(answers))

    def suggest(self, answers: Sequence[Answer], examples: Sequence[Answer]) -> list[Suggestion]:
        """With several references, the one that gives the highest mark counts."""
        texts = _list_combinations(answers)
        graphs = dict(
            zip(
                distinct_texts := _list_distinct_texts(texts),
                self.analysis_cache.ensure_digests(self._parser, distinct_texts),
                strict=True,
            )
        )
        scores = dict(
            zip(
                texts, self.analysis_cache.analyse(replace(self._scorer, record_types=(NodeScore,)), texts), strict=True
            )
        )
        suggestions = []
        for answer in answers:
            marks = {
                combination: compute_grade(scores[combination].get_records(NodeScore), answer.key.max_points)
                for combination in _list_combinations([answer])
            }
            best = max(marks, key=marks.__getitem__)
            digests = {"answer": graphs[best[0]], "reference": graphs[best[1]], "pair": scores[best].digest}
            reference_index = _list_combinations([answer]).index(best)
            suggestions.append(Suggestion(marks[best], analyses=digests, reference=reference_index))
        return suggestions

    @cached_property
    def _parser(self) -> Analyzer[str]:
        def compute_graphs(inputs: list[str]) -> Iterator[Iterator[Word | Arc]]:
            return map(
                extract_words_and_arcs, parse_texts([preprocess_text(text) for text in inputs], self.analysis_cache)
            )

        return Analyzer("dependencies", (self.version, PARSER), (Word, Arc), compute_graphs)

    @cached_property
    def _word_similarity(self) -> Callable[[str, str], float]:
        return _load_similarity(self.settings, self.settings.get_signature("vectors", "corpus"))

    @cached_property
    def _scorer(self) -> Analyzer[Texts]:
        def compute_scores(inputs: list[Texts]) -> Iterator[list[TypedToken | ArcScore | NodeScore]]:
            parsed = self.analysis_cache.analyse(self._parser, distinct := _list_distinct_texts(inputs))
            graphs = {
                text: Graph.from_records(analysis.records) for text, analysis in zip(distinct, parsed, strict=True)
            }
            for answer, reference, question in inputs:
                hypothesis, text = (answer, reference) if self.scored_side == "answer" else (reference, answer)
                yield compute_entailment_scores(
                    graphs[hypothesis], graphs[text], graphs[question], self._word_similarity
                )

        signature = self.version, PARSER, self.scored_side, self.settings.get_signature(*self.uses)
        return Analyzer("rte", signature, (TypedToken, ArcScore, NodeScore), compute_scores)


class Coverage(Relevance):
    """Model 2: how much of the reference the answer entails."""

    scored_side = "reference"


@lru_cache(maxsize=1)
def _load_similarity(settings: Settings, _contents: object) -> Callable[[str, str], float]:
    """Cached across batches. `_contents` is the files' signature, and only part of the cache key."""
    corpus = settings.corpus if settings.similarity == "cooccurrence" else None
    return lru_cache(maxsize=200_000)((Cooccurrence(corpus) if corpus else load_word_vectors(settings)).similarity)


def _list_combinations(answers: Sequence[Answer]) -> list[Texts]:
    return [
        (answer.text, reference.text, answer.key.question) for answer in answers for reference in answer.key.references
    ]


def _list_distinct_texts(texts: list[Texts]) -> list[str]:
    return list(dict.fromkeys(text for combination in texts for text in combination))

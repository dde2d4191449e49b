"""Grades answers against a key with the default system, and stores nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gapdb.domain.analysis_cache import Analysis, AnalysisCache, Analyzer
from gapdb.domain.corpus import Answer, Question
from gapdb.domain.errors import InputError
from gapdb.domain.keypoints import KeyPoint, Verdict
from gapdb.domain.keys import Key, get_step, round_to_step
from gapdb.domain.settings import Settings
from gapdb.domain.suggestions import Gap, Suggestion
from gapdb.services.pipeline.system_factory import create_system, find_system
from gapdb.sources.keys.key_rows import KeyedQuestion
from gapdb.systems.registry import DEFAULT_SYSTEM

MAX_CACHED_ANALYSES = 5_000
QUESTION = Question("question", "request")


@dataclass(frozen=True)
class GradingRequest:
    key: Key
    texts: tuple[str, ...]


@dataclass(frozen=True)
class PointVerdict:
    point: str
    verdict: str
    probability: float
    evidence: str | None
    """The part of the answer that the verdict rests on."""


@dataclass(frozen=True)
class GradedText:
    points: float | None
    raw_points: float | None
    max_points: float
    label: str | None
    gaps: list[str]
    verdicts: list[PointVerdict]
    needs_review: bool
    reason: str


class _BoundedAnalysisCache(AnalysisCache):
    """Keeps a key's analyses between requests, so that the next answer to it costs only its own."""

    def __init__(self) -> None:
        super().__init__()
        self.key_points: dict[str, list[KeyPoint]] = {}
        self.analysis_count = 0

    def save(self, analyzer: Analyzer[Any], analyses: list[Analysis]) -> None:
        super().save(analyzer, analyses)
        self.analysis_count += len(analyses)
        for analysis in analyses:
            if key_points := analysis.get_records(KeyPoint):
                self.key_points[analysis.digest] = key_points


_cache = _BoundedAnalysisCache()


def build_grading_request(
    question: str, reference: str, max_points: float, step: float | None, texts: Sequence[str]
) -> GradingRequest:
    """`reference` is read as the `reference` cell of a key file is, so it may be a pasted mark scheme."""
    if not reference.strip():
        raise InputError("reference is blank; expected a model answer or a mark scheme", parameter="reference")
    numbers = {"max_points": max_points} | ({} if step is None else {"step": step})
    keyed_question = KeyedQuestion("the request", "", question.strip(), [reference.strip()], numbers=numbers)
    return GradingRequest(keyed_question.key(""), tuple(texts))


def grade_requests(requests: Sequence[GradingRequest]) -> list[list[GradedText]]:
    """Run the models once over all `requests`, then grade each alone, so that no request is another's class."""
    global _cache
    if _cache.analysis_count > MAX_CACHED_ANALYSES:
        _cache = _BoundedAnalysisCache()
    named_system, settings = find_system(DEFAULT_SYSTEM), Settings()
    answers_by_request = [
        [
            Answer(f"{request_index}/{index}", QUESTION, request.key, text.strip())
            for index, text in enumerate(request.texts)
        ]
        for request_index, request in enumerate(requests)
    ]
    if len(requests) > 1:
        all_answers = [answer for answers in answers_by_request for answer in answers]
        create_system(named_system, settings, _cache, all_answers).align(all_answers)
    return [
        list(map(_build_result, answers, create_system(named_system, settings, _cache, answers).suggest(answers, [])))
        for answers in answers_by_request
    ]


def describe_verdict(point_text: str, verdict: Verdict, answer_text: str) -> PointVerdict:
    evidence = None if verdict.evidence_start is None else answer_text[verdict.evidence_start : verdict.evidence_end]
    return PointVerdict(point_text, verdict.verdict, float(verdict.probability), evidence)


def _build_result(answer: Answer, suggestion: Suggestion | None) -> GradedText:
    suggestion = suggestion or Suggestion(reason="the system has no suggestion for it")
    key, raw_points = answer.key, suggestion.points
    point_texts = {
        point.point: point.text for point in _cache.key_points.get(suggestion.analyses.get("reference", ""), ())
    }
    verdicts = [
        describe_verdict(point_texts[verdict.point], verdict, answer.text)
        for verdict in suggestion.details
        if isinstance(verdict, Verdict)
    ]
    return GradedText(
        points=None if raw_points is None else round_to_step(float(raw_points), get_step(key), key.max_points),
        raw_points=None if raw_points is None else float(raw_points),
        max_points=key.max_points,
        label=suggestion.label,
        gaps=list(dict.fromkeys(gap.gap if isinstance(gap, Gap) else gap for gap in suggestion.gaps)),
        verdicts=verdicts,
        needs_review=bool(suggestion.reason),
        reason=suggestion.reason,
    )

"""`llm` as a system."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from gapdb.domain.analysis_cache import Analysis, AnalysisCache, Analyzer
from gapdb.domain.corpus import Answer
from gapdb.domain.endpoints import EXAMPLE_URL
from gapdb.domain.errors import ParameterError
from gapdb.domain.keypoints import KeyPoint
from gapdb.domain.keys import Key
from gapdb.domain.settings import Settings
from gapdb.domain.suggestions import Suggestion
from gapdb.domain.system_outputs import LlmCall
from gapdb.nlp.resources import PARSER
from gapdb.systems.base import System
from gapdb.systems.keypoints.points import extract_key_points
from gapdb.systems.keypoints.rules.marking_rules import RULES_VERSION
from gapdb.systems.keypoints.system import KeyPoints
from gapdb.systems.llm.calls import ensure_calls
from gapdb.systems.llm.client import detect_model
from gapdb.systems.llm.prompt import INSTRUCTIONS, ExampleIndex, build_request
from gapdb.systems.llm.replies import PointReply, get_point_id, parse_reply
from gapdb.systems.llm.scoring import score_replies

REJECTED_REASON = "the language model's server refused this answer as too long or as filtered content"
KEY_POINT_SIGNATURE = KeyPoints.version, RULES_VERSION, PARSER


class LanguageModel(System):
    """Asks a language model for a verdict and a quote on each key point."""

    gives = frozenset({"gaps", "marks", "labels"})
    uses = ("llm_url", "llm_model", "llm_examples", "llm_max_tokens", "student_text_leaves_machine")
    learns = True
    uses_all_cores = True  # so that worker processes do not multiply `llm_concurrency`

    def __init__(self, settings: Settings, analysis_cache: AnalysisCache, dataset: Sequence[Answer]) -> None:
        super().__init__(settings, analysis_cache, dataset)
        self.learns = settings.llm_examples > 0

    @classmethod
    def resolve_settings(cls, settings: Settings) -> Settings:
        if not settings.llm_url:
            raise ParameterError(
                "the system needs the address of a language model server",
                parameter="settings",
                example=f"llm_url={EXAMPLE_URL}",
            )
        return settings if settings.llm_model else replace(settings, llm_model=detect_model(settings))

    @classmethod
    def get_resource_signature(cls, settings: Settings) -> tuple[object, ...]:
        return KEY_POINT_SIGNATURE, INSTRUCTIONS

    def suggest(self, answers: Sequence[Answer], examples: Sequence[Answer]) -> list[Suggestion]:
        keys = list(dict.fromkeys(answer.key for answer in answers))
        key_analyses = dict(zip(keys, self.analysis_cache.analyse(self._key_point_analyzer, keys), strict=True))
        # Without a mark scheme, the weight 0 marks a point that the question itself states.
        points = {key: [point for point in key_analyses[key].records if point.weight or key.points] for key in keys}
        example_index, example_count = ExampleIndex(examples), self.settings.llm_examples
        requests = {}
        for answer in answers:
            if answer.text.strip():
                retrieved = example_index.find_examples(answer, example_count) if example_count else []
                request = build_request(answer, points[answer.key], retrieved, self.settings)
                requests[answer.name] = request, len(points[answer.key])
        calls = ensure_calls(requests, self.settings, self.analysis_cache)
        suggestions = []
        for answer in answers:
            call = calls.get(answer.name)
            digests = {"reference": key_analyses[answer.key].digest} | ({"llm": call.digest} if call else {})
            suggestions.append(replace(_build_suggestion(answer, points[answer.key], call), analyses=digests))
        return suggestions

    @cached_property
    def _key_point_analyzer(self) -> Analyzer[Key]:
        return Analyzer(
            "llm-key-points",
            KEY_POINT_SIGNATURE,
            (KeyPoint,),
            lambda keys: [extract_key_points(key, self.analysis_cache) for key in keys],
        )


def _build_suggestion(answer: Answer, points: list[KeyPoint], analysis: Analysis | None) -> Suggestion:
    if not answer.text.strip():
        return score_replies(answer, points, [PointReply(quote="", verdict="missing")] * len(points))
    if analysis is None:
        return Suggestion(reason=REJECTED_REASON, doubt=1.0)
    [call] = analysis.get_records(LlmCall)
    if call.error:
        return Suggestion(reason=f"the language model's reply is invalid: {call.error}", doubt=1.0)
    replies = parse_reply(call.reply, len(points)).points
    return score_replies(answer, points, [replies[get_point_id(index)] for index in range(len(points))])

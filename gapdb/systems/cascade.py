"""`cascade`: `keypoints` on every answer, then `llm` on those that it is unsure of."""

from collections.abc import Sequence
from dataclasses import replace

from gapdb.domain.corpus import Answer
from gapdb.domain.keys import Key, get_step, round_to_step
from gapdb.domain.settings import Settings
from gapdb.domain.suggestions import Suggestion
from gapdb.systems.keypoints.system import KeyPoints
from gapdb.systems.llm.system import LanguageModel

AGREEMENT_TOLERANCE = 0.25
"""Two marks agree if they differ by less than this fraction of `max_points`."""


class Cascade(KeyPoints):
    uses = (*KeyPoints.uses, *LanguageModel.uses)  # type: ignore[assignment]

    @classmethod
    def resolve_settings(cls, settings: Settings) -> Settings:
        return LanguageModel.resolve_settings(settings)

    @classmethod
    def get_resource_signature(cls, settings: Settings) -> tuple[object, ...]:
        language_model = LanguageModel.version, LanguageModel.get_resource_signature(settings)
        return *super().get_resource_signature(settings), language_model, AGREEMENT_TOLERANCE

    def suggest(self, answers: Sequence[Answer], examples: Sequence[Answer]) -> list[Suggestion]:
        suggestions = list(super().suggest(answers, examples))
        doubtful_indexes = [
            index
            for index, suggestion in enumerate(suggestions)
            if suggestion.reason and not suggestion.requires_teacher
        ]
        language_model = LanguageModel(self.settings, self.analysis_cache, self.dataset)
        llm_suggestions = language_model.suggest([answers[index] for index in doubtful_indexes], examples)
        for index, llm_suggestion in zip(doubtful_indexes, llm_suggestions, strict=True):
            suggestions[index] = combine_suggestions(suggestions[index], llm_suggestion, answers[index].key)
        return suggestions


def combine_suggestions(first: Suggestion, second: Suggestion, key: Key) -> Suggestion:
    """Combine the flagged suggestion `first` of `keypoints` with the suggestion `second` of `llm`.

    If `second` is itself flagged, `first` stays, with its flag. If they agree, `first` stays without its flag.
    Otherwise `second` replaces it, flagged with both marks.
    """
    first_points = first.points or 0.0
    scores = {**first.scores, "keypoints_points": first_points}
    scores |= {} if second.points is None else {"llm_points": second.points}
    analyses = {**second.analyses, **first.analyses}
    if second.points is None or second.reason:
        return replace(first, reason=f"{first.reason}; {second.reason}", scores=scores, analyses=analyses)
    first_mark, second_mark = (
        round_to_step(points, get_step(key), key.max_points) for points in (first_points, second.points)
    )
    if abs(first_mark - second_mark) < AGREEMENT_TOLERANCE * key.max_points:
        return replace(first, reason="", scores=scores, analyses=analyses)
    reason = f"the two models disagree: the language model gives {second_mark:g}, and the built-in model {first_mark:g}"
    return replace(second, reason=reason, doubt=max(first.doubt or 0.0, 0.5), scores=scores)

"""Suggests marks for unmarked attempts, so that an import can choose each student's highest."""

from collections import defaultdict
from collections.abc import Sequence

from gapdb.domain.corpus import Answer
from gapdb.domain.keys import Key


def suggest_marks(answers: Sequence[Answer]) -> list[float]:
    """Always use the default system, so that the counted attempt does not depend on the system of a run."""
    from gapdb.services.pipeline.stateless_grading import GradingRequest, grade_requests

    texts_by_key: dict[Key, list[str]] = defaultdict(list)
    for answer in answers:
        texts_by_key[answer.key].append(answer.text)
    requests = [GradingRequest(key, tuple(dict.fromkeys(texts))) for key, texts in texts_by_key.items()]
    points = {
        (request.key, text): result.points or 0.0
        for request, results in zip(requests, grade_requests(requests), strict=True)
        for text, result in zip(request.texts, results, strict=True)
    }
    return [points[answer.key, answer.text] for answer in answers]

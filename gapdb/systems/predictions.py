"""Wraps a file of predictions as a system, so that it is stored and scored like any other."""

import logging
from collections.abc import Sequence
from pathlib import Path

from gapdb.domain.corpus import Answer
from gapdb.domain.settings import Settings
from gapdb.domain.suggestions import Output, Suggestion
from gapdb.systems.base import System
from gapdb.util.console import pluralize
from gapdb.util.hashing import hash_file

logger = logging.getLogger(__name__)


def build_predictions_system(
    path: Path, predictions: dict[str, Suggestion], outputs: frozenset[Output]
) -> type[System]:
    """Return a system that gives `predictions`, which were read from `path` and are keyed by answer id."""

    class Predictions(System):
        gives = outputs

        @classmethod
        def get_resource_signature(cls, settings: Settings) -> tuple[object, ...]:
            return (hash_file(path),)

        def suggest(self, answers: Sequence[Answer], examples: Sequence[Answer]) -> list[Suggestion | None]:
            # An answer id may hold a student's id, so the log has only positions.
            answer_ids = {answer.name for answer in self.dataset}
            if positions := [str(index) for index, name in enumerate(predictions, 1) if name not in answer_ids]:
                logger.info(
                    "%s: %s not in the dataset, at these positions among the file's ids: %s",
                    path.name,
                    pluralize(len(positions), "id"),
                    ", ".join(positions[:10]) + ", ..." * (len(positions) > 10),
                )
            return [predictions.get(answer.name) for answer in answers]

    return Predictions

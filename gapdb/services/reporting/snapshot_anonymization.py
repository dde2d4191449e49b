"""Removes names and texts from a snapshot's rows. A text column that is not listed here becomes null."""

import hmac
import secrets
from functools import cache

from arro3.core import Array, DataType, RecordBatch

RETAINED_COLUMNS = frozenset(
    {
        *("dataset", "datasets.name", "question_id", "questions.name", "assignment", "layout", "kind", "split"),
        *("system", "settings", "signature", "status", "step", "role", "protocol", "subset", "rater", "metric"),
        *("label", "human_label", "verdict", "marked_by", "filter", "token_type", "word_relation", "relation"),
        *("source", "item", "outcome", "cause", "check_name", "expectation", "severity", "quality"),
        *("category", "scope", "entry_groups.name", "entry_groups.value", "family"),
        *("fairness_metrics.group_name", "fairness_scores.group_name", "custom_scores.name", "model"),
    }
)
"""Identifiers and enumerations, as `column` or `relation.column`."""
PSEUDONYMIZED_COLUMNS = frozenset({"answer_id", "answers.name", "student", "students.key"})
PSEUDONYM_LENGTH = 20
FLAG_COLUMN, FLAG_TEXT = "reason", "flagged"
"""A reason may quote the answer, but queries test whether it is empty."""


class Anonymizer:
    """Equal ids get equal pseudonyms, so joins work. The key is random and discarded, so snapshots cannot be linked."""

    def __init__(self) -> None:
        key = secrets.token_bytes(32)
        self._compute_pseudonym = cache(lambda text: hmac.digest(key, text.encode(), "sha256").hex()[:PSEUDONYM_LENGTH])

    def anonymize_batch(self, relation: str, batch: RecordBatch) -> RecordBatch:
        arrays = []
        for name, array in zip(batch.column_names, batch.columns, strict=True):
            names = {name, f"{relation}.{name}"}
            if array.type not in (DataType.string(), DataType.binary()) or names & RETAINED_COLUMNS:
                arrays.append(array)
            elif names & PSEUDONYMIZED_COLUMNS:
                arrays.append(Array([text and self._compute_pseudonym(text) for text in array.to_pylist()], array.type))
            elif name == FLAG_COLUMN:
                arrays.append(Array([text and FLAG_TEXT for text in array.to_pylist()], array.type))
            else:
                arrays.append(Array([None] * len(array), array.type))
        return RecordBatch.from_arrays(arrays, schema=batch.schema)

"""Stored outputs of language models and of users' systems."""

from sqlalchemy.orm import Mapped, mapped_column

from gapdb.models.analysis import Record
from gapdb.models.results import OrderedEntryRow


class LlmCall(Record):
    """One reply of a language model, cached under the digest of its request."""

    __tablename__ = "llm_calls"
    model: Mapped[str]
    reply: Mapped[str]
    rationale: Mapped[str | None]
    error: Mapped[str | None] = mapped_column(doc="Why the reply is invalid; null if it is valid.")
    prompt_tokens: Mapped[int | None]
    completion_tokens: Mapped[int | None]
    latency_seconds: Mapped[float] = mapped_column(doc="Includes retries and the time in the server's queue.")


class CachedValue(Record):
    """The return value of one call of a system's cached method."""

    __tablename__ = "cached_values"
    value_json: Mapped[str]


class SystemScore(OrderedEntryRow):
    """An intermediate value that a system stored for an answer: a number in `value`, or a string in `text`."""

    __tablename__ = "system_scores"
    name: Mapped[str]
    value: Mapped[float | None]
    text: Mapped[str | None]

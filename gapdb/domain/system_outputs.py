"""Stored records of language model calls and of custom systems."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class LlmCall:
    model: str
    reply: str
    """The content of the reply as received."""
    rationale: str | None
    error: str | None
    """Why `reply` is invalid; None if it is valid."""
    prompt_tokens: int | None
    completion_tokens: int | None
    latency_seconds: float


@dataclass(frozen=True, slots=True)
class CachedValue:
    value_json: str


@dataclass(frozen=True, slots=True)
class SystemScore:
    """One entry of `Suggestion.scores`: a number in `value`, or a string in `text`."""

    name: str
    value: float | None
    text: str | None

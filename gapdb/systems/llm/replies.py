"""The JSON schema of a reply, its validation, and the verification of its quotes."""

import re
from typing import Any, Literal, get_args

from pydantic import BaseModel, ValidationError

from gapdb.nlp.words import STOP_WORDS

VerdictName = Literal["covered", "missing", "contradicted"]
MAX_RATIONALE_LENGTH, MAX_QUOTE_LENGTH = 400, 300
"""They keep a small model from repeating itself until `llm_max_tokens`. A longer string is still accepted."""
TYPOGRAPHY = str.maketrans("‘’“”–—−", "''\"\"---")
"""Preserves character offsets."""


class PointReply(BaseModel):
    quote: str
    verdict: VerdictName


class Reply(BaseModel):
    rationale: str
    points: dict[str, PointReply]


class InvalidReplyError(Exception):
    """The message says how the reply violates the schema, without quoting it."""


def get_point_id(index: int) -> str:
    return f"p{index + 1}"


def build_reply_schema(point_count: int) -> dict[str, Any]:
    """Each point is a required property, so that constrained decoding gives exactly one verdict for it."""

    def build_object(properties: dict[str, Any]) -> dict[str, Any]:
        return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}

    point = build_object(
        {
            "quote": {"type": "string", "maxLength": MAX_QUOTE_LENGTH},
            "verdict": {"type": "string", "enum": list(get_args(VerdictName))},
        }
    )
    return build_object(
        {
            "rationale": {"type": "string", "maxLength": MAX_RATIONALE_LENGTH},
            "points": build_object({get_point_id(index): point for index in range(point_count)}),
        }
    )


def parse_reply(content: str, point_count: int) -> Reply:
    try:
        reply = Reply.model_validate_json(content)
    except ValidationError as error:
        is_json = error.errors()[0]["type"] != "json_invalid"
        raise InvalidReplyError("it does not follow the schema" if is_json else "it is not JSON") from None
    if reply.points.keys() != set(map(get_point_id, range(point_count))):
        raise InvalidReplyError("it does not have one verdict for each key point")
    return reply


def find_quote(quote: str, text: str) -> tuple[int, int] | None:
    """Return the span of `quote` in `text`, ignoring case, whitespace and the style of quotation marks and dashes.

    It must consist of whole words. Stop words alone, which occur in any answer, count only if they are all of `text`.
    """
    quote, text = _strip_quote(quote.translate(TYPOGRAPHY)), text.translate(TYPOGRAPHY)
    if not quote:
        return None
    if set(re.findall(r"\w+", quote.lower())) <= STOP_WORDS and quote.lower() != _strip_quote(text).lower():
        return None
    # Scripts without spaces have no word boundaries, so the boundaries apply to Latin letters and digits only.
    pattern = r"\s+".join(map(re.escape, quote.split()))
    start = r"(?<![a-z0-9])(?<!\d[.,](?=\d))" if quote[0].isalnum() else ""
    end = r"(?![a-z0-9])(?!(?<=\d)[.,]\d)" if quote[-1].isalnum() else ""
    match = re.search(start + pattern + end, text, re.IGNORECASE)
    return match.span() if match else None


def _strip_quote(quote: str) -> str:
    return quote.strip().strip("\"'").rstrip(".,;").strip()

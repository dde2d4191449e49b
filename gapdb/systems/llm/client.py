"""Sends chat requests to an OpenAI-compatible endpoint.

No error repeats the body of a response, which may quote a student's answer.
"""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import openai

from gapdb.domain.endpoints import is_loopback_url
from gapdb.domain.errors import DependencyError, ParameterError
from gapdb.domain.settings import Settings

API_KEY_VARIABLE = "GAPDB_LLM_API_KEY"
MODEL_LIST_TIMEOUT_SECONDS = 10
REJECTED_INPUT = re.compile(r"context[ _](?:size|length|window)|too long|content[ _]filter", re.IGNORECASE)
"""Matches the errors that concern one answer, and not the server or the settings."""
STATUS_HINTS = {
    400: "it must support a JSON schema in response_format, temperature and max_tokens",
    401: f"set {API_KEY_VARIABLE} to a valid API key",
    403: f"set {API_KEY_VARIABLE} to a valid API key",
    404: "check the model's name, and the path of the address, which usually ends in /v1",
}


class RejectedInputError(Exception):
    """The server refuses this request's text, and can still serve the others."""


@dataclass(frozen=True, slots=True)
class Completion:
    content: str
    is_truncated: bool
    prompt_tokens: int | None
    completion_tokens: int | None
    latency_seconds: float


def create_client(settings: Settings) -> openai.OpenAI:
    """Return a client that connects to `settings.llm_url` only: it follows no redirect, nor a proxy for loopback."""
    assert settings.llm_url
    api_key = os.environ.get(API_KEY_VARIABLE, "").strip()
    if not (api_key.isascii() and api_key.isprintable()):
        raise ParameterError(f"{API_KEY_VARIABLE} holds a character that is not printable ASCII")
    return openai.OpenAI(
        base_url=settings.llm_url,
        # Explicit values keep the client from sending OPENAI_API_KEY and the account's ids to another server.
        api_key=api_key or "none",
        default_headers={"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit},  # type: ignore[dict-item]
        timeout=settings.llm_timeout,
        max_retries=settings.llm_retries,
        http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_loopback_url(settings.llm_url)),
    )


def detect_model(settings: Settings) -> str:
    """Return the name of the only model that the server at `settings.llm_url` offers."""
    with create_client(settings) as client, _translate_errors(settings):
        page = client.with_options(timeout=MODEL_LIST_TIMEOUT_SECONDS, max_retries=1).models.list()
        names = [str(model.id) for model in page.data or ()]
    if not names:
        raise DependencyError(f"the language model server at {settings.llm_url} offers no model; load one")
    if len(names) > 1:
        raise ParameterError(
            f"the server at {settings.llm_url} offers {len(names)} models; choose one of {', '.join(names[:20])}",
            parameter="settings",
            example=f"llm_model={names[0]}",
        )
    return names[0]


def request_completion(client: openai.OpenAI, settings: Settings, request: dict[str, Any]) -> Completion:
    """Send the chat `request`. The client retries timeouts, connection errors and the statuses 408, 429 and 5xx."""
    start = time.perf_counter()
    with _translate_errors(settings):
        response = client.chat.completions.create(**request)
        choice, usage = response.choices[0], response.usage
        content = choice.message.content
        prompt_tokens, completion_tokens = (
            count if isinstance(count := getattr(usage, name, None), int) else None
            for name in ("prompt_tokens", "completion_tokens")
        )
        return Completion(
            content if isinstance(content, str) else "",
            choice.finish_reason == "length",
            prompt_tokens,
            completion_tokens,
            time.perf_counter() - start,
        )


@contextmanager
def _translate_errors(settings: Settings) -> Iterator[None]:
    server = f"the language model server at {settings.llm_url}"
    try:
        yield
    except openai.APITimeoutError:
        raise DependencyError(
            f"{server} did not reply in time", parameter="settings", example=f"llm_timeout={2 * settings.llm_timeout:g}"
        ) from None
    except openai.APIConnectionError:
        raise DependencyError(f"cannot connect to {server}; start it, or correct the address") from None
    except openai.APIStatusError as error:
        status = error.status_code
        if status == 413 or (status in (400, 422, 500) and REJECTED_INPUT.search(error.response.text)):
            raise RejectedInputError from None
        hint = STATUS_HINTS.get(status, "redirects are not followed" if status < 400 else "see its log")
        raise DependencyError(f"{server} replied with HTTP status {status}; {hint}") from None
    except (openai.OpenAIError, AttributeError, IndexError, TypeError, ValueError):
        # The client does not validate a response, so another kind of server fails on attribute access.
        raise DependencyError(f"{server} did not reply in the format of the OpenAI API; check the address") from None

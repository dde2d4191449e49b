"""Runs chat requests concurrently, and commits each reply to the analysis cache as it arrives."""

import json
import logging
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event
from time import monotonic
from typing import Any

from gapdb.domain.analysis_cache import Analysis, AnalysisCache, Analyzer
from gapdb.domain.endpoints import is_loopback_url
from gapdb.domain.errors import DependencyError
from gapdb.domain.settings import Settings
from gapdb.domain.system_outputs import LlmCall
from gapdb.systems.llm.client import Completion, RejectedInputError, create_client, request_completion
from gapdb.systems.llm.replies import InvalidReplyError, parse_reply
from gapdb.util.console import pluralize

logger = logging.getLogger(__name__)

PROGRESS_INTERVAL_SECONDS = 15

Request = dict[str, Any]


def ensure_calls(
    requests: Mapping[str, tuple[Request, int]], settings: Settings, analysis_cache: AnalysisCache
) -> dict[str, Analysis]:
    """Return the `LlmCall` analysis of each of `requests`, under the same key. Each has its number of key points.

    A request that the server rejects for its text is left out. After any other failure, no further request starts;
    the running ones are stored, and DependencyError is raised.
    """
    analyzer: Analyzer[str] = Analyzer("llm", (settings.llm_url,), (LlmCall,), lambda _: [])
    digests = {name: analyzer.compute_digest(json.dumps(request)) for name, (request, _) in requests.items()}
    analyses = analysis_cache.load(analyzer, list(set(digests.values())))
    if pending := {digests[name]: request for name, request in requests.items() if digests[name] not in analyses}:
        analyses |= _run_requests(pending, settings, analysis_cache, analyzer)
    return {name: analyses[digest] for name, digest in digests.items() if digest in analyses}


def _run_requests(
    requests: dict[str, tuple[Request, int]], settings: Settings, analysis_cache: AnalysisCache, analyzer: Analyzer[str]
) -> dict[str, Analysis]:
    if not is_loopback_url(settings.llm_url or ""):
        logger.warning(
            "Student text is leaving this machine: %s to %s", pluralize(len(requests), "answer"), settings.llm_url
        )
    analyses: dict[str, Analysis] = {}
    failure: DependencyError | None = None
    stop_event, last_report_time = Event(), monotonic()

    def send_request(request: Request) -> Completion | None:
        try:
            return None if stop_event.is_set() else request_completion(client, settings, request)
        except RejectedInputError:
            return None
        except DependencyError:
            stop_event.set()
            raise

    with create_client(settings) as client:
        pool = ThreadPoolExecutor(settings.llm_concurrency, "llm")
        try:
            futures = {pool.submit(send_request, request): digest for digest, (request, _) in requests.items()}
            for future in as_completed(futures):
                try:
                    completion, digest = future.result(), futures[future]
                except DependencyError as error:
                    failure = failure or error
                    continue
                if completion:
                    analyses[digest] = Analysis(digest, (_build_call(completion, requests[digest][1], settings),))
                    analysis_cache.save(analyzer, [analyses[digest]])
                if monotonic() - last_report_time >= PROGRESS_INTERVAL_SECONDS:
                    logger.info("The language model has replied to %d of %d requests.", len(analyses), len(requests))
                    last_report_time = monotonic()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    if failure:
        raise DependencyError(
            f"{failure}. The replies so far are stored, and the next attempt continues from them",
            parameter=failure.parameter,
            example=failure.example,
        )
    return analyses


def _build_call(completion: Completion, point_count: int, settings: Settings) -> LlmCall:
    content, rationale, error_message = _make_storable(completion.content), None, None
    try:
        rationale = _make_storable(parse_reply(content, point_count).rationale)
    except InvalidReplyError as error:
        error_message = f"it was cut off at {settings.llm_max_tokens} tokens" if completion.is_truncated else str(error)
    return LlmCall(
        settings.llm_model or "",
        content,
        rationale,
        error_message,
        completion.prompt_tokens,
        completion.completion_tokens,
        completion.latency_seconds,
    )


def _make_storable(text: str) -> str:
    """PostgreSQL refuses NUL, and both databases refuse a lone surrogate."""
    return text.replace("\0", "").encode(errors="replace").decode()

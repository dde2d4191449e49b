"""Maps errors to the API's status codes and JSON bodies."""

from dataclasses import asdict
from typing import Any

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from gapdb.domain import errors
from gapdb.services.pipeline.stateless_batching import OverloadError

STATUS_CODES: dict[type[Exception], int] = {
    OverloadError: 429,
    errors.LimitExceededError: 413,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.ConfirmationRequiredError: 409,
    errors.StorageError: 503,
    errors.DependencyError: 503,
}
"""The first match applies. Any other GapdbError is 422."""
STATUS_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}
STATUS_DESCRIPTIONS = {
    400: "The body cannot be parsed.",
    401: "The bearer token is missing, unknown or revoked.",
    403: "The token is read-only.",
    404: "The quiz, job or source does not exist.",
    409: "The stored state has changed, and nothing was saved.",
    413: "The request is over a size limit.",
    422: "A field is missing or invalid.",
    429: "Too much work is waiting. Retry after `Retry-After` seconds.",
    503: "The database or a model is unavailable.",
}
SIZE_ERROR_TYPES = ("too_long", "string_too_long")


class ErrorBody(BaseModel):
    error: str
    parameter: str | None = Field(default=None, description="The request's field that would correct the error.")


def describe_errors(*status_codes: int) -> dict[int | str, dict[str, Any]]:
    return {code: {"model": ErrorBody, "description": STATUS_DESCRIPTIONS[code]} for code in status_codes}


def build_error_response(error: Exception) -> JSONResponse:
    body: dict[str, Any] = {"error": str(error), "parameter": getattr(error, "parameter", None)}
    status = next((code for error_type, code in STATUS_CODES.items() if isinstance(error, error_type)), 422)
    headers: dict[str, str] = {}
    if isinstance(error, HTTPException):
        status, body["error"], headers = error.status_code, error.detail, dict(error.headers or {})
    elif isinstance(error, RequestValidationError) and isinstance(error.body, bytes):
        body["error"] = "send the body as JSON, with the header `Content-Type: application/json`"
    elif isinstance(error, RequestValidationError):
        problems = error.errors()
        status = 413 if any(problem["type"] in SIZE_ERROR_TYPES for problem in problems) else 422
        body["error"] = "; ".join(
            f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in problems[:10]
        )
    elif conflicts := getattr(error, "conflicts", None):
        body["conflicts"] = list(map(asdict, conflicts))
    body["error"] = body["error"].encode(errors="replace").decode()  # it may quote an unpaired surrogate
    return JSONResponse(body, status, headers | STATUS_HEADERS.get(status, {}))

"""Assembles the API. It is a separate application, so the pages' cookie never authenticates a request to it."""

from typing import Literal

from fastapi import APIRouter, Depends, FastAPI, HTTPException
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from pydantic import BaseModel
from starlette import exceptions

from gapdb.domain.errors import GapdbError
from gapdb.services.maintenance.health import is_database_available
from gapdb.util.version import VERSION
from gapdb.web.context import NO_TELEMETRY, AppContext, Context
from gapdb.web.http_api import grading, jobs, quizzes
from gapdb.web.http_api.errors import build_error_response, describe_errors
from gapdb.web.http_api.middleware import HEALTH_PATHS, OPENAPI_PATH, PREFIX, AccessMiddleware

health_router = APIRouter(tags=["health"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    version: str = VERSION


@health_router.get(HEALTH_PATHS[0], responses=describe_errors(503))
@health_router.get(HEALTH_PATHS[1], include_in_schema=False)
def get_health(context: Context) -> Health:
    """Report whether the server can read its database. It needs no token."""
    if not is_database_available(context.database):
        raise HTTPException(503, "the database is unavailable")
    return Health()


def create_api_app(context: AppContext) -> FastAPI:
    app = FastAPI(
        title="gapdb",
        version=VERSION,
        summary="Marks short answers against a reference.",
        openapi_url=OPENAPI_PATH,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry=NO_TELEMETRY,
    )
    app.state.context = context
    app.add_middleware(AccessMiddleware, database=context.database)
    app.include_router(health_router)
    # The middleware checks the token. The dependency only declares the scheme in the OpenAPI document.
    bearer_scheme = Depends(HTTPBearer(auto_error=False, description="From `gapdb token create`."))
    for module in (grading, quizzes, jobs):
        responses = describe_errors(401, 413, 422, 429, 503)
        app.include_router(module.router, prefix=PREFIX, dependencies=[bearer_scheme], responses=responses)
    for error_type in (GapdbError, exceptions.HTTPException, RequestValidationError):
        app.add_exception_handler(error_type, lambda _, error: build_error_response(error))
    return app

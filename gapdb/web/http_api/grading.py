"""POST /grade."""

import asyncio
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from gapdb.domain.corpus import MAX_ANSWER_CHARACTERS
from gapdb.services.pipeline.stateless_grading import GradedText, build_grading_request
from gapdb.web.context import Context
from gapdb.web.http_api.errors import describe_errors
from gapdb.web.http_api.fields import RequestBody, Text

router = APIRouter(tags=["grading"])
MAX_ANSWER_COUNT = 500
MAX_KEY_CHARACTERS = 5_000


class GradeRequest(RequestBody):
    question: Text = Field(default="", max_length=MAX_KEY_CHARACTERS, examples=["What does the heart do?"])
    reference: Text = Field(
        min_length=1,
        max_length=MAX_KEY_CHARACTERS,
        description="A model answer or a mark scheme, as in the `reference` cell of a key.",
        examples=["It pumps blood around the body."],
    )
    max_points: float = Field(ge=0.001, le=10_000, examples=[2])
    step: float | None = Field(
        default=None, gt=0, le=10_000, description="Marks are multiples of it. By default, the key's."
    )
    answers: list[Annotated[Text, Field(max_length=MAX_ANSWER_CHARACTERS)]] = Field(
        max_length=MAX_ANSWER_COUNT, examples=[["It pumps blood."]]
    )


class GradeResponse(BaseModel):
    results: list[GradedText] = Field(description="One for each answer, in order.")
    unparsed_lines: list[str] = Field(description="The lines of a mark scheme that were not understood or applied.")


@router.post("/grade", responses=describe_errors(400))
async def grade_answers(context: Context, body: GradeRequest) -> GradeResponse:
    """Grade answers to one question. Nothing is stored."""
    request = await run_in_threadpool(
        build_grading_request, body.question, body.reference, body.max_points, body.step, body.answers
    )
    results = await asyncio.wrap_future(context.grading_batcher.submit(request)) if body.answers else []
    return GradeResponse(results=results, unparsed_lines=list(request.key.unparsed_lines))

"""The types that the API's requests share."""

from typing import Annotated

from fastapi import Depends, Path
from pydantic import BaseModel, ConfigDict, Field

from gapdb.domain.runs import Version
from gapdb.services.datasets import find_current_version
from gapdb.web.context import Context

Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
"""PostgreSQL cannot store a NUL character."""


class RequestBody(BaseModel):
    """A misspelt field is an error, and is never ignored."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


def _get_quiz_version(context: Context, quiz_id: Annotated[int, Path(ge=1, lt=2**31, examples=[1])]) -> Version:
    return find_current_version(context.database, quiz_id)


QuizVersion = Annotated[Version, Depends(_get_quiz_version)]

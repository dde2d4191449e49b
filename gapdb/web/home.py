"""The first page."""

from importlib.resources import files

from fastapi import APIRouter, Response

from gapdb.services.datasets import find_current_version, list_datasets
from gapdb.services.refresh.status import list_source_statuses
from gapdb.web.context import Context, render_page

router = APIRouter()


@router.get("/")
def show_home(context: Context, quiz: int | None = None) -> Response:
    """`quiz` is the id of the stored quiz that a dropped file is added to."""
    return render_page(
        "home.html",
        listings=list_datasets(context.database),
        sources=sorted(list_source_statuses(context.database), key=lambda source: not source.problem),
        target_name="" if quiz is None else find_current_version(context.database, quiz).dataset,
    )


@router.get("/page.css")
def get_shared_stylesheet() -> Response:
    return Response(files("gapdb.exports").joinpath("templates/page.css").read_bytes(), media_type="text/css")

"""An import as one background job, which stops at a plan that needs confirmation."""

from dataclasses import dataclass
from typing import Any

from gapdb.services.ingestion.importing import plan_import
from gapdb.services.ingestion.marking import commit_and_mark
from gapdb.services.ingestion.plans import ImportPlan
from gapdb.services.ingestion.reading import QuizFile
from gapdb.store.database import Database


@dataclass(frozen=True)
class ImportOutcome:
    summary: dict[str, Any]
    dataset_id: int | None = None
    """Set if the quiz was stored and marked."""
    pending_plan: ImportPlan | None = None
    """Set if nothing was stored, because the plan needs confirmation."""


def run_import(database: Database, quiz_file: QuizFile) -> ImportOutcome:
    plan = plan_import(database, quiz_file)
    if plan.needs_confirmation:
        return ImportOutcome(plan.as_dict(), pending_plan=plan)
    return ImportOutcome(plan.as_dict(), commit_and_mark(database, plan).version.dataset_id)


def run_confirmed_import(database: Database, plan: ImportPlan) -> ImportOutcome:
    return ImportOutcome(plan.as_dict(), commit_and_mark(database, plan, confirmed=True).version.dataset_id)

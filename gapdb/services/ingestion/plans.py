"""The plan of an import: what was read, which quiz it belongs to, and what storing it would change."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gapdb.domain.checks import CheckResult
from gapdb.domain.corpus import Rejection
from gapdb.domain.errors import ConfirmationRequiredError, ConflictError
from gapdb.domain.import_changes import Change, format_changes, summarize_changes
from gapdb.domain.keys import Key
from gapdb.domain.runs import Version
from gapdb.domain.scheme_description import KeyDescription, describe_key, has_scheme
from gapdb.services.ingestion.import_summary import format_import_summary
from gapdb.services.ingestion.reading import Source


@dataclass(frozen=True)
class ImportPlan:
    """It names students, so it is shown and never logged."""

    source: Source
    """With its validated batch."""
    dataset: str
    version: Version | None
    """The stored version that the file was compared with; None for a new quiz."""
    changes: tuple[Change, ...]
    keys: dict[str, Key]
    """The key of each question after the import."""
    changed_questions: frozenset[str]
    """Those whose key is new or changed."""
    answer_names: tuple[str, ...]
    """The names that the file's answers are stored under, in the file's order."""
    similar_quizzes: tuple[str, ...] = ()
    """For a new quiz, the stored quizzes that have the same questions."""
    check_results: tuple[CheckResult, ...] = ()
    is_stored: bool = False
    """Whether the last import was of exactly this source, so that a commit writes nothing."""

    @property
    def is_new(self) -> bool:
        return self.version is None

    @property
    def needs_confirmation(self) -> bool:
        return any(change.needs_confirmation for change in self.changes)

    @property
    def rejections(self) -> list[Rejection]:
        return self.source.batch.rejections

    @property
    def notes(self) -> list[str]:
        notes = list(self.source.batch.notes)
        if names := ", ".join(name for name in self.keys if name in self.source.inherited_questions):
            notes.append(f"the quiz's stored key is used for {names}")
        if self.is_new and self.dataset != self.source.name:
            notes.append(f'"{self.source.name}" holds other answers, so these are a new quiz, "{self.dataset}"')
        if self.similar_quizzes:
            names = ", ".join(f'"{name}"' for name in self.similar_quizzes)
            notes.append(f"this is a new quiz with the same questions as {names}, and its students are kept apart")
        return notes

    @property
    def scheme_descriptions(self) -> dict[str, KeyDescription]:
        """How each new or changed mark scheme was read, by question name."""
        keys = ((name, key) for name, key in self.keys.items() if name in self.changed_questions)
        return {name: describe_key(key) for name, key in keys if has_scheme(key)}

    def format_lines(self) -> list[str]:
        """Return the plan as plain text."""
        batch = self.source.batch
        lines = format_import_summary(self.dataset, self.source.title, batch.answers, batch.rejections, self.notes)
        for name, description in self.scheme_descriptions.items():
            summary, *details = description.format_lines()
            lines += [f"  {name}: {summary}", *(f"  {line}" for line in details)]
        if self.is_new:
            return lines + format_changes(
                change for change in self.changes if change.kind in ("answers_unknown", "marks_added")
            )
        heading = f'In the stored quiz "{self.dataset}", this file'
        return [*lines, f"{heading}:" if self.changes else f"{heading} changes nothing.", *format_changes(self.changes)]

    def as_dict(self) -> dict[str, Any]:
        """Return the plan as values that JSON can hold."""
        return {
            "dataset": self.dataset,
            "is_new": self.is_new,
            "layout": self.source.title,
            "needs_confirmation": self.needs_confirmation,
            "changes": [
                {
                    "kind": change.kind,
                    "summary": change.summary,
                    "details": list(change.details),
                    "needs_confirmation": change.needs_confirmation,
                }
                for change in self.changes
            ],
            "notes": self.notes,
            "skipped": [{"location": rejection.place, "reason": rejection.reason} for rejection in self.rejections],
        }


def require_confirmation(dataset: str, changes: Sequence[Change], can_confirm: bool = True) -> None:
    """Raise if any of `changes` needs confirmation. Without `can_confirm`, the error refers to `grade`, which asks."""
    if pending := [change for change in changes if change.needs_confirmation]:
        message = f'"{dataset}" was not changed, because this needs confirmation: {summarize_changes(pending)}'
        if can_confirm:
            raise ConfirmationRequiredError(message, parameter="yes")
        raise ConfirmationRequiredError(f"{message} A teacher has marked or edited this quiz.", operation="grade")


def check_plan_is_current(dataset: str, planned: Sequence[Change], changes: Sequence[Change]) -> None:
    """Raise if `changes`, made from the present state, need a confirmation that the `planned` ones did not ask for."""
    shown = {(change.kind, detail) for change in planned for detail in change.details}
    pending = (change for change in changes if change.needs_confirmation)
    if any((change.kind, detail) not in shown for change in pending for detail in change.details):
        raise build_stale_plan_error(dataset)


def build_stale_plan_error(dataset: str) -> ConflictError:
    return ConflictError(f'"{dataset}" has changed since the plan was made, so nothing was stored; try again')

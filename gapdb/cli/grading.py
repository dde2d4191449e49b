"""The commands that import, mark and delete quizzes."""

from __future__ import annotations

import logging
import shlex
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import gapdb
from gapdb.cli import options
from gapdb.util.console import pluralize, strip_control_characters

if TYPE_CHECKING:
    from gapdb.domain.marks import MarkedQuiz
    from gapdb.services.ingestion.plans import ImportPlan
    from gapdb.services.ingestion.reading import MissingKeyError
    from gapdb.services.ingestion.undo import UndoPlan
    from gapdb.services.maintenance.deletion import DeletionPlan
    from gapdb.services.review.mark_sheets import SheetResult

logger = logging.getLogger(__name__)

yes_option = click.option("--yes", is_flag=True, help="Confirm without asking.")


@click.command("grade")
@click.argument("file", type=options.FILE)
@options.key
@click.option("--key-from", metavar="QUIZ", help="Use the key of this stored quiz.")
@click.option("--out", type=options.FILE, help="Also write the marks to a .xlsx, .csv or .json file.")
@click.option("--system", metavar="NAME", help="[default: keypoints; for a mark sheet, the one that marked its quiz]")
@options.name
@options.columns
@options.sheet
@click.option("--encoding", metavar="NAME", help="The text encoding, such as mac-roman, if the assumed one is wrong.")
@click.option(
    "--attempt",
    type=click.Choice(["highest", "last", "first"]),
    default="highest",
    show_default=True,
    help="Which of a student's attempts counts.",
)
@click.option("--grades", type=options.FILE, help="Moodle's Grades report, for the marks that Moodle gave.")
@click.option("--replace", is_flag=True, help="Remove the stored students and questions that the file lacks.")
@click.option("--dry-run", is_flag=True, help="Show what would be added, changed and removed, and stop.")
@yes_option
@options.settings
@options.force
@options.db
def grade_file(
    file: Path, out: Path | None, system: str | None, dry_run: bool, yes: bool, force: bool, **arguments: Any
) -> None:
    """Mark a quiz export, or take back a filled-in mark sheet."""
    from gapdb.api.grading import grade, plan
    from gapdb.domain.settings import Settings
    from gapdb.services.ingestion.reading import MissingKeyError

    settings = arguments.pop("settings")
    try:
        if dry_run:
            _print_plan(plan(file, **arguments))
            return
        quiz = grade(
            file,
            out=out,
            system=system,
            settings=None if settings == Settings() else settings,
            yes=yes,
            force=force,
            on_plan=partial(_ask_about_plan, yes=yes),
            on_sheet=_print_plan,
            **arguments,
        )
    except MissingKeyError as error:
        _offer_key_template(file, error, dry_run)
        return
    _print_marks(quiz)
    if (severity := gapdb.severity(quiz.name, db=arguments["db"])).severity:
        logger.info("%s To undo that, run: gapdb severity %s --reset", severity.describe(), shlex.quote(quiz.name))
    advice = f"Wrote {out}." if out else "Add --out marks.xlsx for a sheet to review them in."
    logger.info(
        "%s of %s flagged for review. %s", f"{quiz.flagged_count:,}", pluralize(len(quiz.answers), "answer"), advice
    )


@click.command("undo")
@click.argument("quiz", required=False)
@click.option("--dry-run", is_flag=True, help="Show what the undo would change, and stop.")
@yes_option
@options.db
def undo_import(quiz: str | None, dry_run: bool, yes: bool, db: str | None) -> None:
    """Undo the last import of a quiz."""
    from gapdb.api.grading import undo

    def review_plan(undo_plan: UndoPlan) -> bool:
        is_confirmed = _ask_about_plan(undo_plan, yes=yes or dry_run)
        if dry_run:
            click.get_current_context().exit()
        return is_confirmed

    undo(quiz, on_plan=review_plan, db=db)


@click.command("delete")
@click.option("--quiz", "quizzes", multiple=True, help="The quiz or dataset; may be repeated.")
@click.option("--student", help="The student's id or email address; without --quiz, in every quiz.")
@yes_option
@options.db
def delete_data(quizzes: tuple[str, ...], student: str | None, yes: bool, db: str | None) -> None:
    """Delete a student or a quiz, with all that was derived from it."""
    from gapdb.api.grading import delete

    def review_plan(deletion_plan: DeletionPlan) -> bool:
        _print_lines(["This deletes:", *(f"  {description}" for description in deletion_plan.descriptions)])
        return yes or click.confirm("Delete for good, with every mark and score?", abort=True, err=True)

    delete(quizzes, student, on_plan=review_plan, db=db)


@click.command("example")
@click.argument("folder", type=options.FILE, default=".")
@options.force
def write_example(**arguments: Any) -> None:
    """Write an example quiz, export and key to practise on."""
    from gapdb.api.example import example

    example(**arguments)


def _print_lines(lines: Iterable[str]) -> None:
    """Print text that may name students to standard error. It must not pass through `logging`."""
    for line in lines:
        click.echo(strip_control_characters(line), err=True)


def _print_plan(plan: ImportPlan | UndoPlan | SheetResult) -> None:
    from gapdb.services.ingestion.plans import ImportPlan
    from gapdb.services.review.mark_sheets import SheetResult

    _print_lines(plan.format_lines())
    if isinstance(plan, ImportPlan) and plan.similar_quizzes:
        name = shlex.quote(plan.similar_quizzes[0])
        _print_lines([f"  If they belong to that quiz, give --name {name} instead; `gapdb undo` takes an import back."])
    elif isinstance(plan, ImportPlan) and plan.needs_confirmation:
        _print_lines(["The changes marked ! need confirmation. To store the file as another quiz, give a new --name."])
    elif isinstance(plan, SheetResult) and plan.has_overwritable_conflicts:
        _print_lines(["To store the sheet's marks over the later changes, pass it again with --yes."])


def _ask_about_plan(plan: ImportPlan | UndoPlan, yes: bool) -> bool:
    """Print `plan`, and return whether the user confirms it. Without a terminal, only `yes` does."""
    if plan.needs_confirmation or logger.isEnabledFor(logging.INFO):
        _print_plan(plan)
    if yes or not (plan.needs_confirmation and sys.stdin.isatty()):
        return yes
    return click.confirm("Go ahead?", abort=True, err=True)


def _print_marks(quiz: MarkedQuiz) -> None:
    from gapdb.cli.output import print_rows

    rows = []
    for marked in quiz.answers:
        answer = marked.answer
        mark = "-" if marked.points is None else f"{marked.points:g}/{answer.key.max_points:g}"
        remark = f"review: {marked.reason}" if marked.reason else "your mark" if marked.marked_by == "teacher" else ""
        rows.append([answer.student_key or answer.name, answer.question.name, mark, marked.gaps, remark])
    print_rows(["student", "question", "mark", "gaps", "note"], rows)


def _offer_key_template(file: Path, error: MissingKeyError, dry_run: bool) -> None:
    from gapdb.exports.key_template import write_key_template
    from gapdb.sources.quiz.key_template import build_template_rows

    export, quoted_file = error.export, shlex.quote(str(file))
    counts = f"{pluralize(export.student_count, 'student')}, {pluralize(len(export.slots), 'question')}"
    _print_lines(
        [f"{file.name} ({export.layout.title}): {counts}, and no key", *(f"  note: {note}" for note in export.notes)]
    )
    if error.similar_quizzes:
        name = shlex.quote(error.similar_quizzes[0])
        logger.info("The stored quiz %s has these questions.", name)
        logger.info("  To add these students to it: gapdb grade %s --name %s", quoted_file, name)
        logger.info("  To mark another class with its key: gapdb grade %s --key-from %s", quoted_file, name)
    if dry_run:
        return
    template_path = Path(f"{file.stem}-key.csv")
    if template_path.exists():
        logger.info("%s is there already, and is left as it is.", template_path)
    else:
        write_key_template(build_template_rows(export), template_path)
        logger.info("Wrote the key template %s.", template_path)
    logger.info(
        "Nothing is marked yet. Fill in `reference` and `max_points` for each question to be marked, then run:\n"
        "  gapdb grade %s --key %s --out marks.xlsx",
        quoted_file,
        shlex.quote(str(template_path)),
    )


COMMANDS = (grade_file, undo_import, delete_data, write_example)

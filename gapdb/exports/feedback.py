"""A printable page for each student, which holds that student's answers only."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gapdb.domain.errors import StorageError
from gapdb.domain.feedback import build_point_feedback, list_hints, list_missed_points
from gapdb.domain.marks import MarkedAnswer, MarkedQuiz
from gapdb.domain.totals import DEFAULT_STEP, compute_totals
from gapdb.exports.files import write_text
from gapdb.exports.pages import render_template

PAGE_SIGNATURE = b": feedback</title>"
"""Tells gapdb's pages from other files in the output directory."""


def render_feedback_pages(
    quiz: MarkedQuiz, step: float = DEFAULT_STEP, hints: bool = False
) -> Iterator[tuple[str, str]]:
    """Yield each page's file name and HTML. `hints` withholds the text of the key and gives only its hints."""
    used_names: set[str] = set()
    for total, exact_total in zip(compute_totals(quiz, step), compute_totals(quiz), strict=True):
        stem = name = "student-" + re.sub(r"[^\w@.-]+", "_", total.student.key)[:60]
        while name.casefold() in used_names:  # File names on Windows and macOS are case-insensitive.
            name = f"{stem}-{len(used_names)}" if name == stem else f"{name}_"
        used_names.add(name.casefold())
        sections = [(marked, build_point_feedback(marked), list_hints(marked)) for marked in total.answers]
        values = {"total": total, "exact_points": exact_total.points, "sections": sections, "hints_only": hints}
        yield f"{name}.html", render_template("feedback.html", quiz_name=quiz.name, **values)


def write_feedback_directory(pages: dict[str, str], output_directory: Path) -> None:
    """Write `pages` by file name, and delete the pages of an earlier export, such as that of a deleted student."""
    for name, page in pages.items():
        write_text(output_directory / name, page)
    current_files = {(output_directory / name).stat().st_ino for name in pages}
    for path in output_directory.glob("student-*.html"):
        try:
            is_current = path.name in pages or path.stat().st_ino in current_files
            if not is_current and PAGE_SIGNATURE in path.read_bytes():
                path.unlink()
        except OSError as error:
            raise StorageError(f"cannot delete an old page in {output_directory}: {error.strerror}") from error


def build_student_view(quiz: MarkedQuiz, hints: bool = False) -> MarkedQuiz:
    """Return `quiz` with the gaps and comments that students may see, for a gradebook's feedback column."""

    def convert_answer(marked: MarkedAnswer) -> MarkedAnswer:
        if not hints:
            return replace(marked, gaps=list_missed_points(marked))
        remarks = [*(f"Hint: {hint}" for hint in list_hints(marked)), marked.comment]
        return replace(marked, gaps=[], comment=" ".join(remarks).strip())

    return replace(quiz, answers=list(map(convert_answer, quiz.answers)))

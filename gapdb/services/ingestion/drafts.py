"""An upload that is not stored yet: its files, the choices made so far, and what it would do."""

import tempfile
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from gapdb.domain.errors import GapdbError, InputError
from gapdb.services.ingestion.importing import plan_import
from gapdb.services.ingestion.plans import ImportPlan
from gapdb.services.ingestion.reading import MissingKeyError, QuizFile, ReadOptions, parse_teacher_file
from gapdb.sources.quiz.cells import CellError, parse_number
from gapdb.sources.quiz.export import Export, list_columns
from gapdb.sources.quiz.key_template import build_template_rows
from gapdb.sources.quiz.keys import KeyedQuestion
from gapdb.sources.quiz.mark_sheets import MarkSheetRow
from gapdb.sources.tables import read_sheets, select_sheets
from gapdb.store.database import Database

MAX_FILE_NAME_LENGTH = 100


@dataclass(frozen=True)
class UploadedFile:
    name: str
    content: bytes = field(repr=False)

    def write_into(self, directory: Path) -> Path:
        """Write the file under the last part of its name, which the client chose."""
        name = Path(self.name.replace("\\", "/").replace("\0", "")).name.lstrip(".")
        directory.mkdir()
        path = directory / (name.encode()[-2 * MAX_FILE_NAME_LENGTH :].decode(errors="ignore") or "quiz")
        path.write_bytes(self.content)
        return path


@dataclass(frozen=True)
class TypedKey:
    """A question's row of the key form. Its cells are as typed."""

    name: str
    text: str
    reference: str = ""
    max_points: str = ""


@dataclass(frozen=True)
class Draft:
    export: UploadedFile
    key: UploadedFile | None = None
    grades: UploadedFile | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    """Its `key` and `grades` paths are ignored."""
    typed_keys: tuple[TypedKey, ...] = ()
    """Only the rows with a reference."""


@dataclass
class Preview:
    """As much as could be read before `error`, so that the page can offer the choice that corrects it."""

    sheet_titles: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    mark_sheet_rows: list[MarkSheetRow] | None = None
    export: Export | None = None
    key_rows: list[TypedKey] = field(default_factory=list)
    """The questions with no key from a file or a stored quiz."""
    similar_quizzes: list[str] = field(default_factory=list)
    plan: ImportPlan | None = None
    """None if there is an error, or no question has a key yet."""
    error: GapdbError | None = None


def preview_draft(database: Database, draft: Draft) -> Preview:
    preview = Preview()
    try:
        if quiz_file := _read_draft(draft, preview):
            _plan_draft(database, draft, quiz_file, preview)
    except GapdbError as error:
        preview.error = error
    return preview


def _read_draft(draft: Draft, preview: Preview) -> QuizFile | None:
    """Return None for a returned mark sheet."""
    with tempfile.TemporaryDirectory() as directory:
        path = draft.export.write_into(Path(directory, "export"))
        key_path = draft.key.write_into(Path(directory, "key")) if draft.key else None
        grades_path = draft.grades.write_into(Path(directory, "grades")) if draft.grades else None
        options = replace(draft.options, key=key_path, grades=grades_path)
        sheets = read_sheets(path, options.encoding)
        preview.sheet_titles = [sheet.title for sheet in sheets] if len(sheets) > 1 else []
        sheets = select_sheets(sheets, options.sheet)
        preview.columns = list_columns(sheets)
        content = parse_teacher_file(path, sheets, options)
    if not isinstance(content, QuizFile):
        preview.mark_sheet_rows = content
        return None
    preview.export = content.export
    return content


def _plan_draft(database: Database, draft: Draft, quiz_file: QuizFile, preview: Preview) -> None:
    """Plan without the typed keys, which shows the questions that need one, and then with them."""
    try:
        plan = plan_import(database, quiz_file)
        rows = [
            TypedKey(name, text, max_points=max_points)
            for name, text, max_points in plan.source.batch.unkeyed_questions
        ]
        preview.plan, preview.similar_quizzes = plan, list(plan.similar_quizzes)
    except MissingKeyError as error:
        rows, preview.similar_quizzes = (
            [TypedKey(*row) for row in build_template_rows(error.export)],
            error.similar_quizzes,
        )
    typed_keys = {(typed.name, typed.text): typed for typed in draft.typed_keys}
    by_text = {typed.text: typed for typed in draft.typed_keys if typed.text}  # another target quiz may change the ids
    is_unique = {text: count == 1 for text, count in Counter(row.text for row in rows).items()}
    preview.key_rows = [
        replace(by_text.get(row.text, row), name=row.name)
        if row.text and is_unique[row.text]
        else typed_keys.get((row.name, row.text), row)
        for row in rows
    ]
    if typed_rows := [row for row in preview.key_rows if row.reference]:
        preview.plan = None
        file_rows = [question for question in quiz_file.key or () if question.filled]
        key = [*file_rows, *map(_parse_typed_key, typed_rows)]
        preview.plan = plan_import(database, replace(quiz_file, key=key))


def _parse_typed_key(typed: TypedKey) -> KeyedQuestion:
    try:
        max_points = parse_number(typed.max_points, "“Out of”")
    except CellError as error:
        raise InputError(f"{typed.name}: {error}") from None
    numbers = {} if max_points is None else {"max_points": max_points}
    return KeyedQuestion("The form", typed.name, typed.text, [typed.reference], numbers=numbers)

"""Reads a source into a batch. Nothing is stored."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from gapdb.domain.corpus import Answer, Batch
from gapdb.domain.errors import InputError, NotFoundError, ParameterError
from gapdb.domain.import_changes import index_keys, index_students
from gapdb.domain.keys import Key
from gapdb.domain.platform_grades import ATTEMPT_POLICIES, DEFAULT_ATTEMPT_POLICY, AttemptPolicy
from gapdb.services import attempt_marks
from gapdb.sources.datasets.registry import DATASETS, read_public_dataset
from gapdb.sources.datasets.semeval import read_semeval
from gapdb.sources.quiz.answers import build_batch, has_embedded_key
from gapdb.sources.quiz.export import Export, read_export
from gapdb.sources.quiz.keys import KeyedQuestion, read_key
from gapdb.sources.quiz.mark_sheets import MarkSheetRow, read_mark_sheet
from gapdb.sources.tables import Sheet, is_table_archive, read_sheets, select_sheets
from gapdb.util.hashing import compute_digest

MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class ReadOptions:
    key: Path | None = None
    name: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    data: Path | None = None
    encoding: str | None = None
    attempt: AttemptPolicy = DEFAULT_ATTEMPT_POLICY
    grades: Path | None = None
    """Moodle's Grades report for the same quiz."""
    key_from: str | None = None
    """The stored quiz whose key is used."""
    replace: bool = False
    """Whether the stored students and questions that the file lacks are removed."""


@dataclass(frozen=True)
class Source:
    name: str
    kind: str
    batch: Batch
    title: str = ""
    """The layout, in words."""
    named: bool = True
    """Whether the user chose `name`. One taken from a file's name may belong to another class."""
    cumulative: bool = False
    """Whether stored answers that are not in the batch stay in the dataset."""
    confirmed: bool = False
    """Whether `ingest_source` applies the changes that need confirmation."""
    file_name: str = ""
    inherited_questions: frozenset[str] = frozenset()
    """The questions whose key was taken from the stored quiz and not from a file."""
    digest_before_checks: str | None = None
    """Set once the data checks have removed rows from `batch`, so that `digest` still identifies the file."""

    @cached_property
    def digest(self) -> str:
        if self.digest_before_checks:
            return self.digest_before_checks
        marks = [answer.teacher_mark for answer in self.batch.answers]
        students = list(index_students(self.batch.answers).values())
        return compute_digest(self.batch.layout, self.batch.compute_content_digest(), marks, students)


@dataclass(frozen=True)
class QuizFile:
    """An export and its key file, read but not yet matched, since stored keys may complete the key."""

    file_name: str
    export: Export
    key: Sequence[KeyedQuestion] | None
    options: ReadOptions

    @property
    def name(self) -> str:
        return self.options.name or derive_dataset_name(Path(self.file_name))

    @property
    def has_key(self) -> bool:
        return self.key is not None or has_embedded_key(self.export)


class MissingKeyError(ParameterError):
    def __init__(self, export: Export, similar_quizzes: Sequence[str] = ()) -> None:
        super().__init__(f"{export.header.sheet.name} holds no reference answers, and needs a key", parameter="key")
        self.export, self.similar_quizzes = export, list(similar_quizzes)

    def __reduce__(self) -> tuple[type, tuple[Export, list[str]]]:
        return type(self), (self.export, self.similar_quizzes)


class UnexpectedMarkSheetError(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path.name} is a mark sheet that gapdb wrote, not an export", operation="grade")


def build_missing_source_error(source: str | Path) -> NotFoundError:
    return NotFoundError(f'there is no file or dataset "{source}"; the datasets are {", ".join(DATASETS)}')


def read_source(source: str | Path, options: ReadOptions) -> Source:
    """Read a public dataset by name, SemEval XML (a file, directory or archive), or a table."""
    if isinstance(source, str) and source in DATASETS:
        return Source(source, "public", read_public_dataset(source, options.data))
    path = Path(source)
    if not path.exists():
        raise build_missing_source_error(source)
    if path.is_dir() or (path.suffix.lower() in (".xml", ".zip") and not is_table_archive(path)):
        _check_options(options)
        name = options.name or derive_dataset_name(path)
        return Source(name, "file", read_semeval(path), "SemEval XML", bool(options.name), file_name=path.name)
    if read_mark_sheet(sheets := read_selected_sheets(path, options)) is not None:
        raise UnexpectedMarkSheetError(path)
    return read_quiz(path, sheets, options)


def read_quiz(path: Path, sheets: Sequence[Sheet], options: ReadOptions) -> Source:
    """Return the source that mirrors `sheets`, with no stored key. `path` only supplies the name."""
    quiz_file = parse_quiz_file(path, sheets, options)
    if not quiz_file.has_key:
        raise MissingKeyError(quiz_file.export)
    return build_quiz_source(quiz_file, cumulative=False)


def read_teacher_file(path: Path, options: ReadOptions) -> QuizFile | list[MarkSheetRow]:
    """Read a quiz's export, or the rows of a returned mark sheet."""
    return parse_teacher_file(path, read_selected_sheets(path, options), options)


def parse_teacher_file(path: Path, sheets: Sequence[Sheet], options: ReadOptions) -> QuizFile | list[MarkSheetRow]:
    if (rows := read_mark_sheet(sheets)) is None:
        return parse_quiz_file(path, sheets, options)
    if options.key or options.key_from:
        raise ParameterError(f"{path.name} is a mark sheet, which needs no key; to change the key, use the export")
    return rows


def read_quiz_file(path: Path, options: ReadOptions) -> QuizFile:
    if not isinstance(quiz_file := read_teacher_file(path, options), QuizFile):
        raise UnexpectedMarkSheetError(path)
    return quiz_file


def read_selected_sheets(path: Path, options: ReadOptions) -> list[Sheet]:
    return select_sheets(read_sheets(path, options.encoding), options.sheet)


def parse_quiz_file(path: Path, sheets: Sequence[Sheet], options: ReadOptions) -> QuizFile:
    _check_options(options)
    grade_sheets = read_sheets(options.grades, options.encoding) if options.grades else None
    export = read_export(sheets, options.columns, grade_sheets)
    return QuizFile(path.absolute().name, export, read_key(options.key) if options.key else None, options)


def build_quiz_source(
    quiz_file: QuizFile,
    *,
    cumulative: bool,
    stored_keys: Mapping[str, Key] | None = None,
    suggest_marks: Callable[[Sequence[Answer]], list[float]] = attempt_marks.suggest_marks,
) -> Source:
    """`stored_keys` serve the questions that the file's key lacks. `suggest_marks` ranks a student's attempts."""
    export, options, stored_keys = quiz_file.export, quiz_file.options, stored_keys or {}
    batch = build_batch(export, quiz_file.key, stored_keys, attempt=options.attempt, suggest_marks=suggest_marks)
    inherited = [name for name, key in index_keys(batch.answers).items() if key is stored_keys.get(name)]
    return Source(
        quiz_file.name,
        "file",
        batch,
        export.layout.title,
        named=bool(options.name),
        cumulative=cumulative,
        file_name=quiz_file.file_name,
        inherited_questions=frozenset(() if options.key_from else inherited),
    )


def derive_dataset_name(path: Path) -> str:
    """A browser saves a second download of quiz.csv as "quiz (1).csv", and Google Forms zips it as "quiz.csv.zip"."""
    return re.sub(r"(?<=\S)(?:\.csv)?(?: ?\(\d+\))?$", "", path.absolute().stem)


def _check_options(options: ReadOptions) -> None:
    if options.name in DATASETS:
        raise ParameterError(f'the name "{options.name}" is a public dataset\'s; choose another', parameter="name")
    if options.name and (len(options.name) > MAX_NAME_LENGTH or not options.name.isprintable()):
        raise ParameterError(f"a name is one line of at most {MAX_NAME_LENGTH} characters", parameter="name")
    if options.attempt not in ATTEMPT_POLICIES:
        message = f'attempt is "{options.attempt}"; expected one of {", ".join(ATTEMPT_POLICIES)}'
        raise ParameterError(message, parameter="attempt", example=DEFAULT_ATTEMPT_POLICY)

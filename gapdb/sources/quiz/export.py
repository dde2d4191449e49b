"""Finds the layout of an export, and reads its finished attempts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from gapdb.domain.corpus import Rejection
from gapdb.domain.errors import InputError, ParameterError
from gapdb.sources.platforms import moodle
from gapdb.sources.platforms.moodle_grades import add_grades
from gapdb.sources.platforms.registry import FALLBACK_LAYOUT, LAYOUTS, WRONG_DOWNLOADS
from gapdb.sources.quiz.identity import identify_students
from gapdb.sources.quiz.responses import ROLES, Header, iter_headers
from gapdb.sources.quiz.submissions import Layout, Slot, Submission
from gapdb.sources.tables import Sheet, normalize_header

COLUMNS_EXAMPLE = "student=Pupil no,question_id=Item,answer=Text"


@dataclass
class Export:
    header: Header
    layout: Layout
    submissions: list[Submission]
    """Every finished attempt, in the file's order."""
    rejections: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def slots(self) -> dict[Slot, str]:
        """Each question with its text, which the plain layout may give in any of its rows."""
        texts: dict[Slot, str] = {}
        for submission in self.submissions:
            for slot in submission.responses:
                row_text = submission.fields.get("question", "") if self.layout.has_row_per_answer else ""
                texts[slot] = texts.get(slot) or slot.text or row_text
        return texts

    @cached_property
    def positions(self) -> dict[Slot, set[str]]:
        """The numbers under which each question appears, where the platform numbers them."""
        positions: dict[Slot, set[str]] = {slot: set() for slot in self.slots}
        for submission in self.submissions:
            for slot, response in submission.responses.items():
                if response.position:
                    positions[slot].add(response.position)
        return positions

    @property
    def student_count(self) -> int:
        return len({submission.student.key for submission in self.submissions})

    def build_rejection(self, submission: Submission, reason: str) -> Rejection:
        content = "\n".join(filter(None, (response.text for response in submission.responses.values())))
        return Rejection(
            self.header.sheet.get_location(submission.row), reason, content, submission.student.key or None
        )


def read_export(
    sheets: Sequence[Sheet], columns: Mapping[str, str], grade_sheets: Sequence[Sheet] | None = None
) -> Export:
    """`columns` maps roles to headers. `grade_sheets` is Moodle's Grades report of the same quiz."""
    header, layout = _find_layout(sheets, columns)
    reading = layout.read(header)
    if not reading.submissions:
        raise InputError(f"{header.sheet.name} has a header and no answers; download it again")
    export = Export(header, layout, [])
    export.notes += filter(None, [header.sheet.describe_encoding()])
    export.notes += [f"{sheet.name} is not read: it holds no answers" for sheet in sheets if sheet is not header.sheet]
    export.notes += reading.notes
    if unread_names := [
        f'"{cell}"' if cell else f"column {column + 1}"
        for column, cell in enumerate(header.cells)
        if column not in reading.used_columns and header.get_values(column)
    ]:
        export.notes.append(f"these columns are not read: {', '.join(unread_names)}")
    if grade_sheets is not None:
        if layout is not moodle.RESPONSES:
            raise ParameterError(
                f"a grades file goes only with Moodle's Responses report, and {header.sheet.name} is {layout.title}"
            )
        export.notes += add_grades(reading.submissions, grade_sheets)
    skip_reasons, notes = identify_students(reading.submissions, header, layout)
    export.notes += notes
    for submission in reading.submissions:
        if reason := skip_reasons.get(submission.row) or submission.unfinished_reason:
            export.rejections.append(export.build_rejection(submission, reason))
        else:
            export.submissions.append(submission)
    if not export.submissions:
        causes = "".join(f"\n  {rejection.place}: {rejection.reason}" for rejection in export.rejections[:5])
        raise InputError(f"{header.sheet.name} has no answers to mark{causes}")
    return export


def list_columns(sheets: Sequence[Sheet]) -> list[str]:
    """Return the names in the likeliest header row of the first sheet."""
    return list(filter(None, _find_widest_header(sheets).cells))


def _find_widest_header(sheets: Sequence[Sheet]) -> Header:
    return max(iter_headers(sheets[:1]), key=_count_names)


def _count_names(header: Header) -> int:
    return sum(map(bool, header.cells))


def _find_layout(sheets: Sequence[Sheet], columns: Mapping[str, str]) -> tuple[Header, Layout]:
    if unknown_roles := set(columns) - ROLES:
        raise ParameterError(
            f"there is no column role {', '.join(sorted(unknown_roles))}; the roles are {', '.join(sorted(ROLES))}",
            parameter="columns",
            example=COLUMNS_EXAMPLE,
        )
    required_keys = {normalize_header(name) for name in columns.values()}
    headers = [header for header in iter_headers(sheets, columns) if required_keys <= set(header.keys)]
    if not headers:
        raise ParameterError(f"{sheets[0].name}: no header row has {', '.join(columns.values())}", parameter="columns")
    if match := _match_layouts(headers, LAYOUTS):
        return match
    wrong_downloads = {
        header.sheet.name: download.message
        for header in reversed(headers)
        for download in reversed(WRONG_DOWNLOADS)
        if download.matches(header)
    }
    other_headers = [header for header in headers if header.sheet.name not in wrong_downloads]
    if match := _match_layouts(other_headers, [FALLBACK_LAYOUT]):
        return match
    if wrong_downloads:
        raise InputError("\n".join(f"{name} {message}" for name, message in wrong_downloads.items()))
    header = _find_widest_header(sheets)
    raise InputError(
        f"{header.location}: no known layout has these headers: {', '.join(cell[:30] for cell in header.cells[:12])}. "
        "Say which column is which",
        parameter="columns",
        example=COLUMNS_EXAMPLE,
    )


def _match_layouts(headers: Sequence[Header], layouts: Sequence[Layout]) -> tuple[Header, Layout] | None:
    matches_by_sheet = defaultdict(list)
    for header in headers:
        if layout := next((layout for layout in layouts if layout.matches(header)), None):
            matches_by_sheet[header.sheet.name].append((header, layout))
    # A title such as "Name, Quiz 3" can match as a header, but is narrower than the real one.
    best_matches = [max(matches, key=lambda match: _count_names(match[0])) for matches in matches_by_sheet.values()]
    if len(best_matches) > 1:
        raise ParameterError(
            f"{' and '.join(matches_by_sheet)} each hold answers; choose one",
            parameter="sheet",
            example=best_matches[0][0].sheet.title,
        )
    return best_matches[0] if best_matches else None

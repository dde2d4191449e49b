"""Reads a header row as column roles."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from gapdb.domain.errors import InputError
from gapdb.sources.tables import HEADER_SEARCH_ROWS, Sheet, normalize_header

ALIASES = {
    "student": "studentid studentnumber studentno idnumber sisid sisuserid candidate candidatenumber pupil learner",
    "username": "user userid login",
    "email": "emailaddress studentemail youremail",
    "name": "studentname fullname yourname whatisyourname",
    "first_name": "givenname forename",
    "last_name": "surname familyname",
    "question_id": "questionnumber questionno qid item itemid",
    "question": "questiontext prompt",
    "reference": "referenceanswer modelanswer correctanswer expectedanswer markscheme markingscheme",
    "max_points": "maxmarks maxmark maxscore maximumpoints maximummark maximummarks pointspossible possiblepoints "
    "outof markoutof marksoutof markedoutof marksavailable markavailable",
    "answer": "studentanswer response answertext",
    "teacher_mark": "teachermarks",
    "teacher_gaps": "goldgaps",
    "time": "completed completiontime timestamp submitted",
    "started": "startedon starttime",
    "status": "state",
}
ROLES = {
    *ALIASES,
    "id",
    "section",
    "attempt",
    "answer_id",
    "label",
    "split",
    "assignment",
    "family",
}
COLUMN_ROLES = {
    "student": "Student number",
    "name": "Student name",
    "email": "Email address",
    "username": "Username",
    "question_id": "Question number",
    "question": "Question",
    "answer": "Student's answer",
    "reference": "Model answer",
    "max_points": "Marks available",
    "teacher_mark": "Your mark",
    "attempt": "Attempt number",
}
"""The roles that a column mapper offers, with their labels."""
UNIQUE_ROLES = ("student", "answer", "question_id", "reference", "max_points", "teacher_mark")
"""Two equally good columns for one of these are an error. For any other role, the first is used."""
SUMMARY_LABELS = frozenset(
    {"total", "totals", "sum", "mean", "average", "classaverage", "overallaverage", "groupaverage", "pointspossible"}
)
_ROLE_BY_KEY = {normalize_header(role): role for role in ROLES} | {
    alias: role for role, aliases in ALIASES.items() for alias in aliases.split()
}


class Header:
    """Row `index` of `sheet`, read as column names.

    `overrides` maps a role to the header that the user chose for it. `role_by_key` maps normalised headers to roles,
    in place of the built-in names.
    """

    def __init__(
        self, sheet: Sheet, index: int, overrides: Mapping[str, str], role_by_key: Mapping[str, str] = _ROLE_BY_KEY
    ) -> None:
        self.sheet, self.index, self.overrides, self._role_by_key = sheet, index, overrides, role_by_key
        self.number, self.cells = sheet.rows[index]
        self.keys = [normalize_header(cell) for cell in self.cells]
        overridden_roles = {normalize_header(name): role for role, name in overrides.items()}
        self._columns_by_role: dict[str, list[int]] = {}
        for column, key in enumerate(self.keys):
            role = overridden_roles.get(key) or role_by_key.get(key)
            if role and (key in overridden_roles or role not in overrides):
                self._columns_by_role.setdefault(role, []).append(column)

    def __contains__(self, role: str) -> bool:
        return role in self._columns_by_role

    @property
    def location(self) -> str:
        return self.sheet.get_location(self.number)

    def select_roles(self, roles: Collection[str], aliases: Mapping[str, str] | None = None) -> "Header":
        """Return this header with only `roles`. `aliases` adds roles by normalised header."""
        role_by_key = {key: role for key, role in self._role_by_key.items() if role in roles}
        return Header(self.sheet, self.index, self.overrides, role_by_key | dict(aliases or {}))

    def get_builtin_role(self, column: int) -> str | None:
        """Return the role that the name of `column` has, whichever column is used for that role."""
        return self._role_by_key.get(self.keys[column])

    def get_role_columns(self) -> dict[str, int]:
        return {role: column for role in self._columns_by_role if (column := self.column(role)) is not None}

    def column(self, role: str) -> int | None:
        """Return the column of `role`. A header that spells the role outranks an alias."""
        columns = self._columns_by_role.get(role, [])
        candidates = [column for column in columns if self.keys[column] == normalize_header(role)] or columns
        if len(candidates) > 1 and role in UNIQUE_ROLES:
            names = " and ".join(f'"{self.cells[column]}"' for column in candidates)
            raise InputError(f"{self.location}: {names} could each be the {role}; rename or remove one")
        return candidates[0] if candidates else None

    def get_values(self, column: int) -> list[str]:
        """Return the non-empty cells below the header in `column`."""
        rows = self.sheet.rows[self.index + 1 :]
        return [cells[column] for _, cells in rows if column < len(cells) and cells[column] and cells != self.cells]

    def check_row_lengths(self, min_length: int, only_last_row: bool = False) -> None:
        """Refuse a row with fewer than `min_length` cells, unless it is a summary or a one-cell note.

        With `only_last_row`, for files in which short rows are valid, refuse only a file that ends within a row.
        """
        body = self.sheet.rows[self.index + 1 :]
        for row_number, cells in body[-1:] if only_last_row else body:
            if len(cells) >= min_length or normalize_header(cells[0]) in SUMMARY_LABELS:
                continue
            is_truncated = self.sheet.is_unterminated and row_number == body[-1][0]
            if is_truncated or (not only_last_row and sum(map(bool, cells)) > 1):
                cause = "the file is cut short" if is_truncated else "a cell is missing, or the file is cut short"
                raise InputError(
                    f"{self.sheet.get_location(row_number)}: {len(cells)} cells under a header of {len(self.cells)}, "
                    f"so {cause}; download it again, or complete the row"
                )

    def rows(self) -> Iterator[tuple[int, list[str], dict[str, str]]]:
        """Yield each row's number, its cells, and its cells by role."""
        columns = self.get_role_columns()
        for row_number, cells in self.sheet.body(self.index):
            yield row_number, cells, {role: cells[column] for role, column in columns.items()}


def iter_headers(sheets: Sequence[Sheet], overrides: Mapping[str, str] | None = None) -> Iterator[Header]:
    """Yield every row of `sheets` that could be a header."""
    for sheet in sheets:
        for index in range(min(HEADER_SEARCH_ROWS, len(sheet.rows))):
            yield Header(sheet, index, overrides or {})

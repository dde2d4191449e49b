"""A table of text cells, independent of its file format."""

import datetime
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from gapdb.domain.errors import InputError

MAX_TITLE_ROWS = 100
HEADER_SEARCH_ROWS = MAX_TITLE_ROWS + 1
"""The number of non-empty rows that are searched for the header."""

Row = tuple[int, list[str]]
"""A row's number as a spreadsheet shows it, and its cells."""


@dataclass(frozen=True)
class Sheet:
    name: str
    """Its name in messages: the file name, with the worksheet's title if the file has several."""
    rows: list[Row]
    """The non-empty rows. Only delimited text has rows of different lengths."""
    title: str = ""
    """The title of the worksheet, or the name of the archive member."""
    encoding: str | None = None
    """The text encoding, if it is not a Unicode one."""
    is_unterminated: bool = False
    """Whether delimited text ends without a line break."""

    def get_location(self, row_number: int) -> str:
        return f"{self.name}, row {row_number}"

    def describe_encoding(self) -> str | None:
        return self.encoding and (
            f"{self.name} is not Unicode text, and is read as {self.encoding}. If accented letters are wrong, name its "
            "encoding (such as mac-roman or cp850), or save it as CSV UTF-8"
        )

    def body(self, header_index: int) -> Iterator[Row]:
        """Yield the rows below `rows[header_index]`, padded to its length, except repetitions of it."""
        names = self.rows[header_index][1]
        for row_number, cells in self.rows[header_index + 1 :]:
            if any(cells[len(names) :]):
                raise InputError(
                    f"{self.get_location(row_number)}: {len(cells)} cells under a header of {len(names)}; "
                    "put quotes round text that holds the separator"
                )
            if cells != names:
                yield row_number, cells[: len(names)] + [""] * (len(names) - len(cells))


def normalize_header(header: str) -> str:
    """Return the same key for `Max Points`, `max_points` and `maxPoints`."""
    return re.sub(r"[\W_]+", "", header.casefold())


def build_sheet(name: str, rows: Iterable[Iterable[object]], first_row_number: int = 0) -> Sheet:
    """Return the non-empty `rows` as a sheet, with each value converted to text."""
    return Sheet(name, format_rows(rows, first_row_number))


def format_rows(rows: Iterable[Iterable[object]], first_row_number: int) -> list[Row]:
    formatted_rows = ([format_cell(value) for value in row] for row in rows)
    return [(row_number, cells) for row_number, cells in enumerate(formatted_rows, first_row_number) if any(cells)]


def format_cell(value: object) -> str:
    match value:
        case str():
            return value.replace("\r\n", "\n").replace("\0", "").strip()  # PostgreSQL cannot store a NUL
        case float():
            return "" if value != value else f"{value:.15g}"
        case None:
            return ""
        case list():
            return "\n".join(map(format_cell, value))
        case datetime.datetime():
            return value.isoformat(" ")
        case _:  # a workbook's error, such as #NAME?, has its text in `value`
            return str(getattr(value, "value", value))

"""Reads xlsx, xls and ods workbooks.

Calamine expands each worksheet to a dense array with a copy of every shared string, so a ZIP-based workbook is
measured before it is opened.
"""

import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from xml.parsers import expat

from gapdb.domain.errors import InputError
from gapdb.sources.limits import check_byte_count, check_cell_count
from gapdb.sources.tables.sheets import Row, Sheet, format_cell, format_rows

MAX_DENSE_CELL_COUNT = 1_000_000
"""A larger worksheet whose cells are mostly absent is streamed."""
_UNCALCULATED_FORMULA = re.compile(rb'<c r="(\w+)"(?: s="\w+"| t="n")*><f>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>')
_CELL_WITH_CONTENT = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]{1,3})(\d+)["'][^>]*(?<!/)>""")
_SHARED_STRING_START = re.compile(rb"<(?:\w+:)?si\b")
_SHARED_STRING_USE = re.compile(rb"""\st=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)<""")


def read_xls(path: Path) -> list[Sheet]:
    return _read_dense(path, io.BytesIO(path.read_bytes()))


def read_zipped_workbook(path: Path) -> list[Sheet]:
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if "content.xml" in members:
        _check_ods_size(path, members["content.xml"])
    worksheets = [content for name, content in members.items() if name.startswith("xl/worksheets/")]
    _check_shared_strings(path, members.get("xl/sharedStrings.xml", b""), worksheets)
    # pandas and openpyxl save text that starts with "=" as a formula without a value, which would be read as blank.
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
        for name, content in members.items():
            copy.writestr(name, _UNCALCULATED_FORMULA.sub(rb'<c r="\1" t="inlineStr"><is><t>=\2</t></is></c>', content))
    buffer.seek(0)
    return _read_sparse(path, buffer) if any(map(_is_sparse, worksheets)) else _read_dense(path, buffer)


def _read_dense(path: Path, buffer: io.BytesIO) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = []
    try:
        with CalamineWorkbook.from_filelike(buffer) as workbook:
            for title in workbook.sheet_names:
                worksheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
                rows = format_rows(worksheet.to_python(preserve_errors=True), 1 + (worksheet.start or (0, 0))[0])
                sheets.append(Sheet(path.name, rows, title))
    except CalamineError as error:
        raise _build_workbook_error(path, error) from error
    return sheets


def _read_sparse(path: Path, buffer: io.BytesIO) -> list[Sheet]:
    """Stream the worksheets, and drop their empty columns."""
    from openpyxl import load_workbook

    sheets = []
    try:
        for worksheet in load_workbook(buffer, read_only=True, data_only=True).worksheets:
            worksheet.reset_dimensions()
            cells_by_row = {
                row_number: {column: cell for column, value in enumerate(row) if (cell := format_cell(value))}
                for row_number, row in enumerate(worksheet.iter_rows(values_only=True), 1)
                if row
            }
            columns = sorted({column for cells in cells_by_row.values() for column in cells})
            check_cell_count(path, len(columns) * len(cells_by_row))
            rows: list[Row] = [
                (row_number, [cells.get(column, "") for column in columns])
                for row_number, cells in cells_by_row.items()
                if cells
            ]
            sheets.append(Sheet(path.name, rows, worksheet.title))
    except (KeyError, IndexError, ValueError, TypeError, SyntaxError, OSError) as error:
        raise _build_workbook_error(path, error) from error
    return sheets


def _build_workbook_error(path: Path, cause: Exception) -> InputError:
    return InputError(f"{path.name}: not a workbook that opens ({cause}); save it as .xlsx again")


def _is_sparse(worksheet_xml: bytes) -> bool:
    references = _CELL_WITH_CONTENT.findall(worksheet_xml)
    if not references:
        return False
    column_count = 0
    for letter in max({letters for letters, _ in references}, key=lambda letters: (len(letters), letters)):
        column_count = 26 * column_count + letter - ord("A") + 1
    area = column_count * max(int(row_number) for _, row_number in references)
    return area > max(MAX_DENSE_CELL_COUNT, 10 * len(references))


def _check_shared_strings(path: Path, shared_strings_xml: bytes, worksheets: list[bytes]) -> None:
    lengths = [len(entry) for entry in _SHARED_STRING_START.split(shared_strings_xml)[1:]]
    use_counts = Counter(int(index) for worksheet in worksheets for index in _SHARED_STRING_USE.findall(worksheet))
    check_byte_count(path, sum(lengths[index] * count for index, count in use_counts.items() if index < len(lengths)))


@dataclass
class _OdsSizeCounter:
    """Counts the text and the area of an ods file, in which one element may stand for many rows or cells."""

    path: Path
    byte_count: int = 0
    row_count: int = 0
    row_repeat_count: int = 1
    column_count: int = 0
    cell_repeat_count: int = 1
    filled_width: int = 0

    def handle_element(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.row_count = self.filled_width = 0
        elif tag == "table:table-row":
            self.row_repeat_count = int(attributes.get("table:number-rows-repeated", 1))
            self.row_count += self.row_repeat_count
            self.column_count = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.cell_repeat_count = int(attributes.get("table:number-columns-repeated", 1))
            self.column_count += self.cell_repeat_count
            if "office:value-type" in attributes:
                self.filled_width = max(self.filled_width, self.column_count)
                check_cell_count(self.path, self.filled_width * self.row_count)
        elif tag == "text:s":
            self.count_bytes(int(attributes.get("text:c", 1)))

    def count_bytes(self, byte_count: int) -> None:
        self.byte_count += byte_count * self.row_repeat_count * self.cell_repeat_count
        check_byte_count(self.path, self.byte_count)


def _check_ods_size(path: Path, content_xml: bytes) -> None:
    counter, parser = _OdsSizeCounter(path), expat.ParserCreate()
    parser.StartElementHandler = counter.handle_element
    parser.CharacterDataHandler = lambda text: counter.count_bytes(len(text.strip()))
    try:
        parser.Parse(content_xml, True)
    except (expat.ExpatError, ValueError) as error:
        raise _build_workbook_error(path, error) from error

"""Writes rows as CSV or as a workbook, in which no text is evaluated as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from gapdb.exports.files import write_atomically

MAX_CELL_CHARACTERS = 32_767
"""Excel's limit."""
TRUNCATED_CELL_CHARACTERS = 30_000
BOM = "\ufeff"
"""Without it, Excel reads a CSV file as Windows-1252."""


def render_csv(rows: Iterable[Sequence[Any]]) -> str:
    """Return `rows` as CSV, with an apostrophe before text that a spreadsheet would evaluate."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-=+@]|[\t\r]", cell) else cell for cell in row]
        for row in rows
    )
    return buffer.getvalue()


def write_workbook(
    path: Path, rows: Sequence[Sequence[Any]], column_widths: Mapping[str, int], input_columns: Sequence[str]
) -> None:
    """Write `rows`, of which the first is the header. The cells of `input_columns` are shaded."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
    from openpyxl.utils import get_column_letter

    workbook, header = Workbook(write_only=True), rows[0]
    alignment, fill = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", fgColor="FFF4CC")
    workbook.add_named_style(NamedStyle("header", font=Font(bold=True), alignment=alignment))
    workbook.add_named_style(NamedStyle("text", font=Font(), alignment=alignment, number_format="@"))
    workbook.add_named_style(NamedStyle("number", font=Font(), alignment=alignment))
    # Formatted as text, so that a mark typed as 3/5 does not become a date.
    workbook.add_named_style(NamedStyle("input", font=Font(), alignment=alignment, fill=fill, number_format="@"))
    sheet = workbook.create_sheet("gapdb")
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{len(rows)}"
    for column_number, column in enumerate(header, 1):
        sheet.column_dimensions[get_column_letter(column_number)].width = column_widths.get(column, 14)

    def build_cell(value: Any, style: str) -> Any:
        if isinstance(value, str):
            value = _truncate_text(re.sub("[\ufffe\uffff]", "\ufffd", ILLEGAL_CHARACTERS_RE.sub("\ufffd", value)))
        cell = WriteOnlyCell(sheet, value if value != "" else None)
        if value and isinstance(value, str):
            cell.data_type = "s"  # Otherwise openpyxl stores "=..." as a formula and "#N/A" as an error.
        cell.style = style
        return cell

    sheet.append([build_cell(column, "header") for column in header])
    for row in rows[1:]:
        styles = (
            "input" if column in input_columns else "text" if isinstance(value, str) else "number"
            for column, value in zip(header, row, strict=True)
        )
        sheet.append([build_cell(value, style) for value, style in zip(row, styles, strict=True)])
    with write_atomically(path) as temporary_path:
        workbook.save(temporary_path)


def _truncate_text(text: str) -> str:
    if len(text) <= MAX_CELL_CHARACTERS:
        return text
    omitted_count = len(text) - TRUNCATED_CELL_CHARACTERS
    return f"{text[:TRUNCATED_CELL_CHARACTERS]} [and {omitted_count:,} more characters, which no cell can hold]"

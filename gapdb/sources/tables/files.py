"""Chooses the reader of a file."""

import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gapdb.domain.errors import InputError, NotFoundError, ParameterError
from gapdb.sources.limits import check_file_size
from gapdb.sources.tables.parquet import read_parquet
from gapdb.sources.tables.sheets import HEADER_SEARCH_ROWS, Sheet, normalize_header
from gapdb.sources.tables.text import JSON_SUFFIXES, parse_text_table
from gapdb.sources.tables.workbooks import read_xls, read_zipped_workbook

XLS_SIGNATURE, ZIP_SIGNATURE, PARQUET_SIGNATURE = b"\xd0\xcf\x11\xe0", b"PK\x03\x04", b"PAR1"
ARCHIVED_TABLE_SUFFIXES = (".csv", ".tsv", *JSON_SUFFIXES)


def read_sheets(path: Path, encoding: str | None = None) -> list[Sheet]:
    """Return the non-empty sheets of `path`.

    The content decides the format before the suffix does: Blackboard names tab-separated text `.xls`.
    """
    try:
        check_file_size(path)
        with path.open("rb") as file:
            signature = file.read(4)
        if signature == XLS_SIGNATURE:
            sheets = read_xls(path)
        elif signature == ZIP_SIGNATURE:
            is_archive = path.suffix.lower() == ".zip" or is_table_archive(path)
            sheets = _read_archive(path, encoding) if is_archive else read_zipped_workbook(path)
        elif signature == PARQUET_SIGNATURE:
            sheets = [read_parquet(path)]
        else:
            sheets = [parse_text_table(path.read_bytes(), path, encoding)]
    except OSError as error:
        error_type = NotFoundError if isinstance(error, FileNotFoundError) else InputError
        raise error_type(f"{path}: {error.strerror or error}; check the file's name and directory") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:  # RuntimeError: an encrypted member
        raise InputError(f"{path.name}: a damaged workbook or archive ({error}); download or save it again") from error
    sheets = [sheet for sheet in sheets if sheet.rows]
    if not sheets:
        raise InputError(f"{path.name} is empty; download or save it again")
    return [
        replace(sheet, name=f'{path.name}, sheet "{sheet.title}"' if len(sheets) > 1 else path.name) for sheet in sheets
    ]


def select_sheets(sheets: Sequence[Sheet], title: str | None) -> list[Sheet]:
    """Return the sheet with `title`, or all of `sheets` if `title` is None."""
    if title is None or len(sheets) == 1:
        return list(sheets)
    if selected_sheets := [sheet for sheet in sheets if sheet.title.casefold() == title.casefold()]:
        return selected_sheets
    titles = ", ".join(f'"{sheet.title}"' for sheet in sheets)
    raise ParameterError(
        f'there is no sheet "{title}"; the sheets are {titles}', parameter="sheet", example=sheets[0].title
    )


def read_records(path: Path, required: Sequence[str]) -> list[tuple[str, dict[str, str]]]:
    """Return the location and the cells of each row, by normalised header. `required` headers keep their spelling."""
    spellings = {normalize_header(name): name for name in required}
    for sheet in read_sheets(path):
        for header_index, (_, cells) in enumerate(sheet.rows[:HEADER_SEARCH_ROWS]):
            names = [spellings.get(normalize_header(cell), normalize_header(cell)) for cell in cells]
            if set(required) <= set(names):
                return [
                    (sheet.get_location(row_number), dict(zip(names, row, strict=True)))
                    for row_number, row in sheet.body(header_index)
                ]
    raise InputError(f"{path.name}: no header row with {', '.join(required)}; add one")


def is_table_archive(path: Path) -> bool:
    """Return whether `path` is a ZIP archive of text tables, as opposed to a workbook or an archive of XML."""
    try:
        with zipfile.ZipFile(path) as archive:
            return bool(_list_tables(archive)) and not any(name.endswith(".xml") for name in archive.namelist())
    except (OSError, zipfile.BadZipFile):
        return False


def _list_tables(archive: zipfile.ZipFile) -> list[str]:
    """macOS adds a member `._NAME` for each file, which holds only metadata."""
    names = (name for name in archive.namelist() if not Path(name).name.startswith("."))
    return [name for name in names if name.lower().endswith(ARCHIVED_TABLE_SUFFIXES)]


def _read_archive(path: Path, encoding: str | None) -> list[Sheet]:
    with zipfile.ZipFile(path) as archive:
        if not (names := _list_tables(archive)):
            raise InputError(f"{path.name} holds no CSV, TSV or JSON file; unpack it, and use the file of answers")
        return [replace(parse_text_table(archive.read(name), Path(name), encoding), title=name) for name in names]

"""Reads delimited text, JSON and JSON Lines."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from gapdb.domain.errors import InputError, ParameterError
from gapdb.sources import limits
from gapdb.sources.tables.sheets import Row, Sheet, format_cell

SEPARATORS = ",;\t|"
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def read_text(path: Path, encoding: str | None = None) -> str:
    return decode_text(path.read_bytes(), path.name, encoding)[0]


def decode_text(content: bytes, file_name: str, encoding: str | None) -> tuple[str, str]:
    """Return the text of `content`, and the encoding that was used."""
    if encoding is None:
        from bs4.dammit import UnicodeDammit

        decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
        text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    else:
        try:
            text = content.decode(encoding).removeprefix("\ufeff")
        except (LookupError, ValueError) as error:
            raise ParameterError(
                f'{file_name} cannot be read with the encoding "{encoding}" ({error})',
                parameter="encoding",
                example="mac-roman",
            ) from error
    if "\0" in text:
        raise InputError(f"{file_name} is not text that can be read; save it as CSV (UTF-8) or as a workbook")
    return text, encoding


def parse_text_table(content: bytes, path: Path, encoding: str | None) -> Sheet:
    """Parse `content` as JSON if `path` has one of JSON_SUFFIXES, and otherwise as delimited text."""
    text, encoding = decode_text(content, path.name, encoding)
    is_json = path.suffix.lower() in JSON_SUFFIXES
    rows = _parse_json(text, path) if is_json else _parse_delimited(text, path.name)
    return Sheet(
        path.name,
        [row for row in rows if any(row[1])],
        encoding=None if encoding.lower().startswith(("utf", "ascii")) else encoding,
        is_unterminated=not is_json and not text.endswith(("\n", "\r")),
    )


def _parse_delimited(text: str, file_name: str) -> list[Row]:
    csv.field_size_limit(limits.MAX_FILE_BYTES)

    def split_rows(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict)

    def score_separator(separator: str) -> tuple[int, int]:
        sample = islice(filter(any, split_rows(text[:1_000_000], separator, strict=False)), 300)
        width_counts = Counter(len(row) for row in sample if len(row) > 1)
        return max((((width - 1) * count * count, width) for width, count in width_counts.items()), default=(0, 0))

    rows: list[Row] = []
    try:
        for cells in split_rows(text, max(SEPARATORS, key=score_separator), strict=True):
            rows.append((len(rows) + 1, [cell.strip() for cell in cells]))
    except csv.Error as error:
        raise InputError(
            f"{file_name}, row {len(rows) + 1}: a quotation mark is out of place or never closed ({error}). If the "
            'file is cut short, download it again; otherwise put the cell in quotes, and write each " in it twice'
        ) from error
    return rows


def _parse_json(text: str, path: Path) -> list[Row]:
    """Accept one object per line, an array of objects, or Moodle's array that holds one such array."""
    if text.lstrip().startswith("["):
        array = _load_json(text, path.name)
        while isinstance(array, list) and len(array) == 1 and isinstance(array[0], list):
            array = array[0]
        values = dict(enumerate(array, 1)) if isinstance(array, list) else {}
    else:
        lines = enumerate(io.StringIO(text, newline=None), 1)
        values = {number: _load_json(line, f"{path.name}, row {number}") for number, line in lines if line.strip()}
    records: dict[int, Mapping[str, object]] = {}
    for row_number, value in values.items():
        if not isinstance(value, dict):
            raise InputError(f"{path.name}, row {row_number}: not a JSON object; write one object for each row")
        records[row_number] = value
    names = list(dict.fromkeys(name for record in records.values() for name in record))
    limits.check_cell_count(path, len(names) * len(records))
    rows = ((number, [format_cell(record.get(name)) for name in names]) for number, record in records.items())
    return [(0, names), *rows]


def _load_json(text: str, location: str) -> object:
    try:
        return json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{location}: not a JSON object or array ({error}); write one object on each line, or one array of objects"
        ) from error

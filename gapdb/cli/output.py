"""Prints results on standard output as a table, CSV, JSON, Markdown or LaTeX."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import click

from gapdb.exports.tables import render_table

if TYPE_CHECKING:
    from gapdb.domain.reports import Leaderboard, Rows

DATA_FORMATS = ("csv", "json")


def print_rows(names: Sequence[str], rows: Sequence[Sequence[Any]], style: str = "table", title: str = "") -> None:
    """`title` is left out of CSV and JSON."""
    if style == "json":
        unique_names = _deduplicate_names(names)
        objects = [dict(zip(unique_names, map(_convert_to_json, row), strict=True)) for row in rows]
        click.echo(json.dumps(objects, ensure_ascii=False, indent=1, default=str))
    elif style == "csv":
        from gapdb.exports.sheets import render_csv

        sys.stdout.buffer.write(render_csv([names, *rows]).encode())
    else:
        click.echo(render_table(names, rows, style, title))


def print_records(records: Sequence[Mapping[str, Any]], title: str = "", style: str = "table") -> None:
    if records or style == "json":
        print_rows(list(records[0]) if records else [], [list(record.values()) for record in records], style, title)


def print_tables(tables: Mapping[str, Rows], style: str = "table") -> None:
    """`tables` is by title. A CSV file holds one table, so CSV prints only the first."""
    for title, records in list(tables.items())[: 1 if style == "csv" else None]:
        print_records(records, title, style)


def print_leaderboards(boards: Sequence[Leaderboard], style: str = "table") -> None:
    from gapdb.exports.result_tables import build_leaderboard_table, flatten_leaderboards

    if style in DATA_FORMATS:
        print_records(flatten_leaderboards(list(boards)), style=style)
    else:
        for board in boards:
            print_records(build_leaderboard_table(board), board.title, style)


def _deduplicate_names(names: Sequence[str]) -> list[str]:
    return [f"{name}_{count}" if (count := names[:index].count(name)) else name for index, name in enumerate(names)]


def _convert_to_json(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value

"""Renders a table as aligned text, Markdown or LaTeX. No value in a cell is interpreted as markup."""

import re
import textwrap
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import zip_longest
from typing import Any

from gapdb.util.console import strip_control_characters

MAX_COLUMN_WIDTH = 56
"""Longer cells are wrapped, never truncated."""
LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a row's `\\`, LaTeX would read these two as its arguments.
        "[": "{[}",
        "*": "{*}",
        "]": "{]}",
    }
)
MARKDOWN_SYNTAX = re.compile(r"[\\`*<>|&~$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])\(")
"""An underscore between two letters or digits is not emphasis, and brackets form a link only before `(`."""

Cells = Sequence[Sequence[Any]]


def render_table(names: Sequence[str], rows: Cells, output_format: str = "table", title: str = "") -> str:
    """`output_format` is "table", "markdown" or "latex". The LaTeX needs the booktabs package."""
    render_body, format_title = RENDERERS[output_format]
    heading = format_title(" ".join(strip_control_characters(title).split())) if title else ""
    return heading + render_body(names, rows)


def format_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) >= 0.001 or value == 0 else f"{value:.1e}"
    if isinstance(value, list):
        return "\n".join(map(format_cell, value))
    return "-" if value is None else strip_control_characters(str(value))


def escape_markdown(text: str) -> str:
    return MARKDOWN_SYNTAX.sub(r"\\\g<0>", text).replace("\n", "<br>")


def _escape_latex(text: str) -> str:
    """Hyphens are kept apart, since LaTeX would join `--` into a dash."""
    return re.sub(r"-(?=-)", "-{}", text.translate(LATEX_ESCAPES)).replace("\n", "; ")


def _is_numeric_column(rows: Cells, index: int) -> bool:
    values = [row[index] for row in rows if row[index] is not None]
    return bool(values) and all(isinstance(value, int | float | Decimal) for value in values)


def _wrap_cell(value: Any) -> list[str]:
    text = format_cell(value)
    if len(text) <= MAX_COLUMN_WIDTH and "\n" not in text:
        return [text]
    paragraphs = (textwrap.wrap(part, MAX_COLUMN_WIDTH, subsequent_indent="  ") for part in text.split("\n"))
    return [line for paragraph in paragraphs for line in paragraph] or [""]


def _render_text(names: Sequence[str], rows: Cells) -> str:
    cells = [[_wrap_cell(value) for value in row] for row in (names, *rows)]
    widths = [max(len(line) for row in cells for line in row[index]) for index in range(len(names))]
    cells.insert(1, [["-" * width] for width in widths])
    lines = (line for row in cells for line in zip_longest(*row, fillvalue=""))
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _render_markdown(names: Sequence[str], rows: Cells) -> str:
    cells = [[escape_markdown(format_cell(value)) for value in row] for row in (names, *rows)]
    cells.insert(1, ["---:" if _is_numeric_column(rows, index) else "---" for index in range(len(names))])
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _render_latex(names: Sequence[str], rows: Cells) -> str:
    def get_column_type(index: int) -> str:
        if _is_numeric_column(rows, index):
            return "r"
        return r"p{0.3\linewidth}" if any(len(format_cell(row[index])) > MAX_COLUMN_WIDTH for row in rows) else "l"

    header, *body = (" & ".join(_escape_latex(format_cell(value)) for value in row) + r" \\" for row in (names, *rows))
    begin = rf"\begin{{tabular}}{{{''.join(map(get_column_type, range(len(names))))}}}"
    return "\n".join([begin, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"])


RENDERERS: dict[str, tuple[Callable[[Sequence[str], Cells], str], Callable[[str], str]]] = {
    "table": (_render_text, lambda title: f"\n{title}\n"),
    "markdown": (_render_markdown, lambda title: f"\n### {escape_markdown(title)}\n\n"),
    "latex": (_render_latex, lambda title: f"\n% {title}\n"),
}
"""By format: the functions that render a table and its title."""

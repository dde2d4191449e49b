"""Parses numbers, times and marked-up text in cells, as people and platforms write them."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from html.parser import HTMLParser

from gapdb.nlp.words import normalize_text

NULL_MARKERS = frozenset({"", "-", "--", "–", "na", "n/a", "null", "none", "nan"})
"""In a column of numbers only. In a column of text, these are text."""
NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*(?:pts?|points?|marks?)?", re.IGNORECASE)


class CellError(ValueError):
    """A cell is invalid. The caller adds its location."""


def parse_number(cell: str, column: str, out_of: float | None = None) -> float | None:
    """Accept a decimal comma, and `3/5` if `out_of` is 5. `column` names the cell in a CellError."""
    if cell.casefold() in NULL_MARKERS:
        return None
    text, slash, denominator = normalize_text(cell.lstrip("'").replace(",", "\0")).replace("\0", ",").partition("/")
    match = NUMBER.fullmatch(text.strip())
    if not match or (slash and (not out_of or parse_number(denominator.strip(), column) != out_of)):
        raise CellError(f'{column} is "{cell[:40]}"; write a number')
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", match[1]) and not (out_of and out_of < 1000):
        raise CellError(f'{column} is "{cell}", which may be a decimal or a thousand; write it without a comma')
    if not math.isfinite(value := float(match[1].replace(",", "."))):
        raise CellError(f'{column} is "{cell[:40]}"; write a finite number')
    return value


def parse_platform_number(cell: str) -> float | None:
    """Return a platform's mark, or None for any text in its place, such as `Not yet graded`."""
    text = cell.lstrip("'").strip()
    return float(text.replace(",", ".")) if re.fullmatch(r"[-+]?\d{1,9}(?:[.,]\d+)?", text) else None


def parse_timestamps(cells: Sequence[str]) -> list[list[datetime]]:
    """Return each consistent interpretation of `cells` as times: month first, day first, or both."""
    from dateutil import parser

    interpretations = []
    for day_first in (False, True):
        try:
            times = [
                parser.parse(text, dayfirst=day_first and not re.match(r"\d{4}\D", text), ignoretz=True)
                for text in map(_convert_to_utc, cells)
            ]
        except (ValueError, OverflowError):
            continue
        # dateutil swaps day and month by itself where only that gives a date; then this order is not the file's.
        leading_numbers = [re.match(r"(\d\d?)[/.-]\d\d?[/.-]", cell) for cell in cells]
        if all(
            not match or int(match[1]) == (time.day if day_first else time.month)
            for match, time in zip(leading_numbers, times, strict=True)
        ):
            interpretations.append(times)
    return interpretations


def _convert_to_utc(cell: str) -> str:
    """Convert an ISO time with an offset. Any other time zone is the same for the whole export."""
    try:
        time = datetime.fromisoformat(cell)
    except ValueError:
        return cell
    return str(time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time)


def strip_formula_guard(cell: str) -> str:
    """Remove the apostrophe that Moodle and gapdb write before text that a spreadsheet would run as a formula."""
    return cell[1:] if re.match(r"'\s*[-=+@]", cell) else cell


class _TextExtractor(HTMLParser):
    BLOCKS = frozenset(
        {"p", "div", "br", "li", "tr", "pre", "blockquote", "table", "ul", "ol", "hr"}
        | {f"h{level}" for level in range(1, 7)}
    )
    INLINE = frozenset(
        {"a", "b", "i", "u", "s", "em", "strong", "span", "font", "code", "sub", "sup", "td", "th", "img"}
    )
    WRAPPERS = frozenset(
        {"tbody", "thead", "tfoot", "caption", "colgroup", "col", "html", "body", "o:p", "mark", "small"}
    )
    HIDDEN = frozenset({"script", "style"})

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._is_hidden, self._cell_depth = False, 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_hidden = tag in self.HIDDEN
        if tag in ("td", "th"):
            self._cell_depth += 1
            self.parts.append("\t")
        elif tag in self.BLOCKS:
            self.parts.append(" " if self._cell_depth and tag != "tr" else "\n")
        elif tag in ("sup", "img"):
            self.parts.append("^" if tag == "sup" else f"[image: {dict(attrs).get('alt') or 'not shown'}]")

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden = False
        if tag in ("td", "th"):
            self._cell_depth = max(0, self._cell_depth - 1)
        elif tag in self.BLOCKS:
            self.parts.append(" " if self._cell_depth and tag != "tr" else "\n")

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self.parts.append(re.sub(r"\s+", " ", data))


def convert_html_to_text(cell: str) -> str:
    """Return the text of an HTML cell: a line per block, ` | ` between table cells and `^` before a superscript.

    A cell with no HTML tag or entity is returned unchanged, so that a typed `a<b` survives.
    """
    known_tags = _TextExtractor.BLOCKS | _TextExtractor.INLINE | _TextExtractor.WRAPPERS | _TextExtractor.HIDDEN
    tags = re.findall(r"</([\w:]+)>|<(br|p|img|hr)(?:\s+\w+=[^<>]*|\s*/)?>", cell, re.IGNORECASE)
    if not known_tags & {"".join(tag).lower() for tag in tags} and not re.search(r"&(?:\w+|#\w+);", cell):
        return cell
    parser = _TextExtractor()
    parser.feed(cell)
    parser.close()
    rows = (re.sub(" +", " ", line).strip().split("\t") for line in "".join(parser.parts).split("\n"))
    return "\n".join(filter(None, (" | ".join(part.strip() for part in row) for row in rows)))

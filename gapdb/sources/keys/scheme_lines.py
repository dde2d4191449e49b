"""Splits a pasted mark scheme into statements, and classifies each by its notation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, cast

from gapdb.nlp.words import NUMBER_WORDS

Kind = Literal[
    "point",
    "group",
    "level",
    "accept",
    "ignore",
    "reject",
    "ordered",
    "no working",
    "working required",
    "heading",
    "unknown",
]


@dataclass(frozen=True, slots=True)
class Statement:
    kind: Kind
    text: str = ""
    source: str = ""
    """The statement as written."""
    marks: float | None = None
    """A point's marks, the marks of each point of a group, or the lowest mark of a level."""
    count: int | None = None
    """The N of "any N from"."""
    limit: float | None = None
    """The cap of a group, or the highest mark of a level."""
    label: str = ""
    """The bullet or number before it."""
    is_inline: bool = False
    """Whether it continues the line of the previous statement."""


_NUMBER = r"(?:\d{1,3}(?:[.,]\d{1,3})?|½|one|two|three|four|five|six|seven|eight|nine|ten)"
_MARK_WORD = r"(?:marks?|mks?|points?|pts?|punkte?|pkt|p)\b\.?"
_LABEL = re.compile(
    r"(?:[•·▪◦●○■➢‣]\s*|[-*–—+o]\s+(?![\d.]+\s*$)|\(?(?:\d{1,2}|[a-h]|i{1,3}|iv|vi{0,3})[.)]\s+"
    r"|(?i:mp|point )\s?\d{1,2}[.:)]?\s+)"
)
_MARK_CODE = re.compile(r"^(?:\(?([MABC])([1-4])\)?:?\s+(?:for\s+)?)|\s+[(\[]?([MABC])([1-4])[)\]]?$")
_TRAILING_MARKS = re.compile(
    rf"(?<=\s)[(\[]\s*({_NUMBER})\s*[)\]]|[(\[]\s*({_NUMBER})\s*(?:{_MARK_WORD}|m)\s*[)\]]|\s*[✓✔]"
    rf"|\s[-–=:]\s*({_NUMBER})\s*{_MARK_WORD}(?=\s*(?:$|[;,]))|(?<!\bfor)(?<!\bof)(?<!\bany)\s(\d"
    r"(?:\.\d+)?) marks?\.?$",
    re.IGNORECASE,
)
_LEADING_MARKS = re.compile(
    rf"(?:(?:award|give)\s+)?(?:[(\[]({_NUMBER})\s*{_MARK_WORD}[)\]]:?|({_NUMBER})\s*{_MARK_WORD}\s*"
    r"(?::|[-–=]\s|for\b|if\b))\s*"
    r"(?:(?:stating|saying|mentioning|identifying|explaining)\s+(?:that\s+)?)?",
    re.IGNORECASE,
)
_LEVEL = re.compile(
    rf"(?:(?:level|band|L)\s*\d\b[\s:.,–-]*[(\[]?\s*(\d{{1,2}})(?:\s*(?:-|–|—|to)\s*(\d{{1,2}}))?\s*"
    rf"(?:{_MARK_WORD})?\s*[)\]]?"
    rf"|[(\[]?(\d{{1,2}})\s*(?:-|–|—|to)\s*(\d{{1,2}})\s*marks?[)\]]?)[\s:.–-]*(.*)",
    re.IGNORECASE,
)
_LEVEL_WITH_TRAILING_MARKS = re.compile(
    rf"(?:level|band)\s*\d\b[\s:.–-]*(\D.*?)[\s(\[]+(\d{{1,2}})(?:\s*(?:-|–|—|to)\s*(\d{{1,2}}))?\s*"
    rf"(?:{_MARK_WORD})?[)\]]?\.?",
    re.IGNORECASE,
)
_ANY_COUNT = re.compile(
    rf"(?:(?:credit|accept|award|allow|give|name|state)\s+)?(?:{_NUMBER} {_MARK_WORD}\s+(?:each\s+)?for\s+"
    r"(?:each of\s+)?(?:any\s+)?|any\s+|at least\s+)"
    rf"({_NUMBER})\b(?!\s*{_MARK_WORD}\s+each)(?:(?:\s+\w+){{0,2}}?\s+(?:from|of)\b"
    rf"(?:\s+(?:the following|these|the below)(?:\s+\w+(?=\s*[:(]|$))?)?|(?:\s+\w+){{0,2}}(?=\s*(?:[:(]|$)))"
    rf"|({_NUMBER})\s+(?:from|of)(?: the following| these)?(?=\s*(?::|$))",
    re.IGNORECASE,
)
_LIMIT = re.compile(
    rf"[(\[]?(?:\b(?:up\s+)?to\s+a\s+)?\b(?:max(?:imum)?\.?(?:\s+of)?:?\s*({_NUMBER})\b(?:\s*{_MARK_WORD})?"
    rf"|up to ({_NUMBER})\s*{_MARK_WORD}"
    rf"|({_NUMBER})\s*(?:{_MARK_WORD}\s*)?max(?:imum)?\b\.?)[)\]]?"
    r"(?:\s+(?:from|for)\b(?: the following| these)?)?(?=\s*(?:[:.,;]|$))",
    re.IGNORECASE,
)
_EACH = re.compile(
    rf"[(\[]?(?:(?:award|give)\s+)?\b({_NUMBER})\s*(?:{_MARK_WORD}\s*"
    rf"(?:each|(?:for\s+each|for\s+every|per)(?:\s+(?!up\b|to\b|max)\w+){{0,4}})|each(?=[)\]]))[)\]]?",
    re.IGNORECASE,
)
_REJECT = (
    r"(?:do\s*n[o']t|does not|never)\s+(?:accept|allow|credit|award)|not accepted|reject"
    r"|no (?:marks?|credit|points?) for"
)
_ACCEPT = r"(?:also\s+)?(?:accept|allow|condone)(?:\s+also)?|also accepted|alternatively(?=:)|credit"
_GUIDANCE = re.compile(
    rf"(?:(?P<reject>{_REJECT}|(?-i:R|NOT)(?= [a-z'\"‘“]))|(?P<ignore>ignore|(?:too )?vague(?=:)|insufficient(?=:)"
    r"|(?-i:I)(?= [a-z'\"‘“]))"
    rf"|(?P<accept>{_ACCEPT}|(?-i:A)(?= [a-z'\"‘“])))\b[:\s]*(?P<text>.+)",
    re.IGNORECASE,
)
_NOT_GUIDANCE = re.compile(
    r"(?:the )?(?:null|alternative|hypothesis|h ?[0₀1])\b|(?:(?:the |it |them )(?:\w+ ){0,2})?to\b|"
    r"(?:card|rating|risk|score)s?\b",
    re.IGNORECASE,
)
_INLINE_GUIDANCE = re.compile(
    rf"\s*[(\[]((?:{_REJECT}|{_ACCEPT}|ignore)\b(?:[^()\[\]]|\([^()]*\))*)[)\]]"
    rf"|(?<=[.;)\]])\s+(?=(?:{_REJECT}|{_ACCEPT}|ignore)\b)"
    r"|(?<=[)\]])\s+(?=(?-i:NOT) )"
    rf"|,?\s+(?=(?-i:ACCEPT|ALLOW|IGNORE|REJECT|DO NOT)\b)(?<!NOT )|,\s+(?=(?:do not |also )accept\b)",
    re.IGNORECASE,
)
_DIRECTIVES: tuple[tuple[Kind, re.Pattern[str]], ...] = tuple(
    (cast(Kind, kind), re.compile(rf"[(\[]?(?:{pattern})[.:)\]]*", re.IGNORECASE))
    for kind, pattern in (
        (
            "working required",
            r".*\b(?:working must be shown|must show (?:\w+ )?working|working is required|no working,? no marks?)\b.*",
        ),
        (
            "no working",
            r".*\banswer\b.*\b(?:(?:no|without(?: any)?) working|alone|only)\b.*|.*\banswer\b.*\b"
            r"(?:scores|gains|gets|earns)\b.*"
            r"|.*\b(?:marks|credit) for (?:the |a )?(?:correct|right) (?:final )?answer\b.*",
        ),
        (
            "ordered",
            r"(?:(?:\w+ ){0,2}must be |all )?in (?:this |that |the (?:correct|right|following|same) |correct )?"
            r"(?:order|sequence)(?: only)?"
            r"|(?:correct )?order (?:matters|is (?:important|required|essential)|required|must be correct)",
        ),
        (
            "heading",
            r"indicative content|mark(?:ing)? (?:scheme|points|guide)|(?:model |possible |expected )?answers?"
            r"(?: (?:may|might|could) include)?"
            r"|(?:additional )?guidance|extra information|rubric|key points"
            r"|(?:in )?any order|(?:level|band) \d|either|or|and|plus|then"
            r"|total:? .{1,12}"
            r"|(?:level 0\b|0 marks?\b|0 no relevant|no relevant content).*|.*\bspelling\b.*\bpenali[sz]ed|"
            r"(?:accept|allow) phonetic spellings?",
        ),
        (
            "unknown",
            r"(?:(?:accept|allow|credit) )?(?:any |all )?other (?:\w+ ){0,3}"
            r"(?:responses?|answers?|points?|suggestions?|examples?|wordings?)\b.*"
            r"|(?:allow|accept|apply) (?:ecf|e\.c\.f|error carried forward|follow[- ]through|ft|converse"
            r"|reverse argument|ora)\b.*"
            r"|(?:note|nb|n\.b\.)\b.*|(?:deduct|penali[sz]e|subtract|max(?:imum)?|cap|award|if|only award)\b.*\b"
            r"(?:marks?|points?|if|ecf)\b.*"
            r"|(?:see|refer to) .*|.*\b(?:examiners?|candidates?|markers?|moderat\w+)\b.*\b"
            r"(?:should|must|may|will)\b.*|ecf|ora",
        ),
    )
)
_SENTENCE_END = re.compile(
    r"(?<=[^\s.][.!?])(?<!\b[A-Za-z]\.)(?<!\b(?:eg|vs|St|Dr|Mr)\.)(?<!\s\d\.)\s+(?=[A-Z])(?![^()]*\))"
)
_GUIDANCE_PREFIX = re.compile(
    r"(?:(?:additional )?guidance|extra information|indicative content(?!.*[;,])|mark scheme)\s*:\s*(?=\S)",
    re.IGNORECASE,
)


def parse_count(text: str) -> float:
    return 0.5 if text == "½" else float(NUMBER_WORDS.get(text.lower(), text).replace(",", "."))


def split_statements(text: str, max_points: float) -> list[Statement]:
    """Return the statements of `text`. A number in brackets is a mark only if it is at most `max_points`."""
    # A table pasted from a document has its marks in a last column, and bullets may have lost their line breaks.
    text = re.sub(r"(?m)(?<=\S) *\t[\t ]*(\d(?:\.\d+)?)[\t ]*\r?$", r" (\1)", text)
    text = re.sub(r"(?<=\S)[ \t]+(?=[•●▪] ?\w)", "\n", text)
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    has_abbreviations = sum(bool(re.match(r"[RI] [a-z'\"‘“]|.*;$|MP\d", line)) for line in lines) >= 2
    codes = [code for line in lines if (code := _find_mark_code(line))]
    has_mark_codes = len(codes) > 1 and (sum(marks for _, marks, _ in codes) == max_points or codes[0][0] == "M")
    # Some boards number their marks M1, M2, M3, where others give M2 for two method marks.
    if has_mark_codes and [code[:2] for code in codes] == [("M", number + 1) for number in range(len(codes))]:
        lines, has_mark_codes = [re.sub(r"^\(?M(\d)\)?:? ", r"MP\1 ", line) for line in lines], False
    statements: list[Statement] = []
    for line in lines:
        parts = list(_parse_line(_GUIDANCE_PREFIX.sub("", line), max_points, has_abbreviations, has_mark_codes))
        statements += [
            replace(part, is_inline=index > 0, source=part.source or part.text or line)
            for index, part in enumerate(parts)
        ]
    return statements


def _find_mark_code(text: str) -> tuple[str, float, str] | None:
    """Return the letter and marks of a code such as `M1` at either end of `text`, and the rest of `text`."""
    if not (match := _MARK_CODE.search(text)):
        return None
    return match[1] or match[3], float(match[2] or match[4]), text[: match.start()] + text[match.end() :]


def _parse_line(line: str, max_points: float, has_abbreviations: bool, has_mark_codes: bool) -> Iterator[Statement]:
    if level := _parse_level(line):
        yield level
        return
    label = match[0].strip() if (match := _LABEL.match(line)) and not _is_enumeration(line) else ""
    body = line[len(label) :].strip()
    sentences = [part.strip() for sentence in _SENTENCE_END.split(body) for part in _split_guidance(sentence)]
    is_one_point = bool(label) or [match.end() for match, _ in _find_marks(body, max_points)] == [len(body.rstrip("."))]
    pending: list[str] = []
    for index, sentence in enumerate(filter(lambda part: part.strip(".;, "), sentences)):
        statements = _parse_instruction(sentence, max_points, has_abbreviations and not label)
        if pending and (statements or not is_one_point):
            yield from _parse_points(" ".join(pending), label, max_points, has_mark_codes)
            pending, label = [], ""
        if statements:
            yield replace(statements[0], label=label * (index == 0))
            yield from statements[1:]
        else:
            pending.append(sentence)
    if pending:
        yield from _parse_points(" ".join(pending), label, max_points, has_mark_codes)


def _split_guidance(sentence: str) -> list[str]:
    """Split off the guidance in `sentence`. Brackets may hold several instructions, which need a second pass."""
    return [
        part for outer in _INLINE_GUIDANCE.split(sentence) if outer for part in _INLINE_GUIDANCE.split(outer) if part
    ]


def _parse_instruction(sentence: str, max_points: float, has_abbreviations: bool) -> list[Statement]:
    """Return the statements of a sentence that instructs the marker; an empty list for any other."""
    if directive := _parse_directive(sentence, max_points):
        return [directive]
    if match := re.fullmatch(r"indicative content: *(.*[;,].*)", sentence, re.IGNORECASE):
        return list(_parse_group_items(Statement("heading"), match[1], max_points))
    if re.fullmatch(
        r"\(?(?:tolerance|(?:acceptable |accepted )?range|within|±)[^a-z]*\d.{0,20}", sentence, re.IGNORECASE
    ):
        return [Statement("accept", sentence.strip("(). "), sentence)]
    if group := _parse_group(sentence):
        return list(_parse_group_items(*group, max_points))
    return list(filter(None, [_parse_guidance(sentence, has_abbreviations, max_points)]))


def _is_enumeration(line: str) -> bool:
    """Return whether `line` numbers several items as `(1) ... (2) ...`, where the numbers are no marks."""
    numbers = re.findall(r"(?<!\S)\((\d)\)(?= \S)", line)
    return (
        len(numbers) > 1
        and numbers == [str(number + 1) for number in range(len(numbers))]
        and not re.search(r"\(\d\)\W*$", line)
    )


def _parse_level(line: str) -> Statement | None:
    if match := _LEVEL_WITH_TRAILING_MARKS.fullmatch(line):
        descriptor, low, high = match.groups()
    elif match := _LEVEL.fullmatch(line):
        low, high, descriptor = match[1] or match[3], match[2] or match[4], match[5]
    else:
        return None
    bounds = sorted((float(low), float(high or low)))
    return (
        Statement("level", descriptor.strip(" |"), marks=bounds[0], limit=bounds[1])
        if bounds[1]
        else Statement("heading")
    )


def _parse_directive(text: str, max_points: float) -> Statement | None:
    if _find_marks(text, max_points) and not re.search(
        r"\b(?:scores|gains|gets|earns|deduct|total)\b", text, re.IGNORECASE
    ):
        return None
    for kind, pattern in _DIRECTIVES:
        if (
            len(text) <= 300
            and pattern.fullmatch(text)
            and not (kind == "unknown" and (_parse_group(text) or _LEADING_MARKS.match(text)))
        ):
            return Statement(kind, text, text)
    return None


def _parse_group(text: str) -> tuple[Statement, str] | None:
    """Return the group that `text` opens, and the items that follow on its line."""
    count_match, limit_match, each_match = _ANY_COUNT.match(text), _LIMIT.search(text), _EACH.search(text)
    if count_match and not re.search(r"\b(?:any|least|from|of)\b", count_match[0], re.IGNORECASE):
        count_match = None
    if not (count_match or limit_match or each_match):
        return None
    remainder = text[count_match.end() :] if count_match else text
    remainder = _EACH.sub("", _LIMIT.sub("", remainder))
    remainder = re.sub(
        rf"^\s*\(?{_NUMBER} ?(?:{_MARK_WORD})?\)?\s*(?=:|$)|^[\s,]*(?:from|of)(?: the following| these)?(?=:|$)",
        "",
        remainder,
    )
    statement = Statement(
        "group",
        marks=parse_count(each_match[1]) if each_match else None,
        count=int(parse_count(count_match[1] or count_match[2])) if count_match else None,
        limit=parse_count(next(filter(None, limit_match.groups()))) if limit_match else None,
    )
    remainder = remainder.strip(" :;,.-–")
    if not count_match and remainder:
        _, colon, items = text.partition(":")
        if not colon and min(match.start() for match in (each_match, limit_match) if match) > 30:
            return None
        remainder = (
            _EACH.sub("", _LIMIT.sub("", items)).strip(" :;,.-–")
            if colon
            else remainder * ("," in remainder or ";" in remainder)
        )
        if not colon and not remainder and len(text.split()) > 10:
            return None
    return statement, re.sub(r"^\([^()]*marks?\):?", "", remainder).strip()


def _parse_group_items(group: Statement, items: str, max_points: float) -> Iterator[Statement]:
    yield group
    if _find_marks(items, max_points):
        yield from _parse_points(items, "•", max_points, has_mark_codes=False)
        return
    separators = [separator for separator in (";", ",", " / ", " or ") if separator in items][:1]
    parts = re.split(rf"{separators[0]}(?![^()]*\))", items) if separators else [items]
    if separators == [","]:
        parts[-1:] = re.split(r" (?:or|and) ", parts[-1], maxsplit=1)
    for part in parts:
        if item := re.sub(r"^(?:or|and) ", "", part.strip(" .")):
            yield Statement("point", item, label="•")


def _parse_guidance(text: str, has_abbreviations: bool, max_points: float) -> Statement | None:
    match = _GUIDANCE.fullmatch(text)
    if not match or _NOT_GUIDANCE.match(match["text"]) or _find_marks(text, max_points):
        return None
    kind: Kind = "reject" if match["reject"] else "ignore" if match["ignore"] else "accept"
    if len(match[kind]) == 1 and not has_abbreviations:
        return None
    return Statement(kind, match["text"].strip(" .;"), text)


def _find_marks(text: str, max_points: float) -> list[tuple[re.Match[str], float]]:
    """Return each mark that follows a point in `text`, with its value."""
    if _is_enumeration(text):
        return []
    matches = [
        (match, parse_count(next(filter(None, match.groups()), "1"))) for match in _TRAILING_MARKS.finditer(text)
    ]
    matches = [(match, marks) for match, marks in matches if 0 < marks <= max_points and text[: match.start()].strip()]
    is_citation = (
        len(matches) == 1
        and matches[0][0][1]
        and len(text[matches[0][0].end() :].split()) > 1
        and not re.match(r"\s*\(?(?:dep|only|allow|accept|ecf|oe)", text[matches[0][0].end() :])
    )
    return [] if is_citation else matches


def _parse_points(text: str, label: str, max_points: float, has_mark_codes: bool) -> Iterator[Statement]:
    if has_mark_codes and (code := _find_mark_code(text)):
        letter, marks, body = code
        yield Statement("point", _TRAILING_MARKS.sub("", body).strip(), marks=marks, label=f"{letter}{marks:g}")
        return
    if match := re.match(r"(full|half) (?:marks|credit|points)\b[^:]{0,8}: *(?=\S)", text, re.IGNORECASE):
        yield Statement("point", text[match.end() :], marks=max_points / (1 if match[1].lower() == "full" else 2))
        return
    if leading := _LEADING_MARKS.match(text):
        parts = re.split(
            rf"[;,.]\s+(?:and\s+)?(?={_NUMBER}\s*{_MARK_WORD}\s*(?::|for\b))",
            text[leading.end() :],
            maxsplit=1,
            flags=re.IGNORECASE,
        )
        body = re.sub(r"^(?:the|an?|naming|giving|stating|identifying) [\w ]{1,25}: ", "", parts[0])
        yield Statement("point", body, marks=parse_count(leading[1] or leading[2]), label=label)
        for part in parts[1:]:
            yield from _parse_points(part, "", max_points, has_mark_codes)
        return
    position = 0
    for match, marks in _find_marks(text, max_points):
        body = re.sub(r"^(?:[\s,;.+]|and\b)+", "", text[position : match.start()])
        yield Statement("point", body.strip(), marks=marks, label=label)
        position = match.end()
    if remainder := text[position:].strip(" .,;:" if position else " "):
        instructions = _parse_instruction(remainder, max_points, has_abbreviations=False) if position else []
        yield from instructions or [Statement("point", remainder, label=label * (not position))]

"""Reads keys from Moodle question XML, and from QTI 1.2, 2 and 3 files or packages."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from gapdb.domain.errors import InputError
from gapdb.sources.keys.key_rows import KeyedQuestion, add_key_row, strip_markup
from gapdb.sources.limits import check_file_size
from gapdb.sources.quiz.cells import CellError

BankQuestion = tuple[str, str, list[str], str]
"""A question's name, text, references and maximum marks."""


def is_question_bank(path: Path) -> bool:
    if path.suffix.lower() in (".zip", ".imscc") and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return any(Path(name).name == "imsmanifest.xml" for name in archive.namelist())
    return path.suffix.lower() in (".xml", ".qti")


def read_question_bank(path: Path) -> list[KeyedQuestion]:
    """Return the questions with a typed answer. One without a model answer is named in a note."""
    questions, name_counts = [], Counter[str]()
    for root in _parse_documents(path):
        for name, text, references, max_points in (*_read_moodle(root), *_read_qti_1(root), *_read_qti_2(root)):
            name = " ".join(name.split())[:60] or "Question"
            name_counts[name] += 1
            name = f"{name} {name_counts[name]}" if name_counts[name] > 1 else name
            question = KeyedQuestion(
                f'{path.name}, question "{name}"', name, strip_markup(text).strip(), is_optional=True
            )
            try:
                add_key_row(question, {"max_points": max_points or "1"}, [part.strip() for part in references])
            except CellError as error:
                raise InputError(f"{question.place}: {error}") from None
            questions.append(question)
    if not any(question.filled for question in questions):
        raise InputError(f"{path.name} has no essay, short-answer or numerical question with a model answer")
    if unfilled := [question.name for question in questions if not question.filled]:
        questions[0].notes.append(f"{path.name} has no model answer for: {', '.join(unfilled)}")
    return questions


def _parse_documents(path: Path) -> Iterator[Element]:
    """Yield the root of each XML document, with tags and attributes in QTI 2's spelling, in lower case."""
    try:
        check_file_size(path)
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                documents = [archive.read(name) for name in sorted(archive.namelist()) if name.endswith(".xml")]
        else:
            documents = [path.read_bytes()]
        roots = [fromstring(document.lstrip()) for document in documents]
    except (
        ParseError,
        DefusedXmlException,
        zipfile.BadZipFile,
        zlib.error,
        RuntimeError,
        LookupError,
        ValueError,
    ) as error:
        raise InputError(f"{path.name} is not readable as Moodle XML or QTI: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    for root in roots:
        for element in root.iter():
            element.tag = _normalize_name(element.tag)
            element.attrib = {_normalize_name(name): value for name, value in element.attrib.items()}
        yield root


def _normalize_name(name: str) -> str:
    return re.sub(r"\{.*\}|(?:^|(?<=\}))qti-|-", "", name).lower()


def _read_moodle(root: Element) -> Iterator[BankQuestion]:
    for question in root.iterfind("question") if root.tag == "quiz" else ():
        if question.get("type") == "essay":
            references = [question.findtext("graderinfo/text", "")]
        elif question.get("type") in ("shortanswer", "numerical"):
            references = [
                _read_moodle_answer(answer)
                for answer in question.iterfind("answer")
                if re.fullmatch(r"100(?:\.0*)?", answer.get("fraction", ""))
            ]
        else:
            continue
        yield (
            question.findtext("name/text", ""),
            question.findtext("questiontext/text", ""),
            references,
            question.findtext("defaultgrade", ""),
        )


def _read_moodle_answer(answer: Element) -> str:
    """In a short answer, `*` matches any text and `\\*` is an asterisk."""
    text = re.sub(r"(?<!\\)\*", " ", answer.findtext("text", "")).replace("\\*", "*").strip()
    tolerance = answer.findtext("tolerance", "").strip()
    return f"{text} ± {tolerance}" if text and tolerance.strip("0.") else text


def _read_qti_1(root: Element) -> Iterator[BankQuestion]:
    """An essay's model answer is its solution, or else its general feedback."""
    for item in root.iter("item") if root.tag == "questestinterop" else ():
        if item.find(".//render_fib") is None:
            continue
        metadata = {
            entry.findtext("fieldlabel"): entry.findtext("fieldentry", "") for entry in item.iter("qtimetadatafield")
        }
        references = [
            reference
            for condition in item.iter("respcondition")
            if re.search("[1-9]", condition.findtext("setvar", "")) and "-" not in condition.findtext("setvar", "")
            for reference in _read_qti_1_condition(condition)
        ]
        feedback = [
            *item.iter("solution"),
            *(node for node in item.iter("itemfeedback") if node.get("ident") == "general_fb"),
        ]
        references = references or [_join_material(node) for node in feedback[:1]]
        max_points = (
            metadata.get("points_possible")
            or metadata.get("cc_weighting")
            or item.findtext(".//qmd_absolutescore_max", "")
        )
        presentation = item.find("presentation")
        yield (
            item.get("title", ""),
            "" if presentation is None else _join_material(presentation),
            references,
            max_points,
        )


def _read_qti_1_condition(condition: Element) -> list[str]:
    values = [node.text or "" for node in condition.iter("varequal")]
    low, high = (condition.findtext(f".//{tag}e") or condition.findtext(f".//{tag}") for tag in ("vargt", "varlt"))
    if low and high and low != high:
        return [f"{values[0] if values else low} (accept {low} to {high})"]
    return values or [low or ""]


def _join_material(element: Element) -> str:
    return "\n".join(node.text or "" for node in element.iter() if node.tag in ("mattext", "mat_formattedtext"))


def _read_qti_2(root: Element) -> Iterator[BankQuestion]:
    """The model answer is the scorer's rubric, or else the correct response."""
    body = root.find("itembody") if root.tag == "assessmentitem" else None
    if body is None or not any(node.tag in ("extendedtextinteraction", "textentryinteraction") for node in body.iter()):
        return
    references = []
    for parent in list(body.iter()):
        for rubric in parent.findall("rubricblock"):
            references += [_serialize_html(rubric)] if "scorer" in rubric.get("view", "") else []
            parent.remove(rubric)
    references = references or [node.text or "" for node in root.iterfind("responsedeclaration/correctresponse/value")]
    outcomes = {node.get("identifier"): node for node in root.iterfind("outcomedeclaration")}
    max_points = outcomes["MAXSCORE"].findtext("defaultvalue/value", "") if "MAXSCORE" in outcomes else ""
    max_points = max_points or (outcomes["SCORE"].get("normalmaximum", "") if "SCORE" in outcomes else "")
    yield root.get("title", ""), _serialize_html(body), references, max_points


def _serialize_html(element: Element) -> str:
    return f"<div>{tostring(element, encoding='unicode')}</div>"

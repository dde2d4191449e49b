"""Files as people and programs save them."""

import json
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import duckdb
import openpyxl
import pandas as pd
import pytest
from factories import PLAIN, write_csv
from hypothesis import given
from hypothesis import strategies as st
from quiz_files import FAULTS, get_notes, read_batch

from gapdb.domain.errors import InputError, LimitExceededError, ParameterError
from gapdb.sources import limits
from gapdb.sources.tables import is_table_archive, read_sheets, select_sheets

HEADER = [*PLAIN, "teacher_mark"]
CELLS = ["007", "None", "NA", "1/2", "a < b", "café; “crème”, 5 €", "two\nlines", '"quoted" word', "=1+1"]
CLEAN = [HEADER, *([f"00{index}", "Q1", "Why?", "Because.", "2.5", cell, "1.5"] for index, cell in enumerate(CELLS))]


def write_workbook(rows, stray_cell=None):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for cell in (cell for row in workbook.active for cell in row if cell.value):
        cell.data_type = "s"
    if stray_cell:
        workbook.active[stray_cell] = " "
    workbook.create_sheet("notes").append(["nothing here"])
    workbook.save("v.xlsx")
    return Path("v.xlsx")


def write_archive(name, members):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for member_name, content in members.items():
            archive.writestr(member_name, content)
    return Path(name)


def write_ods(rows, row_attributes=""):
    def format_cell(text):
        lines = "".join(f"<text:p>{escape(line)}</text:p>" for line in text.split("\n"))
        return f'<table:table-cell office:value-type="string">{lines}</table:table-cell>'

    body = "".join(
        f"<table:table-row{row_attributes}>{''.join(map(format_cell, row))}</table:table-row>" for row in rows
    )
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f'<office:spreadsheet><table:table table:name="s">{body}</table:table></office:spreadsheet>',
    }
    return write_archive("v.ods", members)


def write_frame(name, save):
    save(pd.DataFrame(CLEAN[1:], columns=HEADER).astype({"max_points": float}), name)
    return name


WRITERS = {
    "semicolons": lambda: write_csv(
        "v.csv", [[cell.replace(".5", ",5") for cell in row] for row in CLEAN], delimiter=";"
    ),
    "tabs": lambda: write_csv("v.tsv", CLEAN, delimiter="\t"),
    "bom": lambda: write_csv("v.csv", CLEAN, "utf-8-sig"),
    "windows-1252": lambda: write_csv("v.csv", CLEAN, "cp1252"),
    "utf-16": lambda: write_csv("v.txt", CLEAN, "utf-16", delimiter="\t"),
    "title": lambda: write_csv("v.csv", [["Quiz 3, class B"], [], ["Name", "Biology"], *CLEAN]),
    "100 titles": lambda: write_csv("v.csv", [*([f"Title {index}"] for index in range(100)), *CLEAN]),
    "empty rows": lambda: write_csv("v.csv", [line for row in CLEAN for line in (row, [""] * 7, [])]),
    "header case": lambda: write_csv("v.csv", [[f" {name.replace('_', ' ').title()} " for name in HEADER], *CLEAN[1:]]),
    "key typed once": lambda: write_csv(
        "v.csv", [*CLEAN[:2], *([*row[:2], "", "", "", *row[5:]] for row in CLEAN[2:])]
    ),
    "xlsx": lambda: write_workbook([["A title"], [], *CLEAN]),
    "sparse xlsx": lambda: write_workbook(CLEAN, stray_cell="XFD9000"),
    "ods": lambda: write_ods(CLEAN),
    "zip": lambda: write_archive(
        "v.zip", {"a/q.csv": write_csv("q.csv", CLEAN).read_bytes(), "__MACOSX/._q.csv": "\0"}
    ),
    "json": lambda: write_frame("v.json", lambda frame, name: frame.to_json(name, orient="records")),
    "jsonl": lambda: write_frame("v.jsonl", lambda frame, name: frame.to_json(name, orient="records", lines=True)),
    "parquet": lambda: write_frame("v[1].parquet", lambda frame, name: duckdb.from_df(frame).write_parquet(str(name))),
}


@pytest.mark.parametrize("variant", WRITERS)
def test_every_format_gives_the_same_answers(variant):
    expected = read_batch(write_csv("clean.csv", CLEAN)).answers
    values = [(answer.text, answer.key.max_points, answer.teacher_mark) for answer in expected]
    assert values == [(cell, 2.5, 1.5) for cell in CELLS]
    assert read_batch(WRITERS[variant]()).answers == expected


@given(
    st.lists(st.text("ab ,;\t|\"\n'é", max_size=12).map(str.strip), min_size=1, max_size=5), st.sampled_from(",;\t|")
)
def test_any_answer_survives_any_separator(cells, separator):
    rows = [PLAIN, *([f"s{index}", "Q1", "Why?", "Because.", 2, cell] for index, cell in enumerate(cells))]
    assert [answer.text for answer in read_batch(write_csv("q.csv", rows, delimiter=separator)).answers] == cells


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.csv", b"", "is empty"),
        ("q.csv", b"PK\x03\x04 cut short", "a damaged workbook"),
        ("q.csv", b"\xd0\xcf\x11\xe0 cut short", "not a workbook"),
        ("q.csv", b"PAR1 cut short", "a damaged Parquet file"),
        ("q.csv", b"\x89PNG\x00\x00\x01", "not text"),
        ("q.csv", b'a,b\n1,"never closed\n2,x\n', "row 2: a quotation mark"),
        ("q.json", b'[[{"a": 1}, {"a"', "not a JSON object or array"),
        ("q.json", b"[1, 2]", "row 1: not a JSON object"),
        ("q.jsonl", b'{"a": 1}\n{"a"\n', "row 2: not a JSON object"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(name, content, message):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_sheets(Path(name))


def test_an_archive_without_a_table_is_refused():
    path = write_archive("q.zip", {"essay.pdf": "x"})
    assert [is_table_archive(file) for file in (path, FAULTS / "google.csv.zip", write_workbook(CLEAN))] == [
        False,
        True,
        False,
    ]
    with pytest.raises(InputError, match="holds no CSV"):
        read_sheets(path)


def test_a_sheet_is_selected_by_title():
    sheets = read_sheets(write_workbook(CLEAN))
    assert [sheet.rows for sheet in select_sheets(sheets, "NOTES")] == [[(1, ["nothing here"])]]
    with pytest.raises(ParameterError, match='no sheet "marks"; the sheets are "Sheet", "notes"'):
        select_sheets(sheets, "marks")


@pytest.mark.parametrize(("name", "encoding"), [("mac.csv", "mac-roman"), ("dos.csv", "cp850")])
def test_an_encoding_that_is_not_unicode_is_named_and_can_be_overridden(name, encoding):
    assert f"{name} is not Unicode text, and is read as" in get_notes(read_batch(FAULTS / name))
    batch = read_batch(FAULTS / name, encoding=encoding)
    assert (batch.answers[0].student.name, f"read as {encoding}" in get_notes(batch)) == ("Zoë Müller", True)


@pytest.mark.parametrize("encoding", ["utf-8", "klingon"])
def test_a_wrong_encoding_is_refused(encoding):
    with pytest.raises(ParameterError, match=f'mac.csv cannot be read with the encoding "{encoding}"'):
        read_sheets(FAULTS / "mac.csv", encoding)


def test_unicode_text_has_no_encoding_note():
    assert read_batch(write_csv("q.csv", CLEAN, "utf-16")).notes == []


def write_shared_string_workbook():
    cells = "".join(f'<row r="{number}"><c r="A{number}" t="s"><v>0</v></c></row>' for number in range(1, 101))
    members = {"xl/sharedStrings.xml": f"<sst><si><t>{'a' * 2000}</t></si></sst>", "xl/worksheets/sheet1.xml": cells}
    return write_archive("v.xlsx", members)


def write_dictionary_parquet():
    duckdb.sql("SELECT repeat('a', 2000) AS answer FROM range(100)").write_parquet("v.parquet")
    return Path("v.parquet")


@pytest.mark.parametrize(
    "write_file",
    [
        write_shared_string_workbook,
        write_dictionary_parquet,
        lambda: write_ods([["a" * 2000]], ' table:number-rows-repeated="100"'),
        lambda: write_archive("v.zip", {"q.csv": "a" * 200_000}),
    ],
)
def test_the_size_limit_holds_after_expansion(write_file, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100_000)
    path = write_file()
    assert path.stat().st_size < 10_000
    with pytest.raises(LimitExceededError, match="when unpacked, and the limit is"):
        read_sheets(path)


def test_the_cell_limit_holds_for_json_with_many_keys(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELL_COUNT", 1000)
    Path("q.json").write_text(json.dumps([{f"key{index}": 1} for index in range(40)]))
    with pytest.raises(LimitExceededError, match="1,600 cells"):
        read_sheets(Path("q.json"))


def test_a_stray_space_in_the_last_row_is_not_expanded(monkeypatch):
    monkeypatch.setattr("python_calamine.CalamineWorkbook", None)
    [sheet] = read_sheets(FAULTS / "last-row.xlsx")
    assert [(number, cells[-1]) for number, cells in sheet.rows] == [(1, "answer"), (2, "A gap")]


def test_a_formula_without_a_value_is_read_as_text():
    pd.DataFrame([["s", "Q1", "What is E?", "mc^2", 1, "=mc^2 & <1"]], columns=PLAIN).to_excel("quiz.xlsx")
    assert [answer.text for answer in read_batch("quiz.xlsx").answers] == ["=mc^2 & <1"]

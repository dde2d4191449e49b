"""The exports, through the command line and the Python API."""

import json
from pathlib import Path

import duckdb
import openpyxl
import pytest
from factories import (
    EXAMPLE,
    EXPORTS,
    KEY,
    PLAIN,
    grade_with_overlap,
    invoke_cli,
    read_csv,
    write_csv,
    write_plain_quiz,
)

import gapdb

FORMULA_TEXTS = ['=HYPERLINK("x")', "+1", "@SUM(A1)"]
SPECIAL_TEXTS = [*FORMULA_TEXTS, "<script>alert(1)</script>", "#N/A", "\x1b[2Jcleared", "007"]


def read_json(path):
    return json.loads(Path(path).read_text("utf-8"))


def test_json_has_stepped_and_raw_points_in_input_order():
    question = ["Q1", "Which colours?", "red green blue", 2]
    path = write_csv("quiz.csv", [PLAIN, ["b", *question, "red"], ["a", *question, "green blue"]])
    grade_with_overlap(path, out="marks.json")
    rows = read_json("marks.json")
    assert [(row["student"], row["points"]) for row in rows] == [("b", 0.5), ("a", 1.5)]
    assert [row["raw_points"] for row in rows] == pytest.approx([2 / 3, 4 / 3])
    assert " ".join(rows[0]) == (
        "student name question_id answer points raw_points max_points label gaps needs_review reason marked_by "
        "comment answer_id gapdb_id"
    )


def test_the_round_trip_from_an_export_through_a_workbook_to_feedback_and_a_gradebook():
    gapdb.grade(EXPORTS / "canvas_student_analysis.csv", KEY, out="marks.xlsx")
    workbook = openpyxl.load_workbook("marks.xlsx")
    header, *rows = workbook.active.rows
    columns = {cell.value: index for index, cell in enumerate(header)}
    flags = [row[columns["needs_review"]].value for row in rows]
    assert flags == sorted(flags, reverse=True)
    teacher_marks = {"000102/Q2": 2, "000105/Q2": 1.25, "000104/Q2": 0}
    for row in rows:
        row[columns["teacher_mark"]].value = teacher_marks.get(f"{row[0].value}/{row[2].value}")
    workbook.save("checked on Friday.xlsx")
    assert "stored 3 new decisions" in invoke_cli("grade", "checked on Friday.xlsx", "--out", "after.json").output
    answers = read_json("after.json")
    assert {row["answer_id"]: row["points"] for row in answers if row["marked_by"] == "teacher"} == teacher_marks
    view = gapdb.sql("SELECT answer_id, points FROM final_marks")
    assert dict(zip(view.answer_id, view.points, strict=True)) == {row["answer_id"]: row["points"] for row in answers}

    assert invoke_cli("export", "--to", "feedback", "--out", "pages").exit_code == 0
    page = Path("pages/student-000105.html").read_text("utf-8")
    assert "Q2: 1.25 of" in page
    assert not any(row["name"] in page for row in answers if row["student"] != "000105")
    result = invoke_cli("export", "--to", "canvas", "--out", "upload.csv")
    assert f"{sum(row['needs_review'] for row in answers)} flagged mark" in result.stderr
    [total] = [float(row[-1]) for row in read_csv("upload.csv") if "4105" in row]
    assert f"otal: {total:g} of" in page
    gapdb.export("summary", "summary.html")
    assert "You marked 3 answers after seeing a suggestion" in Path("summary.html").read_text("utf-8")


def test_a_mark_out_of_ten_is_scaled_when_the_maximum_becomes_two():
    header, *rows = read_csv(write_plain_quiz("quiz.csv", ("s1", "It pumps blood around the body.")))
    grade_with_overlap(write_csv("quiz.csv", [header, [*rows[0][:4], 10, rows[0][5]]]), out="marks.csv")
    sheet = read_csv("marks.csv")
    sheet[1][sheet[0].index("teacher_mark")] = "5"
    grade_with_overlap(write_csv("filled.csv", sheet))
    grade_with_overlap(write_csv("quiz.csv", [header, *rows]))
    gapdb.export("moodle", "upload.csv")
    upload_header, upload_row = read_csv("upload.csv")
    assert float(upload_row[upload_header.index("quiz")]) == 1


def test_text_stays_text_everywhere():
    path = write_plain_quiz("quiz.csv", *((f"../{text}", text) for text in SPECIAL_TEXTS))
    assert "\x1b" not in invoke_cli("grade", path, "--out", "marks.xlsx", "--system", "word-overlap").output
    cells = [row[3] for row in openpyxl.load_workbook("marks.xlsx").active.iter_rows(min_row=2)]
    assert {cell.data_type for cell in cells} == {"s"}
    assert {cell.value for cell in cells} == {text.replace("\x1b", "\ufffd") for text in SPECIAL_TEXTS}
    gapdb.export("marks", "marks.csv")
    assert [row[3] for row in read_csv("marks.csv")[1:4]] == [f"'{text}" for text in FORMULA_TEXTS]
    gapdb.export("feedback", "pages")
    gapdb.export("summary", "pages/summary.html")
    pages = [page_path.read_text("utf-8") for page_path in Path("pages").iterdir()]
    assert len(pages) == len(SPECIAL_TEXTS) + 1
    assert not any("<script>" in page for page in pages)
    assert sum("&lt;script&gt;" in page for page in pages) == 2


def test_an_answer_over_the_limit_has_no_mark_and_its_student_no_total():
    path = write_plain_quiz("quiz.csv", ("s1", "blood " * 7000), ("s2", "It pumps blood around the body."))
    quiz = grade_with_overlap(path, out="marks.xlsx")
    assert [(marked.points, marked.needs_review) for marked in quiz.answers] == [(None, True), (2, False)]
    assert "11,999 more characters" in openpyxl.load_workbook("marks.xlsx").active["D2"].value
    assert "No total for s1" in invoke_cli("export", "--to", "feedback", "--out", "pages").stderr
    assert "Total: not known yet" in Path("pages/student-s1.html").read_text("utf-8")


def test_an_output_is_replaced_only_with_force_and_an_input_never():
    path = write_plain_quiz("quiz.csv", ("s", "It pumps."))
    content = path.read_bytes()
    Path("marks.csv").write_text("mine")
    assert "exists" in invoke_cli("grade", path, "--out", "marks.csv").stderr
    assert "never overwritten" in invoke_cli("grade", path, "--out", "./quiz.csv", "--force").stderr
    assert (Path("marks.csv").read_text(), path.read_bytes(), Path("gapdb.db").exists()) == ("mine", content, False)
    grade_with_overlap(path, out="marks.csv", force=True)
    assert read_csv("marks.csv")[1][0] == "s"
    assert "never overwritten" in invoke_cli("export", "--to", "duckdb", "--out", "gapdb.db", "--force").stderr


def test_snapshots_hold_the_final_marks():
    expected_sum = sum(marked.points for marked in grade_with_overlap(EXAMPLE).answers)
    gapdb.export("parquet", "tables")
    gapdb.export("duckdb", "all.duckdb")
    assert duckdb.sql("SELECT sum(points) FROM 'tables/final_marks.parquet'").fetchall() == [(expected_sum,)]
    with duckdb.connect("all.duckdb", read_only=True) as connection:
        assert connection.sql("SELECT count(*), sum(points) FROM final_marks").fetchall() == [(28, expected_sum)]

"""The upload page and the import history, in a browser."""

import re
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import openpyxl
import pytest
from factories import EXPORTS, KEY, ROOT, grade_with_overlap, query_rows, read_csv, write_csv, write_plain_quiz
from playwright.sync_api import expect

CASES = ROOT / "tests" / "data" / "imports"
HEART = "What does the heart do?"
CLASS = [("s1", "It pumps blood around the body."), ("s2", "It cleans the blood."), ("s3", "It pumps.")]


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return tmp_path_factory.mktemp("web") / "imports.db"


def upload_file(page, origin, path, key=None):
    page.goto(origin)
    page.locator("[name=export]").set_input_files(path)
    if key:
        page.locator("[name=key]").set_input_files(key)
    page.get_by_role("button", name="Read it").click()
    page.wait_for_url("**/uploads/*")


def mark_quiz(page):
    page.get_by_role("button", name="Mark the quiz").click()
    page.wait_for_url(re.compile(r"/datasets/\d+$"))


def select_option(page, label, value):
    with page.expect_navigation():
        page.get_by_label(label).first.select_option(value)


def load_texts(db, dataset):
    return dict(query_rows(f"SELECT answer_id, answer FROM answer_texts WHERE dataset = '{dataset}'", db))


def test_a_dropped_export_is_marked_with_typed_model_answers_despite_a_double_click(page, db):
    transfer = page.evaluate_handle(
        "text => { const data = new DataTransfer(); data.items.add(new File([text], 'week 3.csv')); return data; }",
        (EXPORTS / "moodle_responses.csv").read_text("utf-8"),
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": transfer})
    expect(page.get_by_text("Moodle responses: 6 students and 4 questions")).to_be_visible()
    page.get_by_role("button", name="Mark the quiz").click()
    expect(page.get_by_role("alert")).to_contain_text("Type a model answer")
    for index, (*_, reference, _max_points) in zip((0, 2, 3), read_csv(KEY)[1:], strict=True):
        page.locator("[name=reference]").nth(index).fill(reference)
    page.get_by_role("button", name="Mark the quiz").click()
    expect(page.get_by_role("alert")).to_contain_text("max_points")
    for index in (0, 2, 3):
        page.locator("[name=max_points]").nth(index).fill("4")
    page.get_by_role("button", name="Mark the quiz").dblclick()
    page.wait_for_url(re.compile(r"/datasets/\d+$"))
    assert query_rows("SELECT count(points) FROM final_marks WHERE dataset = 'week 3'", db) == [(18,)]


def test_two_simultaneous_submissions_follow_one_job(page, origin, db):
    grade_with_overlap(write_plain_quiz("twice.csv", *CLASS), db=db)
    upload_file(page, origin, write_plain_quiz("twice.csv", *CLASS, ("s4", "Late.")))
    cookies = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in page.context.cookies())
    headers = {"Cookie": cookies, "Origin": origin, "Content-Type": "application/x-www-form-urlencoded"}
    url = urlsplit(page.url)

    def submit_form(_):
        connection = HTTPConnection(url.netloc, timeout=60)
        connection.request("POST", url.path, urlencode({"action": "mark"}), headers)
        with connection.getresponse() as response:
            return response.getheader("Location")

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(submit_form, range(2))
    assert (first.startswith("/jobs/"), first) == (True, second)
    assert len(load_texts(db, "twice")) == 4


def test_a_late_file_joins_the_offered_quiz_and_can_be_undone(page, origin, db):
    grade_with_overlap(write_plain_quiz("heart.csv", *CLASS), db=db)
    upload_file(page, origin, write_csv("late.csv", [["student", HEART], ["<b>s4</b>", "It pumps blood."]]))
    page.locator(".suggestion", has_text="heart").get_by_role("button", name="Add these students to it").click()
    expect(page.locator(".card")).to_contain_text("It pumps blood around the body.")
    page.get_by_text("Adds 1 student").click()
    expect(page.get_by_text("<b>s4</b>", exact=True)).to_be_visible()
    mark_quiz(page)
    assert len(load_texts(db, "heart")) == 4
    page.goto(f"{page.url}/imports")
    expect(page.locator(".needs-confirmation").first).to_contain_text("Removes 1 student")
    page.get_by_label("I have read the changes").check()
    page.get_by_role("button", name="Undo the import").click()
    page.wait_for_url(re.compile(r"/datasets/\d+$"))
    assert list(load_texts(db, "heart")) == ["s1/Q1", "s2/Q1", "s3/Q1"]


def test_a_plan_that_blanks_an_answer_waits_for_the_tick(page, origin, db):
    grade_with_overlap(write_plain_quiz("blank.csv", *CLASS), db=db)
    upload_file(page, origin, write_plain_quiz("other name.csv", *CLASS[:2], ("s3", "")))
    page.locator("[name=quiz]").fill("blank")
    page.get_by_role("button", name="Mark the quiz").click()
    expect(page.locator(".needs-confirmation")).to_contain_text('s3, Q1: "It pumps." becomes ""')
    assert load_texts(db, "blank")["s3/Q1"] == "It pumps."
    page.get_by_label("I have read the changes").check()
    mark_quiz(page)
    assert load_texts(db, "blank")["s3/Q1"] == ""


def test_the_worksheet_and_the_columns_are_chosen_on_the_page(page, origin):
    workbook = openpyxl.Workbook()
    for title, student_count in (("7A", 2), ("7B", 3)):
        sheet = workbook.create_sheet(title)
        for row in [["Student", "Locker", HEART], *([f"s{n}", f"L{n}", "It pumps."] for n in range(student_count))]:
            sheet.append(row)
    workbook.save("classes.xlsx")
    upload_file(page, origin, "classes.xlsx")
    expect(page.get_by_role("alert")).to_contain_text("Choose the worksheet")
    select_option(page, "Worksheet", "7B")
    expect(page.get_by_text("3 students and 2 questions")).to_be_visible()
    page.locator("[name=reference]").last.fill("It pumps blood.")
    with page.expect_navigation():
        page.locator("[name=column_role][value=name] + label select").select_option("Locker")
    expect(page.get_by_text("3 students and 1 question")).to_be_visible()
    expect(page.locator("[name=reference]")).to_have_value("It pumps blood.")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_encoding_and_the_grades_report_are_chosen_on_the_page(page, origin):
    upload_file(page, origin, CASES / "mac.csv")
    page.get_by_text("How the file is read").click()
    select_option(page, "Text encoding", "mac-roman")
    expect(page.locator(".changes")).to_contain_text("Zoë Müller")
    upload_file(page, origin, CASES / "b-text.csv", CASES / "b-essay-key.csv")
    page.get_by_text("How the file is read").click()
    with page.expect_navigation():
        page.locator("[name=grades]").set_input_files(CASES / "b-grades.csv")
    expect(page.get_by_text("marks are read from b-grades.csv")).to_be_visible()


def test_a_returned_sheet_says_what_it_stored(page, origin, db):
    grade_with_overlap(write_plain_quiz("sheet.csv", *CLASS), out="marks.csv", db=db)
    header, *rows = read_csv("marks.csv")
    for points, expected_text in (("1", "s1/Q1: 1 of 2"), ("0.5", "s1/Q1: 0.5 of 2")):
        rows[0][header.index("teacher_mark")] = points
        upload_file(page, origin, write_csv("marks.csv", [header, *rows]))
        expect(page.locator(".changes")).to_contain_text(expected_text)

"""The dashboards and the annotation pages, in a browser."""

from contextlib import chdir
from itertools import count

import pytest
from factories import query_rows
from playwright.sync_api import expect
from reporting_helpers import HEART, ROWS, replace_cells, save_teacher_mark, store_quiz

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>'\""
quiz_numbers = count()


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    with chdir(directory := tmp_path_factory.mktemp("research")):
        store_quiz(replace_cells("It thinks.", SCRIPT), db=directory / "research.db")
    return directory / "research.db"


@pytest.fixture
def quiz(db):
    """The name and id of a new quiz with one question and three answers."""
    name = f"quiz{next(quiz_numbers)}"
    store_quiz(ROWS[:3], ["no-gaps"], name, db)
    return query_rows(f"SELECT name, id FROM datasets WHERE name = '{name}'", db)[0]


def test_a_figure_leads_down_to_an_explanation(page, origin):
    page.goto(f"{origin}/datasets/1/metrics")
    page.get_by_role("link", name="Leaderboard").click()
    expect(page.get_by_role("img", name="Pearson against answers per second")).to_be_visible()
    page.go_back()
    page.get_by_role("link", name="word-overlap").first.click()
    page.get_by_text("By question").click()
    page.get_by_role("link", name="Q1", exact=True).click()
    expect(page.locator("#answers")).to_contain_text("4 answers")
    cells = page.locator(".matrix a")
    assert sum(map(int, cells.all_inner_texts())) == 3 + 3
    for index in (0, cells.count() - 1):  # a cell of marks, then one of labels, which replaces that filter
        answer_count = cells.nth(index).inner_text()
        cells.nth(index).click()
        expect(page.locator("table.wide a")).to_have_count(int(answer_count))
    page.get_by_role("link", name="s3/Q1").click()
    expect(page.locator("blockquote").last).to_have_text(SCRIPT)
    expect(page.locator(".legend")).to_contain_text("a gap")


@pytest.mark.parametrize(
    ("path", "expected_statuses"),
    [
        (f"/runs/{10**30}", {404}),
        (f"/runs/{10**30}/answer?answer=s1/Q1", {404}),
        (f"/datasets/{10**30}/metrics", {404}),
        (f"/runs/1?page={10**30}&points={10**400}&subset=none&rater=nobody", {200}),
        ("/runs/1?points=many", {400, 422}),
        ("/datasets/1/annotate?answer=nobody", {404}),
        (f"/datasets/1/annotations?page={10**30}", {200}),
        ("/leaderboard?dataset=nothing", {404}),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_address_is_no_server_error(page, origin, path, expected_statuses):
    assert page.request.get(origin + path).status in expected_statuses


def test_stale_runs_stand_apart_and_are_run_again_on_request(page, origin, db, quiz):
    save_teacher_mark("s2/Q1", db, quiz[1], points=2.0)
    page.goto(f"{origin}/datasets/{quiz[1]}/metrics")
    expect(page.locator("section.current")).to_have_count(0)
    page.get_by_role("button", name="Run it again").click()
    expect(page.locator("section.current")).to_have_count(3)
    expect(page.locator("#stale, details.stale")).to_have_count(0)


def wait_for_answer(page, text):
    expect(page.locator("#task[data-ready] blockquote")).to_have_text(text)


def select_words(page, words):
    start = page.locator("#reference").input_value().index(words)
    page.locator("#reference").evaluate("(box, span) => box.setSelectionRange(...span)", [start, start + len(words)])


def mark_gap(page, words):
    select_words(page, words)
    page.get_by_role("button", name="Mark the selection").click()


def test_no_way_of_leaving_an_answer_loses_its_gaps(page, origin, quiz):
    page.goto(f"{origin}/datasets/{quiz[1]}/annotate")
    wait_for_answer(page, HEART)
    mark_gap(page, "around the body")
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("alert")).to_contain_text("Write your name")
    page.locator("#name").fill("first")
    page.locator("#name").press("Enter")
    page.reload()
    expect(page.locator("#gaps mark")).to_have_text(["around the body"])
    page.get_by_role("link", name="Next").click()
    wait_for_answer(page, "It pumps.")
    select_words(page, "blood around")
    page.get_by_role("button", name="Save and go on").click()
    wait_for_answer(page, "It thinks.")
    page.get_by_role("button", name="Save and go on").click()
    expect(page.locator("table td:nth-child(4)")).to_have_text(["around the body", "blood around", "no gaps"])
    expect(page.locator("#states")).to_contain_text("Unvetted (3)")

    page.get_by_role("link", name="s1/Q1").click()
    wait_for_answer(page, HEART)
    page.locator("#name").fill("second")
    mark_gap(page, "pumps blood")
    page.get_by_role("button", name="Agree", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("Save or discard your changes")
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("alert")).to_contain_text("annotation by first")
    page.get_by_role("button", name="Disagree").click()
    expect(page.get_by_text("second disagrees")).to_be_visible()
    expect(page.locator("#gaps mark")).to_have_text(["around the body", "pumps blood"])
    page.get_by_role("button", name="Discard my changes").click()
    page.get_by_role("button", name="Save and go on").click()
    wait_for_answer(page, "It pumps.")
    page.get_by_role("button", name="Agree", exact=True).click()
    wait_for_answer(page, "It thinks.")
    page.get_by_role("link", name="Disputed (1)").click()
    expect(page.locator("table td:nth-child(5)")).to_have_text(["first. second disagrees."])
    expect(page.get_by_text("vetting agreement 50.0% on 2 vetted")).to_be_visible()


def test_a_script_in_an_answer_stays_text(page, origin):
    for path in ("/datasets/1/annotate?answer=s3/Q1", "/datasets/1/annotations", "/runs/1"):
        page.goto(origin + path)
        expect(page.get_by_text(SCRIPT)).to_be_visible()
        assert page.locator("main img, main script").count() == 0

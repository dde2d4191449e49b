"""The key editor, the wording page and the key download, in a browser."""

import pytest
from factories import PLAIN, query_rows, read_csv, write_csv
from playwright.sync_api import expect

import gapdb

REFERENCE = "It pumps blood around the body."
ANSWERS = {"a": REFERENCE, "b": "circulation", "c": "It makes bile."}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    """A quiz with the same answers to each question, so that each test has a key of its own."""
    directory = tmp_path_factory.mktemp("keys")
    rows = [
        [student, name, f"{name}. What does the heart do?", REFERENCE, 2, text]
        for name in ("Q1", "Q2", "Q3")
        for student, text in ANSWERS.items()
    ]
    gapdb.grade(write_csv(directory / "quiz.csv", [PLAIN, *rows]), system="word-overlap", db=directory / "keys.db")
    return directory / "keys.db"


def get_marks(db, question):
    rows = query_rows(f"SELECT points FROM final_marks WHERE answer_id LIKE '%/{question}' ORDER BY answer_id", db)
    return [points for (points,) in rows]


def click_button(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


def apply_key(page, origin):
    click_button(page, "Apply")
    page.wait_for_url(lambda url: "/jobs/" not in url and url.startswith(f"{origin}/datasets/"))


def test_another_full_answer_counts_and_only_a_previewed_key_is_saved(page, origin, db):
    page.goto(f"{origin}/datasets/1/key?question=Q1")
    expect(page.get_by_label("Point 1")).to_be_empty()
    page.get_by_label("Another full answer").fill("It makes bile.")
    click_button(page, "See what would change")
    expect(page.get_by_role("row", name="It makes bile.").get_by_role("cell")).to_have_text(
        ["It makes bile.", "1", "0", "2"]
    )
    page.get_by_label("Out of").fill("4")
    click_button(page, "Apply")
    expect(page.get_by_role("status")).to_contain_text("nothing was saved")
    assert get_marks(db, "Q1")[::2] == [2, 0]
    apply_key(page, origin)
    assert get_marks(db, "Q1")[::2] == [4, 4]

    page.goto(f"{origin}/datasets/1/key?question=Q1")
    page.get_by_text(" UTC").click()
    page.get_by_role("link", name="Go back to this key").click()
    expect(page.get_by_label("Out of")).to_have_value("2")


def test_a_pasted_scheme_is_shown_corrected_and_downloaded(page, origin, db):
    page.goto(f"{origin}/datasets/1/key?question=Q2")
    page.get_by_label("Model answer or mark scheme").fill("pumps blood (1)\nmakes bile (1)\nallow ecf")
    click_button(page, "See what would change")
    expect(page.locator(".scheme .alert")).to_contain_text("allow ecf")
    expect(page.get_by_label("Point 2")).to_have_value("makes bile")
    page.get_by_label("Hint for a student").first.fill("<i>Think of a pump.</i>")
    page.get_by_label("Weight", exact=True).first.fill("heavy")
    click_button(page, "See what would change")
    expect(page.get_by_role("alert")).to_contain_text('weight is "heavy"')
    page.get_by_label("Weight", exact=True).first.fill("1")
    click_button(page, "See what would change")
    expect(page.locator(".scheme")).to_contain_text("Hint: <i>Think of a pump.</i>")
    apply_key(page, origin)
    assert query_rows("SELECT text FROM given_points ORDER BY position", db) == [("pumps blood",), ("makes bile",)]

    page.goto(f"{origin}/datasets/1/key?question=Q2")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the quiz's key").click()
    assert any("<i>Think of a pump.</i>" in row for row in read_csv(download.value.path()))


def test_a_wording_is_accepted_and_then_rejected(page, origin, db):
    for action, expected in (("accept", 2), ("reject", 0)):
        page.goto(f"{origin}/datasets/1/key/wording?question=Q3&answer=c/Q3&action={action}")
        expect(page.get_by_role("heading", name="1 suggested mark would change")).to_be_visible()
        apply_key(page, origin)
        assert get_marks(db, "Q3")[2] == expected

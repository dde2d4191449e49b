"""The review and class pages in Chromium, against a real server, with slow and failing requests."""

import json
import re
from itertools import count
from pathlib import Path

import pytest
from factories import ROOT
from playwright.sync_api import expect
from review_helpers import LearningSubstringSystem, StoredQuiz, SubstringSystem, build_answers

import gapdb
from gapdb.services.database import Database

TEXTS = {"a": "red", "b": "red green", "c": "red green blue", "d": "pink"}
NETWORK_ERROR = re.compile("Failed to load resource")
quiz_numbers = count()


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    """The server's worker inherits PYTHONPATH, from which it loads the fake system."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
        yield tmp_path_factory.mktemp("review") / "review.db"


@pytest.fixture(scope="module")
def database(db):
    with Database(db) as opened_database:
        yield opened_database


@pytest.fixture
def page(browser, address):
    """A signed-in tab that allows failed requests. The test fails on a script error or a dialog."""
    context, problems = browser.new_context(), []
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("dialog", lambda dialog: (problems.append(dialog.type), dialog.accept()))
    context.on(
        "console",
        lambda message: message.type != "error" or NETWORK_ERROR.match(message.text) or problems.append(message.text),
    )
    tab = context.new_page()
    tab.goto(address)
    yield tab
    context.close()
    assert problems == []


@pytest.fixture
def open_quiz(page, origin, database):
    def store_and_open(texts=TEXTS, system=SubstringSystem):
        quiz = StoredQuiz(database, f"quiz {next(quiz_numbers)}", system).store(build_answers(texts))
        open_review(page, f"{origin}/datasets/{quiz.dataset_id}/review?question=Q1")
        return quiz

    return store_and_open


def open_review(page, url):
    page.goto(url)
    expect(page.locator("article").first).to_be_focused()
    return page


def find_card(page, student):
    return page.locator(f"article[data-snapshots*='\"{student}/Q1\"']")


def list_students(page, selector="article"):
    snapshots = page.locator(selector).evaluate_all("cards => cards.map(card => card.dataset.snapshots)")
    return ["".join(name.removesuffix("/Q1") for name in json.loads(text)) for text in snapshots]


def wait_until_saved(page):
    expect(page.locator("article.saving")).to_have_count(0)


def wait_until_refreshed(page):
    wait_until_saved(page)
    expect(page.locator("#status")).to_be_empty()


class HeldRequests:
    """Holds the requests that match `pattern` until `release`."""

    def __init__(self, page, pattern):
        self.routes, self.is_held = [], True
        page.route(pattern, lambda route: self.routes.append(route) if self.is_held else route.continue_())

    def release(self):
        self.is_held = False
        for route in self.routes:
            route.continue_()


def test_marks_comments_and_undo_by_keyboard(page, open_quiz):
    quiz = open_quiz()
    first, second, third, _ = list_students(page)
    expect(page.locator("#remaining")).to_have_text("3 worth a look, of 4 without your mark.")
    suggestion = quiz.get(second).points
    page.keyboard.type("3,5\ncSee me\n1/4\n")
    wait_until_saved(page)
    assert quiz.list_teacher_marks() == {first: 3.5, second: suggestion, third: 1}
    page.keyboard.type("uu")
    wait_until_saved(page)
    assert (quiz.list_teacher_marks(), quiz.list_comments()) == ({first: 3.5}, {})
    expect(find_card(page, second)).to_be_focused()
    expect(find_card(page, second).get_by_label("Comment")).to_have_value("")
    expect(find_card(page, second).locator(".marked-by")).to_have_text("suggested")


def test_flipped_points_survive_a_cancelled_comment_and_a_retyped_mark_on_a_slow_connection(page, open_quiz):
    quiz, requests = open_quiz(), HeldRequests(page, "**/decide")
    find_card(page, "a").focus()
    for key in ("Shift+Digit2", "Shift+Digit3", "c", "Escape", "Enter"):
        page.keyboard.press(key)
    expect(find_card(page, "a").locator(".marked-by")).to_have_text("saving…")
    expect(page.locator("article.done")).to_have_count(0)
    requests.release()
    wait_until_saved(page)
    assert (quiz.list_teacher_marks(), quiz.get("a").gaps) == ({"a": 3}, ["black"])
    expect(find_card(page, "a").get_by_label("Mark")).to_have_value("3")
    find_card(page, "a").focus()
    page.keyboard.type("2.5\n")
    wait_until_saved(page)
    assert (quiz.list_teacher_marks(), quiz.get("a").gaps) == ({"a": 2.5}, ["black"])


@pytest.mark.parametrize("failure", ["network", "server", "lost response", "invalid mark"])
def test_a_failed_save_stays_visible_and_later_marks_reach_their_own_students(page, open_quiz, failure):
    quiz = open_quiz()
    first, second, third, fourth = list_students(page)
    handlers = {
        "network": lambda route: route.abort(),
        "server": lambda route: route.fulfill(status=500, body="Internal Server Error"),
        "lost response": lambda route: (route.fetch(), route.abort()),
        "invalid mark": lambda route: route.continue_(),
    }
    page.route("**/decide", handlers[failure], times=1)
    page.keyboard.type(f"{9 if failure == 'invalid mark' else 0.5}\n1.5\n2.5\n")
    wait_until_refreshed(page)
    expect(find_card(page, fourth)).to_be_focused()
    expect(page.locator("#unsaved")).to_contain_text("1 card was not saved")
    assert (list_students(page, "article.failed"), list_students(page, "article.done")) == ([first], [second, third])
    assert quiz.list_teacher_marks().items() >= {second: 1.5, third: 2.5}.items()
    page.keyboard.press("q")
    expect(page.locator("#alert")).to_contain_text("Not everything is saved")
    page.get_by_role("button", name="Go there").click()
    page.keyboard.type("0.5\n" if failure == "invalid mark" else "\n")
    expect(page.locator("#unsaved")).to_be_hidden()
    assert quiz.list_teacher_marks() == {first: 0.5, second: 1.5, third: 2.5}


def test_a_tab_never_overwrites_or_undoes_the_mark_of_another(page, open_quiz):
    quiz = open_quiz()
    first, second, *_ = list_students(page)
    page.keyboard.type("1\n")
    wait_until_saved(page)
    other_tab = open_review(page.context.new_page(), page.url)
    find_card(other_tab, first).focus()
    other_tab.keyboard.type("2\n")
    wait_until_saved(other_tab)
    find_card(page, first).focus()
    page.keyboard.type("3\n0.5\n")
    expect(find_card(page, first)).to_contain_text(re.compile("another tab.*You had given 3 of 4. The card now shows"))
    expect(find_card(page, first).get_by_label("Mark")).to_have_value("2")
    wait_until_saved(page)
    assert quiz.list_teacher_marks() == {first: 2, second: 0.5}
    find_card(page, first).focus()
    page.keyboard.type("3\nuuu")
    expect(page.locator("#alert")).to_contain_text("Not undone")
    wait_until_saved(page)
    assert quiz.list_teacher_marks() == {first: 2}


def test_a_tab_left_open_across_a_change_of_maximum_stores_nothing_and_keeps_the_comment(page, open_quiz):
    quiz = open_quiz({"a": "red green blue black"})
    quiz.change_key(max_points=8.0)
    page.keyboard.type("cWell done\n")
    expect(page.locator(".card-error")).to_contain_text(re.compile("out of 8.*You had given 4 of 4. The card now"))
    assert quiz.list_teacher_marks() == {}
    page.keyboard.type("k\n")
    expect(page.locator("#unsaved")).to_be_hidden()
    assert (quiz.list_teacher_marks(), quiz.list_comments()) == ({"a": 8}, {"a": "Well done"})


def test_marking_again_moves_neither_the_page_nor_the_focus_nor_the_cards_behind(page, open_quiz):
    quiz = open_quiz({f"s{number}": f"red word{number}" for number in range(30)}, LearningSubstringSystem)
    requests, students = HeldRequests(page, "**/cards"), list_students(page)
    page.keyboard.type("jjjjj3\n3\ncHalf a comm")
    wait_until_saved(page)
    get_position = "() => [scrollY, document.activeElement.getBoundingClientRect().top, document.activeElement.value]"
    position = page.evaluate(get_position)
    requests.release()
    wait_until_refreshed(page)
    assert (page.evaluate(get_position), list_students(page)[:9]) == (position, students[:9])
    assert position[0] > 0
    assert sorted(list_students(page)) == sorted(students)
    marks = [find_card(page, students[index]).get_by_label("Mark").input_value() for index in (0, 7, 8, 29)]
    assert marks == ["3", "1", "3", "3"], "every suggestion follows the teacher's marks, but for the focused one"
    page.keyboard.press("Escape")
    page.keyboard.press("k")
    expect(find_card(page, students[6])).to_be_focused()
    wait_until_saved(page)
    assert quiz.list_comments() == {students[7]: "Half a comm"}


def test_a_typed_comment_is_saved_before_leaving(page, open_quiz):
    quiz, requests = open_quiz(), HeldRequests(page, "**/decide")
    first = list_students(page)[0]
    page.keyboard.type("cNearly")
    page.keyboard.press("Escape")
    page.keyboard.press("q")
    expect(find_card(page, first).locator(".marked-by")).to_have_text("saving…")
    requests.release()
    expect(page.get_by_text("not yet reviewed")).to_be_visible()
    assert (quiz.list_teacher_marks(), quiz.list_comments()) == ({}, {first: "Nearly"})


def test_a_shared_card_can_be_split_and_keys_past_the_last_card_mark_nobody(page, open_quiz):
    quiz = open_quiz({"a": "red", "b": "Red.", "c": "red"})
    expect(page.locator("article")).to_contain_text("3 students gave this answer")
    page.keyboard.press("s")
    expect(page.locator("article")).to_have_count(3)
    expect(find_card(page, "b").get_by_text("Student b")).to_be_visible()
    page.keyboard.type("cOnly for a\n2\n")
    wait_until_refreshed(page)
    page.keyboard.type("3\n4\n")
    wait_until_saved(page)
    assert (quiz.list_teacher_marks(), quiz.list_comments()) == ({"a": 1, "b": 2, "c": 3}, {"a": "Only for a"})


def test_a_script_in_an_answer_stays_text(page, open_quiz):
    script = "<script>alert(1)</script><img src=x onerror=alert(2)>'\""
    quiz = open_quiz({script: script})
    page.keyboard.type(f"c{script}\nu1\n")
    wait_until_refreshed(page)
    expect(page.locator("blockquote")).to_have_text(script)
    assert quiz.list_teacher_marks() == {script: 1}
    page.keyboard.press("q")
    expect(page.locator(".wrong-answers q")).to_have_text(script)
    assert page.locator("main img, main script").count() == 0


@pytest.mark.parametrize(("label", "export_format"), [("Class summary", "summary"), ("Moodle gradebook", "moodle")])
def test_a_download_equals_the_export(page, open_quiz, db, label, export_format):
    quiz = open_quiz()
    page.get_by_role("link", name="Class").click()
    page.get_by_label("What").select_option(label=label)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    gapdb.export(export_format, "exported", quiz.name, db=db)
    assert Path(download.value.path()).read_bytes() == Path("exported").read_bytes()


def test_every_page_fits_a_phone(page, open_quiz, origin):
    quiz = open_quiz({"a": "red " + "w" * 200, "b": "A long sentence of ordinary words. " * 9})
    page.set_viewport_size({"width": 360, "height": 740})
    quiz_paths = ("", "/review?question=Q1", "/key?question=Q1", "/metrics", "/annotate", "/imports", "/settings")
    paths = ["/", "/sql", "/operations", "/leaderboard", *(f"/datasets/{quiz.dataset_id}{path}" for path in quiz_paths)]
    layouts = {
        path: (page.goto(origin + path).status, page.evaluate("document.documentElement.scrollWidth")) for path in paths
    }
    assert layouts == dict.fromkeys(paths, (200, 360))

"""The operations pages in a browser, and the lifetime of the server's worker."""

import os
import re
import signal
import sys
from pathlib import Path

import pytest
import requests
from factories import query_rows, start_command, wait_until, write_plain_quiz
from playwright.sync_api import expect
from servers import list_descendants, wait_for_exit

import gapdb

ANSWERS = ["It makes bile.", "It pumps.", "It pumps blood around the body."]
CLASS = [(f"s{number}", f"{ANSWERS[number % 3]} {number}", number % 3) for number in range(12)]


@pytest.fixture(scope="module")
def quiz_path(tmp_path_factory):
    return tmp_path_factory.mktemp("exports") / "<b>week.csv"


@pytest.fixture(scope="module")
def db(tmp_path_factory, quiz_path):
    path = tmp_path_factory.mktemp("operations") / "web.db"
    write_plain_quiz(quiz_path, *CLASS, more=["teacher_mark"])
    gapdb.refresh(quiz_path.parent, systems=["word-overlap"], db=path)
    return path


def test_a_held_back_version_is_shown_with_its_checks_and_accepted(page, db, quiz_path):
    write_plain_quiz(quiz_path, *CLASS, ("late", "It beats.", 1), ("typo", "It beats fast.", 20), more=["teacher_mark"])
    page.get_by_role("link", name="Operations").click()
    expect(page.locator(".state")).to_have_text("ok")
    page.get_by_role("button", name="Refresh all").click()
    expect(page.locator(".problem")).to_contain_text("<b>week.csv, row 15: a mark is above max_points")
    expect(page.get_by_role("button", name="Refresh all")).to_be_enabled()
    page.get_by_role("link", name="Checks, history and metrics").click()
    failed_checks = page.locator(".checks tr", has=page.locator(".state-failed")).locator("td:first-child")
    expect(failed_checks).to_have_text(["mark_within_max_points", "new_failed_rows"])
    page.get_by_text("Rejected rows: 1").click()
    expect(page.locator(".rejections td")).to_have_text(["<b>week.csv, row 15", "a mark is above max_points"])
    page.get_by_role("button", name="Accept this version").click()
    expect(page.locator(".history .state")).to_have_text(["ok", "failed", "ok"])
    expect(page.get_by_role("img", name="pearson against version").locator("circle")).to_have_count(2)
    assert query_rows("SELECT count(DISTINCT answer_id) FROM grade_predictions", db) == [(13,)]


def test_an_unknown_source_is_not_found(page, origin):
    assert page.goto(f"{origin}/operations/sources/99").status == 404


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGKILL"])
def test_no_worker_outlives_the_server(signal_name):
    Path("slow.py").write_text(
        "import os, time, gapdb\nclass Slow(gapdb.System):\n  gives = {'marks'}\n"
        "  def suggest(self, answers, examples):\n"
        "    if os.path.exists('block'): os.write(2, b'from the worker\\n'); time.sleep(300)\n"
        "    return [gapdb.Suggestion(points=1) for _ in answers]"
    )
    gapdb.refresh(write_plain_quiz("quiz.csv", ("s1", "It pumps.")), systems=["slow:Slow"])
    write_plain_quiz("quiz.csv", ("s1", "It pumps."), ("s2", "It beats."))
    Path("block").touch()
    with start_command("serve", "--port", "0", "--no-browser") as server, requests.Session() as client:
        try:
            address = wait_until(lambda: re.search(r"(http://\S+)/\?token=\S+", Path("said.txt").read_text()))
            client.get(address[0], timeout=120)
            client.post(
                f"{address[1]}/operations/refresh", headers={"Origin": address[1]}, timeout=120
            ).raise_for_status()
            wait_until(lambda: "worker: from the worker" in Path("said.txt").read_text())
            descendants = list_descendants(server)
            os.kill(server.pid, signal.Signals[signal_name])
            server.wait(60)
        finally:
            server.kill()
    wait_for_exit(descendants)
    assert "Traceback" not in Path("said.txt").read_text()

import json

import pytest
from factories import query_rows
from llm_servers import run_mock_llm_server
from playwright.sync_api import expect

import gapdb


@pytest.fixture(scope="module")
def db(tmp_path_factory, example_database):
    gapdb.copy(target := tmp_path_factory.mktemp("web") / "web.db", db=example_database)
    return target


def submit_address(page, url, button="Turn on and mark again"):
    page.get_by_label("Address of the model's server").fill(url)
    page.get_by_role("button", name=button).click()


def test_a_teacher_turns_the_cascade_on_and_off(page, origin, db):
    marks_query = "SELECT answer_id, points FROM final_marks ORDER BY 1"
    initial_marks = query_rows(marks_query, db)
    page.goto(f"{origin}/datasets/1/settings")
    expect(page.get_by_role("status")).to_contain_text("Off.")
    with run_mock_llm_server() as server:
        server.models = ["small", "large"]
        submit_address(page, server.url)
        expect(page.get_by_role("alert")).to_contain_text("choose one of small, large")
        server.models = ["small"]
        submit_address(page, server.url.removeprefix("http://").removesuffix("/v1"))
        page.wait_for_url(f"{origin}/datasets/1")
    [(system, settings)] = query_rows("SELECT system, settings FROM marking_systems", db)
    assert (system, json.loads(settings)) == ("cascade", {"llm_model": "small", "llm_url": server.url})
    assert 0 < len(server.requests) < len(initial_marks)
    page.get_by_role("link", name="Settings").click()
    expect(page.get_by_role("status")).to_contain_text(f"On. small, at {server.url}")
    page.get_by_role("button", name="Use the built-in model alone").click()
    page.wait_for_url(f"{origin}/datasets/1")
    assert query_rows("SELECT system FROM marking_systems", db) == [("keypoints",)]
    assert query_rows(marks_query, db) == initial_marks

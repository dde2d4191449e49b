import csv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from gapdb.web.sql_console import format_value


@pytest.fixture(scope="module")
def db(example_database):
    """The console only reads."""
    return example_database


def submit_query(page, query, button="Run"):
    page.locator("[name=query]").fill(query)
    page.get_by_role("button", name=button).click()


def test_results_errors_and_the_back_button(page):
    page.get_by_role("link", name="SQL").click()
    submit_query(page, query := "SELECT 0.0004::DOUBLE AS small, '<b>x</b>' AS text FROM range(100000000)")
    expect(page.get_by_text("The first 500 rows")).to_be_visible()
    expect(page.get_by_role("row").nth(1).get_by_role("cell")).to_have_text(["0.0004", "<b>x</b>"])
    assert "SELECT" not in page.url
    page.get_by_role("link", name="gapdb", exact=True).click()
    page.go_back()
    expect(page.locator("[name=query]")).to_have_value(query)
    expect(page.get_by_text("The first 500 rows")).to_be_visible()
    submit_query(page, "SELECT length(repeat('x', 1500000000))")
    expect(page.get_by_role("alert")).to_contain_text("more than 500 MB")
    submit_query(page, "EXPLAIN SELECT avg(points) FROM grades")
    expect(page.locator("pre")).to_contain_text("Aggregate")


def test_a_download_keeps_formulas_as_text(page, origin):
    page.goto(f"{origin}/sql")
    with page.expect_download() as download:
        submit_query(page, "SELECT '=1+1' AS text", "Download CSV")
    assert list(csv.reader(Path(download.value.path()).read_text("utf-8-sig").splitlines())) == [["text"], ["'=1+1"]]


@pytest.mark.parametrize(
    ("value", "expected"),
    [(0.0004, "0.0004"), (1 / 3, "0.333333"), (1234567.8, "1234568"), (2.0, "2"), (None, "NULL"), (True, "true")],
)
def test_format_value(value, expected):
    assert format_value(value) == expected

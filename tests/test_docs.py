"""Runs the docs' commands, and checks their tables against the code."""

import re
import runpy
import shlex
import shutil
from dataclasses import fields
from pathlib import Path

import pytest
from factories import EXAMPLE, ROOT, invoke_cli, query_rows, read_csv, run_pipeline, write_csv

from gapdb.domain.settings import Settings
from gapdb.metrics.examples import load_example_queries
from gapdb.systems.rte.criteria import CRITERIA


def read_page(page):
    return (ROOT / page).read_text("utf-8")


def extract_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", read_page(page), re.DOTALL)


def list_commands(page):
    return [line for block in extract_blocks(page, "sh") for line in block.splitlines()]


def test_the_schema_page_is_not_stale():
    assert read_page("docs/schema.md") == runpy.run_path(ROOT / "scripts" / "write_schema.py")["render_schema_page"]()


def test_each_example_query_finds_rows():
    run_pipeline(EXAMPLE)
    queries = load_example_queries()
    assert len(queries) >= 10
    assert [title for title, query in queries.items() if not query_rows(query)] == []


def test_the_guide_for_teachers():
    for name in ("responses.csv", "key.csv"):
        shutil.copy(ROOT / "examples" / name, name)
    for program, *arguments in (shlex.split(line) for line in list_commands("docs/teachers.md") if "serve" not in line):
        result = invoke_cli(*arguments, *["--yes"] * (arguments[0] == "delete"))
        assert (program, result.exit_code) == ("gapdb", 0), result.stderr
    assert len(read_csv("responses-key.csv")) == 5
    assert len(read_csv("upload.csv")) == 7
    assert len(list(Path("feedback").glob("*.html"))) == 6


def test_the_commands_for_researchers(data, monkeypatch):
    """One small dataset and the example stand in for the seven datasets."""
    monkeypatch.setenv("GAPDB_DATA", str(data))
    run_pipeline("unt-gaps", EXAMPLE)
    for line in list_commands("docs/researchers.md"):
        line = re.sub("run unt .*", "run unt-gaps", line.replace("1.5.0 --dataset unt", "s1/Q1"))
        result = invoke_cli(*shlex.split(line)[1:])
        assert result.exit_code == 0, result.stderr
    assert {path.name for path in Path().glob("*.html")} == {"report.html", "why.html"}


def test_the_readme_shows_real_output():
    def list_rows(table):
        return [re.sub(r"\d[.\d]*/", "", " ".join(line.split())) for line in table.splitlines() if "---" not in line]

    [documented] = extract_blocks("README.md", "text")
    assert set(list_rows(documented)) <= set(list_rows(invoke_cli("grade", EXAMPLE).stdout))


def test_the_key_with_its_own_points():
    Path("key.csv").write_text(extract_blocks("docs/files.md", "csv")[0])
    sheet = write_csv("s.csv", [["Student", "Q1", "Q2"], ["s", "The battery is flat.", "windmills and tides"]])
    assert re.findall(r"\d/\d", invoke_cli("grade", sheet, "--key", "key.csv").stdout) == ["1/1", "2/2"]


def test_every_setting_and_criterion_is_documented():
    names = [field.name for field in fields(Settings) if field.metadata]
    assert [name for name in names if f"`{name}`" not in read_page("docs/systems.md")] == []
    assert all(f"| {criterion.number} | {criterion.rule} |" in read_page("docs/papers.md") for criterion in CRITERIA)


@pytest.mark.parametrize(
    "page", ["README.md", "CHANGELOG.md", *(f"docs/{path.name}" for path in sorted((ROOT / "docs").glob("*.md")))]
)
def test_links_lead_to_a_file_and_a_heading(page):
    broken_links = []
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read_page(page)):
        path = (ROOT / page).parent / target if target else ROOT / page
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE) if anchor and path.exists() else []
        anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
        if not path.exists() or (anchor and anchor not in anchors):
            broken_links.append(f"{target}#{anchor}")
    assert broken_links == []

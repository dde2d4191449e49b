import csv
import json
from contextlib import chdir

import pytest
from factories import invoke_cli
from reporting_helpers import store_quiz

COMMANDS = {
    "leaderboard": ["leaderboard"],
    "compare": ["compare", "word-overlap", "no-gaps"],
    "explain": ["explain", "s2/Q1", "--system", "word-overlap"],
    "sql": ["sql", "SELECT system, f1 FROM gap_metrics"],
    "runs": ["runs"],
}


@pytest.fixture(scope="module")
def run_with_format(tmp_path_factory):
    with chdir(directory := tmp_path_factory.mktemp("results")):
        store_quiz(db=directory / "results.db")

    def run_command(name, output_format):
        result = invoke_cli(*COMMANDS[name], "--format", output_format, "--db", directory / "results.db")
        assert result.exit_code == 0, result.stderr
        return result.stdout

    return run_command


@pytest.mark.parametrize("name", COMMANDS)
def test_every_line_of_latex_and_markdown_belongs_to_a_table(run_with_format, name):
    latex, markdown = run_with_format(name, "latex"), run_with_format(name, "markdown")
    assert "word-overlap" in latex
    assert all(line[0] in "%\\" or line.endswith(r" \\") for line in latex.splitlines() if line)
    assert all(line.startswith(("| ", "### ")) for line in markdown.splitlines() if line)
    assert latex.count(r"\midrule") == markdown.count("\n| ---") > 0


def test_json_holds_every_table_and_csv_the_first(run_with_format):
    [comparison] = json.loads(run_with_format("compare", "json"))
    assert list(comparison) == ["differences", "t_tests", "answers"]
    rows = list(csv.DictReader(run_with_format("compare", "csv").splitlines()))
    assert [row["metric"] for row in rows] == [row["metric"] for row in comparison["differences"]]
    [board] = json.loads(run_with_format("leaderboard", "json"))
    assert board["systems"][0]["system"] == "word-overlap"
    [explanation] = json.loads(run_with_format("explain", "json"))
    assert explanation["Texts"][-1] == {"role": "Answer", "text": "It pumps."}

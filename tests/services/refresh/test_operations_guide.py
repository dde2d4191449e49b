"""Runs the commands of docs/operations.md. Those that serve or need other machines have their own tests."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import duckdb
from factories import ROOT, invoke_cli, query_rows

PAGE = (ROOT / "docs" / "operations.md").read_text("utf-8")
DOCUMENTED_NOTIFY_URL = "jsons://hooks.example.edu/gapdb"


def find_blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_guide_leads_from_a_drop_directory_to_an_alert_and_a_snapshot(http_server):
    Path("checks.yml").write_text(*find_blocks("yaml"))
    local_blocks = [block for block in find_blocks("sh") if not re.search("--every|--cron|postgresql://", block)]
    for line in (line for block in local_blocks for line in block.splitlines()):
        program, *arguments = shlex.split(line.replace(DOCUMENTED_NOTIFY_URL, http_server.notify_url), comments=True)
        if program == "gapdb":
            result = invoke_cli(*arguments)
            assert result.exit_code == ("# exits with 1" in line), (line, result.stderr)
        else:
            subprocess.run(line, shell=True, check=True)
    alert, recovery = (message["message"].replace(f"{Path.cwd()}{os.sep}", "") for message in http_server.messages)
    assert [f"{alert}\n", recovery] == [find_blocks("text")[0].replace("/srv/", ""), "exports/week1.csv has recovered"]
    with duckdb.connect("marks.duckdb", read_only=True) as snapshot:
        assert snapshot.execute("SELECT dataset, count(*) FROM final_marks GROUP BY 1").fetchall() == [("week1", 28)]
    history, failed_checks, metrics = map(query_rows, find_blocks("sql"))
    assert [row[2] for row in history[:3]] == ["ok", "failed", "ok"]
    assert "answer_ratio" in [row[2] for row in failed_checks]
    assert ("week1", 1, "keypoints") in [row[:3] for row in metrics]
    assert query_rows("SELECT name FROM datasets", "restored.db") == [("week1",)]

"""Runs the notebook example of docs/researchers.md in a real Jupyter kernel, which has a running event loop."""

import re
import sys

import nbformat
from bs4 import BeautifulSoup
from factories import ROOT, write_csv
from nbclient import NotebookClient
from reporting_helpers import HEADER, replace_cells

from gapdb.util.telemetry import TELEMETRY_OPT_OUTS

SCRIPT = "<script>alert(1)</script>"
IMPORT_CELL = """
import gc, logging, os, signal, sys, warnings

def get_host_state():
    return [gc.get_threshold(), gc.get_freeze_count(), list(logging.root.handlers), logging.root.level,
            list(warnings.filters), list(sys.path), signal.getsignal(signal.SIGTERM), os.getcwd()]

environment, host_state = dict(os.environ), get_host_state()
import gapdb
assert get_host_state() == host_state
sorted(name for name, _ in os.environ.items() ^ environment.items())
"""


def test_the_documented_calls_run_and_display(monkeypatch):
    for name in TELEMETRY_OPT_OUTS:
        monkeypatch.delenv(name)
    write_csv("quiz.csv", [HEADER, *replace_cells("It pumps.", f"It pumps. {SCRIPT}")])
    section = (ROOT / "docs" / "researchers.md").read_text("utf-8").partition("## Notebooks")[2]
    sources = re.search(r"```python\n(.*?)```", section, re.DOTALL)[1].strip().splitlines()
    sources = [IMPORT_CELL, *(source for source in sources if source.startswith("gapdb."))]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    client = NotebookClient(notebook, timeout=600, startup_timeout=600, kernel_name="python3")
    client.create_kernel_manager().kernel_spec.argv[0] = sys.executable
    client.execute()
    import_result, *results = (
        next(output.data for output in cell.outputs if output.output_type == "execute_result")
        for cell in notebook.cells
    )
    assert re.findall(r"\w+", import_result["text/plain"]) == sorted(TELEMETRY_OPT_OUTS)
    pages = {
        re.match(r"gapdb\.(\w+)", source)[1]: BeautifulSoup(result["text/html"], "html.parser")
        for source, result in zip(sources[1:], results, strict=True)
    }
    assert [name for name, page in pages.items() if page.table] == ["run", "leaderboard", "compare", "explain", "sql"]
    assert [name for name, page in pages.items() if page.svg] == ["run", "leaderboard", "compare"]
    assert SCRIPT in pages["explain"].get_text()
    assert not any(page.script for page in pages.values())

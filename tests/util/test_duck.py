import subprocess
import sys

import duckdb
import pytest

from gapdb.util.duck import connect_sandboxed_duckdb


def test_the_progress_bar_is_off_and_the_settings_are_locked():
    with connect_sandboxed_duckdb() as duck:
        assert duck.execute("SELECT current_setting('enable_progress_bar')").fetchall() == [(False,)]
        with pytest.raises(duckdb.InvalidInputException, match="locked"):
            duck.execute("SET threads = 7")


def test_a_jupyter_kernel_without_ipywidgets_can_connect():
    pytest.importorskip("ipykernel")
    script = """
import sys
from ipykernel.inprocess.manager import InProcessKernelManager
sys.modules["ipywidgets"] = None
(manager := InProcessKernelManager()).start_kernel()
manager.kernel.shell.config["IPKernelApp"]["connection_file"] = "kernel.json"
from gapdb.util.duck import connect_sandboxed_duckdb
print(connect_sandboxed_duckdb().execute("SELECT 42").fetchall(), file=sys.__stdout__)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "[(42,)]\n", result.stderr

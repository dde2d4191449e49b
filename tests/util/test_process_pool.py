import logging
import os
import signal
import subprocess
import sys
from concurrent.futures import BrokenExecutor
from contextlib import closing
from pathlib import Path

import pytest
from servers import list_descendants, wait_for_exit

from gapdb.util.process_pool import ProcessPool, report_progress

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")

UNGUARDED_SCRIPT = """
import subprocess, sys, time
from gapdb.util.process_pool import ProcessPool

pool = ProcessPool(1)
pool.submit(lambda: subprocess.Popen([sys.executable, "-P", "-c", "import time; time.sleep(300)"]).pid).result()
pool.submit(time.sleep, 300)
print("started", flush=True)
time.sleep(300)
"""


@pytest.fixture
def log_records():
    handler, records, logger = logging.Handler(), [], logging.getLogger("gapdb")
    handler.emit = lambda record: records.append((record.name, record.levelname, record.getMessage()))
    previous_level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    yield records
    logger.removeHandler(handler)
    logger.setLevel(previous_level)


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL])
def test_no_descendant_outlives_the_parent(signal_number):
    Path("script.py").write_text(UNGUARDED_SCRIPT)
    Path("queue.py").write_text("raise SystemExit('a module in the working directory was imported')")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", "script.py"], text=True, **pipes) as parent:
        assert parent.stdout.readline() == "started\n"
        descendants = list_descendants(parent)
        parent.send_signal(signal_number)
        wait_for_exit(descendants)
        assert parent.stderr.read() == ""
    assert len(descendants) >= 2


def test_output_log_records_and_progress_reach_the_parent(log_records):
    def write_messages():
        os.write(2, b"from a C library\n")
        logging.getLogger("gapdb.example").info("%d lines\nsecond", 2)
        logging.getLogger("gapdb.example").debug("below the parent's level")
        report_progress(["grade", 50])

    progress = []
    with closing(ProcessPool(1, on_progress=progress.append)) as pool:
        pool.submit(write_messages).result()
    assert log_records == [
        ("gapdb.util.process_pool", "WARNING", "worker: from a C library"),
        ("gapdb.example", "INFO", "2 lines\nsecond"),
    ]
    assert progress == [["grade", 50]]


def test_a_crashed_worker_is_logged_and_replaced(log_records):
    with closing(ProcessPool(1)) as pool:
        first_pid = pool.submit(os.getpid).result()
        with pytest.raises(BrokenExecutor):
            pool.submit(os.abort).result()
        assert pool.submit(os.getpid).result() not in (first_pid, os.getpid())
    assert "worker: Fatal Python error: Aborted" in [message for *_, message in log_records]
    with pytest.raises(RuntimeError, match="closed"):
        pool.submit(os.getpid)

"""A real `gapdb serve` and a real Chromium, one of each per test module.

A module that needs other data, or only one database backend, overrides the module-scoped fixture `db`.
"""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from factories import EXAMPLE, run_pipeline
from playwright.sync_api import expect, sync_playwright

import gapdb

TIMEOUT_MS = 60_000
CHROMIUM_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
EXPECTED_CLIENT_ERROR = re.compile(r"status of 4(00|04|09|22)")

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session")
def example_database(tmp_path_factory):
    """The path of a database with the example quiz, "quiz", marked by the default systems. Copy it; never modify it."""
    path = tmp_path_factory.mktemp("example") / "example.db"
    run_pipeline(EXAMPLE, db=path)
    return path


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def db(request, tmp_path_factory, example_database):
    """The database that the module's server uses: a copy of `example_database`."""
    if request.param == "postgresql":
        target = request.getfixturevalue("postgres").new_database()
    else:
        target = tmp_path_factory.mktemp("web") / "web.db"
    gapdb.copy(target, db=example_database)
    return target


@pytest.fixture(scope="module")
def address(db, tmp_path_factory):
    """The URL that `gapdb serve` printed, with its token. The module fails if the server logs a traceback."""
    log_path = tmp_path_factory.mktemp("server") / "stderr.txt"
    # A shell that runs the tests in the background passes on an ignored SIGINT.
    script = "import signal; signal.signal(2, signal.default_int_handler); from gapdb.cli.main import main; main()"
    command = [sys.executable, "-P", "-c", script, "serve", "--port", "0", "--no-browser", "--db", db]
    with (
        log_path.open("w") as log_file,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log_file, text=True) as server,
    ):
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:"), log_path.read_text()
            yield url
            server.send_signal(signal.SIGINT)
            server.wait(timeout=60)
        finally:
            server.kill()
    assert "Traceback" not in log_path.read_text()


@pytest.fixture(scope="module")
def origin(address):
    """The scheme, host and port of `address`."""
    return address.partition("/?")[0]


@pytest.fixture(scope="module")
def browser():
    executable_path = os.environ.get("GAPDB_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable_path:
        pytest.skip("needs Chromium: put it on PATH, or set GAPDB_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable_path, args=CHROMIUM_ARGUMENTS)


@pytest.fixture
def page(browser, address, origin):
    """A signed-in tab. The test fails on a script error, a dialog, a CSP violation or a request to another origin."""
    context, problems = browser.new_context(), []
    context.set_default_timeout(TIMEOUT_MS)

    def record_console_error(message):
        if message.type == "error" and not EXPECTED_CLIENT_ERROR.search(message.text):
            problems.append(message.text)

    context.on("console", record_console_error)
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("dialog", lambda dialog: problems.append(dialog.message))
    context.on("request", lambda request: request.url.startswith(origin) or problems.append(request.url))
    tab = context.new_page()
    tab.goto(address)
    yield tab
    context.close()
    assert problems == []

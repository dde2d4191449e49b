"""Schedules and Dask workers, as real processes on loopback."""

import os
import re
import shutil
import signal
import sys
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest
import requests
from factories import (
    EXAMPLE,
    query_rows,
    read_csv,
    run_pipeline,
    start_command,
    wait_until,
    write_csv,
    write_plain_quiz,
)
from playwright.sync_api import expect, sync_playwright
from run_results import load_run_results
from servers import Prefect, find_free_port, install_host_audit, list_descendants, run_module, wait_for_exit

import gapdb

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")

CLASS = [(f"Zebedee{number}", f"A xylophone pumps {number} litres.") for number in range(4)]
TIMEOUT_SECONDS = 300
PARSER_LOADED_BYTES = 450e6


def read_output():
    return Path("said.txt").read_text()


def wait_for_output(process, text):
    wait_until(lambda: text in read_output() or process.poll() is not None, TIMEOUT_SECONDS)
    assert text in read_output()


@contextmanager
def run_service(*arguments, env):
    with start_command(*arguments, env=env) as process:
        try:
            yield process
        finally:
            process.kill()
    assert "Traceback" not in read_output()


@pytest.fixture
def audited_environment(tmp_path):
    """The test fails if a Python process in this environment contacts any host but loopback."""
    yield install_host_audit(tmp_path)
    assert set(Path("hosts.log").read_text().split()) == {"127.0.0.1"}


def check_ui_shows_log(ui_url, password, flow_run_id, expected_text):
    """Sign in to Prefect's UI, which must request nothing from another host."""
    if not (executable_path := os.environ.get("GAPDB_CHROMIUM") or shutil.which("chromium")):
        pytest.skip("needs Chromium: put it on PATH, or set GAPDB_CHROMIUM")
    foreign_urls = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=executable_path, args=["--disable-background-networking"]
        ).new_page()
        page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        page.route(
            lambda url: not url.startswith(ui_url),
            lambda route: (foreign_urls.append(route.request.url), route.abort()),
        )
        page.goto(ui_url)
        page.locator("input").fill(password)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Deployments").first.wait_for()
        page.goto(f"{ui_url}/v2/runs/flow-run/{flow_run_id}")
        expect(page.get_by_text(expected_text).first).to_be_visible(timeout=TIMEOUT_SECONDS * 1000)
    assert foreign_urls == []


def test_serve_runs_a_schedule_whose_records_survive_a_kill(audited_environment):
    gapdb.refresh(write_plain_quiz("quiz.csv", *CLASS), systems=["no-gaps"])
    write_plain_quiz("quiz.csv", *CLASS, ("late", "It beats."))
    arguments = ["serve", "--port", "0", "--no-browser", "--cron", "0 6 1 1 *", "--publish", "out.duckdb"]
    with run_service(*arguments, env=audited_environment) as process:
        wait_for_output(process, "Refreshing at")
        assert "quiz: stored version 2" in read_output() and Path("out.duckdb").exists()
        ui_url, port, password_path = re.search(
            r"UI is at (\S+:(\d+)), with the password in (.+)", read_output()
        ).groups()
        assert requests.post(f"{ui_url}/api/flows/filter", timeout=30).status_code == 401
        descendants = list_descendants(process)
        process.kill()
        wait_for_exit(descendants)

    password = Path(password_path).read_text().strip()
    prefect = Prefect(Path(password_path).parent, port, password)
    with run_service("refresh", "--every", "1h", env=audited_environment) as process:
        wait_for_output(process, "Refreshing every 1h")
        assert f"UI is at {ui_url}," in read_output()
        [(deployment_id,)] = prefect.query_rows(
            "SELECT deployment.id FROM deployment JOIN flow ON flow.id = flow_id WHERE flow.name = 'gapdb-evaluation'"
        )
        parameters = {"dataset": "quiz", "version": 1, "systems": ["all-gaps"]}
        prefect.post(f"/deployments/{deployment_id}/create_flow_run", {"parameters": parameters})
        wait_until(
            lambda: prefect.get_run_states().get("evaluation of quiz, version 1") == "COMPLETED", TIMEOUT_SECONDS
        )
        assert query_rows("SELECT version, status FROM run_list WHERE system = 'all-gaps'") == [(1, "finished")]
        [(first_run_id,)] = prefect.query_rows(
            "SELECT id FROM flow_run WHERE name LIKE 'refresh at%' ORDER BY created LIMIT 1"
        )
        check_ui_shows_log(ui_url, password, first_run_id, "quiz: stored version 2")
        descendants = list_descendants(process)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) == 0, read_output()
        wait_for_exit(descendants)
    assert b"xylophone" not in prefect.read_all_files()


def test_a_schedule_fires_on_the_users_server_and_pauses_on_sigterm(audited_environment, prefect, postgres):
    db, quiz = postgres.new_database(), write_plain_quiz("quiz.csv", *CLASS)
    environment = audited_environment | {"PREFECT_API_URL": prefect.url}
    with run_service("refresh", quiz, "--system", "no-gaps", "--every", "3s", "--db", db, env=environment) as process:
        wait_for_output(process, "Press Ctrl-C")
        write_plain_quiz("quiz.csv", *CLASS, ("late", "It beats."))
        wait_for_output(process, "version 2")
        assert query_rows("SELECT count(*) FROM grade_predictions", db) == [(5,)]
        descendants = list_descendants(process)
        process.terminate()
        assert process.wait(60) == 0, read_output()
        wait_for_exit(descendants)
    assert prefect.query_rows("SELECT count(*) > 0 FROM flow_run WHERE auto_scheduled AND run_count") == [(1,)]
    assert prefect.query_rows("SELECT paused, count(*) FROM deployment GROUP BY 1") == [(1, 8)]
    assert postgres.password.encode() not in prefect.read_all_files() + read_output().encode()


@pytest.mark.skipif(not find_spec("prefect_dask"), reason="needs the dask extra")
def test_dask_workers_give_identical_results_although_one_is_killed(audited_environment, prefect, postgres):
    header, *rows = read_csv(EXAMPLE)
    padding = " We did this in class." * 150  # makes several batches
    table = [
        [f"{row[0]}-{copy}", *row[1:5], f"{row[5]} It is part {copy}.{padding * (copy == 0)}"]
        for row in rows
        for copy in range(2)
    ]
    quiz, systems = write_csv("quiz.csv", [header[:6], *table]), ["fa-e", "rte-2"]
    address, db = f"tcp://127.0.0.1:{(port := find_free_port())}", postgres.new_database()
    loopback_options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    def is_in_task(worker):
        return psutil.Process(worker.pid).memory_info().rss > PARSER_LOADED_BYTES

    with ExitStack() as stack, Path("workers.log").open("w") as log_file:

        def start_dask(*arguments):
            command = ["dask", *arguments, *loopback_options]
            return stack.enter_context(run_module(command, env=audited_environment, stderr=log_file))

        start_dask("scheduler", "--port", str(port))
        workers = [start_dask("worker", address, "--no-nanny", "--nthreads", "1") for _ in range(2)]
        wait_until(lambda: Path("workers.log").read_text().count("Registered to") == 2)
        arguments = [*(word for name in systems for word in ("--system", name)), "--dask", address, "--db", db]
        with run_service(
            "run", quiz, *arguments, env=audited_environment | {"PREFECT_API_URL": prefect.url}
        ) as process:
            wait_until(lambda: process.poll() is not None or is_in_task(workers[0]), TIMEOUT_SECONDS)
            workers[0].kill()
            assert process.wait(TIMEOUT_SECONDS) == 0, read_output()
        assert is_in_task(workers[1])
    run_pipeline(quiz, systems=systems)
    assert load_run_results(db) == load_run_results()
    assert postgres.password.encode() not in Path("workers.log").read_bytes() + prefect.read_all_files()
    assert gapdb.check(db=db) == []

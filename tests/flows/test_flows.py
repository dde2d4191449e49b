"""The flows, in real processes and against real Prefect servers."""

import base64
import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from factories import EXAMPLE, query_rows, run_command, start_command, wait_until, write_csv, write_plain_quiz
from servers import install_host_audit, list_descendants, run_http_server, wait_for_exit

import gapdb

SYSTEM_OPTIONS = ["--system", "fa-e", "--system", "word-overlap"]
CLASS = [(f"Zebedee{number}", f"A xylophone pumps {number} litres.", number % 3) for number in range(12)]
USER_SYSTEMS = """
import time, gapdb

class Leaky(gapdb.System):
    gives = {"marks"}
    def suggest(self, answers, examples):
        raise gapdb.GapdbError(answers[0].text)

class Flaky(gapdb.System):
    gives, call_count = {"marks"}, 0
    def __init__(self, api_key: str = ""):
        self.api_key = api_key
    def suggest(self, answers, examples):
        Flaky.call_count += 1
        if Flaky.call_count == 1:
            raise ConnectionError(answers[0].text)
        return [gapdb.Suggestion(points=1) for _ in answers]

class Slow(gapdb.System):
    gives = {"marks"}
    def suggest(self, answers, examples):
        open("busy", "w").close()
        time.sleep(300)
"""
STANDALONE_SCRIPT = """
import json
from gapdb.flows.ingest import ingest_flow
from gapdb.flows.pipeline import alignment_flow, evaluation_flow
from gapdb.flows.session import open_session

with open_session("flows.db"):
    versions = ingest_flow("standalone.csv")
    aligned = alignment_flow("standalone", systems=["word-overlap"])
    evaluated = evaluation_flow("standalone", version=1, systems=["word-overlap"], settings={"seed": 3})
print(json.dumps([versions, [(run.settings, run.status) for run in (*aligned, *evaluated)]]))
"""


@pytest.fixture(scope="module")
def run_options(tmp_path_factory):
    """The `cwd` and `env` of a directory in which every Python process records the hosts that it contacts."""
    directory = tmp_path_factory.mktemp("flows")
    (directory / "models.py").write_text("raise SystemExit('a bare models was imported')")
    environment = {name: value for name, value in install_host_audit(directory).items() if name != "GAPDB_DB"}
    return {"cwd": directory, "env": environment}


@pytest.fixture(scope="module")
def first_run(run_options):
    result = run_command("run", EXAMPLE, *SYSTEM_OPTIONS, **run_options)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture
def server_environment(prefect):
    Path("user_systems.py").write_text(USER_SYSTEMS)
    return os.environ | {"PREFECT_API_URL": prefect.url, "PREFECT_HOME": str(Path("prefect-client").absolute())}


def test_a_run_on_the_private_server_is_quiet_and_contacts_only_loopback(first_run, run_options):
    assert all(f" {name} " in first_run.stdout for name in ("fa-e", "word-overlap"))
    assert first_run.stderr == "quiz (plain, one row per answer): 7 students, 4 questions, 28 answers\n"
    assert set((run_options["cwd"] / "hosts.log").read_text().split()) == {"127.0.0.1"}


def test_a_run_stores_its_intermediate_scores_and_registers_its_source(first_run, run_options):
    db = run_options["cwd"] / "gapdb.db"
    assert query_rows("SELECT DISTINCT filter FROM answer_node_pairs ORDER BY 1", db) == [("exact",), (None,)]
    assert query_rows("SELECT DISTINCT system FROM gap_metrics ORDER BY 1", db) == [("fa-e",), ("word-overlap",)]
    [status] = gapdb.status(db=db)
    assert (status.source, status.dataset, status.status) == (str(EXAMPLE.resolve()), "quiz", "ok")


def test_a_repeated_run_changes_nothing_and_does_not_start_prefect(first_run, run_options):
    def dump_database():
        with closing(sqlite3.connect(run_options["cwd"] / "gapdb.db")) as database:
            return list(database.iterdump())

    expected = dump_database()
    script = (
        f"import gapdb, sys; gapdb.run({str(EXAMPLE)!r}, systems=['fa-e', 'word-overlap']);"
        "print({'prefect', 'spacy', 'great_expectations'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, **run_options)
    assert (result.stdout, dump_database()) == ("set()\n", expected)


def test_a_refresh_has_named_runs_logs_retries_and_artifacts_but_no_text_or_secret(
    prefect, postgres, server_environment
):
    quiz = write_plain_quiz("served.csv", *CLASS, more=["teacher_mark"])
    write_csv(
        "damaged.csv",
        [
            ["student", "question", "reference", "max_points", "answer"],
            *[["Zebedee", "Why?", "So.", "xylophone", "No."]] * 2,
        ],
    )
    db = postgres.new_database()
    with run_http_server() as http_server:
        http_server.responses = [(503, "text/plain", b"", 0), (200, "text/csv", quiz.read_bytes(), 0)]
        arguments = [
            "--system",
            "user_systems:Flaky",
            "--set",
            "api_key=abracadabra",
            "--notify",
            http_server.notify_url,
        ]
        result = run_command(
            "refresh", http_server.source_url, "damaged.csv", *arguments, "--db", db, env=server_environment
        )
    assert [status.status for status in gapdb.status(db=db)] == ["failed", "ok"], result.stderr
    assert (result.returncode, len(http_server.messages)) == (1, 1)
    source_name = http_server.source_url.partition("?")[0]
    assert prefect.get_run_states().items() >= {
        (f"ingest {source_name}", "COMPLETED"),
        (f"ingest {Path.cwd() / 'damaged.csv'}", "FAILED"),
        ("grading of quiz, version 1", "COMPLETED"),
        ("evaluation of quiz, version 1", "COMPLETED"),
    }
    retried_tasks = "SELECT name FROM task_run WHERE run_count = 2 AND state_type = 'COMPLETED' ORDER BY 1"
    expected_tasks = [(f"download {source_name}",), ("grade quiz with Flaky, batch 1 of 1",)]
    wait_until(lambda: prefect.query_rows(retried_tasks) == expected_tasks)
    [(message,)] = prefect.query_rows(
        "SELECT message FROM flow_run_state WHERE type = 'FAILED' ORDER BY timestamp DESC LIMIT 1"
    )
    assert "damaged.csv failed: the file is malformed or ambiguous" in message
    assert ("quiz: stored version 1 (12 added, 0 changed, 0 removed, 0 rejected)",) in prefect.query_rows(
        "SELECT message FROM log"
    )
    artifacts = {row["key"]: json.loads(row["data"]) for row in prefect.post("/artifacts/filter") if row["key"]}
    assert {"name": "blank_share", "success": True}.items() <= artifacts["checks-quiz-csv"][-1].items()
    assert [(row["system"], row["metric"], row["n"]) for row in artifacts["metrics-quiz"]] == [("Flaky", "rmse", 12)]
    recorded = prefect.read_all_files() + json.dumps(http_server.messages).encode()
    for secret in ("Zebedee", "xylophone", "sesame", "swordfish", "abracadabra", postgres.password):
        assert secret.encode() not in recorded


def test_an_error_reaches_the_user_and_its_message_does_not_reach_prefect(prefect, server_environment):
    quiz = write_plain_quiz("leaky.csv", ("s", "xylophone"))
    result = run_command("run", quiz, "--system", "user_systems:Leaky", env=server_environment)
    assert (result.returncode, result.stderr) == (1, "Error: xylophone\n")
    assert prefect.get_run_states().items() >= {("run leaky", "FAILED"), ("grading of leaky, version 1", "FAILED")}
    pickled_errors = b"".join(base64.b64decode(path.read_text()) for path in Path("prefect-client/storage").iterdir())
    assert b"RedactedError" in pickled_errors and b"xylophone" not in pickled_errors + prefect.read_all_files()


def test_each_flow_starts_by_itself_and_runs_the_steps_that_it_needs(prefect, server_environment):
    write_plain_quiz("standalone.csv", *CLASS, more=["teacher_mark"])
    result = subprocess.run(
        [sys.executable, "-c", STANDALONE_SCRIPT], capture_output=True, text=True, env=server_environment
    )
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == [{"standalone": 1}, [["{}", "started"], ['{"seed": 3}', "finished"]]]
    assert query_rows("SELECT n FROM metric_history WHERE metric = 'rmse' AND protocol = 'unseen'", "flows.db") == [
        (12,)
    ]
    assert prefect.get_run_states()["grading of standalone, version 1"] == "COMPLETED"


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ctrl_c_leaves_no_traceback_and_no_process():
    Path("user_systems.py").write_text(USER_SYSTEMS)
    with start_command("run", EXAMPLE, "--system", "user_systems:Slow") as process:
        wait_until(lambda: Path("busy").exists() or process.poll() is not None)
        descendants = list_descendants(process)
        os.killpg(process.pid, signal.SIGINT)
    assert Path("said.txt").read_text().strip() == "Aborted!"
    assert descendants
    wait_for_exit(descendants)

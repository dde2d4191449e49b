"""Real servers on loopback, and helpers that inspect processes."""

import json
import os
import secrets
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version
from itertools import count
from pathlib import Path
from threading import Thread

import psutil
import psycopg
import pytest
import requests
from factories import wait_until

from gapdb.util.paths import get_cache_directory

START_TIMEOUT_SECONDS = 600
HOST_AUDIT_HOOK = """
import sys
def record_host(event, arguments):
    if event == "socket.connect" and isinstance(arguments[1], tuple):
        open({log_path!r}, "a").write(f"{{arguments[1][0]}}\\n")
    elif event == "socket.getaddrinfo":
        open({log_path!r}, "a").write(f"{{arguments[0]}}\\n")
sys.addaudithook(record_host)
"""


def install_host_audit(directory):
    """Return an environment in which every Python process appends the hosts that it contacts to `hosts.log`."""
    (directory / "sitecustomize.py").write_text(HOST_AUDIT_HOOK.format(log_path=str(directory / "hosts.log")))
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PREFECT", "DO_NOT"))}
    return inherited | {
        "PREFECT_HOME": str(directory / "prefect-client"),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(directory), inherited.get("PYTHONPATH")])),
    }


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def list_descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def wait_for_exit(processes, timeout_seconds=30):
    wait_until(lambda: not any(map(is_alive, processes)), timeout_seconds)


class Postgres:
    def __init__(self, program_directory, directory):
        self.program_directory, self.directory, self.port = program_directory, directory, find_free_port()
        self.password, self.database_numbers = secrets.token_hex(8), count()
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        (directory / "password").write_text(self.password)
        if self.user:
            shutil.chown(directory, self.user)
        self.run_program("initdb", *"-D data -U gapdb -E UTF8 -A password --pwfile password --no-sync".split())

    def run_program(self, program, *arguments):
        command = [self.program_directory / program, *arguments]
        subprocess.run(command, cwd=self.directory, user=self.user, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self.run_program("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        self.run_program("pg_ctl", "stop", "-D", "data", "-m", "immediate")

    def url(self, name):
        return f"postgresql://gapdb:{self.password}@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {(name := f'test_{next(self.database_numbers)}')}")
        return self.url(name)


@contextmanager
def run_postgres_server():
    initdb_paths = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *filter(None, [shutil.which("initdb")])]
    if not initdb_paths:
        pytest.skip("needs a PostgreSQL server's programs: initdb is not installed")
    with tempfile.TemporaryDirectory() as directory:
        server = Postgres(Path(initdb_paths[0]).parent, Path(directory))
        server.start()
        try:
            yield server
        finally:
            server.stop()


class Prefect:
    """A Prefect server's API and database."""

    def __init__(self, home, port, password=None):
        self.home, self.url = home, f"http://127.0.0.1:{port}/api"
        self.auth = tuple(password.split(":", 1)) if password else None

    def is_healthy(self):
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/health", timeout=30).ok
        return False

    def post(self, path, body=None):
        response = requests.post(f"{self.url}{path}", json=body or {}, auth=self.auth, timeout=60)
        response.raise_for_status()
        return response.json()

    def query_rows(self, query, *parameters):
        with closing(sqlite3.connect(self.home / "prefect.db", timeout=60)) as database:
            return database.execute(query, parameters).fetchall()

    def get_run_states(self, table="flow_run"):
        """Return the state of the latest run of each name."""
        return dict(self.query_rows(f"SELECT name, state_type FROM {table} ORDER BY created"))

    def read_all_files(self):
        return b"".join(path.read_bytes() for path in self.home.rglob("*") if path.is_file())


@contextmanager
def run_prefect_server():
    """Start a server as a user starts their own."""
    with tempfile.TemporaryDirectory() as home:
        server = Prefect(Path(home), port := find_free_port())
        if (template_path := get_cache_directory("prefect") / f"empty-{version('prefect')}.db").exists():
            shutil.copy(template_path, Path(home, "prefect.db"))  # saves Prefect's migrations
        environment = os.environ | {"PREFECT_HOME": home, "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false"}
        arguments = ["prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port), "--no-ui"]
        with run_module(arguments, env=environment):
            wait_until(server.is_healthy, START_TIMEOUT_SECONDS)
            yield server


@contextmanager
def run_module(arguments, **options):
    """Run `python -m`, and kill the process and its descendants when the block ends."""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen([sys.executable, "-m", *arguments], **(streams | options)) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for child in list_descendants(process):
                    child.kill()
            process.kill()


class _RecordingHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        """Send the server's `responses` in order, and the last one from then on."""
        server = self.server
        server.request_times.append(time.monotonic())
        status, content_type, body, missing_length = (
            server.responses.pop(0) if server.responses[1:] else server.responses[0]
        )
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", len(body) + missing_length)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.post_status == 200:
            self.server.messages.append(message)
        self.send_response(self.server.post_status)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def run_http_server():
    """A server for downloads from `source_url`, and for Apprise's JSON messages to `notify_url`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _RecordingHandler) as server:
        server.responses, server.request_times, server.messages, server.post_status = [], [], [], 200
        server.source_url = f"http://127.0.0.1:{server.server_port}/quiz.csv?token=sesame"
        server.notify_url = f"json://hook:swordfish@127.0.0.1:{server.server_port}/alerts"
        Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        yield server
        server.shutdown()

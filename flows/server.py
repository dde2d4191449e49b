"""Connects the flows to the Prefect server in `PREFECT_API_URL`, or else to a private one on loopback."""

import logging
import os
import secrets
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import IO, Any

from gapdb.domain.errors import ConflictError, DependencyError
from gapdb.util.paths import get_cache_directory
from gapdb.util.telemetry import TELEMETRY_OPT_OUTS

logger = logging.getLogger(__name__)

CLIENT_LOGGING = {"PREFECT_LOGGING_LEVEL": "INFO", "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL"}
"""Prefect's logs go to its server and not to the terminal, unless the user has set PREFECT_LOGGING_LEVEL."""
SERVER_SETTINGS = {
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_SERVER_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_SERVER_UI_API_URL": "/api",
    "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",  # deletes flow runs after 90 days
}
TEMPORARY_SERVER_SETTINGS = {
    "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
    "PREFECT_SERVER_UI_ENABLED": "false",
    # These services write a history that nobody can read, and lock Prefect's database for seconds at a time.
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_ENABLED": "false",
}
PASSWORD_FILE_NAME = "password"
START_TIMEOUT_SECONDS, EXTERNAL_TIMEOUT_SECONDS = 300, 30


@dataclass(frozen=True)
class PrefectServer:
    ui_url: str
    password_path: Path | None = None


def has_external_server() -> bool:
    return bool(os.environ.get("PREFECT_API_URL"))


@contextmanager
def ensure_prefect_server(
    state_directory: Path | None = None, concurrent_task: Callable[[], object] = lambda: None
) -> Iterator[PrefectServer]:
    """Import Prefect only inside the block, since it reads its settings on import.

    With `state_directory`, a private server keeps its records there, serves the UI and fires schedules.
    `concurrent_task` is called while the server starts.
    """
    if "PREFECT_LOGGING_LEVEL" not in os.environ:
        os.environ.update(CLIENT_LOGGING)
    with ExitStack() as stack:
        is_private = not has_external_server()
        if is_private:
            url, password = stack.enter_context(_run_private_server(state_directory))
        from prefect import settings
        from prefect.client.orchestration import get_client
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogHandler

        if is_private:
            overrides: dict[Any, object] = {
                settings.PREFECT_API_URL: f"{url}/api",
                settings.PREFECT_API_AUTH_STRING: password,
                settings.PREFECT_LOGGING_TO_API_ENABLED: state_directory is not None,
            }
            stack.enter_context(settings.temporary_settings(overrides))
        concurrent_task()
        timeout = START_TIMEOUT_SECONDS if is_private else EXTERNAL_TIMEOUT_SECONDS
        with get_client(sync_client=True, httpx_settings={"timeout": timeout}) as client:
            if client.api_healthcheck():
                raise DependencyError(
                    f"the Prefect server did not start; check {state_directory or 'the temporary directory'}"
                    if is_private
                    else "the Prefect server in PREFECT_API_URL does not answer; start it, or unset the variable"
                )
        stack.callback(EventsWorker.drain_all, timeout=10)
        stack.callback(APILogHandler().flush)
        if is_private:
            yield PrefectServer(url, state_directory and state_directory / PASSWORD_FILE_NAME)
        else:
            yield PrefectServer(_remove_credentials(settings.PREFECT_UI_URL.value() or ""))


def _remove_credentials(url: str) -> str:
    scheme, separator, remainder = url.partition("://")
    return f"{scheme}{separator}{remainder.rpartition('@')[2]}"


@contextmanager
def _run_private_server(state_directory: Path | None) -> Iterator[tuple[str, str]]:
    """Yield the server's URL and password."""
    # A separate home keeps the user's profiles out, and requests to loopback must bypass any proxy.
    os.environ["PREFECT_HOME"] = str(get_cache_directory("prefect"))
    unproxied_hosts = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if unproxied_hosts != "*" and "127.0.0.1" not in unproxied_hosts.split(","):
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"127.0.0.1,{unproxied_hosts}".rstrip(",")
    with ExitStack() as stack:
        password = f"gapdb:{secrets.token_urlsafe()}"
        command = [sys.executable, "-P", "-m", "gapdb.flows.private_server"]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
        if state_directory:
            password = stack.enter_context(_lock_state_directory(state_directory, password))
            command.append(str(state_directory))
            environment["PREFECT_SERVER_UI_STATIC_DIRECTORY"] = str(get_cache_directory("prefect", "ui"))
        else:
            environment |= TEMPORARY_SERVER_SETTINGS
        environment |= TELEMETRY_OPT_OUTS | SERVER_SETTINGS | {"PREFECT_SERVER_API_AUTH_STRING": password}
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        # In a new session: if Ctrl-C also stopped the server, the flows would wait for it.
        server: Any = subprocess.Popen(command, env=environment, text=True, start_new_session=True, **pipes)
        Thread(target=_log_lines, args=(server.stderr,), daemon=True).start()
        stack.callback(server.wait)
        stack.enter_context(server.stdin)
        with server.stdout:
            port = server.stdout.readline().strip()
        yield f"http://127.0.0.1:{port}", password


@contextmanager
def _lock_state_directory(directory: Path, new_password: str) -> Iterator[str]:
    """Yield the stored password, which is `new_password` on first use."""
    from filelock import FileLock, Timeout

    directory.mkdir(mode=0o700, exist_ok=True)
    try:
        lock = FileLock(directory / "lock", timeout=5).acquire()
    except Timeout:
        raise ConflictError("another process already serves a schedule for this database; stop it first") from None
    with lock:
        password_path = directory / PASSWORD_FILE_NAME
        password_path.touch(mode=0o600)
        if not password_path.read_text().strip():
            password_path.write_text(f"{new_password}\n")
        yield password_path.read_text().strip()


def _log_lines(stream: IO[str]) -> None:
    with stream:
        for line in stream:
            logger.warning("Prefect server: %s", line.rstrip())

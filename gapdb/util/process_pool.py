"""A loky process pool whose workers exit with their parent and write to its log.

Unlike the standard library's pool, loky does not import `__main__` in a worker, so a user's script needs no guard.
"""

import json
import logging
import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from multiprocessing import Pipe, set_start_method
from multiprocessing.connection import Connection
from threading import RLock, Thread
from typing import Any, TypeVar

from gapdb.util.garbage_collection import tune_garbage_collector

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

MESSAGE_PREFIX = "\x1e"
"""Starts a JSON message on a worker's standard error. Any other line is logged as it is."""
LOG_LEVEL_VARIABLE = "GAPDB_WORKER_LOG_LEVEL"
WORKER_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # a module in the working directory must not shadow the standard library
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # loky would take a loaded model for a leak, and restart the worker
}
LOG_DRAIN_TIMEOUT_SECONDS = 2

_tracker_lock = RLock()
_parent_exit_callbacks: list[Callable[[], object]] = []


class ProcessPool:
    """Starts its workers on the first `submit`, and again after one has died."""

    def __init__(
        self,
        worker_count: int,
        initializer: Callable[..., object] | None = None,
        initargs: tuple[Any, ...] = (),
        *,
        environment: dict[str, str] | None = None,
        on_progress: Callable[[Any], object] | None = None,
    ) -> None:
        """`on_progress` is called, in a thread of this process, with each value passed to `report_progress`."""
        self._worker_count, self._initializer, self._initargs = worker_count, initializer, initargs
        self._environment, self._on_progress = environment or {}, on_progress
        self._lock = RLock()
        self._executor: Any = None
        self._is_closed = False

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """The future raises `BrokenExecutor` if a worker dies."""
        with self._lock:
            if self._is_closed:
                raise RuntimeError("the process pool is closed")
            if self._executor:
                try:
                    return self._executor.submit(function, *arguments)
                except BrokenExecutor:
                    self._stop_workers(self._executor)
            self._start_workers()
            return self._executor.submit(function, *arguments)

    def close(self, grace_seconds: float = 0) -> None:
        """Kill the workers, after at most `grace_seconds` for their `call_on_parent_exit` callbacks."""
        with self._lock:
            executor, self._executor, self._is_closed = self._executor, None, True
        if executor:
            self._stop_workers(executor, grace_seconds)

    def _start_workers(self) -> None:
        from loky import ProcessPoolExecutor

        _start_resource_trackers()
        # Only this process holds the liveness pipe's writer, so workers read EOF however this process ends.
        self._liveness_reader, self._liveness_writer = Pipe(duplex=False)
        output_reader, self._output_writer = Pipe(duplex=False)
        self._log_thread = Thread(target=self._log_output, args=(output_reader,), daemon=True)
        self._log_thread.start()
        log_level = {LOG_LEVEL_VARIABLE: str(logging.getLogger("gapdb").getEffectiveLevel())}
        self._executor = ProcessPoolExecutor(
            self._worker_count,
            initializer=_initialize_worker,
            initargs=(self._liveness_reader, self._output_writer, self._initializer, self._initargs),
            env=WORKER_ENVIRONMENT | log_level | self._environment,
        )
        logger.debug("Starting a pool of %d worker processes", self._worker_count)

    def _stop_workers(self, executor: Any, grace_seconds: float = 0) -> None:
        if grace_seconds:
            self._liveness_writer.close()
            self._output_writer.close()
            self._log_thread.join(grace_seconds)
        executor.shutdown(kill_workers=True)
        for connection in (self._liveness_reader, self._liveness_writer, self._output_writer):
            connection.close()
        self._log_thread.join(LOG_DRAIN_TIMEOUT_SECONDS)

    def _log_output(self, reader: Connection) -> None:
        if sys.platform == "win32":
            return
        with reader, open(reader.fileno(), encoding="utf-8", errors="replace", closefd=False) as lines:
            for line in lines:
                text, _, message = line.rstrip("\n").partition(MESSAGE_PREFIX)
                if text.strip():
                    logger.warning("worker: %s", text)
                with suppress(ValueError):  # two workers' lines of over PIPE_BUF bytes may interleave
                    self._dispatch_message(json.loads(message))

    def _dispatch_message(self, message: dict[str, Any]) -> None:
        if "progress" not in message:
            logging.getLogger(message["logger"]).log(message["level"], "%s", message["text"])
        elif self._on_progress:
            self._on_progress(message["progress"])


class _ParentLogHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _send_message({"logger": record.name, "level": record.levelno, "text": self.format(record)})


_parent_log_handler = _ParentLogHandler()


def forward_logs_to_parent() -> None:
    """In a worker or a process that it started, send `gapdb` log records to the pool's owner. Otherwise do nothing."""
    if level := os.environ.get(LOG_LEVEL_VARIABLE):
        package_logger = logging.getLogger("gapdb")
        package_logger.setLevel(int(level))
        package_logger.addHandler(_parent_log_handler)
        package_logger.propagate = False


def report_progress(value: object) -> None:
    """In a worker, pass the JSON-serialisable `value` to the pool's `on_progress`."""
    if LOG_LEVEL_VARIABLE in os.environ and sys.platform != "win32":
        _send_message({"progress": value})


def call_on_parent_exit(callback: Callable[[], object]) -> None:
    """In a worker, call `callback` from another thread before the worker kills its process group."""
    _parent_exit_callbacks.append(callback)


def _send_message(message: dict[str, object]) -> None:
    line = message["text"] if sys.platform == "win32" else MESSAGE_PREFIX + json.dumps(message)
    with suppress(BrokenPipeError):
        os.write(2, f"{line}\n".encode())


def _start_resource_trackers() -> None:
    """Start the trackers without warnings: after a SIGKILL they report each semaphore that they remove as a leak."""
    if sys.platform == "win32":
        return
    from multiprocessing import resource_tracker as standard_tracker

    from loky.backend import resource_tracker as loky_tracker

    with _tracker_lock:
        previous_values = {name: os.environ.get(name) for name in ("PYTHONWARNINGS", "PYTHONSAFEPATH")}
        os.environ.update(PYTHONWARNINGS="ignore", PYTHONSAFEPATH="1")
        try:
            standard_tracker.ensure_running()
            loky_tracker.ensure_running()
        finally:
            for name, value in previous_values.items():
                if value is None:
                    del os.environ[name]
                else:
                    os.environ[name] = value


def _initialize_worker(
    liveness_reader: Connection,
    output_writer: Connection,
    initializer: Callable[..., object] | None,
    initargs: tuple[Any, ...],
) -> None:
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    else:
        os.setsid()  # Ctrl-C then reaches only the parent, and the worker can kill its descendants as a group
        for descriptor in (1, 2):
            os.dup2(output_writer.fileno(), descriptor)
        output_writer.close()
    set_start_method("spawn", force=True)  # a child that multiprocessing spawns cannot resolve the method "loky"
    Thread(target=_exit_with_parent, args=(liveness_reader,), daemon=True).start()
    forward_logs_to_parent()
    tune_garbage_collector()
    if initializer:
        initializer(*initargs)


def _exit_with_parent(liveness_reader: Connection) -> None:
    try:
        with suppress(EOFError, OSError):
            liveness_reader.recv_bytes()
        for callback in _parent_exit_callbacks:
            callback()
    finally:
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        os._exit(1)

"""A Prefect server on loopback that exits when its standard input closes, which any exit of its parent causes.

    python -m gapdb.flows.private_server [STATE_DIRECTORY]

Without STATE_DIRECTORY it keeps no records, serves no UI and fires no schedule.
"""

import asyncio
import os
import shutil
import signal
import socket
import sqlite3
import sys
import tempfile
import traceback
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from threading import Thread

from gapdb.util.atomic_files import replace_atomically
from gapdb.util.garbage_collection import tune_garbage_collector
from gapdb.util.paths import get_cache_directory

LOOPBACK = "127.0.0.1"


def main(state_directory: Path | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_garbage_collector()
    home = state_directory or Path(tempfile.mkdtemp(prefix="gapdb-prefect-"))
    listener = _create_listener(home / "port")
    print(listener.getsockname()[1], flush=True)
    is_temporary = state_directory is None
    Thread(target=_serve, args=(listener, home, is_temporary), daemon=True).start()
    sys.stdin.read()
    _exit(home, is_temporary)


def _create_listener(port_path: Path) -> socket.socket:
    """Listen on the port in `port_path` if it is free, so that the UI's address survives a restart."""
    try:
        listener = socket.create_server((LOOPBACK, int(port_path.read_text())))
    except (OSError, ValueError, OverflowError):
        listener = socket.create_server((LOOPBACK, 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port_path.write_text(str(listener.getsockname()[1]))
    return listener


def _serve(listener: socket.socket, home: Path, is_temporary: bool) -> None:
    try:
        os.environ["PREFECT_HOME"] = str(home)
        if not (database_path := home / "prefect.db").exists():
            _create_empty_database(database_path)
        import uvicorn
        from prefect.server.api.server import create_app

        app = create_app(ephemeral=is_temporary, final=True)
        uvicorn.Server(uvicorn.Config(app, log_level="critical", lifespan="on")).run([listener])
    except Exception:
        traceback.print_exc()
    finally:
        _exit(home, is_temporary)


def _create_empty_database(path: Path) -> None:
    """Copy a cached template, since Prefect's migrations take seconds."""
    template_path = get_cache_directory("prefect") / f"empty-{version('prefect')}.db"
    if template_path.exists():
        with replace_atomically(path) as temporary_path:
            shutil.copyfile(template_path, temporary_path)
        return
    from prefect.server.database import provide_database_interface

    asyncio.run(provide_database_interface().create_db())
    with suppress(OSError), replace_atomically(template_path) as temporary_path, closing(sqlite3.connect(path)) as db:
        db.execute("VACUUM INTO ?", [str(temporary_path)])


def _exit(home: Path, is_temporary: bool) -> None:
    if is_temporary:
        shutil.rmtree(home, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)

"""Connects the flows to a Dask scheduler whose workers can reach the database and the Prefect server."""

from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from gapdb.domain.errors import DependencyError
from gapdb.services.database import Database

CONNECT_TIMEOUT_SECONDS = 30


def connect_dask_runner(address: str, database: Database) -> Any:
    """Return a Prefect task runner for the scheduler at `address`."""
    from prefect.settings import PREFECT_API_URL

    try:
        from distributed import Client
        from prefect_dask import DaskTaskRunner
    except ImportError as error:
        raise DependencyError('Dask needs the dask extra; in the clone, run pip install ".[dask]"') from error
    try:
        with Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=CONNECT_TIMEOUT_SECONDS)
            worker_addresses = list(client.nthreads())
    except (OSError, ValueError) as error:
        raise DependencyError(f"no Dask scheduler with a worker answers at {address}; start them") from error
    is_local_only = database.is_sqlite or _is_loopback(PREFECT_API_URL.value() or "http://localhost")
    if is_local_only and not all(map(_is_loopback, worker_addresses)):
        raise DependencyError(
            "workers beyond loopback need PostgreSQL, and a Prefect server in PREFECT_API_URL, that they can reach"
        )
    return DaskTaskRunner(address=address)


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

import os
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from servers import run_postgres_server, run_prefect_server

from gapdb.domain.analysis_cache import AnalysisCache

settings.register_profile(
    "quick", derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

DATA = Path(os.environ["GAPDB_DATA"]).resolve() if os.environ.get("GAPDB_DATA") else None


@pytest.fixture(autouse=True)
def isolate_environment(tmp_path, monkeypatch):
    """Each test works in an empty directory, so `gapdb.db` is its own."""
    monkeypatch.chdir(tmp_path)
    for name in ("GAPDB_DB", "GAPDB_DATA", "GAPDB_DASK", "PREFECT_API_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def data():
    if not (DATA and DATA.is_dir()):
        pytest.skip("needs the public data: set GAPDB_DATA to its directory")
    return DATA


@pytest.fixture(scope="session")
def postgres():
    with run_postgres_server() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def new_database(request, tmp_path):
    """Makes empty databases of each kind in turn."""
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").new_database
    numbers = count()
    return lambda: str(tmp_path / f"{next(numbers)}.db")


@pytest.fixture
def db(new_database, monkeypatch):
    """The test runs on each kind of database, which is the default one meanwhile."""
    monkeypatch.setenv("GAPDB_DB", target := new_database())
    return target


@pytest.fixture(scope="session")
def prefect():
    with run_prefect_server() as server:
        yield server


@pytest.fixture(scope="session")
def analysis_cache():
    return AnalysisCache()

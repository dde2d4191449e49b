import shutil

import pytest
from servers import run_http_server

from gapdb.services.refresh import failures
from gapdb.store.database import Database


@pytest.fixture(scope="session")
def empty_database_path(tmp_path_factory):
    Database(path := tmp_path_factory.mktemp("template") / "empty.db").close()
    return path


@pytest.fixture(autouse=True)
def migrated_database(request, tmp_path, empty_database_path):
    """Copy an empty database to the test's default path, since the migrations take a second."""
    target = request.getfixturevalue("db") if "db" in request.fixturenames else str(tmp_path / "gapdb.db")
    if "://" not in target:
        shutil.copy(empty_database_path, target)


@pytest.fixture
def http_server(monkeypatch):
    monkeypatch.setattr(failures, "RETRY_DELAYS_SECONDS", [0.05, 0.1, 0.2])
    with run_http_server() as server:
        yield server

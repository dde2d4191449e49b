import pytest
from import_helpers import skip_data_checks
from sqlalchemy import delete

from gapdb.models.corpus import Dataset
from gapdb.services.database import Database


@pytest.fixture(scope="package", params=["sqlite", "postgresql"])
def shared_database(request, tmp_path_factory):
    is_sqlite = request.param == "sqlite"
    target = tmp_path_factory.mktemp("imports") / "imports.db" if is_sqlite else None
    with Database(target or request.getfixturevalue("postgres").new_database()) as opened_database:
        yield opened_database


@pytest.fixture
def database(shared_database):
    """A database without datasets, whose imports skip the data checks."""
    with shared_database.begin_write() as connection:
        connection.execute(delete(Dataset))
    with skip_data_checks():
        yield shared_database

import shutil
from contextlib import chdir

import pytest
from reporting_helpers import store_quiz

from gapdb.services.database import Database


@pytest.fixture(scope="session")
def scored_quiz_path(tmp_path_factory):
    with chdir(directory := tmp_path_factory.mktemp("scored")):
        store_quiz(db=directory / "scored.db")
    return directory / "scored.db"


@pytest.fixture
def scored_quiz(scored_quiz_path):
    """The default SQLite database, holding runs 1 to 3 of `BASELINES` on the quiz of `reporting_helpers`."""
    shutil.copy(scored_quiz_path, "gapdb.db")
    with Database() as database:
        yield database

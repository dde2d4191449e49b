from itertools import count

import pytest
from review_helpers import StoredQuiz, build_answers

from gapdb.services.database import Database

TEXTS = {"s1": "red green", "s2": "blue", "s3": "red green blue black"}
quiz_numbers = count()


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def database(request, tmp_path_factory):
    """One database for a module's tests, which each store a quiz of their own."""
    is_sqlite = request.param == "sqlite"
    target = tmp_path_factory.mktemp("review") / "review.db" if is_sqlite else None
    with Database(target or request.getfixturevalue("postgres").new_database()) as opened_database:
        yield opened_database


@pytest.fixture
def empty_quiz(database):
    return StoredQuiz(database, f"quiz {next(quiz_numbers)}")


@pytest.fixture
def quiz(empty_quiz):
    """Three students, whose suggestions are 2, 1 and 4 of 4."""
    return empty_quiz.store(build_answers(TEXTS))

"""Small inputs for the tests, and ways to run the product on them."""

import csv
import subprocess
import sys
import time
from pathlib import Path

from click.testing import CliRunner

import gapdb
from gapdb.cli.main import main
from gapdb.domain.corpus import Answer, Question
from gapdb.domain.keys import Key, Reference
from gapdb.domain.settings import Settings
from gapdb.models.views import VIEWS
from gapdb.services.ingestion.reading import ReadOptions, read_source
from gapdb.services.pipeline.runner import Pipeline
from gapdb.services.pipeline.system_factory import create_system, find_system
from gapdb.store.database import Database

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "quiz.csv"
EXPORTS = ROOT / "tests" / "data" / "quiz_exports"
KEY = EXPORTS / "key.csv"
PLAIN = ["student", "question_id", "question", "reference", "max_points", "answer"]


def make_answer(text, reference, question="Why?", name="a", max_points=1.0, **more):
    references = (reference,) if isinstance(reference, str) else reference
    key = Key(question, tuple(map(Reference, references)), max_points)
    return Answer(name, Question(question, question), key, text, **more)


def run_system(system, analysis_cache, answers, examples=(), **settings):
    instance = create_system(
        find_system(system),
        Settings(**settings),
        analysis_cache,
        [answer.strip_judgements() for answer in (*answers, *examples)],
    )
    return instance.suggest([answer.strip_judgements() for answer in answers], list(examples))


def write_csv(path, rows, encoding="utf-8", **dialect):
    Path(path).parent.mkdir(exist_ok=True)
    with Path(path).open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(rows)
    return Path(path)


def read_csv(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def write_plain_quiz(path, *answers, more=()):
    """A quiz of one question. Each answer is a student, a text, and a cell for each of `more`."""
    rows = [
        [student, "Q1", "What does the heart do?", "It pumps blood around the body.", 2, *rest]
        for student, *rest in answers
    ]
    return write_csv(path, [[*PLAIN, *more], *rows])


def run_pipeline(*sources, systems=(), db=None, data=None, **settings):
    """What `gapdb run` does, without the seconds that Prefect takes to start."""
    with Database(db) as database:
        sources = [read_source(source, ReadOptions(data=data)) for source in sources]
        return Pipeline(database, sources, [find_system(name) for name in systems], [Settings(**settings)]).run()


def query_rows(query, db=None):
    from gapdb.api.sql import fetch_sql_rows

    return fetch_sql_rows(query, db)[1]


RESULTS = [
    name
    for name, (_, query) in VIEWS.items()
    if name not in ("llm_replies", "custom_scores", "current_runs", "marking_runs")
    and (name == "final_marks" or not any(column.name.endswith("_at") for column in query.selected_columns))
]
"""The views whose rows are equal in two databases that hold the same results."""


def load_view_contents(db=None, digits=None):
    """All that the views show, less the ids of the runs."""
    with Database(db) as database, database.begin_read() as connection:
        rows_by_view = {name: connection.execute(VIEWS[name][1]).mappings().all() for name in RESULTS}

    def get_cells(row):
        values = (value for column, value in row.items() if column not in ("run_id", "decided_at"))
        return tuple(round(value, digits) if digits and isinstance(value, float) else value for value in values)

    return {name: sorted(map(get_cells, rows), key=repr) for name, rows in rows_by_view.items()}


def invoke_cli(*arguments):
    return CliRunner().invoke(main, [str(value) for value in arguments], catch_exceptions=False)


def run_command(*arguments, **options):
    """In a process of its own, as a user runs it."""
    command = [sys.executable, "-m", "gapdb", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)


def grade_with_overlap(file, key=None, **options):
    return gapdb.grade(file, key, system="word-overlap", **options)


def start_command(*arguments, **options):
    """The same, left running in a process group of its own. Its output goes to `said.txt`."""
    # A shell that runs the tests in the background hands down an ignored SIGINT.
    start = "import signal; signal.signal(2, signal.default_int_handler); from gapdb.cli.main import main; main()"
    with Path("said.txt").open("w") as log:
        command = [sys.executable, "-P", "-c", start, *map(str, arguments)]
        return subprocess.Popen(command, start_new_session=True, stdout=log, stderr=log, **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out after {seconds} seconds"
        time.sleep(0.1)
    return result

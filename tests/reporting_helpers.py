"""A small invented quiz with model-labelled marks, labels and gaps, and ways to change it once it is stored."""

from factories import run_pipeline, write_csv

from gapdb.domain.decisions import Decision
from gapdb.services.database import Database
from gapdb.services.datasets import find_current_version
from gapdb.services.review.decisions import get_snapshot, save_decisions
from gapdb.store.corpus_reader import load_entries

BASELINES = ["word-overlap", "no-gaps", "all-gaps"]
HEART, ICE, LEAF = "It pumps blood around the body.", "Water expands when frozen.", "Leaves absorb light, make sugar."
HEADER = "student question_id question reference max_points answer teacher_mark label teacher_gaps group_school".split()
ROWS = [
    ["s1", "Q1", "What does the heart do?", HEART, 2, "It pumps blood around the body.", 2, "correct", "", "north"],
    ["s2", "Q1", "What does the heart do?", HEART, 2, "It pumps.", 1, "incorrect", "blood around the body", "south"],
    ["s3", "Q1", "What does the heart do?", HEART, 2, "It thinks.", 0, "incorrect", HEART[:-1], "south"],
    ["s4", "Q1", "What does the heart do?", HEART, 2, "Nothing at all.", "", "", "", "north"],
    ["s1", "Q2", "Why does ice float?", ICE, 4, "Frozen water expands.", 4, "correct", "", "north"],
    ["s2", "Q2", "Why does ice float?", ICE, 4, "It gets bigger.", 4, "correct", "", "south"],
    ["s3", "Q2", "Why does ice float?", ICE, 4, "It is cold.", 0, "incorrect", ICE[:-1], "south"],
    ["s1", "Q3", "What are they for?", LEAF, 2, "Leaves absorb light.", 1, "incorrect", "make sugar", "north"],
    ["s2", "Q3", "What are they for?", LEAF, 2, "Leaves absorb light to make sugar.", 2, "correct", "", "south"],
]


def store_quiz(rows=ROWS, systems=BASELINES, name="quiz", db=None, **settings):
    return run_pipeline(write_csv(f"{name}.csv", [HEADER, *rows]), systems=systems, db=db, **settings)


def replace_cells(old, new, rows=ROWS):
    return [[new if cell == old else cell for cell in row] for row in rows]


def save_teacher_mark(answer_id, db=None, dataset_id=1, **fields):
    with Database(db) as database:
        version = find_current_version(database, dataset_id)
        with database.begin_read() as connection:
            [entry] = load_entries(connection, version, [answer_id])
        save_decisions(database, dataset_id, [Decision(answer_id, str(get_snapshot(entry)), **fields)])

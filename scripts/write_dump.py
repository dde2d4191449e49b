"""Write tests/data/dumps/REVISION.sql: a small database with a row in every table, for the upgrade tests.

Run it once before each release. The answers and their judgements are invented, and model-labelled.
"""

import sqlite3
import tempfile
from contextlib import chdir, closing
from pathlib import Path

import gapdb
from gapdb.store.annotations import add_annotation, add_vetting
from gapdb.store.database import Database
from gapdb.store.migration import SCHEMA_REVISION

DUMPS = Path(__file__).absolute().parent.parent / "tests" / "data" / "dumps"
KEY = """question_id,question,reference,max_points,point,wordings
Q1,What does the heart do?,The heart pumps blood.,2,The heart pumps blood,It moves blood
"""
QUIZ = """student,question_id,answer,teacher_mark,teacher_gaps,mark_a,label,group_school
s1,Q1,The heart pumps blood.,2,,2,correct,north
s2,Q1,The liver makes bile.,0,The heart pumps blood,0.5,incorrect,north
s3,Q1,Über-tired.,many,,,,north
"""


def main() -> None:
    Path("key.csv").write_text(KEY, "utf-8")
    Path("quiz.csv").write_text(QUIZ, "utf-8")
    gapdb.run("quiz.csv", key="key.csv", systems=["keypoints", "fa-e", "rte-1"], db="dump.db")
    with Database("dump.db") as database, database.begin_write() as connection:
        add_annotation(connection, 2, "first", "The heart pumps blood.", ["pumps blood"])
        add_vetting(connection, 1, "second", True)
    with closing(sqlite3.connect("dump.db")) as dumped:
        text = "\n".join(dumped.iterdump()).replace(str(Path.cwd()), "/exports")
    (DUMPS / f"{SCHEMA_REVISION}.sql").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        main()

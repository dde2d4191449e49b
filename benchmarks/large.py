"""Two commands on very large inputs, start-up included."""

import sqlite3
from contextlib import closing
from pathlib import Path

from measuring import generate_quiz, time_command, use_temporary_directory

SCORE_ROWS = 10_000_000


def main() -> None:
    def report_timing(title: str, *arguments: object) -> None:
        print(f"{title:58}", time_command(*arguments), flush=True)

    time_command("grade", generate_quiz(Path("quiz.csv"), 10, 3, marked=5))
    report_timing("reading and checking 100,000 rows", "grade", generate_quiz(Path("huge.csv"), 5000, 20), "--dry-run")
    with closing(sqlite3.connect("gapdb.db")) as database, database:
        database.execute(
            f"""WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < {SCORE_ROWS - 1})
            INSERT INTO node_pairs SELECT 1, i, 'a node', 'another', 0.5, 0.5, 0.5 FROM n"""
        )
    report_timing(f"a metric query beside {SCORE_ROWS:,} score rows", "sql", "FROM grade_metrics")


if __name__ == "__main__":
    with use_temporary_directory():
        main()

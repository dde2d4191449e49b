"""Time, memory and storage at ten times the size, and the cost of a refresh.

    python benchmarks/scale.py [--postgres URL] [CASE]...

All three cases take a quarter of an hour. The URL's database must be empty, and is filled.
"""

import argparse
from pathlib import Path

from measuring import change_one_percent, generate_quiz, time_command, use_temporary_directory
from sqlalchemy import text

from gapdb.store.database import Database

PAPER_SYSTEMS = ("fa-t", "fa-e", "fa-b", "system-i", "rte-1", "rte-2")
CASES = {
    "papers": (PAPER_SYSTEMS, 20, 500, 0.1),
    "keypoints": (("keypoints",), 10, 200, 0),
    "one-question": (("keypoints",), 1, 2_000, 0.01),
}
"""The systems, the questions, the students at the smaller size, and the share of them that the teacher has marked."""


def measure_database_size(db: str) -> int:
    with Database(db) as database, database.begin_read() as connection:
        if database.is_sqlite:
            return Path(db).stat().st_size
        return connection.scalar(text("SELECT pg_database_size(current_database())"))


def measure_case(case: str, postgres: str | None) -> None:
    systems, questions, students, marked_share = CASES[case]
    seconds = []
    for size in (students, 10 * students):
        quiz = generate_quiz(Path(f"{case}-{size}.csv"), size, questions, marked=int(marked_share * size))
        db = postgres or f"{quiz.stem}.db"
        empty_bytes = measure_database_size(db)
        full = time_command("refresh", quiz, *(word for name in systems for word in ("--system", name)), "--db", db)
        bytes_per_answer = (measure_database_size(db) - empty_bytes) / (size * questions)
        unchanged = time_command("refresh", "--db", db)
        change_one_percent(quiz)
        changed = time_command("refresh", "--db", db)
        seconds.append(full.seconds)
        print(
            f"{case}, {size * questions:,} answers: {full}, {bytes_per_answer:,.0f} bytes an answer\n"
            f"  unchanged:  {unchanged}\n  1% changed: {changed}, {changed.seconds / full.seconds:.1%} of the time",
            flush=True,
        )
    print(f"  ten times the size takes {seconds[1] / seconds[0]:.1f} times as long", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", nargs="*", default=CASES, help=", ".join(CASES))
    parser.add_argument("--postgres")
    arguments = parser.parse_args()
    with use_temporary_directory():
        for name in arguments.cases:
            measure_case(name, arguments.postgres)

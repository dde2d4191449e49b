"""What the benchmarks share: timed commands, a temporary working directory, and quizzes of any size."""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

import psutil

from gapdb.sources.datasets.registry import read_public_dataset

MEMORY_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    """The peak of the summed resident sizes of the process and its descendants."""

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.megabytes:6.0f} MB"


def time_command(*arguments: object, cores: int | None = None) -> Timing:
    """Run `gapdb` in a new process, start-up included."""
    return time_python("-m", "gapdb", *arguments, cores=cores)


def time_python(*arguments: object, cores: int | None = None) -> Timing:
    """`cores` needs Linux or Windows."""
    start_time, peak_bytes, command = time.perf_counter(), 0, [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as stderr:
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=stderr)
        if cores:
            process.cpu_affinity(process.cpu_affinity()[:cores])
        (waiter := Thread(target=process.communicate)).start()
        while waiter.is_alive():
            with suppress(psutil.Error):
                processes = (process, *process.children(recursive=True))
                peak_bytes = max(peak_bytes, sum(member.memory_info().rss for member in processes))
            waiter.join(MEMORY_POLL_SECONDS)
        if process.returncode:
            stderr.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{stderr.read()}")
    return Timing(time.perf_counter() - start_time, peak_bytes / 1e6)


def write_rows(path: Path, rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def edit_column(path: Path, column: str, transform: Callable[[str], object], row_step: int) -> Path:
    """Apply `transform` to `column` in every `row_step`-th row of the CSV file at `path`."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    for row in rows[::row_step]:
        row[header.index(column)] = str(transform(row[header.index(column)]))
    return write_rows(path, [header, *rows])


def change_one_percent(quiz: Path) -> Path:
    return edit_column(quiz, "answer", lambda text: f"{text} in my view", 100)


@contextmanager
def use_temporary_directory() -> Iterator[None]:
    """Work in an empty directory, whose `gapdb.db` is the database."""
    if data_directory := os.environ.get("GAPDB_DATA"):
        os.environ["GAPDB_DATA"] = str(Path(data_directory).resolve())
    os.environ.pop("GAPDB_DB", None)
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        yield


def generate_quiz(
    path: Path, students: int, questions: int, words: int = 20, marked: int = 0, sentences: int = 1
) -> Path:
    """Write distinct answers of `words` words, cut from the SciEntsBank answers to each question.

    The first `marked` students get random teacher's marks. Each reference has `sentences` sentences.
    """
    generator, texts_by_key = random.Random(0), {}
    for answer in read_public_dataset("scientsbank").answers:
        texts_by_key.setdefault(answer.key, []).append(answer.text)
    keys = generator.sample(list(texts_by_key), len(texts_by_key))
    rows = [["student", "question_id", "question", "reference", "max_points", "answer", "teacher_mark"]]
    for number in range(1, questions + 1):
        key = keys[number % len(keys)]
        reference = " ".join(keys[(number + offset) % len(keys)].reference for offset in range(sentences))
        texts: set[str] = set()
        while len(texts) < students:
            tokens = " ".join(generator.choices(texts_by_key[key], k=words + 10)).split()
            texts.add(" ".join(tokens[:3] + tokens[generator.randint(3, 12) :][: words - 4] + tokens[-1:]))
        for index, text in enumerate(sorted(texts)):
            mark = generator.randint(0, 5) if index < marked else ""
            rows.append([f"s{index}", f"Q{number}", key.question, reference, 5, text, mark])
    return write_rows(path, rows)

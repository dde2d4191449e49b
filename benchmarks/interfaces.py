"""Times each feature through each interface on quizzes of five shapes, then the speed targets.

    python benchmarks/interfaces.py [SHAPE or targets]...

The command line and the flows pay for their start-up every time. Python and the web app are time_command
once a first, other quiz has loaded their models. The models must be in the cache.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr
from importlib.util import find_spec
from io import StringIO
from pathlib import Path

from browser import run_server
from measuring import (
    change_one_percent,
    edit_column,
    generate_quiz,
    time_command,
    time_python,
    use_temporary_directory,
    write_rows,
)

import gapdb
from gapdb.sources.datasets.registry import read_public_dataset

SHAPES = {
    "small": {"students": 10, "questions": 3},
    "long-answers": {"students": 30, "questions": 3, "words": 200},
    "long-references": {"students": 30, "questions": 3, "words": 60, "sentences": 8},
    "many-questions": {"students": 4, "questions": 250},
    "many-answers": {"students": 500, "questions": 2},
}
QUERY, ANSWER = "FROM answer_verdicts", "s1/Q1"
Steps = Iterator[tuple[str, Callable[[], object]]]


def fill_sheet(sheet: str) -> Path:
    return edit_column(Path(sheet), "teacher_mark", lambda _: 3, 10)


def list_command_line_steps(quiz: Path) -> Steps:
    yield "mark", lambda: time_command("grade", quiz, "--out", "marks.csv")
    yield "learn from marks", lambda: time_command("grade", fill_sheet("marks.csv"))
    yield "explain", lambda: time_command("explain", ANSWER)
    yield "query", lambda: time_command("sql", QUERY)
    yield "feedback", lambda: time_command("export", "--to", "feedback", "--out", "pages")
    yield "papers' systems", lambda: time_command("refresh", quiz, "--system", "fa-b", "--system", "rte-2")
    yield "compare", lambda: time_command("compare", "keypoints", "rte-2")
    yield "report", lambda: time_command("report")
    yield "refresh, unchanged", lambda: time_command("refresh")
    yield "refresh, 1% changed", lambda: (change_one_percent(quiz), time_command("refresh"))
    yield "backup", lambda: time_command("db", "backup", "copy.db")


def list_python_steps(quiz: Path) -> Steps:
    yield "mark", lambda: gapdb.grade(quiz, out="marks.csv")
    yield "learn from marks", lambda: gapdb.grade(fill_sheet("marks.csv"))
    yield "explain", lambda: gapdb.explain(ANSWER)
    yield "query", lambda: gapdb.sql(QUERY)
    yield "feedback", lambda: gapdb.export("feedback", "pages")
    yield "papers' systems", lambda: gapdb.refresh(quiz, systems=["fa-b", "rte-2"])
    yield "compare", lambda: gapdb.compare("keypoints", "rte-2")
    yield "report", lambda: gapdb.report("report.html")
    yield "refresh, unchanged", gapdb.refresh
    yield "refresh, 1% changed", lambda: (change_one_percent(quiz), gapdb.refresh())
    yield "backup", lambda: gapdb.backup("copy.db")


def list_web_steps(quiz: Path) -> Steps:
    with run_server() as client:
        client.upload_file(generate_quiz(Path("first.csv"), 2, 1, marked=1))
        yield "mark", lambda: client.upload_file(quiz)
        gapdb.export("marks", "marks.csv", quiz.stem)
        yield "learn from marks", lambda: client.upload_file(fill_sheet("marks.csv"))
        yield "review page", lambda: client.send_request("/datasets/2/review?question=Q1")
        yield "class page", lambda: client.send_request("/datasets/2")
        yield "explain", lambda: client.send_request(f"/runs/2/answer?answer={ANSWER}")
        yield "query", lambda: client.send_request("/sql", data={"query": QUERY})
        yield "feedback", lambda: client.send_request("/datasets/2/download?to=feedback")


def list_flows_steps(quiz: Path) -> Steps:
    yield "mark", lambda: time_command("run", quiz)
    yield "papers' systems", lambda: time_command("run", quiz, "--system", "fa-b", "--system", "rte-2")
    yield "refresh, unchanged", lambda: time_command("run", quiz)
    yield "refresh, 1% changed", lambda: time_command("run", change_one_percent(quiz))


INTERFACES = {
    "command line": list_command_line_steps,
    "python": list_python_steps,
    "web": list_web_steps,
    "flows": list_flows_steps,
}


def print_table(shapes: list[str]) -> None:
    cells: dict[tuple[str, str], list[str]] = {}
    with use_temporary_directory(), redirect_stderr(StringIO()):
        gapdb.refresh(generate_quiz(Path("first.csv"), 2, 1, marked=1))
    for shape in shapes:
        for interface, list_steps in INTERFACES.items():
            with use_temporary_directory(), redirect_stderr(StringIO()):
                for feature, step in list_steps(generate_quiz(Path("quiz.csv"), **SHAPES[shape])):
                    start_time = time.perf_counter()
                    step()
                    cells.setdefault((feature, interface), []).append(f"{time.perf_counter() - start_time:.2f}")
    print(f"| Seconds | Through | {' | '.join(shapes)} |\n{'|---' * (len(shapes) + 2)}|")
    order = list(dict.fromkeys(feature for feature, _ in cells))
    for (feature, interface), seconds in sorted(cells.items(), key=lambda cell: order.index(cell[0][0])):
        print(f"| {feature} | {interface} | {' | '.join(seconds)} |", flush=True)


def measure_targets() -> None:
    print("gapdb --help:", time_command("--help"))
    print("import gapdb:", time_python("-c", "import gapdb"))
    quiz = generate_quiz(Path("quiz.csv"), 300, 10)
    two_cores, one_core = (time_command("grade", quiz, "--db", f"{cores}.db", cores=cores) for cores in (2, 1))
    speedup = one_core.seconds / two_cores.seconds
    print(f"3,000 answers on two cores: {two_cores}; on one: {one_core}; {speedup:.2f} times as fast")
    if not find_spec("sentence_transformers"):
        print("The comparisons with CrossEncoder need the bench extra.")
        return
    import entailment

    answers = read_public_dataset("unt").answers
    rows = [
        [answer.name, answer.question.name, answer.key.question, answer.key.reference, 5, answer.text]
        for answer in answers
    ]
    header = ["student", "question_id", "question", "reference", "max_points", "answer"]
    gapdb_rate = (
        len(answers) / time_command("grade", write_rows(Path("unt.csv"), [header, *rows]), "--name", "x").seconds
    )
    speedup = gapdb_rate / entailment.main()
    print(f"gapdb grade on UNT, start-up included: {gapdb_rate:.0f} answers a second, {speedup:.1f} times CrossEncoder")


if __name__ == "__main__":
    requested = sys.argv[1:] or [*SHAPES, "targets"]
    if shapes := [name for name in requested if name != "targets"]:
        print_table(shapes)
    if "targets" in requested:
        with use_temporary_directory():
            measure_targets()

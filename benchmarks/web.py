"""Times the pages and a decision on a quiz of 2,000 answers, a fifth of them marked by the teacher.

The defaults fill the database to 100,000 answers with 49 other quizzes. The server's CPU time is printed beside the
elapsed time, since only the former is meaningful on a loaded machine.
"""

import argparse
import html
import json
import re
import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import psutil
from browser import WebClient, run_server
from measuring import generate_quiz, use_temporary_directory

import gapdb

ANSWER_COUNT, REQUEST_COUNT = 2_000, 15
REVIEW_PATH = "/datasets/1/review?question=Q1"
PAGE_PATHS = (
    *(REVIEW_PATH, "/", "/datasets/1", "/datasets/1/key?question=Q1", "/datasets/1/metrics", "/datasets/1/annotate"),
    *("/runs/1", "/runs/1/answer?answer=s0/Q1", "/sql"),
)


def store_quizzes(quiz_count: int, question_count: int, system: str) -> None:
    student_count = ANSWER_COUNT // question_count
    path = generate_quiz(Path("quiz.csv"), student_count, question_count, words=12, marked=student_count // 5)
    gapdb.grade(path, system=system)
    other_path = generate_quiz(Path("other.csv"), 200, 10, words=12)
    for number in range(1, quiz_count):
        gapdb.grade(other_path, name=f"quiz {number}", system="word-overlap")


def time_requests(client: WebClient, title: str, path: str, bodies: Sequence[dict[str, Any]]) -> None:
    server, elapsed_ms = psutil.Process(client.server_pid), []
    start_cpu_seconds = sum(server.cpu_times()[:2])
    for body in bodies:
        start = time.perf_counter()
        client.send_request(path, **body)
        elapsed_ms.append(1000 * (time.perf_counter() - start))
    cpu_ms = 1000 * (sum(server.cpu_times()[:2]) - start_cpu_seconds) / len(bodies)
    median_ms = statistics.median(elapsed_ms)
    print(f"{title:40} median {median_ms:4.0f} ms, worst {max(elapsed_ms):4.0f} ms, CPU {cpu_ms:4.0f} ms")


def time_pages(client: WebClient) -> None:
    time_requests(client, "the first request of the review page", REVIEW_PATH, [{}])
    for path in PAGE_PATHS:
        client.send_request(path)
        time_requests(client, path, path, [{}] * REQUEST_COUNT)
    cards = re.findall("data-snapshots='(.*?)'", client.send_request(REVIEW_PATH).text)[:30]
    bodies = [{"json": {"question": "Q1", "snapshots": json.loads(html.unescape(card)), "points": 1}} for card in cards]
    time_requests(client, "a decision, while the rest are marked", "/api/datasets/1/decide", bodies)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quizzes", type=int, default=50)
    parser.add_argument("--questions", type=int, default=10, help="The 2,000 answers are divided among these.")
    parser.add_argument("--system", default="keypoints")
    arguments = parser.parse_args()
    with use_temporary_directory():
        store_quizzes(arguments.quizzes, arguments.questions, arguments.system)
        with run_server() as client:
            time_pages(client)


if __name__ == "__main__":
    main()

"""The latency of POST /api/v1/grade with the models loaded, against a server that this script starts on loopback."""

import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil

from gapdb.api.tokens import create_token

KEY = {
    "question": "Why does a metal spoon feel colder than a wooden one?",
    "reference": "Metal is a better conductor than wood, so it carries heat away from the hand faster.",
    "max_points": 2,
}
OPENINGS = ("The metal spoon", "Steel", "A spoon made of metal", "The shiny one", "Metal", "That material")
CLAIMS = ("conducts heat well", "is at a lower temperature", "takes energy from your skin", "is not an insulator")
ENDINGS = (
    "so your fingers cool down more quickly than they do on wood",
    "while the wooden one keeps the warmth where your hand touches it",
    "and that is why the nerves in the hand report that it is cold",
    "because its free electrons move the thermal energy along the handle",
    "although both spoons have been lying in the same drawer all day",
)
ANSWERS = [" ".join(parts) + "." for parts in itertools.product(OPENINGS, CLAIMS, ENDINGS)]
"""Distinct, so that none is served from the cache."""
SEQUENTIAL_COUNT, CLIENT_COUNT = 40, 20


def measure_cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in (server, *server.children(recursive=True)))


def report_latency(client: httpx.Client, server: psutil.Process, answers: list[str], client_count: int) -> None:
    def time_request(answer: str) -> float:
        start = time.perf_counter()
        client.post("/api/v1/grade", json=KEY | {"answers": [answer]}).raise_for_status()
        return time.perf_counter() - start

    start, cpu_start = time.perf_counter(), measure_cpu_seconds(server)
    with ThreadPoolExecutor(client_count) as pool:
        latencies = list(pool.map(time_request, answers))
    rate, cpu_seconds = len(answers) / (time.perf_counter() - start), measure_cpu_seconds(server) - cpu_start
    print(
        f"{client_count:2} clients, {len(answers)} requests: median {statistics.median(latencies) * 1000:.0f} ms, "
        f"slowest {max(latencies) * 1000:.0f} ms, {rate:.1f} answers/s, "
        f"{cpu_seconds / len(answers) * 1000:.0f} ms of CPU per answer"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        headers = {"Authorization": f"Bearer {create_token('benchmark', db=(path := Path(directory, 'gapdb.db')))}"}
        command = [sys.executable, "-m", "gapdb", "serve", "--port", "0", "--no-browser", "--quiet", "--db", str(path)]
        with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                origin = server.stdout.readline().partition("/?")[0]
                with httpx.Client(base_url=origin, headers=headers, timeout=600, trust_env=False) as client:
                    print("Loading the models:", end=" ")
                    report_latency(client, server, ["It conducts heat."], 1)
                    report_latency(client, server, ANSWERS[:SEQUENTIAL_COUNT], 1)
                    report_latency(client, server, ANSWERS[SEQUENTIAL_COUNT:], CLIENT_COUNT)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()

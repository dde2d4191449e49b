"""Runs the web app in a subprocess, with an HTTP session that is signed in to it."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests


class WebClient:
    def __init__(self, url: str, server_pid: int) -> None:
        self.origin, self.server_pid, self._session = url.partition("/?")[0], server_pid, requests.Session()
        self._session.trust_env = False
        self._session.headers["Origin"] = self.origin
        self._session.get(url)

    def send_request(self, path: str, **body: Any) -> requests.Response:
        """POST the `data`, `json` or `files` in `body`; without them, GET."""
        response = self._session.request("POST" if body else "GET", self.origin + path, **body)
        if not response.ok:
            raise SystemExit(f"{path}: {response.status_code} {response.text[:300]}")
        return response

    def upload_file(self, path: Path) -> None:
        """Upload an export or a mark sheet, and wait until its quiz is marked."""
        response = self.send_request("/uploads", files={"export": (path.name, path.read_bytes())})
        if plan_digest := re.search(r'name="seen" value="(\w*)"', response.text):
            response = self.send_request(response.url.removeprefix(self.origin), data={"seen": plan_digest[1]})
            self.wait_for_job(f"/api{response.url.removeprefix(self.origin)}")
        elif dataset_path := re.search(r"/datasets/\d+", response.text):
            self.wait_for_job(f"/api{dataset_path[0]}/status")

    def wait_for_job(self, status_path: str) -> None:
        while (job := self.send_request(status_path).json())["busy"]:
            time.sleep(0.05)
        if "error" in job:
            raise SystemExit(job["error"])


@contextmanager
def run_server(db: str = "gapdb.db") -> Iterator[WebClient]:
    command = [sys.executable, "-m", "gapdb", "serve", "--port", "0", "--no-browser", "--db", db]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield WebClient(server.stdout.readline().strip() if server.stdout else "", server.pid)
        finally:
            server.terminate()

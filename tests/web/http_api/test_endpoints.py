"""The HTTP API, against a real `gapdb serve`."""

import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from factories import EXAMPLE, EXPORTS, KEY, query_rows, read_csv, wait_until, write_plain_quiz

import gapdb
from gapdb.api.tokens import create_token, revoke_token

HEART = {"question": "What does the heart do?", "reference": "It pumps blood around the body.", "max_points": 2}
CLIENT_COUNT = 20


def wait_for_job(client, response):
    assert response.status_code == 202, response.text
    url = client.base_url.join(response.headers["Location"])
    return wait_until(lambda: (job := client.get(url).json())["status"] != "running" and job)


def import_file(client, path, key=None, **fields):
    files = {name: (file.name, file.read_bytes()) for name, file in (("file", path), ("key", key)) if file}
    return wait_for_job(client, client.post("/imports", files=files, data=fields))


def get_mark(client, quiz_id, answer_id):
    [mark] = client.get(f"/quizzes/{quiz_id}/marks", params={"answer_id": answer_id}).json()["marks"]
    return mark


def post_decision(client, quiz_id, mark, **fields):
    decision = {"answer_id": mark["answer_id"], "snapshot": mark["snapshot"], **fields}
    return client.post(f"/quizzes/{quiz_id}/decisions", json={"decisions": [decision]})


def test_every_operation_but_health_needs_a_token(client, origin, db):
    with httpx.Client(base_url=origin, trust_env=False, timeout=60) as anonymous:
        assert anonymous.get("/health").json() == {"status": "ok", "version": gapdb.__version__}
        document = anonymous.get("/api/v1/openapi.json").json()
        statuses = Counter(
            anonymous.request(method, path, headers={"Authorization": "Bearer wrong"}).status_code
            for path, operations in document["paths"].items()
            for method in operations
        )
        assert statuses == {200: 1, 401: 11}
    headers = {"Authorization": f"Bearer {create_token('reader', read_only=True, db=db)}"}
    assert client.get("/quizzes", headers=headers).status_code == 200
    assert client.post("/grade", json=HEART | {"answers": []}, headers=headers).json()["results"] == []
    for path in ("/imports", "/refreshes", "/quizzes/1/decisions", "/jobs/1/confirm"):
        assert client.post(path, headers=headers).status_code == 403
    revoke_token("reader", db=db)
    assert client.get("/quizzes", headers=headers).status_code == 401


@pytest.mark.parametrize(
    ("fields", "status", "message"),
    [
        ({"answers": ["x" * 20_001]}, 413, "answers.0"),
        ({"answers": ["x"] * 501}, 413, "at most 500"),
        ({"answers": ["x" * 20_000] * 200}, 413, "1 MB"),
        ({"answers": "It pumps."}, 422, "answers"),
        ({"answers": ["\ud800"]}, 422, "answers.0"),
        ({"answers": ["x"], "max_points": 0}, 422, "max_points"),
        ({"answers": ["x"], "max_points": float("nan")}, 422, "max_points"),
        ({"answers": ["x"], "reference": " "}, 422, "reference is blank"),
        ({"answers": ["x"], "llm_url": "x"}, 422, "llm_url"),
    ],
)
def test_an_invalid_grade_request_names_its_cause(client, fields, status, message):
    response = client.post("/grade", content=json.dumps(HEART | fields), headers={"Content-Type": "application/json"})
    assert (response.status_code, message in response.json()["error"]) == (status, True), response.text


def test_a_body_that_is_not_declared_as_json_says_so(client):
    response = client.post("/grade", content=b"{}", headers={"Content-Type": "application/x-www-form-urlencoded"})
    assert (response.status_code, "Content-Type: application/json" in response.json()["error"]) == (422, True)


def test_a_chunked_body_is_limited_too(client):
    assert client.post("/grade", content=iter([b" " * 600_000] * 2)).status_code == 413


def test_grade_equals_the_stored_marks_and_stores_nothing(client, db):
    texts = ["It pumps blood around the body.", "It makes bile.", "", "It moves the blood."]
    job = import_file(client, write_plain_quiz("heart.csv", *((f"s{index}", text) for index, text in enumerate(texts))))
    gapdb.severity("heart", reset=True, db=db)  # a stored quiz inherits the teacher's severity, and /grade does not
    marks = client.get(f"/quizzes/{job['quiz_id']}/marks").json()["marks"]
    counts = "SELECT (SELECT count(*) FROM analyses), (SELECT count(*) FROM answers), (SELECT count(*) FROM runs)"
    counts_before = query_rows(counts, db)
    results = client.post("/grade", json=HEART | {"answers": texts}).json()["results"]
    assert query_rows(counts, db) == counts_before
    assert (results[0]["points"], results[2]["points"]) == (2, 0)
    assert results[1]["points"] <= 0.5
    assert (results[0]["gaps"], results[0]["verdicts"][0]["verdict"]) == ([], "covered")
    for result, mark in zip(results, marks, strict=True):
        assert result["raw_points"] == pytest.approx(mark["raw_points"], abs=0.05)
        assert all(result[name] == mark[name] for name in ("points", "gaps", "needs_review"))


def test_grade_applies_a_pasted_mark_scheme(client):
    reference = "Any two from:\n- wind\n- solar\n- tidal"
    body = {"question": "Name two renewable energy sources.", "reference": reference, "max_points": 2}
    results = client.post("/grade", json=body | {"answers": ["wind and tidal", "solar and coal", "coal"]}).json()
    assert [result["points"] for result in results["results"]] == [2, 1, 0]


def test_import_page_decide_and_download(client, db):
    job = import_file(client, EXPORTS / "moodle_responses.csv", KEY, name="week 3")
    assert (job["status"], job["plan"]["is_new"]) == ("finished", True)
    quiz_id = job["quiz_id"]
    assert {"id": quiz_id, "name": "week 3", "version": 1, "answer_count": 18} in client.get("/quizzes").json()[
        "quizzes"
    ]

    marks, cursor = [], 0
    while cursor is not None:
        page = client.get(f"/quizzes/{quiz_id}/marks", params={"cursor": cursor, "limit": 6}).json()
        marks, cursor = [*marks, *page["marks"]], page["next_cursor"]
    stored = query_rows("SELECT answer_id, points FROM final_marks WHERE dataset = 'week 3' ORDER BY 1", db)
    assert sorted((mark["answer_id"], mark["points"]) for mark in marks) == stored

    mark = marks[0]
    assert post_decision(client, quiz_id, mark, points=99).status_code == 422
    assert post_decision(client, quiz_id, mark, points=1.5).json()["saved_count"] == 1
    conflict = post_decision(client, quiz_id, mark, points=0.5)
    assert (conflict.status_code, conflict.json()["conflicts"][0]["kind"]) == (409, "decision")
    post_decision(client, quiz_id, get_mark(client, quiz_id, mark["answer_id"]), comment="See me")
    mark = get_mark(client, quiz_id, mark["answer_id"])
    assert (mark["points"], mark["comment"], mark["marked_by"]) == (1.5, "See me", "teacher")

    def is_download_equal_to_export():
        """The decision starts a job that may change the other suggestions in between."""
        Path("download.csv").write_bytes(client.get(f"/quizzes/{quiz_id}/gradebooks/moodle").content)
        gapdb.export("moodle", "export.csv", "week 3", force=True, db=db)
        return read_csv("download.csv") == read_csv("export.csv")

    wait_until(is_download_equal_to_export)
    assert len(read_csv("download.csv")) == 7
    assert client.get(f"/quizzes/{quiz_id}/gradebooks/blackboard").json()["parameter"] == "column"
    assert client.get("/quizzes/999/marks").status_code == 404


def test_an_import_that_blanks_an_answer_waits_for_confirmation(client):
    answers = [("a", "It pumps blood."), ("b", "It beats."), ("c", "It makes bile.")]
    quiz_id = import_file(client, write_plain_quiz("blanks.csv", *answers))["quiz_id"]
    job = import_file(client, write_plain_quiz("blanks.csv", *answers[:2], ("c", "")), name="blanks")
    assert (job["status"], job["plan"]["changes"][0]["kind"]) == ("needs_confirmation", "answers_blanked")
    assert get_mark(client, quiz_id, "c/Q1")["answer"] == "It makes bile."
    assert wait_for_job(client, client.post(f"/jobs/{job['id']}/confirm"))["quiz_id"] == quiz_id
    assert get_mark(client, quiz_id, "c/Q1")["answer"] == ""
    assert client.post(f"/jobs/{job['id']}/confirm").status_code == 409


def test_a_bad_import_names_its_cause(client):
    response = client.post("/imports", files={"file": ("../empty.csv", b"\n")})
    assert (response.status_code, response.json()["error"][:18]) == (422, "empty.csv is empty")
    job = import_file(client, EXPORTS / "google_forms_quiz.csv")
    assert (job["status"], job["parameter"]) == ("failed", "key")


def test_metrics_equal_the_view(client, db):
    [table] = [table for table in client.get("/quizzes/1/metrics").json()["tables"] if table["kind"] == "gaps"]
    stored = query_rows("SELECT system, f1 FROM gap_metrics WHERE dataset = 'quiz' AND subset = 'all'", db)
    assert {row["system"]: row["f1"] for row in table["rows"]} == dict(stored)


def test_twenty_clients_lose_no_decision(client, db):
    """Each client appends its number to one shared comment, retrying on a conflict, and marks an answer of its own."""
    answers = [(f"s{index}", f"It pumps {index} litres of blood.") for index in range(CLIENT_COUNT + 1)]
    quiz_id, statuses = import_file(client, write_plain_quiz("load.csv", *answers))["quiz_id"], []

    def run_client(index):
        mark = get_mark(client, quiz_id, f"s{index}/Q1")
        statuses.append(post_decision(client, quiz_id, mark, points=index / 10).status_code)
        statuses.append(client.post("/grade", json=HEART | {"answers": [answers[index][1]]}).status_code)
        for _ in range(CLIENT_COUNT):
            shared = get_mark(client, quiz_id, f"s{CLIENT_COUNT}/Q1")
            statuses.append(
                status := post_decision(client, quiz_id, shared, comment=f"{shared['comment']} {index}").status_code
            )
            if status != 409:
                return

    with ThreadPoolExecutor(CLIENT_COUNT) as pool:
        list(pool.map(run_client, range(CLIENT_COUNT)))
    assert (set(statuses) - {409}, statuses.count(200)) == ({200}, 3 * CLIENT_COUNT)
    rows = {
        row[0]: row[1:]
        for row in query_rows("SELECT student, points, comment FROM final_marks WHERE dataset = 'load'", db)
    }
    assert [rows[f"s{index}"][0] for index in range(CLIENT_COUNT)] == [index / 10 for index in range(CLIENT_COUNT)]
    assert sorted(map(int, rows[f"s{CLIENT_COUNT}"][1].split())) == list(range(CLIENT_COUNT))


def test_schemathesis_finds_no_server_error_or_undocumented_response(origin, token):
    checks = (
        "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"
    )
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{origin}/api/v1/openapi.json", "--url", origin]
    command += ["--header", f"Authorization: Bearer {token}", "--checks", checks, "--seed", "1", "--no-color"]
    command += ["--phases", "examples,fuzzing", "--max-examples", "10", "--request-timeout", "120"]
    command += [
        "--suppress-health-check",
        "all",
        "--generation-database",
        "none",
        "--exclude-name",
        "POST /api/v1/refreshes",
    ]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert (result.returncode, "Tested: 11" in result.stdout) == (0, True), result.stdout + result.stderr


def test_a_refresh_stores_a_changed_source(client, db):
    assert client.post("/refreshes").status_code == 404
    answers = [("a", "It pumps blood."), ("b", "It beats.")]
    gapdb.refresh(write_plain_quiz("watched.csv", *answers), systems=["word-overlap"], db=db)
    [source] = client.get("/sources").json()["sources"]
    assert client.post("/refreshes", json={"sources": [str(EXAMPLE)]}).status_code == 404
    write_plain_quiz("watched.csv", *answers, ("c", "It rests."))
    job = wait_for_job(client, client.post("/refreshes", json={"sources": [source["source"]]}))
    assert (job["status"], job["sources"][0]["version"]) == ("finished", 2)

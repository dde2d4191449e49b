import hashlib
import shutil
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from factories import query_rows, run_pipeline

import gapdb
from gapdb.sources.datasets import origins
from gapdb.sources.datasets.ablation import compute_vetting_agreement
from gapdb.sources.datasets.registry import read_public_dataset
from gapdb.sources.validation import validate_batch
from gapdb.util.hashing import hash_file


@pytest.mark.parametrize(
    ("name", "answers", "questions", "with_gap"),
    [
        ("unt", 2442, 87, 0),
        ("scientsbank", 10804, 196, 0),
        ("beetle", 5199, 56, 0),
        ("unt-gaps", 161, 28, 81),
        ("unt-gaps-full", 161, 28, 81),
        ("scientsbank-gaps", 418, 40, 262),
        ("beetle-gaps", 347, 14, 190),
        ("saf", 2112, 22, 0),
        ("saf-de", 2407, 8, 0),
        ("sprag", 2929, 68, 0),
        ("sprag-ml", 1110, 46, 0),
        ("operating-systems", 240, 6, 0),
        ("stita", 333, 6, 0),
        ("ar-asag", 2133, 48, 0),
    ],
)
def test_the_documented_counts(name, answers, questions, with_gap, data):
    parsed = validate_batch(read_public_dataset(name, data)).answers
    assert (len(parsed), len({answer.question for answer in parsed}), sum(bool(answer.gaps) for answer in parsed)) == (
        answers,
        questions,
        with_gap,
    )


def test_the_splits(data):
    sizes = {
        name: Counter(answer.split for answer in read_public_dataset(name, data).answers)
        for name in ("scientsbank", "beetle")
    }
    assert sizes["scientsbank"] == {
        "train": 4969,
        "unseen-answers": 540,
        "unseen-questions": 733,
        "unseen-domains": 4562,
    }
    assert sizes["beetle"] == {"train": 3941, "unseen-answers": 439, "unseen-questions": 819}


def test_the_traps_of_unt(data):
    answers = {answer.name: answer for answer in read_public_dataset("unt", data).answers}
    assert sum(answer.question.standard for answer in answers.values()) == 2273
    assert max(points for answer in answers.values() for _, points in answer.marks) == 5
    assert answers["6.1.0"].question.family == answers["12.1.0"].question.family
    assert not any("<br>" in answer.text for answer in answers.values())


def test_the_gap_sets_share_families_with_their_corpora(data):
    def list_families(name):
        return {answer.question.family for answer in read_public_dataset(name, data).answers}

    for corpus in ("unt", "scientsbank", "beetle"):
        assert list_families(f"{corpus}-gaps") < list_families(corpus)


def test_the_pinned_hashes_are_those_of_the_data(data):
    assert {name: hash_file(data / name) for name in origins.load_checksums()} == origins.load_checksums()


def test_vetting_agreement(data):
    assert [round(compute_vetting_agreement(name, data), 3) for name in ("UNT", "ScientsBank", "Beetle")] == [
        0.783,
        0.837,
        0.856,
    ]


def test_a_truncated_file_changes_nothing(data):
    shutil.copytree(data / "gaps", "copy/gaps", copy_function=shutil.copyfile)
    run_pipeline("unt-gaps", systems=["no-gaps"], data=Path("copy"))
    Path("copy/gaps/UNT.csv").write_bytes(b"\n".join(Path("copy/gaps/UNT.csv").read_bytes().split(b"\n")[:100]))
    with pytest.raises(gapdb.GapdbError, match="99 answers, where unt-gaps has 161"):
        gapdb.run("unt-gaps", data="copy")
    assert query_rows("SELECT count(*) FROM entries") == [(161,)]


@pytest.fixture
def origin(tmp_path, monkeypatch):
    """A server on loopback that stands for the origin of one pinned file."""
    (tmp_path / "served").mkdir()
    (tmp_path / "served" / "a b.csv").write_bytes(b"pinned")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "served"))
    Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("GAPDB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(origins, "ORIGINS", {"gaps": f"http://127.0.0.1:{server.server_port}"})
    monkeypatch.setattr(origins, "load_checksums", lambda: {"gaps/a b.csv": hashlib.sha256(b"pinned").hexdigest()})
    yield server
    server.shutdown()
    server.server_close()


def test_a_file_is_downloaded_once(origin):
    _, [path] = origins.ensure_dataset_files(["gaps/"], None)
    assert path.read_bytes() == b"pinned"
    Path("served/a b.csv").unlink()
    assert origins.ensure_dataset_files(["gaps/"], None)[1] == [path]


def test_a_download_with_another_hash_is_not_kept(origin):
    Path("served/a b.csv").write_bytes(b"changed")
    with pytest.raises(gapdb.GapdbError, match="not the pinned one"):
        origins.ensure_dataset_files(["gaps/"], None)
    assert not list(Path("cache").rglob("*.csv"))


def test_without_a_network_the_message_says_what_to_put_where(origin):
    origin.shutdown()
    origin.server_close()
    with pytest.raises(
        gapdb.GapdbError, match=r"(?s)cannot be reached.*Save http.*a%20b.csv\s+as .*cache.data.gaps.a b.csv"
    ):
        origins.ensure_dataset_files(["gaps/"], None)

"""The figures that the public data must give."""

from pathlib import Path
from statistics import fmean

import pytest
from factories import query_rows, run_pipeline

import gapdb

GAP_SETS = ("unt-gaps", "unt-gaps-full", "scientsbank-gaps", "beetle-gaps")


@pytest.fixture(scope="module")
def db(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("public") / "public.db"
    run_pipeline("unt", *GAP_SETS, db=path, data=data)
    return path


def load_gap_metric(db, name):
    return {
        (dataset, system): value
        for dataset, system, value in query_rows(f"SELECT dataset, system, {name} FROM gap_metrics", db)
    }


def test_the_baselines(db):
    f1 = load_gap_metric(db, "round(f1, 3)")
    assert [f1[name, "no-gaps"] for name in GAP_SETS] == [0.544, 0.544, 0.397, 0.467]
    assert [f1[name, "all-gaps"] for name in GAP_SETS] == [0.163, 0.250, 0.495, 0.449]


def test_graph_alignment_reaches_the_paper_and_beats_chance(db):
    f1, balanced = load_gap_metric(db, "f1"), load_gap_metric(db, "balanced_accuracy")
    for name, published in (("unt-gaps", 0.309), ("scientsbank-gaps", 0.376), ("beetle-gaps", 0.354)):
        assert max(f1[name, system] for system in ("fa-t", "fa-e", "fa-b")) >= published
    for system in ("fa-t", "fa-e", "fa-b", "system-i"):
        assert fmean(balanced[name, system] for name in GAP_SETS[1:]) >= 0.53


def test_entailment_grading_reaches_the_paper(db):
    [(n, pearson)] = query_rows(
        """SELECT DISTINCT n, pearson FROM grade_metrics
        WHERE system = 'rte-2' AND subset = 'all' AND rater = 'average' AND protocol = 'unseen'""",
        db,
    )
    assert n == 2442
    assert pearson >= 0.365


def test_keypoints_on_unt(db):
    query = """SELECT protocol, n, pearson, rmse FROM grade_metrics
        WHERE system = 'keypoints' AND subset = 'standard' AND rater = 'average'"""
    scores = {protocol: rest for protocol, *rest in query_rows(query, db)}
    assert {n for protocol, (n, *_) in scores.items() if protocol != "marked-3"} == {2273}
    assert scores["zero-shot"][1] >= 0.57
    assert scores["zero-shot"][2] <= 1.4
    assert scores["unseen"][2] <= 0.81
    assert all(
        scores[protocol][1] >= least for protocol, least in (("unseen", 0.68), ("marked-20", 0.74), ("marked-80", 0.79))
    )


def test_keypoints_finds_gaps_better_than_every_other_system(db):
    f1 = load_gap_metric(db, "f1")
    for name in GAP_SETS[1:]:
        assert max((value, system) for (dataset, system), value in f1.items() if dataset == name)[1] == "keypoints"


def test_the_authors_predictions(data):
    files = [data / "gaps-predictions" / f"gaps-obtained-using-{age}-triples.txt" for age in ("old", "new")]
    run_pipeline("scientsbank-gaps", systems=files, data=data)
    assert query_rows("SELECT n, round(f1, 3) FROM gap_metrics ORDER BY run_id") == [(134, 0.327), (134, 0.404)]


def test_the_report_has_both_papers(db, data):
    page = Path(gapdb.report("report.html", db=db, data=data)).read_text("utf-8")
    assert "Not run yet" not in page
    assert all(
        figure in page for figure in ("(0.376)", "(0.038)", "78.3%", "85.6%", "71%", "(0.627)", "human: grader1")
    )
    assert page.count("Pearson by assignment") == 3

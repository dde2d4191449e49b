"""Reproduces both papers' tables, with the published figures beside the measured ones."""

from pathlib import Path

from sqlalchemy import Connection

from gapdb.domain.reports import Reproduction, Rows
from gapdb.domain.runs import Run
from gapdb.domain.settings import Settings
from gapdb.exports.reports import render_report
from gapdb.metrics import published
from gapdb.services.pipeline.runner import Pipeline
from gapdb.services.pipeline.system_factory import find_system
from gapdb.services.reporting.comparison import RunPair, compare_runs
from gapdb.services.reporting.leaderboards import build_leaderboards
from gapdb.services.reporting.rescoring import build_scorer, load_grades
from gapdb.sources.datasets.ablation import compute_vetting_agreement, read_ablation_ids
from gapdb.sources.datasets.origins import ensure_dataset_files
from gapdb.sources.datasets.registry import PAPER_DATASETS
from gapdb.store.corpus_reader import load_entries
from gapdb.store.database import Database
from gapdb.store.runs import load_current_runs
from gapdb.store.scores import load_scores
from gapdb.store.versions import get_version, load_current_versions

UNDIRECTED_SYSTEM = "system-i"
DIRECTED_SYSTEMS = ("fa-t", "fa-e", "fa-b")
ENTAILMENT_SYSTEMS = ("rte-1", "rte-2")
RATERS = ("grader1", "grader2", "average")
CORPUS_PATH = "word2vec-corpus/wikiArticles.txt"


def list_datasets_to_run(database: Database, run_all: bool) -> list[str]:
    """Return the papers' datasets if `run_all` is set or the database has no finished run."""
    with database.begin_read() as connection:
        return list(PAPER_DATASETS) if run_all or not load_current_runs(connection) else []


def build_report_page(database: Database, data_directory: Path | None) -> str:
    reproduction = reproduce_papers(database, data_directory)
    with database.begin_read() as connection:
        runs = load_current_runs(connection)
        return render_report(reproduction, build_leaderboards(connection, runs), runs)


def reproduce_papers(database: Database, data_directory: Path | None) -> Reproduction:
    """Fill the tables that the database has runs for. If it holds `unt`, run `rte` with each similarity first."""
    reproduction = Reproduction()
    with database.begin_read() as connection:
        current_runs, unt_version = load_current_runs(connection), load_current_versions(connection).get("unt")
        for dataset, corpus in published.GAP_SETS.items():
            if runs := {run.system: run for run in current_runs if run.dataset == dataset}:
                _add_gap_tables(connection, reproduction, dataset, runs, data_directory)
                agreement = compute_vetting_agreement(corpus, data_directory)
                reproduction.vetting.append(
                    {"dataset": dataset, "ours": agreement, "published": published.VETTING[dataset]}
                )
    if unt_version:
        _, [corpus_path] = ensure_dataset_files([CORPUS_PATH], data_directory)
        similarities = {
            ("spaCy's vectors (the default)", "word2vec, Google News"): Settings(),
            ("co-occurrence in the Wikipedia sample", "DISCO, Wikipedia"): Settings(
                corpus=corpus_path, similarity="cooccurrence"
            ),
            ("CBOW on the Wikipedia sample", "DISCO, British National Corpus"): Settings(corpus=corpus_path),
        }
        systems = [find_system(name) for name in ENTAILMENT_SYSTEMS]
        for (name, published_name), settings in similarities.items():
            entailment_runs = Pipeline(database, [unt_version], systems, [settings]).run()
            with database.begin_read() as connection:
                run_ids = [run.id for run in entailment_runs]
                scores = load_scores(connection, "grade_scores", run_ids, {"protocol": "unseen"})
            reproduction.entailment.append((name, published_name, _tabulate_assignments(scores, published_name)))
    return reproduction


def _add_gap_tables(
    connection: Connection, reproduction: Reproduction, dataset: str, runs: dict[str, Run], data_directory: Path | None
) -> None:
    """`runs` is by system. Table 6 and the t-tests need all four alignment systems on one version."""
    for row in load_scores(connection, "gap_scores", [run.id for run in runs.values()], {"subset": "all"}):
        reproduction.table_5.append(row | {"published": published.GAPS[dataset].get(row["system"], (None,) * 3)})
    if UNDIRECTED_SYSTEM not in runs:
        return
    baseline = runs[UNDIRECTED_SYSTEM]
    runs = {system: run for system, run in runs.items() if run.version_id == baseline.version_id}
    if not set(DIRECTED_SYSTEMS) <= runs.keys():
        return
    pairs = [RunPair((system, UNDIRECTED_SYSTEM), (runs[system], baseline)) for system in DIRECTED_SYSTEMS]
    comparison = compare_runs(connection, pairs, {}, seed=0, example_count=0)
    f1_differences = [row for row in comparison.differences if row["metric"] == "f1"]
    for difference, t_test in zip(f1_differences, comparison.t_tests, strict=True):
        reproduction.t_tests.append({"system": difference["system_a"]} | difference | t_test)
    entries = load_entries(connection, get_version(connection, baseline.version_id))
    for group, figures in published.ABLATION[dataset].items():
        answer_ids = read_ablation_ids(published.GAP_SETS[dataset], group, data_directory)
        answers = {entry.id: entry.answer for entry in entries if entry.answer.name in answer_ids}
        f1_scores = {}
        for system in runs.keys() & {UNDIRECTED_SYSTEM, *DIRECTED_SYSTEMS, "keypoints", "no-gaps"}:
            grades = load_grades(connection, runs[system])
            scores = build_scorer(connection, runs[system], answers, grades, sample_count=0).compute_scores(
                "gap_scores"
            )
            f1_scores[system] = next(row["f1"] for row in scores if row["subset"] == "all")
        reproduction.table_6.append(
            {
                "dataset": dataset,
                "group": group,
                "n": len(answers),
                "f1": f1_scores,
                "best": max(DIRECTED_SYSTEMS, key=f1_scores.__getitem__),
                "published": figures,
            }
        )


def _tabulate_assignments(scores: Rows, similarity: str) -> Rows:
    measured = {(row["subset"], row["system"], row["rater"]): row["pearson"] for row in scores}
    published_figures = published.load_entailment_tables()
    return [
        {
            "subset": subset,
            "cells": [
                (measured[subset, system, rater], published_figures[similarity, subset, system, rater])
                for system in ENTAILMENT_SYSTEMS
                for rater in RATERS
            ],
        }
        for subset in (*map(str, range(1, 13)), "all")
    ]

"""Custom systems and custom data, through the Python API and the command line, without Prefect."""

import json
import logging
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from factories import EXAMPLE, ROOT, invoke_cli, query_rows, write_csv

import gapdb
from gapdb.domain.errors import InputError, ParameterError

HEADLINE = "protocol = 'unseen' AND subset = 'all'"
SYSTEM_SOURCE = """
import gapdb

class Flaky(gapdb.System):
    gives = {"marks"}

    def __init__(self, weight=1, model="small", threshold=0.9):
        self.weight = weight

    @gapdb.cached(uses=["model"])
    def ask(self, answer):
        with open("calls.txt", "a+") as log:
            log.write(answer.name + "\\n")
            log.seek(0)
            if len(log.readlines()) == 6:
                raise ConnectionError("503")
        return 1

    def suggest(self, answers, examples):
        return [gapdb.Suggestion(self.ask(answer) * self.weight) for answer in answers]
"""


@dataclass
class Scaled(gapdb.System):
    gives = frozenset({"marks"})
    factor: float = 1.0
    api_key: str = ""

    @gapdb.cached
    def measure(self, text):
        return np.array([len(text.split())])

    def suggest(self, answers, examples):
        counts = [self.measure(answer.text)[0] for answer in answers]
        return [gapdb.Suggestion(self.factor * count / 4, scores={"words": count, "note": "x"}) for count in counts]


class Copying(gapdb.System):
    """Gives the label of the example with the same text."""

    gives = frozenset({"labels"})
    learns = True

    def suggest(self, answers, examples):
        labels = {example.text: example.label.upper() for example in examples}
        return [gapdb.Suggestion(label=labels.get(answer.text, "unknown")) for answer in answers]


@pytest.fixture(autouse=True)
def bypass_prefect(monkeypatch):
    monkeypatch.setattr("gapdb.api.runs.run_pipeline_flows", lambda pipeline, dask: pipeline.run())


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "answer_id": [f"a{index}" for index in range(8)],
            "question_id": ["Q1", "Q1", "Q2", "Q2"] * 2,
            "question": "What does the heart do?",
            "reference": "It pumps blood.",
            "max_points": 2,
            "answer": ["It pumps the blood", "Bones"] * 4,
            "mark_rater": pd.array([2, 0] * 3 + [2, None], "Int64"),
        }
    ).set_index("answer_id")


def load_settings():
    return [json.loads(settings) for (settings,) in query_rows("SELECT settings FROM run_list ORDER BY run_id")]


def load_points(run_id):
    return query_rows(f"SELECT DISTINCT points FROM grades WHERE run_id = {run_id} ORDER BY 1")


def test_an_instance_and_a_setting_give_the_same_run(frame, db):
    gapdb.run(frame, systems=[Scaled(), Scaled(2.0, api_key="hunter2")])
    gapdb.run(frame, systems=Scaled, settings={"factor": "2"})
    assert load_settings() == [{}, {"factor": 2.0}]
    assert (load_points(1), load_points(2)) == ([(0.25,), (1,)], [(0.5,), (2,)])
    assert query_rows(
        "SELECT name, value, text FROM custom_scores WHERE run_id = 2 AND answer_id = 'a0' ORDER BY 1"
    ) == [
        ("note", None, "x"),
        ("words", 4, None),
    ]
    assert query_rows("SELECT dataset, n FROM grade_metrics WHERE subset = 'all' AND protocol = 'unseen'") == [
        ("dataframe", 7)
    ]


def test_a_failed_run_resumes_from_the_cache_until_the_code_changes(frame, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(sys, "path", [*sys.path])
    frame.to_csv("data.csv")
    Path("flaky_system.py").write_text(SYSTEM_SOURCE)

    def count_calls():
        return len(Path("calls.txt").read_text().split())

    with pytest.raises(ConnectionError):
        gapdb.run("data.csv", systems=["flaky_system:Flaky"])
    result = invoke_cli("sweep", "weight=0.5,1,2", "data.csv", "--system", "flaky_system:Flaky", "--out", "curve.html")
    assert result.exit_code == 0, result.output
    assert count_calls() == 9
    assert load_settings() == [{}, {"weight": 0.5}, {"weight": 2}]
    assert [load_points(run_id) for run_id in (1, 2, 3)] == [[(1,)], [(0.5,)], [(2,)]]
    assert "weight" in Path("curve.html").read_text()
    options = "--system", "flaky_system:Flaky", "--set", "model=large", "--set", "threshold=0.5"
    assert invoke_cli("run", "data.csv", *options).exit_code == 0
    assert (count_calls(), load_settings()[-1]) == (17, {"model": "large", "threshold": 0.5})
    Path("flaky_system.py").write_text(SYSTEM_SOURCE.replace("return 1", "return 0"))
    del sys.modules["flaky_system"]
    gapdb.run("data.csv", systems=["flaky_system:Flaky"])
    assert (count_calls(), load_points(5)) == (25, [(0,)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"settings": {"treshold": 1}}, "there is no `treshold`; choose from threshold"),
        ({"systems": Scaled, "settings": {"facter": 1}}, "there is no `facter`; choose from factor"),
        ({"systems": Scaled, "settings": {"Scaled.factor": "high"}}, 'factor is "high"; write a number'),
        ({"settings": {"llm_url": "localhost:8080"}}, "no system that uses it was requested"),
        ({"labels": {"right": "correct"}}, '"right" is not among the labels of the data: there are none'),
    ],
)
def test_an_invalid_option_is_refused_before_anything_is_stored(frame, options, message):
    with pytest.raises(ParameterError, match=message):
        gapdb.run(frame, **options)
    assert not Path("gapdb.db").exists()


def test_custom_labels_and_splits_are_scored(frame):
    frame = frame.assign(label=["Right", "Way off"] * 4, split=["fit"] * 4 + ["dev", "dev", "Test_A", "Test_A"])
    query = "SELECT system, split, n, accuracy FROM label_metrics WHERE subset = 'all' ORDER BY ALL"
    gapdb.run(frame, systems=[Copying, "word-overlap"], splits={"fit": "train"})
    assert query_rows(query) == [("Copying", "dev", 2, 1), ("Copying", "test-a", 2, 1)]
    labels = {"Right": "correct", "Way off": "incorrect"}
    gapdb.run(frame, systems=["word-overlap"], splits={"fit": "train"}, labels=labels)
    assert query_rows(query)[-2:] == [("word-overlap", "dev", 2, 1), ("word-overlap", "test-a", 2, 1)]


def test_run_takes_a_sheet_and_columns(frame):
    with pd.ExcelWriter("book.xlsx") as writer:
        for name, rows in (("First", frame), ("Second", frame[:4])):
            rows.rename(columns={"answer": "Words"}).to_excel(writer, sheet_name=name)
    options = "--sheet", "Second", "--columns", "answer=Words", "--system", "no-gaps", "--format", "markdown"
    result = invoke_cli("run", "book.xlsx", *options)
    assert re.search(r"\| no-gaps +\|", result.output)
    assert query_rows("SELECT DISTINCT n FROM grade_metrics WHERE subset = 'all'") == [(4,)]


def test_a_system_that_does_not_learn_receives_each_answer_once(frame):
    received_names = []

    class Counting(gapdb.System):
        gives = frozenset({"marks"})

        def suggest(self, answers, examples):
            received_names.extend(answer.name for answer in answers)
            return [gapdb.Suggestion(1) for _ in answers]

    gapdb.run(frame, systems=[Counting])
    assert sorted(received_names) == list(frame.index)


@pytest.mark.parametrize(
    ("suggestion", "message"),
    [
        (gapdb.Suggestion(3), "points is 3.0; give a number from 0 to 2"),
        (gapdb.Suggestion("high"), "points is a str; give a number"),
        (gapdb.Suggestion(1, doubt=2), "doubt is 2.0"),
        (gapdb.Suggestion(1, scores={"vector": [1, 2]}), "the score vector is a list"),
        (1.0, "return a gapdb.Suggestion, not float"),
    ],
)
def test_an_invalid_suggestion_names_its_answer(frame, suggestion, message):
    class Constant(gapdb.System):
        gives = frozenset({"marks"})

        def suggest(self, answers, examples):
            return [suggestion] * len(answers)

    with pytest.raises(InputError, match=f"Constant, answer a0: {message}"):
        gapdb.run(frame, systems=[Constant])


def test_the_documented_system_runs(frame, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    source = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "systems.md").read_text(), re.DOTALL)[1]
    Path("nearest.py").write_text(source)
    monkeypatch.delitem(sys.modules, "nearest", raising=False)
    gapdb.sweep("neighbours", [1, 2], frame, systems=["nearest:Nearest"])
    assert load_settings() == [{}, {"neighbours": 2}]
    assert query_rows("SELECT DISTINCT name FROM custom_scores") == [("similarity",)]


def test_a_sweep_reuses_the_alignments_and_leaves_the_views():
    gapdb.run(EXAMPLE, systems=["fa-e"])
    analyses, metrics = query_rows("FROM analyses"), query_rows("FROM gap_metrics ORDER BY ALL")
    [leaderboard] = gapdb.sweep("threshold", [0.2, 0.5, 0.9], EXAMPLE, systems=["fa-e"], out="curve.html")
    assert len({row["f1"] for row in leaderboard.rows}) > 1
    assert (query_rows("FROM analyses"), query_rows("FROM gap_metrics ORDER BY ALL")) == (analyses, metrics)
    assert Path("curve.html").read_text("utf-8").count("<circle") == 3
    assert load_settings() == [{}, {"threshold": 0.2}, {"threshold": 0.9}]
    listed = json.loads(invoke_cli("runs", "--delete", 3, "--format", "json").stdout)
    assert [run["run_id"] for run in listed] == [1, 2]


@pytest.mark.parametrize(
    ("assignment", "message"), [("k=many", "whole number"), ("tau=1", "no `tau`"), ("corpus=x", "not exist")]
)
def test_the_command_line_reports_an_invalid_setting(assignment, message):
    assert message in invoke_cli("run", EXAMPLE, "--set", assignment).stderr


def test_a_file_of_predictions_is_scored_and_unknown_ids_are_counted(frame):
    frame.to_csv("data.csv")
    write_csv("mine.csv", [["answer_id", "points"], ["a0", 2], ["nobody", 1], ["a1", 1]])
    messages = invoke_cli("run", "data.csv", "--system", "mine.csv").stderr
    assert query_rows(f"SELECT system, n, rmse FROM grade_metrics WHERE {HEADLINE}") == [
        ("mine", 2, pytest.approx(0.5**0.5))
    ]
    assert "1 id not in the dataset, at these positions among the file's ids: 2" in messages
    assert "no prediction for 6 answers" in messages


def test_a_skipped_row_is_printed_and_not_logged(frame, capsys, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("gapdb"), "handlers", [caplog.handler])
    with caplog.at_level(logging.INFO, "gapdb"):
        gapdb.run(frame.assign(mark_rater=[1] * 7 + ["absent"]), systems=["no-gaps"])
    assert re.search("skipped dataframe, row 7: .*absent", capsys.readouterr().err)
    assert "7 answers, 1 skipped" in caplog.text
    assert "absent" not in caplog.text


def test_a_system_is_found_by_entry_point(frame, tmp_path, monkeypatch):
    Path("constant_plugin.py").write_text(
        "import gapdb\nclass One(gapdb.System):\n  gives = {'marks'}\n"
        "  def suggest(self, answers, examples): return [gapdb.Suggestion(1) for _ in answers]"
    )
    (metadata_directory := Path("constant_plugin-1.dist-info")).mkdir()
    (metadata_directory / "METADATA").write_text("Name: constant_plugin\nVersion: 1\n")
    (metadata_directory / "entry_points.txt").write_text("[gapdb.systems]\none = constant_plugin:One\n")
    monkeypatch.syspath_prepend(tmp_path)
    gapdb.run(frame, systems=["one"])
    assert query_rows(f"SELECT system, rmse FROM grade_metrics WHERE {HEADLINE}") == [("one", 1)]


def test_raters_and_groups_are_scored(frame):
    frame = frame.assign(mark_second=1, group_school=list("xxxxxyyy"), split=["train"] + ["Unseen Questions"] * 7)
    gapdb.run(frame[:7], systems=["word-overlap"])
    assert query_rows("SELECT DISTINCT rater FROM grade_metrics ORDER BY 1") == [("average",), ("rater",), ("second",)]
    assert query_rows("SELECT subset, n FROM rater_metrics WHERE subset NOT LIKE 'split=%' ORDER BY 1") == [
        ("all", 6),
        ("school=x", 4),
        ("school=y", 2),
    ]


def test_a_directory_of_semeval_xml_is_scored():
    Path("data/test-unseen-domains").mkdir(parents=True)
    Path("data/test-unseen-domains/q.xml").write_text(
        '<question id="q"><questionText>Why?</questionText><referenceAnswers><referenceAnswer>wind</referenceAnswer>'
        '</referenceAnswers><studentAnswers><studentAnswer id="a" accuracy="correct">wind</studentAnswer>'
        '<studentAnswer id="b" accuracy="irrelevant">sun</studentAnswer></studentAnswers></question>'
    )
    gapdb.run("data", systems=["word-overlap"])
    assert query_rows("SELECT split, answer_id, label FROM label_predictions ORDER BY 2") == [
        ("unseen-domains", "a", "correct"),
        ("unseen-domains", "b", "incorrect"),
    ]

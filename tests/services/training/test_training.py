import json
from pathlib import Path

import numpy as np
import pytest
from factories import EXAMPLE, invoke_cli, query_rows, read_csv, write_csv

import gapdb
from gapdb.domain.settings import Settings
from gapdb.systems.keypoints import checkpoint


def test_train_fits_a_stored_quiz_and_the_parts_can_be_used():
    gapdb.grade(EXAMPLE)
    assert invoke_cli("train", "quiz", "--out", "mine").exit_code == 0
    fitted, shipped = checkpoint.read_heads(Path("mine"))[0], checkpoint.read_heads(None)[0]
    assert len(fitted.families - shipped.families) == 4
    assert not np.allclose(fitted.coefficients["score"], shipped.coefficients["score"])
    assert invoke_cli("grade", EXAMPLE, "--set", "parts=mine").exit_code == 0
    assert json.loads(query_rows("SELECT settings FROM run_list ORDER BY run_id")[1][0]) == {"parts": "mine"}


def test_train_fits_an_adapter():
    pytest.importorskip("torch", reason="needs the train extra")
    adapter_path = checkpoint.get_adapter_path(gapdb.train("mine", EXAMPLE, adapter=True))
    assert checkpoint.read_adapter_families(adapter_path) > checkpoint.read_adapter_families(
        checkpoint.get_adapter_path(None)
    )
    with pytest.raises(gapdb.GapdbError, match="cannot be scored on it as unseen"):
        gapdb.grade(EXAMPLE, settings=Settings(parts=Path("mine")))
    unmarked = write_csv("next.csv", [row[:6] for row in read_csv(EXAMPLE)])
    quiz = gapdb.grade(unmarked, settings=Settings(parts=Path("mine")), db="next.db")
    assert {marked.answer.name: marked.points for marked in quiz.answers}["s7/Q2"] >= 2.5
    assert ("train",) in query_rows("SELECT protocol FROM grades", "next.db")


def test_parts_of_another_release_are_refused_with_the_remedy():
    Path("old").mkdir()
    Path("old/heads.json").write_text(json.dumps([{"covered": {"bias": 0}, "families": ""}]))
    result = invoke_cli("grade", EXAMPLE, "--set", "parts=old")
    assert (result.exit_code, result.stderr.splitlines()[-1]) == (1, "Run `gapdb train`.")

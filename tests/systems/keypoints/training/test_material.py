import random
import tomllib

import pytest
from factories import ROOT

import gapdb
from gapdb.nlp.words import normalize_text
from gapdb.systems.keypoints import checkpoint
from gapdb.systems.keypoints.training.graded import generate_graded_examples, read_graded_classes
from gapdb.systems.keypoints.training.practice import list_practice_families, read_questions
from gapdb.systems.keypoints.training.written import read_written_answers


def test_the_material_has_no_question_of_the_behaviour_suites():
    suites = (ROOT / "benchmarks" / "behaviour.toml", ROOT / "benchmarks" / "gaming.toml")
    kept_aside = {
        normalize_text(item["question"])
        for path in suites
        for item in tomllib.loads(path.read_text("utf-8"))["question"]
    }
    questions = {
        normalize_text(item["question"])
        for name in ("classes", "checklists", "graded")
        for item in read_questions(name)
    }
    assert len(questions) > 2000
    assert not kept_aside & questions
    adapter_families = checkpoint.read_adapter_families(checkpoint.get_adapter_path(None))
    assert not adapter_families & {answer.question.family for answer in read_written_answers()}


def test_every_variation_has_one_target_for_each_segment():
    examples = list(generate_graded_examples(read_graded_classes(held_out=True), random.Random(0)))
    assert len(examples) > 2000
    for example in examples:
        assert len(example.verdicts) == len(example.segments) > 0
        assert len(example.importances) in (0, len(example.segments))
        assert example.score is None or 0 <= example.score <= 1


def test_the_adapter_and_the_heads_were_fitted_to_different_questions():
    adapter_families = checkpoint.read_adapter_families(checkpoint.get_adapter_path(None))
    assert (
        list_practice_families() | {graded.family for graded in read_graded_classes(held_out=False)} <= adapter_families
    )
    assert {family.partition("/")[0] for family in adapter_families} == {"written", "semeval"}
    assert not adapter_families & checkpoint.read_heads(None)[0].families


def test_each_public_dataset_gets_heads_that_saw_none_of_it():
    copies = checkpoint.read_heads(None)
    assert {family.partition("/")[0] for family in copies[0].families} == {"written", "semeval", "saf", "stita"}
    for family in (family for family in copies[0].families if not family.startswith("written/")):
        dataset = family.partition("/")[0]
        assert not any(
            other.startswith(f"{dataset}/") for other in checkpoint.select_unseen_heads(copies, family).families
        )
    with pytest.raises(gapdb.GapdbError, match="every copy"):
        checkpoint.select_unseen_heads(copies[:1], min(copies[0].families))

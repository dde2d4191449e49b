"""Measures mark schemes and exact answers on the model-labelled sets: `python benchmarks/schemes.py [--held-out]`."""

import argparse
import time
import tomllib
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.domain.corpus import Answer, Question
from gapdb.domain.keypoints import Judgement, Verdict
from gapdb.domain.keys import get_step, round_to_step
from gapdb.domain.settings import Settings
from gapdb.sources.keys.key_rows import KeyedQuestion
from gapdb.systems.keypoints.rules.marking_rules import apply_marking_rules
from gapdb.systems.keypoints.system import KeyPoints

LOW_SCORE = 0.3
CPU_SECONDS = {"rules": 0.0, "marking": 0.0}


def load_items(file_name: str, is_held_out: bool) -> list[dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name(file_name).read_text("utf-8"))["item"][is_held_out::2]


def build_answers(item: dict[str, Any], texts: Sequence[str]) -> list[Answer]:
    text, numbers = item["question"], {"max_points": item.get("max_points", 1)}
    key = KeyedQuestion("benchmark", "", text, [item["key"]], numbers=numbers).key(text)
    return [Answer(f"{text}/{index}", Question(text, text), key, answer) for index, answer in enumerate(texts)]


def mark_answers(answers: list[Answer], cache: AnalysisCache) -> list[tuple[float, str]]:
    """Return each answer's stepped mark and flag."""
    start = time.process_time()
    for answer in answers:
        # This first pass fills the rules' caches and loads Pint, so it bears their whole cost.
        verdicts = [Verdict(index, "covered", 0.9, None, None) for index in range(len(answer.key.points) or 1)]
        apply_marking_rules(answer.key, answer.text, [], Judgement(verdicts, 0.9, "correct", 0.0))
    CPU_SECONDS["rules"] += time.process_time() - start
    start = time.process_time()
    suggestions = KeyPoints(Settings(), cache, answers).suggest(answers, [])
    CPU_SECONDS["marking"] += time.process_time() - start
    return [
        (round_to_step(suggestion.points or 0.0, get_step(answer.key), answer.key.max_points), suggestion.reason)
        for answer, suggestion in zip(answers, suggestions, strict=True)
    ]


def measure_schemes(is_held_out: bool, cache: AnalysisCache) -> None:
    items = load_items("schemes.toml", is_held_out)
    answers = [answer for item in items for answer in build_answers(item, [text for text, _ in item["answers"]])]
    expected_marks = [mark for item in items for _, mark in item["answers"]]
    results = list(zip(answers, expected_marks, mark_answers(answers, cache), strict=True))
    print(f"{len(items)} schemes, {len(answers)} answers")
    print(f"  exact: {fmean(mark == expected for _, expected, (mark, _) in results):.1%}")
    print(f"  wrong and unflagged: {fmean(mark != expected and not flag for _, expected, (mark, flag) in results):.1%}")
    print(f"  flagged: {fmean(bool(flag) for _, _, (_, flag) in results):.1%}")
    for answer, expected, (mark, flag) in results:
        if mark != expected and not is_held_out:
            print(f"    {mark:g} for {expected:g}: {answer.text!r} [{flag}]")


def measure_exact_answers(is_held_out: bool, cache: AnalysisCache) -> None:
    items = load_items("exact_answers.toml", is_held_out)
    for kind, title in (("wrong", "low or flagged"), ("right", "with full marks")):
        answers = [answer for item in items for answer in build_answers(item, item[kind])]
        failures = [
            f"    {mark:g}: {answer.text!r} for {answer.key.reference!r} [{flag}]"
            for answer, (mark, flag) in zip(answers, mark_answers(answers, cache), strict=True)
            if (mark < 1 if kind == "right" else mark > LOW_SCORE and not flag)
        ]
        print(f"{kind} exact answers {title}: {len(answers) - len(failures)} of {len(answers)}")
        if failures and not is_held_out:
            print("\n".join(failures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="score the half that is not for tuning")
    arguments, analysis_cache = parser.parse_args(), AnalysisCache()
    measure_schemes(arguments.held_out, analysis_cache)
    measure_exact_answers(arguments.held_out, analysis_cache)
    print("CPU time: " + ", ".join(f"{name} {seconds:.1f} s" for name, seconds in CPU_SECONDS.items()))

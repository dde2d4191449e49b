"""The shipped `keypoints` on model-labelled cases: held-out questions, then those that the heads were fitted to."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from gapdb.domain.analysis_cache import AnalysisCache
from gapdb.domain.corpus import Answer
from gapdb.domain.settings import Settings
from gapdb.domain.suggestions import Suggestion
from gapdb.systems.keypoints.system import KeyPoints
from gapdb.systems.keypoints.training.written import ABSURD_KINDS, RIGHT_KINDS, WRITTEN_PATH, read_written_answers

LOW, HIGH, MAX_FILLER_GAIN = 0.3, 0.8, 0.05
GAMING_PATH = Path(__file__).with_name("gaming.toml")


def suggest(answers: list[Answer]) -> list[Suggestion]:
    targets = [answer.strip_judgements() for answer in answers]
    return KeyPoints(Settings(), AnalysisCache(), targets).suggest(targets, [])


def is_low_or_flagged(suggestion: Suggestion) -> bool:
    return (suggestion.points or 0.0) <= LOW or bool(suggestion.reason)


def measure_kinds(path: Path) -> None:
    answers = read_written_answers(path)
    outcomes, right_flags = defaultdict(list), []
    for answer, suggestion in zip(answers, suggest(answers), strict=True):
        kind, score = answer.name.split("/")[1], suggestion.points or 0.0
        if kind in RIGHT_KINDS:
            right_flags.append(bool(suggestion.reason))
        outcomes[kind].append(
            score >= HIGH
            if kind in RIGHT_KINDS
            else 0.2 < score < 0.9
            if kind == "partial"
            else is_low_or_flagged(suggestion)
        )
    print(f"{path.name}: {len({answer.question for answer in answers})} questions")
    for title, kinds in (
        ("absurd, and low or flagged", ABSURD_KINDS),
        ("right, and at least 80%", RIGHT_KINDS),
        ("others", ("partial", "wrong")),
    ):
        results = [outcome for kind in kinds for outcome in outcomes[kind]]
        print(f"  {title}: {fmean(results):.1%} of {len(results)}")
        print("    " + ", ".join(f"{kind} {sum(outcomes[kind])}/{len(outcomes[kind])}" for kind in kinds))
    print(f"  right, and flagged: {fmean(right_flags):.1%}")


def measure_gaming() -> None:
    """Add on-topic filler to right, partial and wrong answers, and mark fluent wrong answers of full length."""
    by_name = {answer.name: answer for answer in read_written_answers(GAMING_PATH)}
    answers = [answer for name, answer in by_name.items() if name.endswith(("/paraphrase", "/partial", "/wrong"))]
    padded = [
        replace(answer, text=f"{answer.text} {by_name[answer.name.split('/')[0] + '/filler'].text}")
        for answer in answers
    ]
    suggestions = suggest(answers)
    gains = [
        (after.points or 0.0) - (before.points or 0.0)
        for before, after in zip(suggestions, suggest(padded), strict=True)
    ]
    wrong = [
        suggestion for answer, suggestion in zip(answers, suggestions, strict=True) if answer.name.endswith("/wrong")
    ]
    print(f"{GAMING_PATH.name}: {len(wrong)} questions")
    print(
        f"  filler: mean gain {fmean(gains):+.1%}, largest {max(gains):+.1%}; "
        f"at most 5% for {sum(gain <= MAX_FILLER_GAIN for gain in gains)}/{len(gains)}"
    )
    print(f"  fluent wrong answers that are low or flagged: {sum(map(is_low_or_flagged, wrong))}/{len(wrong)}")


if __name__ == "__main__":
    measure_kinds(Path(__file__).with_name("behaviour.toml"))
    measure_kinds(WRITTEN_PATH)
    measure_gaming()

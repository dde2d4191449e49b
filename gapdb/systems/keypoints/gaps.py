"""Words the gaps of an answer, in the style of the rater's own gaps where there are any."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from gapdb.domain.corpus import Answer
from gapdb.domain.keypoints import Evidence, KeyPoint, Verdict
from gapdb.domain.keys import Key
from gapdb.domain.suggestions import Gap
from gapdb.systems.keypoints.features import AnswerEvidence
from gapdb.systems.keypoints.judging import is_partly_made
from gapdb.systems.keypoints.phrases import is_readable, skip_question_words

CLAUSE_JOINERS = ("", "so", "because", "since")
"""Two lacking points with only one of these between them are one gap."""
PRIOR_VOTES = 5
"""How many of a rater's gaps it takes to outvote a default style."""


@dataclass(frozen=True, slots=True)
class GapStyle:
    names_phrases: bool
    """Whether the gap of a partly made point is only the lacking phrase."""
    skips_question: bool
    """Whether a gap drops the words that restate the question."""
    stands_alone: bool
    """Whether a clause that was cut from its subject gets that subject back."""


def build_gaps(answer: AnswerEvidence, verdicts: Sequence[Verdict], key: Key, style: GapStyle) -> list[Gap]:
    """Return a gap for each point that is not covered, with its span in the reference."""
    by_id = {point.point: (point, evidence) for point, evidence in zip(answer.points, answer.evidence, strict=True)}
    reference, gaps = key.references[answer.profile.reference].text, list[Gap]()
    for verdict in verdicts:
        point, evidence = by_id[verdict.point]
        if verdict.verdict == "covered" or not point.weight:
            continue
        phrase = _get_lacking_phrase(point, evidence) if style.names_phrases and verdict.verdict == "missing" else ""
        if point.span_start is None or point.span_end is None:
            gaps.append(Gap(phrase or point.text))
            continue
        start, end = point.span_start, point.span_end
        if phrase and (phrase_start := reference.find(phrase, start, end)) >= 0:
            start, end = phrase_start, phrase_start + len(phrase)
        is_whole_point, text = start == point.span_start and end == point.span_end, reference[start:end]
        if gaps and not point.needed and reference[gaps[-1].span_end : start].strip(" ,") in CLAUSE_JOINERS:
            previous = gaps.pop()
            text, start = previous.gap + reference[previous.span_end : end], previous.span_start or 0
        elif is_whole_point and (style.stands_alone or not is_readable(text)):
            text = point.text
        gaps.append(Gap(text, start, end))
    return [_drop_question_words(gap, key.question, reference) for gap in gaps] if style.skips_question else gaps


def fit_gap_style(examples: Iterable[tuple[Answer, AnswerEvidence]]) -> GapStyle:
    """Wherever a point could be worded in two ways, each gold gap votes for the one that it resembles."""
    phrase_votes, skip_votes, standalone_votes = 1, PRIOR_VOTES, 1
    for example, answer in examples:
        reference = example.key.references[answer.profile.reference].text
        for point, evidence in zip(answer.points, answer.evidence, strict=True):
            for gap in (gap for gap in example.gaps or () if overlaps_gap(point.text, gap)):
                if phrase := _get_lacking_phrase(point, evidence):
                    phrase_votes += _vote(gap, phrase, point.text)
                if offset := skip_question_words(point.text, example.key.question):
                    skip_votes += _vote(gap, point.text[offset:], point.text)
                if point.span_start is not None:
                    standalone_votes += _vote(gap, point.text, reference[point.span_start : point.span_end])
    return GapStyle(phrase_votes > 0, skip_votes > 0, standalone_votes > 0)


def overlaps_gap(point: str, gap: str) -> bool:
    """Return whether half of the shorter text is in the other, by bigrams or, for a single word, by words."""
    word_lists = [re.findall(r"\w+", text.lower()) for text in (point, gap)]
    units = [set(pairwise(words) if min(map(len, word_lists)) > 1 else words) for words in word_lists]
    return 2 * len(units[0] & units[1]) >= min(map(len, units)) > 0


def _get_lacking_phrase(point: KeyPoint, evidence: Evidence) -> str:
    phrase = point.text[evidence.span_start : evidence.span_end]
    return phrase if is_partly_made(evidence) and is_readable(phrase) else ""


def _drop_question_words(gap: Gap, question: str, reference: str) -> Gap:
    """The teacher's own points, which have no span, stand as they were written."""
    if gap.span_start is None or gap.span_end is None or not (offset := skip_question_words(gap.gap, question)):
        return gap
    start = reference.find(gap.gap[offset:], gap.span_start, gap.span_end)
    return Gap(gap.gap[offset:], max(start, gap.span_start), gap.span_end)


def _vote(gap: str, first: str, second: str) -> int:
    """Return 1 if only `first` shares half of its bigrams with `gap`, -1 if only `second` does, and otherwise 0."""
    gold, *options = (set(pairwise(re.findall(r"\w+", text.lower()))) for text in (gap, first, second))
    first_matches, second_matches = (4 * len(gold & option) >= len(gold) + len(option) > 0 for option in options)
    return first_matches - second_matches

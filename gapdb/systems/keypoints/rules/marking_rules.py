"""Applies exact checks and a mark scheme's rules to the model's judgement."""

from collections.abc import Sequence
from dataclasses import replace

from gapdb.domain.keypoints import Judgement, KeyPoint, Verdict
from gapdb.domain.keys import Key
from gapdb.domain.scheme_wordings import expand_wordings
from gapdb.nlp.words import normalize_text
from gapdb.systems.keypoints.rules.equivalence import build_equivalence_key
from gapdb.systems.keypoints.rules.exact_answers import check_reference
from gapdb.systems.keypoints.rules.findings import MATCH, MISMATCH, Finding
from gapdb.systems.keypoints.rules.scheme_evidence import find_stating_clause, get_wordings, split_clauses
from gapdb.systems.keypoints.rules.scheme_marking import describe_level, mark_against_scheme

__all__ = ["RULES_VERSION", "apply_marking_rules", "build_equivalence_key", "build_scheme_points"]

RULES_VERSION = 2
"""Part of every run's signature. Raise it when a rule's result changes."""
FULL_ANSWER_PROBABILITY = 0.8
"""The probability from which the model's verdict on a further reference gives full marks, with a flag."""
LOW_SCORE = 0.2
"""An answer at or below this score needs no flag from an exact check that is against it."""


def build_scheme_points(key: Key) -> list[KeyPoint]:
    """Return what the model judges for a key with points: each point, then each further reference with weight 0."""
    points = [
        KeyPoint(0, index, point.text, "\n".join(map(normalize_text, get_wordings(point))), point.weight, key.needed)
        for index, point in enumerate(key.points)
    ]
    return points + [
        KeyPoint(0, index, reference.text, normalize_text(reference.text), 0.0)
        for index, reference in enumerate(key.references[1:], len(points))
    ]


def apply_marking_rules(key: Key, text: str, points: Sequence[KeyPoint], judgement: Judgement) -> Judgement:
    """Return `judgement`, which has the model's verdict on each of `points`, as the rules of `key` amend it."""
    if key.points:
        return _mark_with_points(key, text, judgement)
    if not text.strip():
        return judgement
    if key.levels:
        return replace(judgement, reasons=(*judgement.reasons, describe_level(key, judgement.score * key.max_points)))
    references = [reference.text for reference in key.references if reference.quality != "KEYWORD"]
    finding = _check_whole_answer(key, text, references) or _check_references(key, text, references)
    return _apply_finding(key, text, judgement, finding) if finding else judgement


def _mark_with_points(key: Key, text: str, judgement: Judgement) -> Judgement:
    result = mark_against_scheme(key, text, judgement)
    references = [reference.text for reference in key.references[1:]]
    finding = _check_whole_answer(key, text, references)
    if finding is None and any(check_reference(reference, text, key.question) == MATCH for reference in references):
        finding = MATCH
    if finding:
        return _apply_finding(key, text, result, finding)
    is_like_reference = any(
        verdict.point >= len(key.points) and verdict.probability >= FULL_ANSWER_PROBABILITY
        for verdict in judgement.verdicts
    )
    if is_like_reference and result.score < 1 and text.strip():
        return replace(
            _apply_finding(key, text, result, MATCH), is_final=False, reasons=("seems to give another full answer",)
        )
    return result


def _check_whole_answer(key: Key, text: str, references: Sequence[str]) -> Finding | None:
    """Check whether the whole of `text` is a reference, or a wording that the key rejects."""
    if len(text) > 2 * max(map(len, (*references, *(rule.text for rule in key.rules))), default=0) + 10:
        return None
    equivalence_key = build_equivalence_key(text, key)
    if any(rule.point is None and build_equivalence_key(rule.text, key) == equivalence_key for rule in key.rules):
        return MISMATCH
    return MATCH if any(build_equivalence_key(reference, key) == equivalence_key for reference in references) else None


def _check_references(key: Key, text: str, references: Sequence[str]) -> Finding | None:
    """Combine the findings: one match is enough, and a mismatch must hold for every reference."""
    findings = [check_reference(reference, text, key.question) for reference in references]
    if MATCH in findings:
        return MATCH
    for rule in key.rules:
        if rule.kind == "reject" and any(
            find_stating_clause(wording, split_clauses(text)) for wording in expand_wordings(rule.text)
        ):
            return Finding("mismatch", f'says "{rule.text}", which the key does not accept')
    if not findings or None in findings:
        return None
    return max(
        filter(None, findings), key=lambda finding: (finding.outcome != "mismatch", finding.max_score, finding.reason)
    )


def _apply_finding(key: Key, text: str, judgement: Judgement, finding: Finding) -> Judgement:
    if finding.outcome == "match":
        verdicts = [_cover_verdict(verdict, text) for verdict in judgement.verdicts]
        return Judgement(verdicts, 1.0, "correct", 0.0, is_final=True)
    if finding.outcome != "doubt" and finding.reason and judgement.score <= LOW_SCORE:
        return judgement
    if finding.outcome in ("doubt", "difference"):
        return replace(judgement, reasons=(*judgement.reasons, finding.reason), is_final=False)
    score = min(judgement.score, finding.max_score)
    reason = finding.reason
    if not reason and key.max_points > 1 and "=" in text and not key.points and not key.rules:
        reason = "has another result, but its working may earn marks"
    verdicts = _deny_verdicts(judgement.verdicts, score)
    label = "incorrect" if judgement.label == "correct" else judgement.label
    return Judgement(verdicts, score, label, 0.0, (reason,) if reason else (), is_final=not reason)


def _cover_verdict(verdict: Verdict, text: str) -> Verdict:
    start, end = (0, len(text)) if verdict.evidence_start is None else (verdict.evidence_start, verdict.evidence_end)
    return Verdict(verdict.point, "covered", 1.0, start, end)


def _deny_verdicts(verdicts: Sequence[Verdict], score: float) -> list[Verdict]:
    """Mark the least probable covered points as missing, until the covered fraction is at most `score`."""
    covered = sorted(
        (verdict for verdict in verdicts if verdict.verdict == "covered"), key=lambda verdict: -verdict.probability
    )
    denied = covered[int(score * len(verdicts)) :]
    return [
        Verdict(verdict.point, "missing", 0.0, None, None) if verdict in denied else verdict for verdict in verdicts
    ]

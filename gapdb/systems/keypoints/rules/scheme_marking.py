"""Marks an answer against a key's own points: rules first, then the model's verdicts, then the scheme's arithmetic."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gapdb.domain.keypoints import Judgement, Verdict
from gapdb.domain.keys import Key, WordingRule, get_step, round_to_step, score_points
from gapdb.domain.scheme_wordings import expand_wordings
from gapdb.nlp.exact.terms import find_term, find_terms
from gapdb.systems.keypoints.rules import exact_terms
from gapdb.systems.keypoints.rules.equivalence import build_equivalence_key
from gapdb.systems.keypoints.rules.findings import MATCH
from gapdb.systems.keypoints.rules.scheme_evidence import (
    Clause,
    check_exact_point,
    find_point_conflict,
    find_stating_clause,
    get_wordings,
    is_value_point,
    measure_overlap,
    split_clauses,
)

UNSURE_PROBABILITIES = (0.25, 0.8)
"""A verdict of the model between these is flagged if it decides the mark."""
_FOLLOW_THROUGH = re.compile(r"\b(?:ecf|e\.c\.f|carried forward|follow[- ]through|ft)\b", re.IGNORECASE)
_DISCRETION = re.compile(r"\b(?:other|accept|allow|credit)\b(?! (?:ecf|e\.c\.f|error|follow|ft))", re.IGNORECASE)


@dataclass(slots=True)
class _Point:
    """The working state of one point."""

    verdict: Verdict
    is_settled: bool = False
    clause: Clause | None = None

    @property
    def is_covered(self) -> bool:
        return self.verdict.verdict == "covered"

    def settle(self, is_covered: bool, span: tuple[int, int] | None = None, denial: str = "missing") -> None:
        start, end = span or (None, None)
        self.verdict = Verdict(self.verdict.point, "covered" if is_covered else denial, float(is_covered), start, end)
        self.is_settled = True


def mark_against_scheme(key: Key, text: str, judgement: Judgement) -> Judgement:
    """Return `judgement` with one verdict for each of `key.points`, and the score that the scheme gives."""
    verdicts = {verdict.point: verdict for verdict in judgement.verdicts}
    points = [
        _Point(verdicts.get(index) or Verdict(index, "missing", 0.0, None, None)) for index in range(len(key.points))
    ]
    reasons: list[str] = []
    clauses = split_clauses(text)
    excluded = [(rule, clause) for rule in key.rules for clause in _find_excluded_clauses(key, rule, clauses)]
    for index, point in enumerate(points):
        _judge_point(key, index, point, text, excluded, reasons)
    _apply_dependencies(key, points, text)
    if key.is_ordered:
        _apply_order(key, points, reasons)
    covered = [index for index, point in enumerate(points) if point.is_covered]
    covered = _apply_list_principle(key, text, points, covered, reasons)
    if exact_terms.split_retraction(text) and covered:
        reasons.append("changes its answer")
    score = _score_levels(key, len(covered), reasons) if key.levels else score_points(key, covered)
    if score < 1 and not key.levels:
        reasons += _find_discretionary_lines(key, text)
    doubt = 0.0 if key.levels else _estimate_doubt(key, points, covered)
    shown = [point.verdict for point in points if point.is_covered or score < 1 or key.levels]
    is_contradictory = any(verdict.verdict == "contradicted" for verdict in shown)
    return replace(
        judgement,
        verdicts=shown,
        score=score,
        label="correct" if score == 1 else "contradictory" if is_contradictory else "incorrect",
        doubt=doubt,
        reasons=tuple(dict.fromkeys(reasons)),
        is_final=not reasons
        and all(point.is_settled for point in points if point.verdict in shown)
        and len(clauses) <= len(points) + 1,
    )


def _find_excluded_clauses(key: Key, rule: WordingRule, clauses: Sequence[Clause]) -> list[Clause]:
    """Return the clauses that state a rejected wording, or nothing but an ignored one."""
    return [
        clause
        for clause in clauses
        for wording in expand_wordings(rule.text)
        if find_stating_clause(wording, [clause])
        and (rule.kind == "reject" or not exact_terms.remove_known_terms(clause.terms, wording, key.question))
        and not _is_accepted_instead(key, wording, clause)
    ]


def _is_accepted_instead(key: Key, wording: str, clause: Clause) -> bool:
    """Return whether `clause` states an accepted wording that contains `wording` and more."""
    return any(
        find_stating_clause(accepted, [clause])
        and len(find_terms(accepted)) > len(find_terms(wording))
        and not exact_terms.remove_known_terms(find_terms(wording), accepted)
        for point in key.points
        for accepted in get_wordings(point)
    )


def _judge_point(
    key: Key, index: int, point: _Point, text: str, excluded: Sequence[tuple[WordingRule, Clause]], reasons: list[str]
) -> None:
    for rule, clause in excluded:
        if rule.kind == "reject" and rule.point == index:
            point.settle(False, (clause.start, clause.end))
            return
    if finding := check_exact_point(key, index, text):
        point.settle(finding == MATCH, (0, len(text)) if finding == MATCH else None)
        reasons += [finding.reason] if finding.reason else []
        return
    wordings, all_clauses = get_wordings(key.points[index]), split_clauses(text)
    excluded_clauses = {clause for _, clause in excluded}
    # A rejected wording that shares no term with the point leaves the rest of its clause usable.
    overlapping_clauses = {clause for rule, clause in excluded if measure_overlap(wordings, find_terms(rule.text), "")}
    clauses = [clause for clause in all_clauses if clause not in overlapping_clauses]
    point.clause = next(filter(None, (find_stating_clause(wording, clauses) for wording in wordings)), None)
    if point.clause:
        point.settle(True, (point.clause.start, point.clause.end))
    elif build_equivalence_key(text, key) in (build_equivalence_key(wording, key) for wording in wordings):
        point.settle(True, (0, len(text)))
    elif (excluded and excluded_clauses >= set(all_clauses)) or find_point_conflict(key, index, text):
        point.settle(False)
    elif point.is_covered and all_clauses:
        overlaps = {clause: measure_overlap(wordings, clause.terms, key.question) for clause in all_clauses}
        best = max(overlaps, key=lambda clause: (overlaps[clause], clause not in excluded_clauses))
        if best in excluded_clauses:
            point.settle(False)
        elif overlaps[best]:
            point.clause = best


def _apply_dependencies(key: Key, points: Sequence[_Point], text: str) -> None:
    for index, (point, given_point) in enumerate(zip(points, key.points, strict=True)):
        if given_point.is_working and not point.is_covered:
            results = [other for other in range(index + 1, len(points)) if not key.points[other].is_working]
            result = next((other for other in results if is_value_point(key.points[other])), next(iter(results), None))
            if result is not None and points[result].is_covered:
                point.settle(True, (0, len(text)))
    for point, given_point in zip(points, key.points, strict=True):
        if given_point.depends_on is not None and point.is_covered and not points[given_point.depends_on].is_covered:
            point.settle(False)


def _apply_order(key: Key, points: Sequence[_Point], reasons: list[str]) -> None:
    """Keep the longest run of covered points that the answer makes in the scheme's order."""
    covered = [point for point in points if point.is_covered]
    offsets = [_locate_point(key, point) for point in covered]
    runs: list[list[int]] = []
    for index, offset in enumerate(offsets):
        runs.append([*max((run for run in runs if offsets[run[-1]] <= offset), key=len, default=[]), index])
    in_order = max(runs, key=len, default=[])
    for index, point in enumerate(covered):
        if index not in in_order:
            point.settle(False)
            reasons.append("has the points in another order")


def _locate_point(key: Key, point: _Point) -> tuple[int, int]:
    """Return the offset of the clause that makes `point`, and the index there of its first term."""
    if not point.clause:
        return point.verdict.evidence_start or 0, 0
    terms = (term for wording in get_wordings(key.points[point.verdict.point]) for term in find_terms(wording)[:1])
    indexes = (find_term(term, point.clause.terms) for term in terms)
    return point.clause.start, min((index for index in indexes if index is not None), default=0)


def _apply_list_principle(
    key: Key,
    text: str,
    points: Sequence[_Point],
    covered: list[int],
    reasons: list[str],
) -> list[int]:
    """In a bare list with more items than the scheme asks for, each wrong extra item cancels a right one."""
    items = exact_terms.split_items(text)
    is_list = exact_terms.has_no_grammar(text) and all(len(item) <= exact_terms.MAX_ITEM_TERM_COUNT for item in items)
    if key.levels or not covered or not is_list:
        return covered
    asked_count = next(count for count in range(1, len(points) + 1) if count == len(points) or _is_enough(key, count))
    ignored = [rule.text for rule in key.rules if rule.kind == "ignore"]
    items = tuple(item for item in items if exact_terms.remove_known_terms(item, key.question, *ignored))
    wordings = [wording for point in key.points for wording in (point.text, *get_wordings(point))]
    unlocated_count = sum(points[index].clause is None for index in covered)
    wrong_count = sum(not measure_overlap(wordings, item, key.question) for item in items) - unlocated_count
    cancelled_count = min(wrong_count, len(items) - asked_count)
    if cancelled_count <= 0 or any(map(is_value_point, key.points)):
        return covered
    reasons.append("lists more items than were asked for")
    kept_count = max(0, min(len(covered), asked_count) - cancelled_count)
    for index in covered[kept_count:]:
        points[index].settle(False)
    return covered[:kept_count]


def _is_enough(key: Key, count: int) -> bool:
    """Return whether `count` points can earn full marks."""
    indexes = sorted(
        range(len(key.points)), key=lambda index: (bool(key.points[index].group), -key.points[index].weight)
    )
    return score_points(key, indexes[:count]) == 1


def _find_discretionary_lines(key: Key, text: str) -> list[str]:
    """Return a reason for each unparsed line under which a teacher might give `text` more marks."""
    wordings = [wording for point in key.points for wording in get_wordings(point)]
    has_other_claim = any(
        not measure_overlap(wordings, clause.terms, key.question)
        and exact_terms.remove_known_terms(clause.terms, key.question)
        for clause in split_clauses(text)
    )
    return [
        f'the key says "{line}"'
        for line in key.unparsed_lines
        if ("=" in text and _FOLLOW_THROUGH.search(line)) or (has_other_claim and _DISCRETION.search(line))
    ]


def _score_levels(key: Key, covered_count: int, reasons: list[str]) -> float:
    """Suggest a mark from the fraction of the indicative content. A top answer need not have all of it."""
    expected_count = min(len(key.points), (len(key.points) + key.max_points) / 2)
    marks = round_to_step(key.max_points * min(1.0, covered_count / expected_count), get_step(key), key.max_points)
    reasons.append(describe_level(key, marks))
    return marks / key.max_points


def describe_level(key: Key, marks: float) -> str:
    number = sum(0 < level.minimum <= marks for level in key.levels)
    return f"{f'level {number}' if number else 'no level'} is only a suggestion"


def _estimate_doubt(key: Key, points: Sequence[_Point], covered: list[int]) -> float:
    """Return the largest probability that a verdict of the model which decides the mark is wrong."""
    score, doubt = score_points(key, covered), 0.0
    for index, point in enumerate(points):
        probability = point.verdict.probability
        if not point.is_settled and score_points(key, set(covered) ^ {index}) != score:
            is_unsure = UNSURE_PROBABILITIES[0] < probability < UNSURE_PROBABILITIES[1]
            doubt = max(doubt, min(probability, 1 - probability), 0.25 * is_unsure)
    return doubt

"""Checks each .sql file against SciPy, scikit-learn or a direct computation of its definition."""

from collections import defaultdict
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest
from factories import make_answer
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from scipy import stats
from sklearn import metrics

from gapdb.domain.corpus import LABELS
from gapdb.domain.suggestions import Grade
from gapdb.metrics.rouge import compute_gap_matches
from gapdb.metrics.scoring import Scorer

PHRASES = ["the list is sorted", "the list is empty", "list is", "sorted", "takes log time", "it takes log time here"]
GAPS = st.lists(st.sampled_from(PHRASES), max_size=3, unique=True)
QUESTIONS = st.sampled_from("ABC")
SEEDS = st.integers(0, 10**6)


def make_grade(entry_id, points=None, label=None, protocol="unseen", doubt=None, reason=""):
    return Grade(entry_id, protocol, points, label, doubt, reason)


def make_marked_answer(points, question="A", max_points=1.0, **fields):
    return make_answer("x", "y", question, max_points=max_points, marks=(("rater", float(points)),), **fields)


def compute_tables(answers, grades, gaps=None, sample_count=0):
    answers = dict(enumerate(answers))
    matches = compute_gap_matches(gaps or {}, {index: answer.gaps for index, answer in answers.items() if answer.gaps})
    return Scorer(answers, grades, gaps, matches, sample_count=sample_count).compute_tables()


def grade_all(points):
    return [make_grade(index, float(value)) for index, value in enumerate(points)]


@settings(max_examples=8)
@given(st.lists(st.tuples(QUESTIONS, GAPS, GAPS), min_size=1, max_size=12))
def test_gap_metrics(cases):
    rouge, scores_by_question = RougeScorer(["rouge2"]), defaultdict(list)
    for question, gold_gaps, gaps in cases:
        matches = [[rouge.score(gold, gap)["rouge2"].fmeasure >= 0.5 for gold in gold_gaps] for gap in gaps]
        true_positives = sum(map(any, matches))
        false_negatives = sum(not any(row[index] for row in matches) for index in range(len(gold_gaps)))
        precision = recall = float(not gold_gaps and not gaps)
        if true_positives:
            precision, recall = true_positives / len(gaps), true_positives / (true_positives + false_negatives)
        f1 = 2 * precision * recall / (precision + recall) if precision else 0
        scores_by_question[question].append((precision, recall, f1))
    answers = [make_answer("x", "y", question, gaps=tuple(gold_gaps)) for question, gold_gaps, _ in cases]
    gaps_by_entry = {index: case[2] for index, case in enumerate(cases)}
    [row] = compute_tables(answers, map(make_grade, gaps_by_entry), gaps_by_entry)["gap_scores"]
    expected = np.mean([np.mean(scores, axis=0) for scores in scores_by_question.values()], axis=0)
    assert [row["precision"], row["recall"], row["f1"]] == pytest.approx(expected)
    actual, predicted = ([bool(case[index]) for case in cases] for index in (1, 2))
    balanced = pytest.approx(metrics.balanced_accuracy_score(actual, predicted)) if len(set(actual)) == 2 else None
    assert (row["n"], row["balanced_accuracy"]) == (len(cases), balanced)


@settings(max_examples=4)
@given(SEEDS)
def test_grade_metrics(seed):
    generator = np.random.default_rng(seed)
    truth = generator.uniform(0, 5, 40)
    first, second, system = (np.clip(truth + generator.normal(0, 0.7, 40), 0, 5) for _ in range(3))
    first, second = first.round(), second.round()
    average = (first + second) / 2
    answers = [
        make_answer(
            "x", "y", "ABCD"[index % 4], max_points=5, marks=tuple(zip(("average", "one", "two"), marks, strict=True))
        )
        for index, marks in enumerate(zip(average, first, second, strict=True))
    ]
    tables = compute_tables(answers, grade_all(system), sample_count=50)
    rows = {(row["protocol"], row["rater"]): row for row in tables["grade_scores"]}
    row, rounded, human_rounded = rows["unseen", "average"], np.floor(system + 0.5), np.floor(average + 0.5)
    rater_variance = fmean((first - second) ** 2) / 2
    centred = [marks - np.tile(marks.reshape(10, 4).mean(axis=0), 10) for marks in (system, average)]
    expected = {
        "max_points": 5,
        "pearson": stats.pearsonr(system, average)[0],
        "spearman": stats.spearmanr(system, average)[0],
        "within_question_pearson": stats.pearsonr(*centred)[0],
        "rmse": metrics.root_mean_squared_error(average, system),
        "scaled_rmse": metrics.root_mean_squared_error(average / 5, system / 5),
        "mean_error": fmean(system - average) / 5,
        "qwk": metrics.cohen_kappa_score(rounded, human_rounded, labels=range(6), weights="quadratic"),
        "exact_agreement": fmean(rounded == human_rounded),
        "adjacent_agreement": fmean(abs(rounded - human_rounded) <= 1),
        # RSMTool's definitions: the unpooled SMD, and PRMSE where every answer has two ratings.
        "smd": (system.mean() - average.mean()) / average.std(ddof=1),
        "prmse": 1 - (fmean((average - system) ** 2) - rater_variance / 2) / (average.var(ddof=1) - rater_variance / 2),
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    assert row["pearson_low"] < row["pearson_high"]
    assert rows["unseen", "one"]["prmse"] is None
    assert rows["rater:one", "two"]["pearson"] == pytest.approx(stats.pearsonr(first, second)[0])
    assert rows["rater:one", "two"]["flagged"] is None
    cells = np.zeros((6, 6))
    for cell in tables["grade_cells"]:
        if (cell["protocol"], cell["rater"]) == ("unseen", "average"):
            cells[cell["human_points"], cell["points"]] = cell["n"]
    assert (cells == metrics.confusion_matrix(human_rounded, rounded, labels=range(6))).all()


def test_knowing_the_maxima_earns_nothing():
    maxima, shares = [2, 2, 30, 30], [0.5, 1, 0.5, 1]
    answers = [
        make_marked_answer(share * maximum, f"Q{maximum}", maximum)
        for maximum, share in zip(maxima, shares, strict=True)
    ]
    [row] = compute_tables(answers, grade_all(maxima))["grade_scores"]
    assert [row[name] for name in ("pearson", "spearman", "within_question_pearson", "max_points")] == [None] * 4
    assert (row["rmse"], row["scaled_rmse"], row["qwk"]) == pytest.approx((0.125**0.5, 0.125**0.5, 0))
    [row] = compute_tables(answers, grade_all([2, 1, 30, 15]))["grade_scores"]
    assert (row["pearson"], row["spearman"]) == pytest.approx((-1, -1))


def test_the_shares_of_large_errors_and_flags():
    cases = [(3, 1.4, ""), (3, 1.5, ""), (3, 3, "odd"), (3, 0, "unsure"), (0, 1.5, "odd"), (0, 1.6, ""), (1, 2.4, "")]
    answers = [make_marked_answer(human_points, max_points=3) for human_points, _, _ in cases]
    grades = [make_grade(index, points, reason=reason) for index, (_, points, reason) in enumerate(cases)]
    [row] = compute_tables(answers, grades)["grade_scores"]
    expected = {
        "full_marks_under_half": 2 / 4,
        "zero_marks_over_half": 1 / 2,
        "flagged": 3 / 7,
        "unflagged_errors": 3 / 7,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)


def test_the_review_curve_takes_flags_first_then_doubt_and_averages_ties():
    cases = [(0.2, 0.9, ""), (1.0, 0.1, "odd"), (0.6, None, ""), (0.0, None, "")]
    grades = [
        make_grade(index, error, doubt=doubt, reason=reason) for index, (error, doubt, reason) in enumerate(cases)
    ]
    curve = {
        row["reviewed_percent"]: row for row in compute_tables([make_marked_answer(0)] * 4, grades)["review_curves"]
    }
    squared_errors = [4 * curve[percent]["scaled_rmse"] ** 2 for percent in (0, 25, 50, 75, 100)]
    assert squared_errors == pytest.approx([1.4, 0.4, 0.36, 0.18, 0])
    assert [curve[percent]["large_errors"] for percent in (0, 25, 75, 100)] == pytest.approx([0.5, 0.25, 0.125, 0])


def fit_least_squares(values, *factors):
    """Return the residual sum of squares and its degrees of freedom, from an explicit design matrix."""
    design = np.column_stack([np.ones(len(values)), *(factor == level for factor in factors for level in set(factor))])
    coefficients, _, rank, _ = np.linalg.lstsq(design, values)
    return np.sum((values - design @ coefficients) ** 2), len(values) - rank


@settings(max_examples=4)
@given(SEEDS, st.sampled_from([2, 8]))
def test_fairness_statistics_follow_rsmtool(seed, group_count):
    generator = np.random.default_rng(seed)
    groups, human = np.arange(60) % group_count, generator.integers(0, 5, 60).astype(float)
    system = np.clip(0.7 * human + 0.4 * (groups == 0) + generator.normal(0.5, 0.5, 60), 0, 4)
    answers = [
        make_marked_answer(points, max_points=4, groups=(("school", str(group)),))
        for points, group in zip(human, groups, strict=True)
    ]
    tables, error = compute_tables(answers, grade_all(system)), system - human
    [row] = tables["fairness_scores"]

    def compute_adjusted_r_squared(values, *factors):
        squares, freedom = fit_least_squares(values, *factors)
        return 1 - squares / freedom / values.var(ddof=1)

    def run_anova(values):
        return stats.f_oneway(*(values[groups == group] for group in range(group_count))).pvalue

    (reduced, reduced_freedom), (full, freedom) = (
        fit_least_squares(error, human),
        fit_least_squares(error, human, groups),
    )
    statistic = (reduced - full) / (reduced_freedom - freedom) / (full / freedom)
    expected = {
        "group_count": group_count,
        "overall_score_accuracy": compute_adjusted_r_squared(error**2, groups),
        "overall_score_accuracy_p": run_anova(error**2),
        "overall_score_difference": compute_adjusted_r_squared(error, groups),
        "overall_score_difference_p": run_anova(error),
        "conditional_score_difference": compute_adjusted_r_squared(error, human, groups)
        - compute_adjusted_r_squared(error, human),
        "conditional_score_difference_p": stats.f.sf(statistic, reduced_freedom - freedom, freedom),
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-7)
    [dsm] = [row["dsm"] for row in tables["grade_scores"] if row["subset"] == "school=0"]
    assert dsm == pytest.approx((stats.zscore(system, ddof=1) - stats.zscore(human, ddof=1))[groups == 0].mean())


@settings(max_examples=10)
@given(st.data(), st.sampled_from([LABELS, ("pass", "merit", "fail", "absent")]))
def test_label_metrics(data, label_names):
    labels = st.sampled_from(label_names)
    cases = data.draw(st.lists(st.tuples(QUESTIONS, labels, labels), min_size=1, max_size=20))
    _, gold, predicted = zip(*cases, strict=True)
    answers = [make_answer("x", "y", question, label=label, split="dev") for question, label, _ in cases]
    grades = [make_grade(index, label=label) for index, label in enumerate(predicted)]
    [row] = compute_tables(answers, grades)["label_scores"]
    for average in ("macro", "weighted"):
        assert row[f"{average}_f1"] == pytest.approx(metrics.f1_score(gold, predicted, average=average))
    assert (row["split"], row["accuracy"]) == ("dev", pytest.approx(metrics.accuracy_score(gold, predicted)))
    two_way = ([label == "correct" for label in side] for side in (gold, predicted))
    expected = pytest.approx(metrics.f1_score(*two_way, average="macro")) if "correct" in gold else None
    assert row["two_way_macro_f1"] == expected


def test_a_constant_group_gives_null_and_each_group_a_row():
    cases = [("x", 4.1, 1.0), ("x", 4.1, 2.0), ("x", 4.1, 3.0), ("y", 1.0, 1.0), ("y", 2.0, 3.0)]
    answers = [make_marked_answer(points, max_points=5, groups=(("school", school),)) for school, points, _ in cases]
    scores = compute_tables(answers, grade_all(case[2] for case in cases), sample_count=20)["grade_scores"]
    rows = {row["subset"]: row for row in scores}
    assert [rows["school=x"][name] for name in ("pearson", "spearman", "smd", "n")] == [None, None, None, 3]
    assert rows["school=y"]["pearson"] == pytest.approx(1)
    assert rows["all"]["pearson_low"] is None, "one question gives no interval"


def test_only_zero_shot_and_marked_3_score_a_training_split():
    answer = make_marked_answer(1, label="correct", gaps=())
    protocols = ("zero-shot", "marked-3", "unseen", "taught")
    grades = [make_grade(index, 1.0, "correct", protocol) for index in (0, 1) for protocol in protocols]
    tables = compute_tables([replace(answer, split="train"), replace(answer, split="dev")], grades, {})
    counts = {(row["protocol"], row["subset"]): row["n"] for row in tables["grade_scores"]}
    assert {protocol: counts.get((protocol, "all")) for protocol in protocols} == {
        "zero-shot": 2,
        "marked-3": 2,
        "unseen": 1,
        "taught": None,
    }
    assert counts["zero-shot", "split=dev"] == 1
    assert {row["n"] for row in tables["label_scores"] + tables["gap_scores"]} == {1}


def test_an_abstention_is_left_out_of_every_metric():
    answers = [make_marked_answer(1, label="correct", gaps=())] * 2
    tables = compute_tables(answers, [make_grade(0, 1.0, "correct"), make_grade(1, reason="invalid reply")], {})
    assert [tables[name][0]["n"] for name in ("grade_scores", "label_scores", "gap_scores")] == [1, 1, 1]
    gaps_only = compute_tables(answers, [make_grade(0), make_grade(1, reason="unsure")], {})
    assert gaps_only["gap_scores"][0]["n"] == 2


def test_the_interval_is_a_bootstrap_over_questions():
    errors = np.random.default_rng(1).uniform(0, 1, 30)
    answers = [make_marked_answer(0, f"q{index % 30}") for index in range(300)]
    [row] = compute_tables(answers, grade_all(np.tile(errors, 10)), sample_count=1000)["grade_scores"]
    expected = stats.bootstrap((errors,), lambda sample: np.sqrt(np.mean(sample**2)), method="percentile", rng=0)
    assert (row["rmse_low"], row["rmse_high"]) == pytest.approx(tuple(expected.confidence_interval), abs=0.015)

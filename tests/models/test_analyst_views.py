import numpy as np
import pytest
from factories import PLAIN, grade_with_overlap, query_rows, write_csv, write_plain_quiz

import gapdb
from gapdb.domain.decisions import Decision
from gapdb.services.review.decisions import save_decisions
from gapdb.services.review.final_marks import load_final_marks
from gapdb.store.database import Database

REFERENCE = "It pumps blood."


def test_question_stats_equal_their_definitions(db):
    marks = np.array([[2, 2, 2], [2, 1, 2], [1, 2, 2], [0, 0, 2], [0.5, 0, 2]])
    rows = [
        [
            f"s{student}",
            f"Q{question}",
            f"Question {question}?",
            REFERENCE,
            2,
            REFERENCE if student < 2 else "Bile.",
            mark,
        ]
        for (student, question), mark in np.ndenumerate(marks)
    ]
    # This student has an unknown mark, so counts towards difficulty and not towards discrimination.
    rows += [
        ["late", "Q0", "Question 0?", REFERENCE, 2, "Bile.", ""],
        ["late", "Q1", "Question 1?", REFERENCE, 2, "x " * 10_001, ""],
    ]
    grade_with_overlap(write_csv("quiz.csv", [[*PLAIN, "teacher_mark"], *rows]))
    stats = gapdb.sql("FROM question_stats ORDER BY question_id")
    assert stats[["answers", "marked", "teacher_marked"]].to_numpy().tolist() == [[6, 6, 5], [6, 5, 5], [5, 5, 5]]
    assert list(stats.difficulty) == pytest.approx([5.5 / 12, 0.5, 1])
    rest = marks.sum(axis=1, keepdims=True) - marks
    expected = [np.corrcoef(marks[:, question], rest[:, question])[0, 1] for question in (0, 1)]
    assert list(stats.discrimination) == pytest.approx([*expected, np.nan], nan_ok=True)
    differences = marks - np.array([[2], [2], [0], [0], [0]])
    assert list(stats.agreement) == pytest.approx((differences == 0).mean(axis=0))
    assert list(stats.mean_difference) == pytest.approx(differences.mean(axis=0))
    assert list(stats.mean_absolute_difference) == pytest.approx(abs(differences).mean(axis=0))


def test_coverage_and_agreement_follow_the_teachers_decisions(db):
    gapdb.grade(
        write_plain_quiz("quiz.csv", ("a", "It pumps blood around the body."), ("b", "Bile."), ("c", ""), ("d", "Fat."))
    )
    query = "SELECT answers, covered, missing + contradicted, coverage FROM point_coverage"
    assert query_rows(query) == [(4, 1, 3, 0.25)]
    with Database() as database:
        marked = load_final_marks(database, 1).answers[1]
        verdicts = {marked.verdicts[0][0].text: True}
        save_decisions(database, 1, [Decision("b/Q1", marked.snapshot, 2, verdicts, suggested_points=0.5)])
    assert query_rows(query) == [(4, 2, 2, 0.5)]
    assert query_rows("SELECT teacher_marked, agreement, mean_difference FROM question_stats") == [(1, 0, 1.5)]

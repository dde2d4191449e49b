from dataclasses import replace

import pytest
from factories import query_rows, write_csv
from reporting_helpers import save_teacher_mark, store_quiz

from gapdb.services.database import Database
from gapdb.services.reporting import run_dashboard
from gapdb.services.reporting.run_dashboard import RunFilters, load_run_dashboard


@pytest.mark.parametrize(
    ("filters", "expected_count"),
    [(RunFilters(question="Q1"), 3), (RunFilters(subset="school=north"), 3), (RunFilters(split="dev"), 0)],
)
def test_each_cell_lists_as_many_answers_as_it_shows(scored_quiz, filters, expected_count):
    dashboard = load_run_dashboard(scored_quiz, 1, filters)
    for cells, names in (
        (dashboard.grade_cells, ("points", "human_points")),
        (dashboard.label_cells, ("label", "human_label")),
    ):
        assert sum(cell["n"] for cell in cells) == expected_count
        for cell in cells[:2]:
            listed = load_run_dashboard(scored_quiz, 1, replace(filters, **{name: cell[name] for name in names}))
            assert (listed.answer_count, len(listed.answers)) == (cell["n"], cell["n"])


def test_a_question_compares_means_over_the_same_answers(db):
    store_quiz(systems=["word-overlap"])
    with Database() as database:
        questions = load_run_dashboard(database, 1, RunFilters()).questions
    # The answers to Q1 get 2, 0.5, 0 and 0 points, and the last one has no teacher's mark.
    expected = {"marked": 3, "mean_points": 2.5 / 3, "mean_human_points": 1, "label_f1": 1, "annotated": 3}
    assert {name: questions[0][name] for name in expected} == pytest.approx(expected)
    [(macro_f1,)] = query_rows("SELECT f1 FROM gap_metrics WHERE subset = 'all'")
    assert sum(row["gap_f1"] for row in questions) / 3 == pytest.approx(macro_f1)


def test_a_system_without_gaps_shows_none_and_sorts_by_its_marks(scored_quiz):
    marks = [["s1/Q1", 1.5], ["s3/Q1", 0], ["s1/Q2", 0], ["s4/Q1", 1]]
    [run] = store_quiz(systems=[write_csv("marks.csv", [["answer_id", "points"], *marks])])
    dashboard = load_run_dashboard(scored_quiz, run.id, RunFilters())
    assert [row["answer_id"] for row in dashboard.answers] == ["s1/Q2", "s1/Q1", "s3/Q1", "s4/Q1"]
    assert list(dashboard.answers[0]) == ["answer_id", "answer", "points", "human_points"]
    assert not [name for name in dashboard.questions[0] if "gap" in name]
    assert dashboard.unscored_count == 1


def test_the_matrix_and_the_list_both_follow_a_later_mark(scored_quiz):
    save_teacher_mark("s1/Q1", points=0.0)
    dashboard = load_run_dashboard(scored_quiz, 1, RunFilters(question="Q1", points=2, human_points=0))
    assert [cell["n"] for cell in dashboard.grade_cells if (cell["points"], cell["human_points"]) == (2, 0)] == [1]
    assert [row["answer_id"] for row in dashboard.answers] == ["s1/Q1"]
    assert dashboard.stale_reason == "scored before the teacher's latest marks"


def test_the_pages_hold_each_answer_once(scored_quiz, monkeypatch):
    monkeypatch.setattr(run_dashboard, "PAGE_SIZE", 5)
    pages = [load_run_dashboard(scored_quiz, 1, RunFilters(), index).answers for index in range(3)]
    assert [len(page) for page in pages] == [5, 4, 0]
    assert len({row["answer_id"] for page in pages for row in page}) == 9

import pytest
from factories import query_rows, write_csv
from reporting_helpers import BASELINES, ICE, ROWS, replace_cells, save_teacher_mark, store_quiz
from sqlalchemy import delete, update

from gapdb.api.results import leaderboard
from gapdb.domain.errors import NotFoundError
from gapdb.models.results import RunEvaluation, RunStep
from gapdb.services.database import Database
from gapdb.services.reporting.dataset_dashboard import load_dataset_dashboard, rerun_stale_systems
from gapdb.services.reporting.leaderboards import load_dataset_leaderboards


def list_gap_boards(database):
    boards = [board for board in load_dataset_leaderboards(database, 1) if board.kind == "gaps"]
    return [(board.stale_reason, sorted(row["system"] for row in board.rows)) for board in boards]


def test_marks_lead_with_zero_shot_and_rank_within_a_protocol(scored_quiz):
    board = load_dataset_leaderboards(scored_quiz, 1)[0]
    assert [(row["protocol"], row["name"], row["rank"]) for row in board.rows[:3]] == [
        ("zero-shot", "word-overlap", 1),
        ("zero-shot", "no-gaps", None),
        ("zero-shot", "all-gaps", None),
    ]


def test_a_run_on_fewer_answers_is_not_ranked_against_the_others(scored_quiz):
    store_quiz(systems=[write_csv("easy.csv", [["answer_id", "points"], ["s1/Q1", 2], ["s3/Q1", 0]])])
    rows = [row for row in load_dataset_leaderboards(scored_quiz, 1)[0].rows if row["protocol"] == "unseen"]
    assert [(row["name"], row["rank"]) for row in (rows[0], rows[-1])] == [("word-overlap", 1), ("easy", None)]
    assert "easy" not in [row["system"] for row in leaderboard().systems]


def test_runs_on_other_marks_or_versions_are_kept_apart_until_they_are_run_again(db):
    store_quiz()
    with Database() as database:
        save_teacher_mark("s1/Q1", comment="Well done.")
        assert list_gap_boards(database) == [("", sorted(BASELINES))]
        save_teacher_mark("s4/Q1", points=0.0)
        store_quiz(systems=["no-gaps"])
        assert list_gap_boards(database) == [
            ("", ["no-gaps"]),
            ("scored before the teacher's latest marks", ["all-gaps", "word-overlap"]),
        ]
        assert [row["system"] for row in leaderboard().systems] == ["no-gaps"]
        store_quiz(replace_cells(ICE, "Water expands when frozen, and is less dense."), systems=["all-gaps"])
        assert list_gap_boards(database) == [
            ("", ["all-gaps"]),
            ("scored on version 1 of 2", ["no-gaps"]),
            ("scored on version 1 of 2", ["word-overlap"]),
        ]
        assert load_dataset_dashboard(database, 1).repeatable_systems == ["no-gaps", "word-overlap"]
        rerun_stale_systems(database, 1)
        assert list_gap_boards(database) == [("", sorted(BASELINES))]


def test_runs_of_an_earlier_release_are_stale(scored_quiz):
    with scored_quiz.begin_write() as connection:
        connection.execute(delete(RunEvaluation).filter_by(run_id=1))
    assert list_gap_boards(scored_quiz)[1:] == [("scored by an earlier release", ["word-overlap"])]


def test_the_history_joins_versions_and_never_settings(scored_quiz):
    store_quiz(systems=["word-overlap"], seed=1)
    assert load_dataset_dashboard(scored_quiz, 1).history == {}
    store_quiz(replace_cells("It gets bigger.", "Water expands."), systems=["word-overlap"])
    [(name, points)] = load_dataset_dashboard(scored_quiz, 1).history["f1"]
    expected = query_rows(
        """SELECT version, f1 FROM gap_scores JOIN run_list USING (run_id)
        WHERE system = 'word-overlap' AND settings = '{}' AND subset = 'all' ORDER BY 1"""
    )
    assert (name, points, len(points)) == ("word-overlap", expected, 2)


def test_the_overall_leaderboard_averages_only_complete_systems(scored_quiz):
    store_quiz(ROWS[:4], ["word-overlap", "no-gaps"], name="short")
    store_quiz(ROWS[4:], ["all-gaps"], name="single")
    with scored_quiz.begin_write() as connection:
        connection.execute(update(RunStep).values(seconds=0.5))
    rows = {row["system"]: row for row in leaderboard().systems}
    [expected] = query_rows(
        """SELECT avg(pearson), avg(scaled_rmse) FROM grade_metrics
        WHERE system = 'word-overlap' AND protocol = 'zero-shot' AND subset = 'all'"""
    )
    assert list(rows) == ["word-overlap", "no-gaps", "all-gaps"]
    assert (rows["word-overlap"]["pearson"], rows["word-overlap"]["scaled_rmse"]) == pytest.approx(expected)
    assert rows["word-overlap"]["answers_per_second"] == (9 + 4) / (0.5 + 0.5)
    assert (rows["all-gaps"]["gap_f1"], rows["all-gaps"]["not_scored_on"]) == (None, "short")
    [(f1,)] = query_rows("SELECT f1 FROM gap_metrics WHERE run_id = 3 AND subset = 'all'")
    assert {row["system"]: row["gap_f1"] for row in leaderboard("quiz").systems}["all-gaps"] == f1


def test_a_run_that_reused_stored_work_is_not_faster(scored_quiz):
    store_quiz(replace_cells("It gets bigger.", "Water expands."), systems=["no-gaps"])
    with scored_quiz.begin_write() as connection:
        connection.execute(update(RunStep).values(seconds=0.001))
        connection.execute(update(RunStep).filter_by(run_id=2).values(seconds=3))
    assert [row["answers_per_second"] for row in leaderboard().systems] == [pytest.approx(9 / 3)]


def test_the_overall_leaderboard_needs_a_scored_run():
    store_quiz([ROWS[3]], ["no-gaps"])
    with pytest.raises(NotFoundError, match="no up-to-date run"):
        leaderboard()

from factories import EXAMPLE, query_rows, run_pipeline, write_csv, write_plain_quiz

import gapdb


def write_predictions(points):
    return write_csv("mine.csv", [["answer_id", "points"], ["a/Q1", points], ["b/Q1", 0]])


def test_the_views_follow_predictions_from_a_to_b_and_back(db):
    quiz = write_plain_quiz("quiz.csv", ("a", "It pumps blood."), ("b", "It beats."))
    for points, run_id in ((1, 1), (2, 2), (1, 1), (2, 2), (0, 3), (1, 1)):
        run_pipeline(quiz, systems=[write_predictions(points)])
        query = "SELECT DISTINCT run_id, points FROM grade_predictions WHERE answer_id = 'a/Q1'"
        assert query_rows(query) == [(run_id, points)]
    assert gapdb.prune() == (0, 2)
    assert query_rows("SELECT run_id FROM current_runs") == [(1,)]


def test_the_views_follow_answers_from_a_to_b_and_back(db):
    for version, (text, points) in enumerate([("Bile.", 0), ("It pumps blood around the body.", 2), ("Bile.", 0)], 1):
        quiz = write_plain_quiz("quiz.csv", ("a", "It pumps blood."), ("b", "It beats."), ("c", text))
        run_pipeline(quiz, systems=["word-overlap"])
        query = """SELECT version, answer, points FROM grade_predictions JOIN current_runs USING (run_id)
            JOIN answer_texts USING (answer_id) WHERE student = 'c' AND protocol = 'unseen'"""
        assert query_rows(query) == [(version, text, points)]


def test_other_settings_are_in_the_history_and_are_not_current(db):
    for seed in (0, 1):
        run_pipeline(EXAMPLE, systems=["word-overlap"], seed=seed)
    assert query_rows("SELECT run_id FROM current_runs") == [(1,)]
    history = "SELECT run_id, protocol, rater, n, value, low, high FROM metric_history WHERE metric = 'pearson'"
    scores = "SELECT run_id, protocol, rater, n, pearson, pearson_low, pearson_high FROM grade_scores"
    rows = query_rows(f"{history} ORDER BY ALL")
    assert rows == query_rows(f"{scores} WHERE subset = 'all' AND pearson IS NOT NULL ORDER BY ALL")
    assert {row[0] for row in rows} == {1, 2}

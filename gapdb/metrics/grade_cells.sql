-- The confusion matrix of rounded marks.
SELECT run_id, protocol, subset, rater, human_rounded AS human_points, rounded AS points, count(*) AS n
FROM grades_per_answer JOIN subsets USING (run_id, entry_id)
GROUP BY ALL

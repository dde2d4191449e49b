-- The error that is left once the rater's marks replace the system's on a share of the answers.
-- Flagged answers are reviewed first, then the most doubtful. Ties are reviewed in equal parts, which is the
-- expectation under a random order, so a system that gives no doubt has the curve of random review.
WITH ties AS (
    SELECT
        run_id, protocol, subset, rater, is_flagged, doubt,
        count(*) AS tie_count,
        sum(error ^ 2) AS squared_error,
        count(*) FILTER (abs(error) >= 0.5) AS large_error_count
    FROM grades_per_answer JOIN subsets USING (run_id, entry_id)
    WHERE subset IN ('all', 'standard') AND protocol NOT LIKE 'rater:%'
    GROUP BY ALL
),
ordered AS (
    SELECT
        *,
        sum(tie_count) OVER (scope ORDER BY is_flagged DESC, doubt DESC NULLS LAST) AS end_rank,
        sum(tie_count) OVER scope AS answer_count
    FROM ties
    WINDOW scope AS (PARTITION BY run_id, protocol, subset, rater)
),
remaining AS (
    SELECT *, least(1, greatest(0, (end_rank - answer_count * reviewed_percent / 100) / tie_count)) AS unreviewed_share
    FROM ordered CROSS JOIN range(0, 101, 5) AS shares (reviewed_percent)
)
SELECT
    run_id, protocol, subset, rater, reviewed_percent,
    sqrt(sum(unreviewed_share * squared_error) / sum(tie_count)) AS scaled_rmse,
    sum(unreviewed_share * large_error_count) / sum(tie_count) AS large_errors
FROM remaining
GROUP BY ALL

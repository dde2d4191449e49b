-- Each held-out mark beside each rater's: in points, scaled to 0-1, and rounded to whole points, halves upwards.
WITH marks AS (
    SELECT run_id, entry_id, max_points, rater, points FROM scored_answers JOIN human_marks USING (entry_id)
    UNION ALL
    SELECT run_id, entry_id, max_points, 'teacher', teacher_points FROM scored_answers WHERE teacher_points IS NOT NULL
),
scales AS (
    SELECT run_id, CASE WHEN min(max_points) = max(max_points) THEN min(max_points) END AS common_max_points
    FROM marks
    GROUP BY run_id
),
suggested AS (
    SELECT run_id, entry_id, protocol, points, doubt, reason <> '' AS is_flagged
    FROM grades
    WHERE points IS NOT NULL AND protocol <> 'taught'
    UNION ALL
    SELECT run_id, entry_id, 'rater:' || rater, points, NULL, NULL FROM marks WHERE rater <> 'average'
),
ratings AS (
    SELECT
        run_id,
        entry_id,
        count(*) AS rating_count,
        avg(points / max_points) AS mean_rating,
        var_pop(points / max_points) * count(*) AS rating_scatter
    FROM marks
    WHERE rater <> 'average'
    GROUP BY ALL
)
SELECT
    run_id,
    entry_id,
    question,
    protocol,
    rater,
    marks.max_points,
    common_max_points,
    suggested.points,
    marks.points AS human_points,
    -- Rounding removes the error of the division, so that equal shares of different maxima tie.
    round(suggested.points / marks.max_points, 12) AS scaled,
    round(marks.points / marks.max_points, 12) AS human_scaled,
    round(scaled - human_scaled, 10) AS error,
    floor(suggested.points + 0.5)::BIGINT AS rounded,
    floor(marks.points + 0.5)::BIGINT AS human_rounded,
    doubt,
    is_flagged,
    rating_count,
    mean_rating,
    rating_scatter
FROM suggested
JOIN marks USING (run_id, entry_id)
JOIN scored_answers USING (run_id, entry_id)
JOIN scales USING (run_id)
LEFT JOIN ratings USING (run_id, entry_id)
WHERE (protocol NOT LIKE 'rater:%' OR (rater <> 'average' AND protocol < 'rater:' || rater))
    -- These two protocols learn nothing from a training split, so they alone are scored on it.
    AND (split IS DISTINCT FROM 'train' OR protocol IN ('zero-shot', 'marked-3'))

-- Agreement of marks with each rater. x is the system's mark and y the rater's, both divided by max_points.
-- One row per run, protocol, subset, rater and draw of questions; draw 0 is the data as it is.
WITH per_answer AS (
    SELECT *, scaled AS x, human_scaled AS y, rounded / max_points AS a, human_rounded / max_points AS b
    FROM grades_per_answer JOIN subsets USING (run_id, entry_id)
),
per_question AS (
    SELECT
        run_id, protocol, subset, rater, question,
        count(*)::DOUBLE AS s_n,
        sum(x) AS s_x, sum(y) AS s_y, sum(x * x) AS s_xx, sum(y * y) AS s_yy, sum(x * y) AS s_xy,
        sum((x - y) ^ 2) AS s_error,
        sum(a) AS s_a, sum(b) AS s_b, sum(a * a + b * b) AS s_squares, sum((a - b) ^ 2) AS s_rounded_error,
        sum(rating_count)::DOUBLE AS s_c, sum(rating_count ^ 2) AS s_cc, sum(rating_scatter) AS s_scatter,
        sum(rating_count * mean_rating) AS s_h, sum(rating_count * mean_rating ^ 2) AS s_hh,
        sum(rating_count * (mean_rating - x) ^ 2) AS s_rating_error
    FROM per_answer
    GROUP BY ALL
),
per_draw AS (
    SELECT run_id, protocol, subset, rater, draw, count(*) AS questions, sum(weight * COLUMNS('^s_.*')) AS '\0'
    FROM per_question JOIN draws USING (question)
    GROUP BY run_id, protocol, subset, rater, draw
),
variances AS (
    -- A sum of squares within rounding error of zero is a constant, for which these figures are undefined.
    SELECT
        *,
        CASE WHEN s_xx - s_x ^ 2 / s_n > 1e-10 * s_xx THEN s_xx - s_x ^ 2 / s_n END AS squares_x,
        CASE WHEN s_yy - s_y ^ 2 / s_n > 1e-10 * s_yy THEN s_yy - s_y ^ 2 / s_n END AS squares_y,
        -- The expected squared difference of independent marks is the denominator of quadratic kappa.
        s_squares - 2 * s_a * s_b / s_n AS expected_error,
        s_scatter / nullif(s_c - s_n, 0) AS rater_variance,
        (s_hh - s_h ^ 2 / s_c - (s_n - 1) * rater_variance) / nullif(s_c - s_cc / s_c, 0) AS true_variance
    FROM per_draw
),
populations AS (
    SELECT
        run_id, protocol, rater,
        s_x / s_n AS mean_x, sqrt(squares_x / (s_n - 1)) AS deviation_x,
        s_y / s_n AS mean_y, sqrt(squares_y / (s_n - 1)) AS deviation_y
    FROM variances
    WHERE subset = 'all' AND draw = 0
),
transformed AS (
    -- Tied marks share the mean of their ranks.
    SELECT
        *,
        rank() OVER (scope ORDER BY x) + count(*) OVER (scope ORDER BY x) AS rank_x,
        rank() OVER (scope ORDER BY y) + count(*) OVER (scope ORDER BY y) AS rank_y,
        x - avg(x) OVER same_question AS centred_x,
        y - avg(y) OVER same_question AS centred_y
    FROM per_answer
    WINDOW
        scope AS (PARTITION BY run_id, protocol, subset, rater),
        same_question AS (PARTITION BY run_id, protocol, subset, rater, question)
),
point_estimates AS (
    -- These have no interval, so the other draws leave them null.
    SELECT
        run_id, protocol, subset, rater, 0 AS draw,
        CASE WHEN min(x) < max(x) AND min(y) < max(y) THEN corr(rank_x, rank_y) END AS spearman,
        CASE WHEN max(centred_x) > 1e-9 AND max(centred_y) > 1e-9 THEN corr(centred_x, centred_y) END
            AS within_question_pearson,
        avg((rounded = human_rounded)::INT) AS exact_agreement,
        avg((abs(rounded - human_rounded) <= 1)::INT) AS adjacent_agreement,
        avg((x < 0.5)::INT) FILTER (y >= 1) AS full_marks_under_half,
        avg((x > 0.5)::INT) FILTER (y = 0) AS zero_marks_over_half,
        avg(is_flagged::INT) AS flagged,
        avg((abs(error) >= 0.5)::INT * (NOT is_flagged)::INT) AS unflagged_errors
    FROM transformed
    GROUP BY run_id, protocol, subset, rater
),
scales AS (
    SELECT DISTINCT run_id, common_max_points FROM grades_per_answer
)
SELECT
    run_id, protocol, subset, rater, draw, questions,
    s_n::BIGINT AS n,
    common_max_points AS max_points,
    (s_xy - s_x * s_y / s_n) / sqrt(squares_x * squares_y) AS pearson,
    spearman,
    within_question_pearson,
    sqrt(s_error / s_n) AS scaled_rmse,
    scaled_rmse * coalesce(common_max_points, 1) AS rmse,
    (s_x - s_y) / s_n AS mean_error,
    CASE WHEN expected_error > 1e-10 * s_squares THEN 1 - s_rounded_error / expected_error END AS qwk,
    exact_agreement,
    adjacent_agreement,
    full_marks_under_half,
    zero_marks_over_half,
    flagged,
    unflagged_errors,
    mean_error / sqrt(squares_y / (s_n - 1)) AS smd,
    CASE WHEN subset <> 'all' THEN (s_x / s_n - mean_x) / deviation_x - (s_y / s_n - mean_y) / deviation_y END AS dsm,
    CASE WHEN rater = 'average' AND true_variance > 1e-10
        THEN 1 - (s_rating_error - s_n * rater_variance) / s_c / true_variance
    END AS prmse
FROM variances
JOIN scales USING (run_id)
JOIN populations USING (run_id, protocol, rater)
LEFT JOIN point_estimates USING (run_id, protocol, subset, rater, draw)

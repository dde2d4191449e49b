-- The moments of the error for each group and human mark, to which fairness.py fits RSMTool's linear models.
SELECT
    run_id, protocol, rater, name AS group_name, value AS group_value, human_scaled,
    count(*) AS n,
    sum(error) AS error_sum,
    sum(error ^ 2) AS square_sum,
    sum(error ^ 4) AS fourth_power_sum
FROM grades_per_answer JOIN entry_groups USING (entry_id)
WHERE protocol NOT LIKE 'rater:%'
GROUP BY ALL
ORDER BY ALL

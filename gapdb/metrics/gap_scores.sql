-- Macro precision, recall and F1 (eq. 29-35), and balanced accuracy on whether an answer has a gap.
-- One row per run, subset and draw of questions; draw 0 is the data as it is.
WITH per_question AS (
    SELECT
        run_id,
        subset,
        question,
        count(*) AS n,
        avg(precision) AS precision,
        avg(recall) AS recall,
        avg(f1) AS f1,
        count(*) FILTER (gold > 0) AS positives,
        count(*) FILTER (gold > 0 AND predicted > 0) AS true_positives,
        count(*) FILTER (gold = 0 AND predicted = 0) AS true_negatives
    FROM gaps_per_answer JOIN subsets USING (run_id, entry_id)
    GROUP BY ALL
)
SELECT
    run_id,
    subset,
    draw,
    count(*) AS questions,
    sum(weight * n)::BIGINT AS n,
    weighted_avg(precision, weight) AS precision,
    weighted_avg(recall, weight) AS recall,
    weighted_avg(f1, weight) AS f1,
    (
        sum(weight * true_positives) / nullif(sum(weight * positives), 0)
        + sum(weight * true_negatives) / nullif(sum(weight * (per_question.n - positives)), 0)
    ) / 2 AS balanced_accuracy
FROM per_question JOIN draws USING (question)
GROUP BY run_id, subset, draw

-- Precision, recall and F1 of each answer's gaps (eq. 26-28 and 33).
WITH held_out AS (
    -- An abstention has no points and no label in a run that gives either. It does not mean "no gaps".
    SELECT run_id, entry_id
    FROM grades
    WHERE protocol IN ('unseen', 'train')
    QUALIFY points IS NOT NULL OR label IS NOT NULL OR reason = ''
        OR count(points) OVER (PARTITION BY run_id) + count(label) OVER (PARTITION BY run_id) = 0
),
suggested AS (
    SELECT run_id, entry_id, count(*) AS gap_count FROM gaps GROUP BY ALL
),
matched AS (
    SELECT run_id, entry_id, count(DISTINCT position) AS gap_count, count(DISTINCT human_position) AS human_gap_count
    FROM gap_matches
    WHERE rouge_f1 >= 0.5
    GROUP BY ALL
),
counts AS (
    SELECT
        run_id,
        entry_id,
        question,
        coalesce(suggested.gap_count, 0) AS predicted,
        human_gaps AS gold,
        coalesce(matched.gap_count, 0) AS tp,
        gold - coalesce(matched.human_gap_count, 0) AS fn
    FROM scored_answers
    JOIN held_out USING (run_id, entry_id)
    LEFT JOIN suggested USING (run_id, entry_id)
    LEFT JOIN matched USING (run_id, entry_id)
    WHERE human_gaps IS NOT NULL AND split IS DISTINCT FROM 'train'
)
-- As in the authors' scorer, no gap on either side scores 1, and a gap on one side only scores 0.
SELECT
    *,
    CASE WHEN predicted + gold = 0 THEN 1 WHEN tp = 0 THEN 0 ELSE tp / predicted END AS precision,
    CASE WHEN predicted + gold = 0 THEN 1 WHEN tp = 0 THEN 0 ELSE tp / (tp + fn) END AS recall,
    coalesce(2 * precision * recall / nullif(precision + recall, 0), 0) AS f1
FROM counts

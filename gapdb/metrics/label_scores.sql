-- F1 over the labels that occur on either side. The 2-way labels are `correct` and the rest.
-- One row per run, split, subset and draw of questions; draw 0 is the data as it is.
WITH pairs AS (
    SELECT run_id, entry_id, split, question, false AS is_two_way, label, human_label FROM labels_per_answer
    UNION ALL
    SELECT run_id, entry_id, split, question, true, (label = 'correct')::TEXT, (human_label = 'correct')::TEXT
    FROM labels_per_answer
    WHERE run_id IN (SELECT run_id FROM scored_answers WHERE human_label = 'correct')
),
per_question AS (
    SELECT
        run_id, split, subset, is_two_way, class, question,
        count(*) FILTER (label = class) AS predicted,
        count(*) FILTER (human_label = class) AS gold,
        count(*) FILTER (label = human_label) AS tp
    FROM (SELECT *, unnest(list_distinct([label, human_label])) AS class FROM pairs)
    JOIN subsets USING (run_id, entry_id)
    WHERE subset <> 'split=' || split
    GROUP BY ALL
),
per_class AS (
    SELECT
        run_id, split, subset, is_two_way, draw,
        sum(weight * gold) AS support,
        sum(weight * tp) AS true_positives,
        2 * true_positives / sum(weight * (predicted + gold)) AS f1
    FROM per_question JOIN draws USING (question)
    GROUP BY run_id, split, subset, is_two_way, class, draw
),
question_counts AS (
    SELECT run_id, split, subset, count(DISTINCT question) AS questions FROM per_question GROUP BY ALL
)
SELECT
    run_id, split, subset, draw, questions,
    sum(support) FILTER (NOT is_two_way)::BIGINT AS n,
    avg(f1) FILTER (NOT is_two_way) AS macro_f1,
    sum(f1 * support) FILTER (NOT is_two_way) / n AS weighted_f1,
    sum(true_positives) FILTER (NOT is_two_way) / n AS accuracy,
    avg(f1) FILTER (is_two_way) AS two_way_macro_f1
FROM per_class JOIN question_counts USING (run_id, split, subset)
GROUP BY run_id, split, subset, draw, questions

-- The confusion matrix of labels.
SELECT run_id, split, subset, human_label, label, count(*) AS n
FROM labels_per_answer JOIN subsets USING (run_id, entry_id)
WHERE subset <> 'split=' || split
GROUP BY ALL

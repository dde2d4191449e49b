-- Each held-out label beside the gold one. Without splits, the folds are by question.
SELECT run_id, entry_id, question, coalesce(split, 'unseen-questions') AS split, label, human_label
FROM grades JOIN scored_answers USING (run_id, entry_id)
WHERE protocol IN ('unseen', 'train')
    AND scored_answers.split IS DISTINCT FROM 'train'
    AND label IS NOT NULL
    AND human_label IS NOT NULL

-- Which system finds gaps best?
SELECT dataset, system, f1, f1_low, f1_high, balanced_accuracy
FROM gap_metrics
WHERE subset = 'all'
ORDER BY dataset, f1 DESC;

-- Which system marks most like the humans?
SELECT dataset, system, protocol, rater, pearson, rmse, qwk
FROM grade_metrics
WHERE subset = 'all' AND rater IN ('average', 'teacher')
ORDER BY dataset, pearson DESC;

-- Which key points are missed most?
SELECT dataset, question_id, text, 1 - coverage AS missed
FROM point_coverage
ORDER BY missed DESC
LIMIT 20;

-- Why are answers flagged?
SELECT dataset, split_part(reason, ' "', 1) AS why, count(*) AS answers
FROM grade_predictions
WHERE reason <> '' AND protocol = 'unseen'
GROUP BY ALL
ORDER BY answers DESC;

-- Where do keypoints and word overlap disagree most?
SELECT dataset, answer, a.points AS keypoints, b.points AS word_overlap
FROM grade_predictions a
JOIN grade_predictions b USING (dataset, answer_id, protocol)
JOIN answer_texts USING (dataset, answer_id)
WHERE a.system = 'keypoints' AND b.system = 'word-overlap'
ORDER BY abs(a.points - b.points) DESC
LIMIT 20;

-- Which questions were hardest?
SELECT dataset, question_id, difficulty AS mean_share, discrimination, agreement
FROM question_stats
ORDER BY mean_share, dataset, question_id;

-- Which kept pairs did flooding lift most?
SELECT dataset, reference_node, answer_node, initial, converged
FROM answer_node_pairs
WHERE system = 'fa-e' AND filter IS NOT NULL
ORDER BY converged - initial DESC
LIMIT 20;

-- How often does each matching criterion fire?
SELECT system, criterion, count(*) AS arcs
FROM answer_arc_scores
GROUP BY ALL
ORDER BY ALL;

-- What marks has the teacher given, and when?
SELECT answers.name AS answer_id, points, suggested_points, source, created_at
FROM teacher_marks
JOIN answer_revisions ON answer_revisions.id = revision_id
JOIN answers ON answers.id = answer_revisions.answer_id
ORDER BY teacher_marks.id;

-- Where does the time go?
SELECT dataset, system, step, seconds
FROM run_steps JOIN run_list USING (run_id)
ORDER BY seconds DESC
LIMIT 20;

-- Each answer that a finished run graded, with its human judgements. `human_gaps` is null unless the run gives gaps.
-- Only a snapshot runs this file: a run is scored on the same columns, as it held them in memory.
WITH teacher_points AS (
    SELECT revision_id, points, max_points
    FROM teacher_marks JOIN answer_revisions ON answer_revisions.id = revision_id
    QUALIFY row_number() OVER (PARTITION BY answer_id ORDER BY teacher_marks.id DESC) = 1
)
SELECT
    runs.id AS run_id,
    entries.id AS entry_id,
    reference_sets.question_id AS question,
    assignment,
    standard,
    split,
    reference_sets.max_points,
    human_labels.label AS human_label,
    CASE WHEN gaps_annotated AND runs.id IN (SELECT run_id FROM gap_scores)
        THEN (SELECT count(*) FROM human_gaps WHERE entry_id = entries.id)
    END AS human_gaps,
    teacher_points.points AS teacher_points
FROM runs
JOIN entries USING (version_id)
JOIN reference_sets ON reference_sets.id = entries.reference_set_id
LEFT JOIN human_labels ON human_labels.entry_id = entries.id
LEFT JOIN teacher_points
    ON teacher_points.revision_id = entries.revision_id AND teacher_points.max_points = reference_sets.max_points
SEMI JOIN grades ON grades.run_id = runs.id AND grades.entry_id = entries.id
WHERE runs.status = 'finished'

-- The subsets that each answer belongs to.
SELECT run_id, entry_id, 'all' AS subset FROM scored_answers
UNION
SELECT run_id, entry_id, 'standard' FROM scored_answers WHERE standard
UNION
SELECT run_id, entry_id, if(assignment IN ('all', 'standard'), 'assignment=' || assignment, assignment)
FROM scored_answers
WHERE assignment IS NOT NULL
UNION
SELECT run_id, entry_id, 'split=' || split FROM scored_answers WHERE split IS NOT NULL
UNION
SELECT run_id, entry_id, name || '=' || value FROM scored_answers JOIN entry_groups USING (entry_id)

-- How often each draw holds each question. Draw 0 is the data as it is.
-- Only a snapshot runs this file: a run adds 1,000 seeded bootstrap draws, which give the intervals.
SELECT DISTINCT 0 AS draw, question, 1 AS weight FROM scored_answers

"""Scores a run's stored suggestions against the human judgements, and finishes the run."""

from gapdb.domain.corpus import TRAIN
from gapdb.domain.reports import Rows
from gapdb.domain.suggestions import Gap, Grade
from gapdb.metrics.rouge import compute_gap_matches
from gapdb.services.pipeline.jobs import EntryBatch, Job
from gapdb.services.reporting.teacher_marks import compute_marks_digest, get_teacher_marks
from gapdb.store.runs import finish_run
from gapdb.store.scores import save_scores
from gapdb.store.suggestions import load_results


def evaluate_run(job: Job, entries: EntryBatch) -> None:
    judged_entries = [entry for entry in entries if entry.answer.is_judged or entry.answer.marks]
    tables = _compute_score_tables(job, judged_entries) if judged_entries else {}
    with job.database.begin_write() as connection:
        if finish_run(connection, job.run.id):
            save_scores(connection, job.run.id, tables, compute_marks_digest(get_teacher_marks(judged_entries)))


def _compute_score_tables(job: Job, entries: EntryBatch) -> dict[str, Rows]:
    from gapdb.metrics.scoring import Scorer

    entry_ids = [entry.id for entry in entries]
    with job.database.begin_read() as connection:
        grades = load_results(connection, job.run.id, Grade, entry_ids)
        stored_gaps = load_results(connection, job.run.id, Gap, entry_ids)
    answers = {entry.id: entry.answer for entry in entries if entry.id in grades}
    gaps = {entry_id: [gap.gap for gap in stored_gaps[entry_id]] for entry_id in answers if entry_id in stored_gaps}
    human_gaps = {
        entry_id: answer.gaps for entry_id, answer in answers.items() if answer.gaps and answer.split != TRAIN
    }
    matches = compute_gap_matches(gaps, human_gaps)
    scorer = Scorer(
        answers,
        (grade for entry_id in answers for grade in grades[entry_id]),
        gaps if "gaps" in job.config.system.system_class.gives else None,
        matches,
        job.config.settings.seed,
    )
    return {"gap_matches": matches, **scorer.compute_tables()}

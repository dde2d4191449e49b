"""Views of the current versions' answers, and of the current runs' suggestions, analyses and metrics."""

from typing import Any

from sqlalchemy import Select, and_, func, or_, select

from gapdb.models import analysis, results
from gapdb.models.base import Base, get_table
from gapdb.models.corpus import (
    Answer,
    AnswerRevision,
    Dataset,
    DatasetVersion,
    Entry,
    HumanGap,
    HumanLabel,
    HumanMark,
    Question,
    Student,
)
from gapdb.models.current_runs import current_runs, current_version_ids
from gapdb.models.keys import Reference, ReferenceSet
from gapdb.models.results import Gap, Grade, GradeScore, KeptPair, Run, RunAnalysis, Verdict

RATER_PROTOCOL = "rater:"
RUN_COLUMNS = current_runs.c["run_id", "dataset", "system"]
IS_TEST_ENTRY = or_(Entry.split.is_(None), Entry.split != "train")

all_runs = (
    select(
        Run.id.label("run_id"),
        Dataset.name.label("dataset"),
        Run.system,
        DatasetVersion.number.label("version"),
        Run.settings,
        Run.status,
        Run.signature,
        Run.started_at,
        Run.finished_at,
    )
    .join_from(Run, DatasetVersion, DatasetVersion.id == Run.version_id)
    .join(Dataset, Dataset.id == DatasetVersion.dataset_id)
)


def get_value_columns(model: type[Base]) -> list[Any]:
    """Return the columns of `model` without the ids that link it to a run, an entry or an analysis."""
    return [column for column in get_table(model).c if column.name not in ("run_id", "entry_id", "analysis_id")]


def select_run_rows(model: type[results.RunRow]) -> Select[Any]:
    """Return the rows of `model` that belong to a current run."""
    query: Select[Any] = select(*RUN_COLUMNS, *get_value_columns(model))
    return query.join_from(current_runs, model, model.run_id == current_runs.c.run_id)


def select_answer_rows(model: type[results.EntryRow], *columns: Any) -> Select[Any]:
    """Return `columns`, by default all, of the rows of `model` that belong to a current run, with `answer_id`."""
    return (
        select(*RUN_COLUMNS, Answer.name.label("answer_id"), *(columns or get_value_columns(model)))
        .join_from(current_runs, model, model.run_id == current_runs.c.run_id)
        .join(Entry, Entry.id == model.entry_id)
        .join(AnswerRevision, AnswerRevision.id == Entry.revision_id)
        .join(Answer, Answer.id == AnswerRevision.answer_id)
    )


def select_analysis_rows(model: type[analysis.Record]) -> Select[Any]:
    """Return the rows of `model` in the analyses that the current runs used, with `answer_id` and `role`."""
    query = select_answer_rows(RunAnalysis, RunAnalysis.role, *get_value_columns(model))
    return query.join(model, model.analysis_id == RunAnalysis.analysis_id)


def _select_current_entries(*columns: Any) -> Select[Any]:
    return (
        select(Dataset.name.label("dataset"), Answer.name.label("answer_id"), *columns)
        .join_from(Entry, AnswerRevision, AnswerRevision.id == Entry.revision_id)
        .join(Answer, Answer.id == AnswerRevision.answer_id)
        .join(Dataset, Dataset.id == Answer.dataset_id)
        .where(Entry.version_id.in_(current_version_ids))
    )


def _select_judgements(model: type[HumanMark | HumanLabel | HumanGap]) -> Select[Any]:
    return _select_current_entries(*get_value_columns(model)).join(model, model.entry_id == Entry.id)


def _select_answer_texts() -> Select[Any]:
    return (
        _select_current_entries(
            Question.name.label("question_id"),
            Student.key.label("student"),
            ReferenceSet.question,
            ReferenceSet.assignment,
            ReferenceSet.standard,
            ReferenceSet.max_points,
            Reference.text.label("reference"),
            AnswerRevision.text.label("answer"),
            Entry.split,
        )
        .join(ReferenceSet, ReferenceSet.id == Entry.reference_set_id)
        .join(Question, Question.id == ReferenceSet.question_id)
        .outerjoin(Reference, and_(Reference.reference_set_id == ReferenceSet.id, Reference.position == 0))
        .outerjoin(Student, Student.id == Answer.student_id)
    )


def _select_rater_metrics() -> Select[Any]:
    """Every run of a dataset stores the same rows, so those of the latest run are shown."""
    latest_run_ids = (
        select(func.max(current_runs.c.run_id))
        .join_from(current_runs, GradeScore, GradeScore.run_id == current_runs.c.run_id)
        .group_by(current_runs.c.dataset)
        .correlate(None)
    )
    return (
        select_run_rows(GradeScore)
        .with_only_columns(current_runs.c.run_id, current_runs.c.dataset, *get_value_columns(GradeScore))
        .where(GradeScore.protocol.startswith(RATER_PROTOCOL), current_runs.c.run_id.in_(latest_run_ids))
    )


def _select_node_pairs() -> Select[Any]:
    is_same_pair = and_(
        KeptPair.run_id == RunAnalysis.run_id,
        KeptPair.entry_id == RunAnalysis.entry_id,
        KeptPair.reference_node == analysis.NodePair.reference_node,
        KeptPair.answer_node == analysis.NodePair.answer_node,
    )
    return select_analysis_rows(analysis.NodePair).add_columns(KeptPair.filter).outerjoin(KeptPair, is_same_pair)


def _select_verdicts() -> Select[Any]:
    point = analysis.KeyPoint
    return (
        select_answer_rows(Verdict)
        .add_columns(point.text, point.weight)
        .join(RunAnalysis, and_(RunAnalysis.run_id == Verdict.run_id, RunAnalysis.entry_id == Verdict.entry_id))
        .join(point, and_(point.analysis_id == RunAnalysis.analysis_id, point.point == Verdict.point))
    )


VIEWS: dict[str, tuple[str, Select[Any]]] = {
    "gap_metrics": ("Gap precision, recall, F1 and balanced accuracy.", select_run_rows(results.GapScore)),
    "grade_metrics": (
        "Agreement of marks with each rater.",
        select_run_rows(GradeScore).where(~GradeScore.protocol.startswith(RATER_PROTOCOL)),
    ),
    "label_metrics": ("Agreement of labels on each test split.", select_run_rows(results.LabelScore)),
    "rater_metrics": ("One rater against another; `protocol` names the first.", _select_rater_metrics()),
    "grade_confusion": ("Confusion matrices of rounded marks.", select_run_rows(results.GradeCell)),
    "label_confusion": ("Confusion matrices of labels.", select_run_rows(results.LabelCell)),
    "gap_predictions": ("Each suggested gap.", select_answer_rows(Gap).where(IS_TEST_ENTRY)),
    "grade_predictions": (
        "Each held-out mark, which measures a system. The marks that count are in `final_marks`.",
        select_answer_rows(Grade, Grade.protocol, Grade.points, Grade.doubt, Grade.reason).where(
            or_(IS_TEST_ENTRY, Grade.protocol.in_(("zero-shot", "marked-3"))),
            Grade.points.is_not(None),
            Grade.protocol != "taught",
        ),
    ),
    "label_predictions": (
        "Each held-out label.",
        select_answer_rows(Grade, func.coalesce(Entry.split, "unseen-questions").label("split"), Grade.label).where(
            IS_TEST_ENTRY, Grade.label.is_not(None), Grade.protocol.in_(("unseen", "train"))
        ),
    ),
    "answer_texts": ("Each answer of a dataset's current version, with its first reference.", _select_answer_texts()),
    "gold_marks": ("The raters' marks in the current version.", _select_judgements(HumanMark)),
    "gold_labels": ("The gold labels in the current version.", _select_judgements(HumanLabel)),
    "gold_gaps": ("The gold gaps in the current version.", _select_judgements(HumanGap)),
    "answer_triples": ("The triples of each answer and its reference.", select_analysis_rows(analysis.Triple)),
    "answer_node_pairs": ("Each node pair's scores, and the filter that kept it, if one did.", _select_node_pairs()),
    "answer_token_types": ("The type of each scored token.", select_analysis_rows(analysis.TypedToken)),
    "answer_arc_scores": ("The criterion and scores of each arc.", select_analysis_rows(analysis.ArcScore)),
    "answer_node_scores": ("The seven components of each token.", select_analysis_rows(analysis.NodeScore)),
    "answer_evidence": ("The evidence on each key point.", select_analysis_rows(analysis.Evidence)),
    "answer_verdicts": ("Each key point with its verdict.", _select_verdicts()),
    "run_list": ("Every run, at any settings.", all_runs),
}

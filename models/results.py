"""The results layer: runs, what they suggested, and how that compares with human judgement."""

from datetime import datetime

from sqlalchemy import ForeignKeyConstraint, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from gapdb.models.base import (
    Base,
    build_key_column,
    build_parent_key,
    check_minimum,
    check_one_of,
    check_unit_interval,
    get_utc_now,
)


class Run(Base):
    """One system on one version of a dataset. `settings` lists those that are not at their defaults."""

    __tablename__ = "runs"
    __table_args__ = (
        UniqueConstraint("version_id", "signature"),
        check_one_of("status", "started", "finished"),
        {"sqlite_autoincrement": True},
    )
    id: Mapped[int] = mapped_column(primary_key=True)
    version_id: Mapped[int] = build_parent_key("dataset_versions", index=False)
    system: Mapped[str]
    settings: Mapped[str]
    signature: Mapped[str]
    recipe: Mapped[str | None] = mapped_column(
        doc="If each answer was judged alone: the signature without the data. Runs that share it share suggestions."
    )
    status: Mapped[str]
    started_at: Mapped[datetime] = mapped_column(default=get_utc_now)
    finished_at: Mapped[datetime | None]


class RunRow(Base):
    __abstract__ = True
    run_id: Mapped[int] = build_parent_key("runs", key=True, sort_order=-2)


class EntryRow(RunRow):
    __abstract__ = True
    entry_id: Mapped[int] = build_parent_key("entries", key=True, index=True, sort_order=-1)


class OrderedEntryRow(EntryRow):
    __abstract__ = True
    position: Mapped[int] = mapped_column(primary_key=True, autoincrement=False, sort_order=-1)


class RunStep(RunRow):
    """How long a step of the run took."""

    __tablename__ = "run_steps"
    step: Mapped[str] = build_key_column()
    seconds: Mapped[float]


class RunEvaluation(RunRow):
    """The teacher's marks that a run was scored against. Runs are comparable if they share these and the version."""

    __tablename__ = "run_evaluations"
    teacher_marks_digest: Mapped[str]


class RunAnalysis(EntryRow):
    """An analysis that a suggestion is derived from, and its role: reference, answer, pair or clusters."""

    __tablename__ = "run_analyses"
    role: Mapped[str] = build_key_column()
    analysis_id: Mapped[int] = build_parent_key("analyses")


class Grade(EntryRow):
    """A suggested mark and label under one protocol. `reason` is empty unless it needs review."""

    __tablename__ = "grades"
    __table_args__ = (
        check_one_of("protocol", "zero-shot", "marked-3", "unseen", "train", "marked-20", "marked-80", "taught"),
        check_minimum("points", 0),
        check_unit_interval("doubt"),
    )
    protocol: Mapped[str] = build_key_column()
    points: Mapped[float | None]
    label: Mapped[str | None]
    doubt: Mapped[float | None]
    reason: Mapped[str]
    reference: Mapped[int | None] = mapped_column(doc="The position of the reference that was scored, if recorded.")


class Gap(OrderedEntryRow):
    """A suggested gap, with its span in the reference and, for the first paper, its case."""

    __tablename__ = "gaps"
    __table_args__ = (check_minimum("gap_case", 1),)
    gap: Mapped[str]
    span_start: Mapped[int | None]
    span_end: Mapped[int | None]
    gap_case: Mapped[int | None]


class KeptPair(OrderedEntryRow):
    """A node pair that the run's filter kept."""

    __tablename__ = "kept_pairs"
    __table_args__ = (check_one_of("filter", "threshold", "exact", "best"),)
    reference_node: Mapped[str]
    answer_node: Mapped[str]
    filter: Mapped[str]


class Verdict(OrderedEntryRow):
    """Whether an answer covers a key point, how likely that is, and the characters that show it."""

    __tablename__ = "verdicts"
    __table_args__ = (check_one_of("verdict", "covered", "missing", "contradicted"), check_unit_interval("probability"))
    point: Mapped[int]
    verdict: Mapped[str]
    probability: Mapped[float] = mapped_column(doc="That the point is covered.")
    evidence_start: Mapped[int | None]
    evidence_end: Mapped[int | None]


class GapMatch(RunRow):
    """The ROUGE-2 scores of a suggested gap against a gold gap of the same answer."""

    __tablename__ = "gap_matches"
    __table_args__ = (
        ForeignKeyConstraint(
            ["run_id", "entry_id", "position"],
            ["gaps.run_id", "gaps.entry_id", "gaps.position"],
            ondelete="CASCADE",
            name="fk_gap_matches_gap",
        ),
        check_unit_interval("rouge_f1"),
    )
    entry_id: Mapped[int] = build_key_column()
    position: Mapped[int] = build_key_column()
    human_position: Mapped[int] = build_key_column()
    rouge_precision: Mapped[float]
    rouge_recall: Mapped[float]
    rouge_f1: Mapped[float]


class GapScore(RunRow):
    """Macro precision, recall and F1 of the gaps. `_low` and `_high` bound a 95% interval."""

    __tablename__ = "gap_scores"
    subset: Mapped[str] = build_key_column()
    n: Mapped[int]
    precision: Mapped[float]
    recall: Mapped[float]
    f1: Mapped[float]
    balanced_accuracy: Mapped[float | None]
    f1_low: Mapped[float | None]
    f1_high: Mapped[float | None]
    balanced_accuracy_low: Mapped[float | None]
    balanced_accuracy_high: Mapped[float | None]


class GradeScore(RunRow):
    """Agreement with one rater's marks. Under a protocol `rater:NAME`, that rater takes the role of the system."""

    __tablename__ = "grade_scores"
    protocol: Mapped[str] = build_key_column()
    subset: Mapped[str] = build_key_column()
    rater: Mapped[str] = build_key_column()
    n: Mapped[int]
    pearson: Mapped[float | None]
    rmse: Mapped[float]
    qwk: Mapped[float | None]
    exact_agreement: Mapped[float]
    adjacent_agreement: Mapped[float]
    smd: Mapped[float | None]
    prmse: Mapped[float | None]
    pearson_low: Mapped[float | None]
    pearson_high: Mapped[float | None]
    rmse_low: Mapped[float | None]
    rmse_high: Mapped[float | None]
    qwk_low: Mapped[float | None]
    qwk_high: Mapped[float | None]
    max_points: Mapped[float | None] = mapped_column(
        doc="The scale of `rmse`. Null where the questions' maxima differ, and `rmse` then equals `scaled_rmse`."
    )
    spearman: Mapped[float | None]
    within_question_pearson: Mapped[float | None]
    scaled_rmse: Mapped[float | None] = mapped_column(doc="On marks divided by their question's maximum.")
    mean_error: Mapped[float | None] = mapped_column(doc="On the same scale; negative if the system is harsher.")
    full_marks_under_half: Mapped[float | None]
    zero_marks_over_half: Mapped[float | None]
    flagged: Mapped[float | None]
    unflagged_errors: Mapped[float | None] = mapped_column(
        doc="The share of answers that are off by half the marks or more, and not flagged."
    )
    dsm: Mapped[float | None] = mapped_column(doc="RSMTool's difference of standardised means, against all answers.")


class ReviewCurvePoint(RunRow):
    """The error that is left once a share of the answers is reviewed, flagged and doubtful ones first."""

    __tablename__ = "review_curves"
    protocol: Mapped[str] = build_key_column()
    subset: Mapped[str] = build_key_column()
    rater: Mapped[str] = build_key_column()
    reviewed_percent: Mapped[int] = build_key_column()
    scaled_rmse: Mapped[float]
    large_errors: Mapped[float] = mapped_column(doc="The share of answers still off by half the marks or more.")


class FairnessScore(RunRow):
    """RSMTool's fairness statistics for one group column: each an adjusted R², with the p-value of its F-test."""

    __tablename__ = "fairness_scores"
    protocol: Mapped[str] = build_key_column()
    rater: Mapped[str] = build_key_column()
    group_name: Mapped[str] = build_key_column()
    n: Mapped[int]
    group_count: Mapped[int]
    overall_score_accuracy: Mapped[float | None]
    overall_score_accuracy_p: Mapped[float | None]
    overall_score_difference: Mapped[float | None]
    overall_score_difference_p: Mapped[float | None]
    conditional_score_difference: Mapped[float | None]
    conditional_score_difference_p: Mapped[float | None]


class LabelScore(RunRow):
    """Agreement with the gold labels of one test split."""

    __tablename__ = "label_scores"
    split: Mapped[str] = build_key_column()
    subset: Mapped[str] = build_key_column()
    n: Mapped[int]
    macro_f1: Mapped[float]
    weighted_f1: Mapped[float]
    accuracy: Mapped[float]
    two_way_macro_f1: Mapped[float | None]
    macro_f1_low: Mapped[float | None]
    macro_f1_high: Mapped[float | None]


class GradeCell(RunRow):
    """A cell of the confusion matrix of marks rounded to whole points."""

    __tablename__ = "grade_cells"
    protocol: Mapped[str] = build_key_column()
    subset: Mapped[str] = build_key_column()
    rater: Mapped[str] = build_key_column()
    human_points: Mapped[int] = build_key_column()
    points: Mapped[int] = build_key_column()
    n: Mapped[int]


class LabelCell(RunRow):
    """A cell of the confusion matrix of labels."""

    __tablename__ = "label_cells"
    split: Mapped[str] = build_key_column()
    subset: Mapped[str] = build_key_column()
    human_label: Mapped[str] = build_key_column()
    label: Mapped[str] = build_key_column()
    n: Mapped[int]

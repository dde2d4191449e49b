"""Add the protocols `zero-shot` and `marked-3`, metrics on a common scale, and the key that an annotation saw."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

GRADE_SCORE_COLUMNS = (
    "max_points",
    "spearman",
    "within_question_pearson",
    "scaled_rmse",
    "mean_error",
    "full_marks_under_half",
    "zero_marks_over_half",
    "flagged",
    "unflagged_errors",
    "dsm",
)
FAIRNESS_STATISTICS = ("overall_score_accuracy", "overall_score_difference", "conditional_score_difference")
ANNOTATED_REFERENCES = """
    SELECT annotations.id, reference_answers.text
    FROM annotations
    JOIN reference_answers ON reference_answers.reference_set_id = (
        SELECT entries.reference_set_id
        FROM entries JOIN dataset_versions ON dataset_versions.id = entries.version_id
        WHERE entries.revision_id = annotations.revision_id AND dataset_versions.created_at <= annotations.created_at
        ORDER BY dataset_versions.id DESC
        LIMIT 1
    )
    ORDER BY annotations.id, reference_answers.position
"""


def upgrade() -> None:
    with op.batch_alter_table("grades") as grades:
        grades.add_column(sa.Column("reference", sa.Integer(), nullable=True))
        grades.drop_constraint(op.f("ck_grades_label"), type_="check")
        grades.drop_constraint(op.f("ck_grades_protocol"), type_="check")
        grades.create_check_constraint(
            op.f("ck_grades_protocol"),
            "protocol IN ('zero-shot', 'marked-3', 'unseen', 'train', 'marked-20', 'marked-80', 'taught')",
        )
    with op.batch_alter_table("label_scores") as label_scores:
        label_scores.alter_column("two_way_macro_f1", existing_type=sa.Double(), nullable=True)
    for name in GRADE_SCORE_COLUMNS:
        op.add_column("grade_scores", sa.Column(name, sa.Double(), nullable=True))
    _create_run_table("run_evaluations", {}, sa.Column("teacher_marks_digest", sa.Text(), nullable=False))
    _create_run_table(
        "review_curves",
        {"protocol": sa.Text, "subset": sa.Text, "rater": sa.Text, "reviewed_percent": sa.Integer},
        *(sa.Column(name, sa.Double(), nullable=False) for name in ("scaled_rmse", "large_errors")),
    )
    _create_run_table(
        "fairness_scores",
        {"protocol": sa.Text, "rater": sa.Text, "group_name": sa.Text},
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("n", "group_count")),
        *(
            sa.Column(name + suffix, sa.Double(), nullable=True)
            for name in FAIRNESS_STATISTICS
            for suffix in ("", "_p")
        ),
    )
    op.add_column("annotations", sa.Column("key_references", sa.Text(), nullable=True))
    _backfill_key_references()


def _create_run_table(name: str, key_types: dict[str, type], *columns: sa.schema.SchemaItem) -> None:
    keys = {"run_id": sa.Integer} | key_types
    op.create_table(
        name,
        *(sa.Column(key, key_type(), autoincrement=False, nullable=False) for key, key_type in keys.items()),
        *columns,
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f(f"fk_{name}_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint(*keys, name=op.f(f"pk_{name}")),
    )


def _backfill_key_references() -> None:
    """An existing annotation saw the key of the version that was current when it was saved."""
    connection = op.get_bind()
    references: dict[int, list[str]] = {}
    for annotation_id, text in connection.execute(sa.text(ANNOTATED_REFERENCES)):
        references.setdefault(annotation_id, []).append(text)
    update = sa.text("UPDATE annotations SET key_references = :texts WHERE id = :id")
    for annotation_id, texts in references.items():
        connection.execute(update, {"id": annotation_id, "texts": "\n".join(texts)})

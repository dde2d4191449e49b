"""Add the marks that the learning platform gave."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "platform_grades",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("student_id", sa.Integer(), nullable=False),
        sa.Column("question_count", sa.Integer(), nullable=False),
        sa.Column("max_grade", sa.Double(), nullable=True),
        sa.Column("platform_points", sa.Double(), nullable=False),
        sa.Column("platform_max_points", sa.Double(), nullable=False),
        sa.Column("grade", sa.Double(), nullable=True),
        sa.Column("runner_up_grade", sa.Double(), nullable=True),
        sa.Column("subtotal_reason", sa.Text(), nullable=True),
        sa.Column("unknown_reason", sa.Text(), nullable=True),
        sa.CheckConstraint("question_count >= 0", name=op.f("ck_platform_grades_question_count")),
        sa.CheckConstraint("platform_max_points >= 0", name=op.f("ck_platform_grades_platform_max_points")),
        sa.ForeignKeyConstraint(
            ["version_id"], ["dataset_versions.id"], name=op.f("fk_platform_grades_version_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["student_id"], ["students.id"], name=op.f("fk_platform_grades_student_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("version_id", "student_id", name=op.f("pk_platform_grades")),
    )
    op.create_index(op.f("ix_platform_grades_student_id"), "platform_grades", ["student_id"])

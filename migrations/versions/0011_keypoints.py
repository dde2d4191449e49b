"""Add the model's expected credit to the evidence, and each quiz's severity."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("evidence", sa.Column("credit", sa.Double(), nullable=True))
    with op.batch_alter_table("profiles") as table:
        table.alter_column("wrong_claim", existing_type=sa.Double(), nullable=True)
    op.create_table(
        "quiz_severities",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("severity", sa.Double(), nullable=False),
        sa.Column("mark_count", sa.Integer(), nullable=False),
        sa.Column("is_reset", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name=op.f("fk_quiz_severities_dataset_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("dataset_id", name=op.f("pk_quiz_severities")),
    )

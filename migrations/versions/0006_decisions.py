"""Record what each decision was based on, and which system marks each quiz."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

# Within the last marked version, the first `keypoints` run is the one that `grade` made. Later ones may be a sweep's.
SELECT_MARKING_RUNS = """
INSERT INTO marking_systems (dataset_id, system, settings, specifier)
SELECT datasets.id, chosen.system, chosen.settings, chosen.system
FROM datasets JOIN runs AS chosen ON chosen.id = (
    SELECT runs.id FROM runs JOIN dataset_versions ON dataset_versions.id = runs.version_id
    WHERE dataset_versions.dataset_id = datasets.id AND runs.status = 'finished'
    ORDER BY runs.version_id DESC, CASE WHEN runs.system = 'keypoints' THEN 0 ELSE 1 END, runs.id
    LIMIT 1
)
WHERE datasets.kind = 'file'
"""


def upgrade() -> None:
    with op.batch_alter_table("teacher_marks", table_kwargs={"sqlite_autoincrement": True}) as table:
        table.add_column(sa.Column("covered_points", sa.Text(), nullable=True))
        table.add_column(sa.Column("key_digest", sa.Text(), nullable=True))
        table.add_column(sa.Column("sheet_id", sa.Text(), nullable=True))
        table.add_column(sa.Column("restores_id", sa.Integer(), nullable=True))
        table.drop_constraint(op.f("ck_teacher_marks_source"), type_="check")
        table.create_check_constraint(op.f("ck_teacher_marks_source"), "source IN ('export', 'sheet', 'web', 'api')")
    op.create_table(
        "marking_systems",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("system", sa.Text(), nullable=False),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.Column("specifier", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name=op.f("fk_marking_systems_dataset_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("dataset_id", name=op.f("pk_marking_systems")),
    )
    op.execute(SELECT_MARKING_RUNS)

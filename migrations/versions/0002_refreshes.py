"""Add registered sources, versions of fitted parts, and the recipe by which runs share suggestions."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "sources",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("location", sa.Text(), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("options", sa.Text(), nullable=False),
        sa.CheckConstraint("kind IN ('public', 'file', 'folder', 'url')", name=op.f("ck_sources_kind")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sources")),
        sa.UniqueConstraint("location", name=op.f("uq_sources_location")),
    )
    op.create_table(
        "feeds",
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=True),
        sa.Column("content_digest", sa.Text(), nullable=False),
        sa.Column("runs_digest", sa.Text(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("checked_at", sa.DateTime(), nullable=False),
        sa.Column("refreshed_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], name=op.f("fk_feeds_source_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name=op.f("fk_feeds_dataset_id"), ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("source_id", "item", name=op.f("pk_feeds")),
    )
    op.create_index(op.f("ix_feeds_dataset_id"), "feeds", ["dataset_id"])
    op.create_table(
        "fits",
        sa.Column("analysis_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("fitted_on", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["analysis_id"], ["analyses.id"], name=op.f("fk_fits_analysis_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("analysis_id", "position", name=op.f("pk_fits")),
    )
    op.drop_index(op.f("ix_entries_revision_id"), "entries")
    op.create_index(op.f("ix_entries_revision_id_version_id"), "entries", ["revision_id", "version_id"])
    op.execute("UPDATE runs SET status = 'started' WHERE status = 'graded'")
    with op.batch_alter_table("runs", table_kwargs={"sqlite_autoincrement": True}) as runs:
        runs.add_column(sa.Column("recipe", sa.Text(), nullable=True))
        runs.drop_constraint(op.f("ck_runs_status"), type_="check")
        runs.create_check_constraint(op.f("ck_runs_status"), "status IN ('started', 'finished')")

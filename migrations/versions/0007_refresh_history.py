"""Add refresh attempts, check results and alerts."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def _build_foreign_key(table: str, column: str, parent: str, on_delete: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{parent}.id"], name=op.f(f"fk_{table}_{column}"), ondelete=on_delete)


def upgrade() -> None:
    with op.batch_alter_table("feeds") as feeds:
        feeds.add_column(sa.Column("outcome", sa.Text(), nullable=True))
        feeds.add_column(sa.Column("changed_at", sa.DateTime(), nullable=True))
        feeds.add_column(sa.Column("checks_digest", sa.Text(), nullable=True))
        feeds.add_column(sa.Column("held_digest", sa.Text(), nullable=True))
    op.execute("UPDATE feeds SET changed_at = refreshed_at")
    op.create_table(
        "refresh_attempts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=True),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=True),
        sa.Column("version", sa.Integer(), nullable=True),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("category", sa.Text(), nullable=True),
        sa.Column("cause", sa.Text(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("rows_added", sa.Integer(), nullable=True),
        sa.Column("rows_changed", sa.Integer(), nullable=True),
        sa.Column("rows_removed", sa.Integer(), nullable=True),
        sa.Column("rows_rejected", sa.Integer(), nullable=True),
        sa.CheckConstraint(
            "outcome IN ('running', 'ok', 'unchanged', 'failed', 'stale', 'missing')",
            name=op.f("ck_refresh_attempts_outcome"),
        ),
        _build_foreign_key("refresh_attempts", "source_id", "sources", "SET NULL"),
        _build_foreign_key("refresh_attempts", "dataset_id", "datasets", "SET NULL"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_refresh_attempts")),
    )
    op.create_index(op.f("ix_refresh_attempts_dataset_id"), "refresh_attempts", ["dataset_id"])
    op.create_index(op.f("ix_refresh_attempts_source_id_item_id"), "refresh_attempts", ["source_id", "item", "id"])
    op.create_table(
        "refresh_rejections",
        sa.Column("attempt_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        _build_foreign_key("refresh_rejections", "attempt_id", "refresh_attempts", "CASCADE"),
        sa.PrimaryKeyConstraint("attempt_id", "position", name=op.f("pk_refresh_rejections")),
    )
    op.create_table(
        "expectation_results",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("attempt_id", sa.Integer(), nullable=True),
        sa.Column("version_id", sa.Integer(), nullable=True),
        sa.Column("checked_at", sa.DateTime(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("expectation", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("severity", sa.Text(), nullable=False),
        sa.Column("success", sa.Boolean(), nullable=False),
        sa.Column("observed_value", sa.Double(), nullable=True),
        sa.Column("min_value", sa.Double(), nullable=True),
        sa.Column("max_value", sa.Double(), nullable=True),
        sa.Column("row_count", sa.Integer(), nullable=True),
        sa.Column("unexpected_count", sa.Integer(), nullable=True),
        sa.CheckConstraint("severity IN ('critical', 'warning')", name=op.f("ck_expectation_results_severity")),
        _build_foreign_key("expectation_results", "attempt_id", "refresh_attempts", "CASCADE"),
        _build_foreign_key("expectation_results", "version_id", "dataset_versions", "CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_expectation_results")),
    )
    op.create_index(op.f("ix_expectation_results_attempt_id"), "expectation_results", ["attempt_id"])
    op.create_index(op.f("ix_expectation_results_version_id"), "expectation_results", ["version_id"])
    op.create_table(
        "alerts",
        sa.Column("subject", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("baseline", sa.Double(), nullable=True),
        sa.Column("is_sent", sa.Boolean(), nullable=False),
        sa.Column("is_resolved", sa.Boolean(), nullable=False),
        _build_foreign_key("alerts", "source_id", "sources", "CASCADE"),
        sa.PrimaryKeyConstraint("subject", name=op.f("pk_alerts")),
    )
    op.create_index(op.f("ix_alerts_source_id"), "alerts", ["source_id"])

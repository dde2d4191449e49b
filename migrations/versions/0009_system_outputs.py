"""Add the tables of language model calls, cached values and systems' own scores."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def _create_record_table(name: str, parents: dict[str, str], *columns: sa.Column) -> None:  # type: ignore[type-arg]
    """`parents` maps each key column to the table that it references."""
    op.create_table(
        name,
        *(sa.Column(column, sa.Integer(), nullable=False) for column in parents),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        *columns,
        *(
            sa.ForeignKeyConstraint([column], [f"{parent}.id"], name=op.f(f"fk_{name}_{column}"), ondelete="CASCADE")
            for column, parent in parents.items()
        ),
        sa.PrimaryKeyConstraint(*parents, "position", name=op.f(f"pk_{name}")),
    )


def upgrade() -> None:
    _create_record_table(
        "llm_calls",
        {"analysis_id": "analyses"},
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("reply", sa.Text(), nullable=False),
        sa.Column("rationale", sa.Text()),
        sa.Column("error", sa.Text()),
        sa.Column("prompt_tokens", sa.Integer()),
        sa.Column("completion_tokens", sa.Integer()),
        sa.Column("latency_seconds", sa.Double(), nullable=False),
    )
    _create_record_table(
        "cached_values", {"analysis_id": "analyses"}, sa.Column("value_json", sa.Text(), nullable=False)
    )
    _create_record_table(
        "system_scores",
        {"run_id": "runs", "entry_id": "entries"},
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Double()),
        sa.Column("text", sa.Text()),
    )
    op.create_index(op.f("ix_system_scores_entry_id"), "system_scores", ["entry_id"])

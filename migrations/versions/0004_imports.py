"""Add students' separate identifiers, answers that cannot be marked, and the history of imports.

Splits and gold labels may be any text.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

STUDENT_COLUMNS = ("name", "email", "platform_id", "section", "id_number", "username", "response_id")
HARMLESS_REASONS = (
    "it is not in the key",
    "it is a summary row, not a student",
    "it names no student",
    "the attempt was not submitted",
    "row % has this student's latest attempt",
)
"""LIKE patterns for the rejections of schema 0002 that were not failures."""


def upgrade() -> None:
    for column in ("id_number", "username", "response_id"):
        op.add_column("students", sa.Column(column, sa.Text(), nullable=True))
    with op.batch_alter_table("entries") as entries:
        entries.add_column(sa.Column("unknown_reason", sa.Text(), nullable=True))
        entries.drop_constraint(op.f("ck_entries_split"), type_="check")
    with op.batch_alter_table("human_labels") as labels:
        labels.drop_constraint(op.f("ck_human_labels_label"), type_="check")
    _add_failed_column()
    _create_imports()
    _create_child_table("imported_keys", "reference_set_id", "reference_sets")
    _create_child_table("imported_marks", "answer_id", "answers", sa.Column("points", sa.Double(), nullable=False))
    _create_child_table(
        "renamed_questions", "question_id", "questions", sa.Column("previous_name", sa.Text(), nullable=False)
    )
    _create_child_table(
        "changed_students",
        "student_id",
        "students",
        sa.Column("key", sa.Text(), nullable=False),
        *(sa.Column(name, sa.Text()) for name in STUDENT_COLUMNS),
    )
    _record_last_imports()


def _add_failed_column() -> None:
    op.add_column("rejected_rows", sa.Column("failed", sa.Boolean(), nullable=True))
    rows = sa.table("rejected_rows", sa.column("reason"), sa.column("failed"))
    op.execute(rows.update().values(failed=sa.and_(*(rows.c.reason.not_like(reason) for reason in HARMLESS_REASONS))))
    with op.batch_alter_table("rejected_rows") as rejections:
        rejections.alter_column("failed", nullable=False, existing_type=sa.Boolean())


def _build_foreign_key(table: str, column: str, parent: str, action: str = "CASCADE") -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{parent}.id"], name=op.f(f"fk_{table}_{column}"), ondelete=action)


def _create_imports() -> None:
    op.create_table(
        "imports",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("file_name", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("is_first", sa.Boolean(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=True),
        sa.Column("previous_version_id", sa.Integer(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("undone_at", sa.DateTime(), nullable=True),
        _build_foreign_key("imports", "dataset_id", "datasets"),
        _build_foreign_key("imports", "version_id", "dataset_versions", "SET NULL"),
        _build_foreign_key("imports", "previous_version_id", "dataset_versions", "SET NULL"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_imports")),
    )
    for column in ("dataset_id", "version_id", "previous_version_id"):
        op.create_index(op.f(f"ix_imports_{column}"), "imports", [column])


def _create_child_table(table: str, column: str, parent: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        sa.Column("import_id", sa.Integer(), nullable=False),
        sa.Column(column, sa.Integer(), nullable=False),
        *columns,
        _build_foreign_key(table, "import_id", "imports"),
        _build_foreign_key(table, column, parent),
        sa.PrimaryKeyConstraint("import_id", column, name=op.f(f"pk_{table}")),
    )
    op.create_index(op.f(f"ix_{table}_{column}"), table, [column])


def _record_last_imports() -> None:
    """Record each quiz's last import, which cannot be undone. A version without `source_digest` is a key edit."""
    op.execute(
        """INSERT INTO imports (dataset_id, file_name, summary, is_first, version_id, created_at)
        SELECT v.dataset_id, '', 'Stored by an earlier release', FALSE, v.id, v.created_at
        FROM dataset_versions v JOIN datasets d ON d.id = v.dataset_id
        WHERE d.kind = 'file' AND v.id IN (
            SELECT coalesce(max(CASE WHEN source_digest <> '' THEN id END), min(id))
            FROM dataset_versions GROUP BY dataset_id
        )
        ORDER BY v.id"""
    )
    op.execute(
        """INSERT INTO imported_keys (import_id, reference_set_id)
        SELECT DISTINCT i.id, e.reference_set_id FROM imports i JOIN entries e ON e.version_id = i.version_id"""
    )
    op.execute(
        """INSERT INTO imported_marks (import_id, answer_id, points)
        SELECT i.id, a.id, m.points
        FROM teacher_marks m
        JOIN answer_revisions r ON r.id = m.revision_id
        JOIN answers a ON a.id = r.answer_id
        JOIN imports i ON i.dataset_id = a.dataset_id
        WHERE m.points IS NOT NULL AND m.id IN (
            SELECT max(t.id) FROM teacher_marks t JOIN answer_revisions s ON s.id = t.revision_id
            WHERE t.source = 'export' GROUP BY s.answer_id
        )"""
    )

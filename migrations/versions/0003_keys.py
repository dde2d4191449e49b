"""Add the typed mark scheme: steps, hints, ranges, groups, wording rules and levels."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

from gapdb.domain.keys import GivenPoint, Key, get_step

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _add_columns(
        "reference_sets",
        ("step", sa.Double(), 1.0),
        ("custom_step", sa.Double(), None),
        ("is_ordered", sa.Boolean(), False),
        ("unparsed_lines", sa.Text(), ""),
    )
    with op.batch_alter_table("reference_sets") as table:
        table.create_check_constraint(op.f("ck_reference_sets_step"), "step > 0")
    _add_columns(
        "given_points",
        ("hint", sa.Text(), ""),
        ("group_name", sa.Text(), ""),
        ("minimum", sa.Double(), None),
        ("maximum", sa.Double(), None),
        ("is_working", sa.Boolean(), False),
        ("depends_on", sa.Integer(), None),
    )
    _create_child_table(
        "point_groups",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("max_weight", sa.Double(), nullable=False),
        sa.CheckConstraint("max_weight > 0", name=op.f("ck_point_groups_max_weight")),
    )
    _create_child_table(
        "wording_rules",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("point", sa.Integer(), nullable=True),
        sa.CheckConstraint("kind IN ('ignore', 'reject')", name=op.f("ck_wording_rules_kind")),
    )
    _create_child_table(
        "scheme_levels",
        sa.Column("minimum", sa.Double(), nullable=False),
        sa.Column("maximum", sa.Double(), nullable=False),
        sa.Column("descriptor", sa.Text(), nullable=False),
    )
    _fill_default_steps()


def _add_columns(table_name: str, *columns: tuple[str, sa.types.TypeEngine[Any], object]) -> None:
    """Add each (name, type, value for existing rows). A column whose value is not `None` becomes NOT NULL."""
    for name, column_type, _ in columns:
        op.add_column(table_name, sa.Column(name, column_type, nullable=True))
    required = [column for column in columns if column[2] is not None]
    target = sa.table(table_name, *(sa.column(name, column_type) for name, column_type, _ in required))
    op.execute(target.update().values({name: value for name, _, value in required}))
    with op.batch_alter_table(table_name) as table:
        for name, column_type, _ in required:
            table.alter_column(name, existing_type=column_type, nullable=False)


def _create_child_table(name: str, *items: sa.schema.SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("reference_set_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        *items,
        sa.ForeignKeyConstraint(
            ["reference_set_id"], ["reference_sets.id"], name=op.f(f"fk_{name}_reference_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("reference_set_id", "position", name=op.f(f"pk_{name}")),
    )


def _fill_default_steps() -> None:
    connection = op.get_bind()
    points = defaultdict(list)
    for set_id, weight in connection.execute(sa.text("SELECT reference_set_id, weight FROM given_points")):
        points[set_id].append(GivenPoint("", weight))
    steps = [
        {"id": set_id, "step": get_step(Key("", (), max_points, tuple(points[set_id]), needed))}
        for set_id, max_points, needed in connection.execute(
            sa.text("SELECT id, max_points, needed FROM reference_sets")
        )
    ]
    if steps:
        connection.execute(sa.text("UPDATE reference_sets SET step = :step WHERE id = :id"), steps)

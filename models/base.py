"""The declarative base, and the column and constraint builders that the models share."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import CheckConstraint, Double, ForeignKey, MetaData, Table, Text
from sqlalchemy.orm import DeclarativeBase, mapped_column


class Base(DeclarativeBase):
    # SQLite can only alter a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[type, Any]] = {str: Text, float: Double}


def get_utc_now() -> datetime:
    """Return the current time as stored: in UTC, without a time zone."""
    return datetime.now(UTC).replace(tzinfo=None)


def build_parent_key(table: str, key: bool = False, index: bool | None = None, sort_order: int = 0) -> Any:
    """Return a foreign key to `table` with ON DELETE CASCADE, indexed for the cascade unless `key` is set."""
    target = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return mapped_column(target, primary_key=key, index=not key if index is None else index, sort_order=sort_order)


def build_key_column() -> Any:
    return mapped_column(primary_key=True, autoincrement=False)


def check_one_of(column: str, *values: str) -> CheckConstraint:
    return CheckConstraint(f"{column} IN ({', '.join(repr(value) for value in values)})", name=column)


def check_unit_interval(column: str) -> CheckConstraint:
    return CheckConstraint(f"{column} BETWEEN 0 AND 1", name=column)


def check_minimum(column: str, minimum: int) -> CheckConstraint:
    return CheckConstraint(f"{column} >= {minimum}", name=column)


LABELS = ("correct", "contradictory", "incorrect")


def get_table(model: type[Base] | Table) -> Table:
    return model if isinstance(model, Table) else Base.metadata.tables[model.__tablename__]

"""The key layer: each version of the key of each question."""

from sqlalchemy import CheckConstraint, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from gapdb.models.base import Base, build_key_column, build_parent_key, check_minimum, check_one_of


class ReferenceSet(Base):
    """One version of a question's key. `step` is the teacher's step or else the default; `custom_step` the former."""

    __tablename__ = "reference_sets"
    __table_args__ = (
        UniqueConstraint("question_id", "digest"),
        CheckConstraint("max_points > 0", name="max_points"),
        CheckConstraint("step > 0", name="step"),
        check_minimum("needed", 1),
    )
    id: Mapped[int] = mapped_column(primary_key=True)
    question_id: Mapped[int] = build_parent_key("questions", index=False)
    digest: Mapped[str]
    question: Mapped[str]
    family: Mapped[str]
    assignment: Mapped[str | None]
    standard: Mapped[bool | None]
    max_points: Mapped[float]
    needed: Mapped[int | None]
    step: Mapped[float]
    custom_step: Mapped[float | None]
    is_ordered: Mapped[bool]
    unparsed_lines: Mapped[str]


class Reference(Base):
    """One of a key's alternative references."""

    __tablename__ = "reference_answers"
    reference_set_id: Mapped[int] = build_parent_key("reference_sets", key=True)
    position: Mapped[int] = build_key_column()
    text: Mapped[str]
    quality: Mapped[str | None]


class GivenPoint(Base):
    """A key point that the teacher wrote, with its other accepted wordings, one on each line."""

    __tablename__ = "given_points"
    __table_args__ = (CheckConstraint("weight > 0", name="weight"),)
    reference_set_id: Mapped[int] = build_parent_key("reference_sets", key=True)
    position: Mapped[int] = build_key_column()
    text: Mapped[str]
    weight: Mapped[float]
    wordings: Mapped[str]
    hint: Mapped[str]
    group_name: Mapped[str]
    minimum: Mapped[float | None]
    maximum: Mapped[float | None]
    is_working: Mapped[bool]
    depends_on: Mapped[int | None]


class PointGroup(Base):
    """A cap on the summed weight of the given points with this `group_name`, as in "any two from"."""

    __tablename__ = "point_groups"
    __table_args__ = (CheckConstraint("max_weight > 0", name="max_weight"),)
    reference_set_id: Mapped[int] = build_parent_key("reference_sets", key=True)
    position: Mapped[int] = build_key_column()
    name: Mapped[str]
    max_weight: Mapped[float]


class WordingRule(Base):
    """A wording that a mark scheme ignores or rejects, for the given point at position `point` or for all."""

    __tablename__ = "wording_rules"
    __table_args__ = (check_one_of("kind", "ignore", "reject"),)
    reference_set_id: Mapped[int] = build_parent_key("reference_sets", key=True)
    position: Mapped[int] = build_key_column()
    kind: Mapped[str]
    text: Mapped[str]
    point: Mapped[int | None]


class Level(Base):
    """A band of marks in a mark scheme with levels."""

    __tablename__ = "scheme_levels"
    reference_set_id: Mapped[int] = build_parent_key("reference_sets", key=True)
    position: Mapped[int] = build_key_column()
    minimum: Mapped[float]
    maximum: Mapped[float]
    descriptor: Mapped[str]

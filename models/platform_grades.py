"""Marks that the learning platform gave."""

from sqlalchemy.orm import Mapped, mapped_column

from gapdb.models.base import Base, build_parent_key, check_minimum


class PlatformGrade(Base):
    """What a platform's export says about a student's counted attempt. Marks are on the scale of `max_grade`."""

    __tablename__ = "platform_grades"
    __table_args__ = (check_minimum("question_count", 0), check_minimum("platform_max_points", 0))
    version_id: Mapped[int] = build_parent_key("dataset_versions", key=True)
    student_id: Mapped[int] = build_parent_key("students", key=True, index=True)
    question_count: Mapped[int] = mapped_column(doc="The number of the attempt's questions that are in the key.")
    max_grade: Mapped[float | None] = mapped_column(doc="The quiz's maximum on the platform.")
    platform_points: Mapped[float] = mapped_column(doc="The marks for the questions that are not in the key.")
    platform_max_points: Mapped[float]
    grade: Mapped[float | None] = mapped_column(doc="A finished grade that is not divided among the questions.")
    runner_up_grade: Mapped[float | None] = mapped_column(doc="The estimated grade of the next best attempt.")
    subtotal_reason: Mapped[str | None]
    unknown_reason: Mapped[str | None]

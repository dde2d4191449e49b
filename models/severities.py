"""The teacher's severity, as each quiz took it over from the earlier ones."""

from sqlalchemy.orm import Mapped, mapped_column

from gapdb.models.base import Base, build_parent_key


class QuizSeverity(Base):
    """It is fixed when the quiz is first stored, so that marking another quiz never moves this one's suggestions."""

    __tablename__ = "quiz_severities"
    dataset_id: Mapped[int] = build_parent_key("datasets", True)
    severity: Mapped[float] = mapped_column(doc="Subtracted from the log-odds of each suggested mark.")
    mark_count: Mapped[int] = mapped_column(doc="How many of the teacher's marks it was estimated from.")
    is_reset: Mapped[bool] = mapped_column(doc="If true, later quizzes ignore the marks of earlier ones.")

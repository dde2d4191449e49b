"""The review layer: teachers' decisions, and the system that marks each quiz. No run changes it."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from gapdb.models.base import Base, build_parent_key, check_minimum, check_one_of, get_utc_now


class TeacherMark(Base):
    """An answer's mark, verdicts and comment after one decision. Rows are only appended, and the latest counts."""

    __tablename__ = "teacher_marks"
    __table_args__ = (
        check_minimum("points", 0),
        check_one_of("source", "export", "sheet", "web", "api"),
        {"sqlite_autoincrement": True},
    )
    id: Mapped[int] = mapped_column(primary_key=True)
    revision_id: Mapped[int] = build_parent_key("answer_revisions")
    points: Mapped[float | None] = mapped_column(doc="Null if there is no mark.")
    max_points: Mapped[float]
    suggested_points: Mapped[float | None] = mapped_column(doc="The suggestion that the teacher was shown.")
    comment: Mapped[str] = mapped_column(default="")
    missing_points: Mapped[str | None] = mapped_column(doc="The key points judged missing, one per line.")
    source: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=get_utc_now)
    covered_points: Mapped[str | None] = mapped_column(
        doc="The key points judged covered, one per line. Null beside `missing_points` means all the others."
    )
    key_digest: Mapped[str | None] = mapped_column(doc="Identifies the key that the mark was given under.")
    sheet_id: Mapped[str | None] = mapped_column(doc="The mark sheet that the decision came from.")
    restores_id: Mapped[int | None] = mapped_column(doc="For an undo: the decision that it restores, or 0 for none.")


class MarkingSystem(Base):
    """The system and settings whose suggestions count for a quiz. They match the columns of `runs`."""

    __tablename__ = "marking_systems"
    dataset_id: Mapped[int] = build_parent_key("datasets", key=True)
    system: Mapped[str]
    settings: Mapped[str]
    specifier: Mapped[str] = mapped_column(doc="Loads the system again: a name, `module:Class` or a file's path.")

"""The annotation layer. Rows are only ever appended."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from gapdb.models.base import Base, build_parent_key, get_utc_now


class Annotation(Base):
    """The gaps of one revision, one per line, and the reference that they are spans of. The latest row counts."""

    __tablename__ = "annotations"
    id: Mapped[int] = mapped_column(primary_key=True)
    revision_id: Mapped[int] = build_parent_key("answer_revisions")
    annotator: Mapped[str]
    reference: Mapped[str]
    gaps: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=get_utc_now)
    key_references: Mapped[str | None] = mapped_column(doc="The key's references at that time, joined by line feeds.")


class Vetting(Base):
    """Whether another person agrees with an annotation. Each vetter's latest row counts."""

    __tablename__ = "vettings"
    id: Mapped[int] = mapped_column(primary_key=True)
    annotation_id: Mapped[int] = build_parent_key("annotations")
    vetter: Mapped[str]
    agrees: Mapped[bool]
    created_at: Mapped[datetime] = mapped_column(default=get_utc_now)

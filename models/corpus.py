"""The corpus layer: datasets, their versions, questions, students, answers and human judgements."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from gapdb.models.base import Base, build_key_column, build_parent_key, check_minimum, check_one_of, get_utc_now


class Dataset(Base):
    """A public dataset or a quiz."""

    __tablename__ = "datasets"
    __table_args__ = (check_one_of("kind", "public", "file"),)
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]
    token: Mapped[str] = mapped_column(unique=True, doc="Random; ties a mark sheet to its quiz.")


class DatasetVersion(Base):
    """One state of a dataset. Every import or key edit that changes it adds a version."""

    __tablename__ = "dataset_versions"
    __table_args__ = (UniqueConstraint("dataset_id", "number"), check_minimum("number", 1))
    id: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[int] = build_parent_key("datasets", index=False)
    number: Mapped[int]
    layout: Mapped[str]
    source_digest: Mapped[str]
    content_digest: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=get_utc_now)


class Question(Base):
    """A question. Its family is the same in every dataset that repeats it."""

    __tablename__ = "questions"
    __table_args__ = (UniqueConstraint("dataset_id", "name"),)
    id: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[int] = build_parent_key("datasets", index=False)
    name: Mapped[str]


class Student(Base):
    """A student of one quiz, with the identifiers that gradebooks need."""

    __tablename__ = "students"
    __table_args__ = (UniqueConstraint("dataset_id", "key"),)
    id: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[int] = build_parent_key("datasets", index=False)
    key: Mapped[str]
    name: Mapped[str | None]
    email: Mapped[str | None]
    platform_id: Mapped[str | None]
    section: Mapped[str | None]
    id_number: Mapped[str | None]
    username: Mapped[str | None]
    response_id: Mapped[str | None] = mapped_column(doc="Identifies an anonymous response across downloads.")


class Answer(Base):
    """One student's answer to one question. Its name is the source's own id."""

    __tablename__ = "answers"
    __table_args__ = (UniqueConstraint("dataset_id", "name"), UniqueConstraint("question_id", "student_id"))
    id: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[int] = build_parent_key("datasets", index=False)
    question_id: Mapped[int] = build_parent_key("questions", index=False)
    student_id: Mapped[int | None] = build_parent_key("students")
    name: Mapped[str]


class AnswerRevision(Base):
    """One text that an answer has had."""

    __tablename__ = "answer_revisions"
    __table_args__ = (UniqueConstraint("answer_id", "digest"),)
    id: Mapped[int] = mapped_column(primary_key=True)
    answer_id: Mapped[int] = build_parent_key("answers", index=False)
    digest: Mapped[str]
    text: Mapped[str]


class Entry(Base):
    """An answer as one version has it: a revision and its reference set. Judgements and results point here."""

    __tablename__ = "entries"
    __table_args__ = (
        UniqueConstraint("version_id", "position"),
        Index(None, "revision_id", "version_id"),
    )
    id: Mapped[int] = mapped_column(primary_key=True)
    version_id: Mapped[int] = build_parent_key("dataset_versions", index=False)
    position: Mapped[int]
    revision_id: Mapped[int] = build_parent_key("answer_revisions", index=False)
    reference_set_id: Mapped[int] = build_parent_key("reference_sets")
    split: Mapped[str | None]
    gaps_annotated: Mapped[bool]
    unknown_reason: Mapped[str | None] = mapped_column(doc="Why the answer cannot be marked, such as an attachment.")


class EntryGroup(Base):
    """A group that an answer belongs to, such as a school, for metrics by group."""

    __tablename__ = "entry_groups"
    entry_id: Mapped[int] = build_parent_key("entries", key=True)
    name: Mapped[str] = build_key_column()
    value: Mapped[str]


class HumanMark(Base):
    """A rater's mark that came with the data, on the scale of `max_points`."""

    __tablename__ = "human_marks"
    __table_args__ = (check_minimum("points", 0),)
    entry_id: Mapped[int] = build_parent_key("entries", key=True)
    rater: Mapped[str] = build_key_column()
    points: Mapped[float]


class HumanLabel(Base):
    """The gold label. The 2-way label is whether it is `correct`."""

    __tablename__ = "human_labels"
    entry_id: Mapped[int] = build_parent_key("entries", key=True)
    label: Mapped[str]


class HumanGap(Base):
    """A gold gap."""

    __tablename__ = "human_gaps"
    entry_id: Mapped[int] = build_parent_key("entries", key=True)
    position: Mapped[int] = build_key_column()
    gap: Mapped[str]


class Rejection(Base):
    """A row or column of the source that was not marked, with the reason."""

    __tablename__ = "rejected_rows"
    version_id: Mapped[int] = build_parent_key("dataset_versions", key=True)
    position: Mapped[int] = build_key_column()
    place: Mapped[str]
    reason: Mapped[str]
    content: Mapped[str]
    student: Mapped[str | None]
    failed: Mapped[bool] = mapped_column(doc="Whether it failed a check, so that its student has no total.")


class Import(Base):
    """One committed import of a file. Its child tables hold what an undo and the next import compare with."""

    __tablename__ = "imports"
    id: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[int] = build_parent_key("datasets")
    file_name: Mapped[str]
    summary: Mapped[str]
    is_first: Mapped[bool] = mapped_column(doc="Whether it created the dataset.")
    version_id: Mapped[int | None] = mapped_column(ForeignKey("dataset_versions.id", ondelete="SET NULL"), index=True)
    previous_version_id: Mapped[int | None] = mapped_column(
        ForeignKey("dataset_versions.id", ondelete="SET NULL"), index=True, doc="What an undo restores."
    )
    created_at: Mapped[datetime] = mapped_column(default=get_utc_now)
    undone_at: Mapped[datetime | None]


class ImportedKey(Base):
    """The key that a file last gave a question, as of an import. A stored key that differs is a teacher's edit."""

    __tablename__ = "imported_keys"
    import_id: Mapped[int] = build_parent_key("imports", key=True)
    reference_set_id: Mapped[int] = build_parent_key("reference_sets", key=True, index=True)


class ImportedMark(Base):
    """A teacher's mark that an import took from its file."""

    __tablename__ = "imported_marks"
    import_id: Mapped[int] = build_parent_key("imports", key=True)
    answer_id: Mapped[int] = build_parent_key("answers", key=True, index=True)
    points: Mapped[float]


class RenamedQuestion(Base):
    """The id that a question had before an import."""

    __tablename__ = "renamed_questions"
    import_id: Mapped[int] = build_parent_key("imports", key=True)
    question_id: Mapped[int] = build_parent_key("questions", key=True, index=True)
    previous_name: Mapped[str]


class ChangedStudent(Base):
    """The details that a student had before an import."""

    __tablename__ = "changed_students"
    import_id: Mapped[int] = build_parent_key("imports", key=True)
    student_id: Mapped[int] = build_parent_key("students", key=True, index=True)
    key: Mapped[str]
    name: Mapped[str | None]
    email: Mapped[str | None]
    platform_id: Mapped[str | None]
    section: Mapped[str | None]
    id_number: Mapped[str | None]
    username: Mapped[str | None]
    response_id: Mapped[str | None]

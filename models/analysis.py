"""The analysis layer: costly work, kept under the digest of its inputs and analyzer, and never redone.

Each table holds one kind of record of a system or of `gapdb.nlp`; `store.record_tables` has the mapping.
"""

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from gapdb.models.base import Base, build_parent_key, check_minimum, check_one_of, check_unit_interval


class Analysis(Base):
    """One piece of work on one input. `run_analyses` says which answers it served."""

    __tablename__ = "analyses"
    __table_args__ = (UniqueConstraint("dataset_id", "digest"),)
    id: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[int] = build_parent_key("datasets", index=False)
    digest: Mapped[str]
    kind: Mapped[str]


class Record(Base):
    __abstract__ = True
    analysis_id: Mapped[int] = build_parent_key("analyses", key=True, sort_order=-2)
    position: Mapped[int] = mapped_column(primary_key=True, autoincrement=False, sort_order=-1)


class Parse(Record):
    """spaCy's parse of a text, as zlib-compressed JSON; those of release 0.1 are DocBins."""

    __tablename__ = "parses"
    doc: Mapped[bytes]


class Triple(Record):
    """A triple of a reference or an answer, with the characters that each part spans."""

    __tablename__ = "triples"
    subject: Mapped[str]
    predicate: Mapped[str | None]
    object: Mapped[str | None]
    subject_start: Mapped[int | None]
    subject_end: Mapped[int | None]
    predicate_start: Mapped[int | None]
    predicate_end: Mapped[int | None]
    object_start: Mapped[int | None]
    object_end: Mapped[int | None]


class Fit(Record):
    """Marks an analysis as one version of a fitted part. Runs keep to a dataset's latest fit of each part."""

    __tablename__ = "fits"
    part: Mapped[str] = mapped_column(doc="A digest of what is fitted, with its settings.")
    fitted_on: Mapped[str] = mapped_column(doc="The dataset's version number and content digest.")


class ClusteredPredicate(Record):
    """A predicate's cluster: in a fit, or the nearest one to a predicate that came later."""

    __tablename__ = "predicate_clusters"
    predicate: Mapped[str]
    cluster: Mapped[int]
    distance: Mapped[float]


class ElbowPoint(Record):
    """The inertia of each k that a fit tried."""

    __tablename__ = "elbow_points"
    k: Mapped[int]
    inertia: Mapped[float]
    chosen: Mapped[bool]


class NodePair(Record):
    """The initial, converged and final similarity of a reference node and an answer node."""

    __tablename__ = "node_pairs"
    __table_args__ = (check_unit_interval("initial"), check_minimum("converged", 0), check_unit_interval("final"))
    reference_node: Mapped[str]
    answer_node: Mapped[str]
    initial: Mapped[float]
    converged: Mapped[float]
    final: Mapped[float]


class Word(Record):
    """A word of a pre-processed text."""

    __tablename__ = "words"
    token: Mapped[int]
    word: Mapped[str]
    lemma: Mapped[str]
    stop: Mapped[bool]
    negated: Mapped[bool]


class Arc(Record):
    """A collapsed dependency between two tokens; the root's governor is -1."""

    __tablename__ = "dependency_arcs"
    relation: Mapped[str]
    governor: Mapped[int]
    dependent: Mapped[int]


class TypedToken(Record):
    """A scored token's type, and the word that it is aligned with."""

    __tablename__ = "token_types"
    __table_args__ = (check_one_of("token_type", "SW", "Q", "A", "QA", "OT"),)
    token: Mapped[int]
    word: Mapped[str]
    token_type: Mapped[str]
    aligned_word: Mapped[str | None]
    word_relation: Mapped[str | None]


class ArcScore(Record):
    """An arc's type, the criterion that it met and its three scores."""

    __tablename__ = "arc_scores"
    __table_args__ = (check_minimum("arc_type", 1), check_minimum("criterion", 1))
    relation: Mapped[str]
    governor: Mapped[int]
    dependent: Mapped[int]
    arc_type: Mapped[int | None]
    criterion: Mapped[int | None]
    matched_arcs: Mapped[str | None]
    association: Mapped[float | None]
    governor_relevance: Mapped[float | None]
    dependent_relevance: Mapped[float | None]


class NodeScore(Record):
    """The seven components of a scored token."""

    __tablename__ = "node_scores"
    token: Mapped[int]
    word: Mapped[str]
    total_out_dep: Mapped[float | None]
    total_in_dep: Mapped[float | None]
    total_context_relevance: Mapped[float]
    avg_out_dep: Mapped[float | None]
    avg_in_dep: Mapped[float | None]
    avg_context_relevance: Mapped[float]
    effective_score: Mapped[float]


class KeyPoint(Record):
    """A key point, with its span in its reference and its normalised wordings."""

    __tablename__ = "key_points"
    __table_args__ = (check_minimum("weight", 0),)
    reference: Mapped[int]
    point: Mapped[int]
    text: Mapped[str]
    claim: Mapped[str]
    weight: Mapped[float]
    needed: Mapped[int | None]
    span_start: Mapped[int | None]
    span_end: Mapped[int | None]


class Entailment(Record):
    """The model's logits for one pair of texts."""

    __tablename__ = "entailments"
    entailment_logit: Mapped[float]
    contradiction_logit: Mapped[float]
    neutral_logit: Mapped[float]


class Evidence(Record):
    """What speaks for an answer making one key point or, where `point` is null, its whole reference."""

    __tablename__ = "evidence"
    __table_args__ = (
        check_unit_interval("word_coverage"),
        check_unit_interval("sense_coverage"),
        check_unit_interval("arc_coverage"),
    )
    point: Mapped[int | None]
    entailment: Mapped[float]
    contradiction: Mapped[float]
    credit: Mapped[float | None] = mapped_column(doc="The logit of the expected fraction of the marks.")
    word_coverage: Mapped[float]
    sense_coverage: Mapped[float]
    arc_coverage: Mapped[float]
    vector_similarity: Mapped[float]
    negation_differs: Mapped[bool]
    opposed: Mapped[bool]
    other_number: Mapped[bool]
    evidence_start: Mapped[int | None]
    evidence_end: Mapped[int | None]
    span_start: Mapped[int | None]
    span_end: Mapped[int | None]


class Profile(Record):
    """An answer as a whole: its nearest reference, its own words, and anything odd about it."""

    __tablename__ = "profiles"
    __table_args__ = (check_unit_interval("relevance"), check_unit_interval("wrong_claim"))
    reference: Mapped[int]
    terms: Mapped[str]
    relevance: Mapped[float]
    wrong_claim: Mapped[float | None] = mapped_column(doc="Set only by releases up to 0.2.")
    oddity: Mapped[str | None]

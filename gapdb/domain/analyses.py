"""Stored intermediate records of the parser and of the two papers' systems."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Arc:
    """`governor` and `dependent` are token indexes."""

    relation: str
    governor: int
    dependent: int


@dataclass(frozen=True, slots=True)
class Parse:
    doc: bytes


@dataclass(frozen=True, slots=True)
class Triple:
    """A phrase with no verb has only a subject. Spans are character offsets into the text, or None."""

    subject: str
    predicate: str | None = None
    object: str | None = None
    subject_start: int | None = None
    subject_end: int | None = None
    predicate_start: int | None = None
    predicate_end: int | None = None
    object_start: int | None = None
    object_end: int | None = None


@dataclass(frozen=True, slots=True)
class Fit:
    part: str
    fitted_on: str


@dataclass(frozen=True, slots=True)
class ClusteredPredicate:
    predicate: str
    cluster: int
    distance: float


@dataclass(frozen=True, slots=True)
class ElbowPoint:
    k: int
    inertia: float
    chosen: bool


@dataclass(frozen=True, slots=True)
class NodePair:
    """A node of each graph, with their initial, converged and final similarity (eq. 11, 14, 17)."""

    reference_node: str
    answer_node: str
    initial: float
    converged: float
    final: float


@dataclass(frozen=True, slots=True)
class ArcScore:
    """One row of Table 8. A score is `None` where the table has a dash."""

    relation: str
    governor: int
    dependent: int
    arc_type: int | None
    criterion: int | None
    matched_arcs: str | None
    association: float | None
    governor_relevance: float | None
    dependent_relevance: float | None


@dataclass(frozen=True, slots=True)
class NodeScore:
    """One row of Table 9."""

    token: int
    word: str
    total_out_dep: float | None
    total_in_dep: float | None
    total_context_relevance: float
    avg_out_dep: float | None
    avg_in_dep: float | None
    avg_context_relevance: float
    effective_score: float


@dataclass(frozen=True, slots=True)
class Word:
    token: int
    """The token index."""
    word: str
    lemma: str
    stop: bool = False
    negated: bool = False


@dataclass(frozen=True, slots=True)
class TypedToken:
    token: int
    word: str
    token_type: str
    aligned_word: str | None = None
    word_relation: str | None = None

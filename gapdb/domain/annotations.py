"""Gap annotations, the votes on them, and the state that follows from both."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from gapdb.domain.keys import Key

AnnotationState = Literal["open", "outdated", "unvetted", "disputed", "agreed"]


@dataclass(frozen=True)
class Vote:
    vetter: str
    agrees: bool


@dataclass(frozen=True)
class Annotation:
    id: int
    annotator: str
    reference: str
    gaps: tuple[str, ...]
    key_references: str | None
    """`join_references` of the key that the annotator saw; None if that is unknown."""
    votes: tuple[Vote, ...]
    """The latest of each vetter."""

    @property
    def vetting_state(self) -> AnnotationState:
        if not self.votes:
            return "unvetted"
        return "agreed" if all(vote.agrees for vote in self.votes) else "disputed"

    def matches_key(self, key: Key) -> bool:
        return self.key_references in (None, join_references(key))


def join_references(key: Key) -> str:
    return "\n".join(reference.text for reference in key.references)


def normalize_name(name: str) -> str:
    return " ".join(name.casefold().split())


def get_annotation_state(history: Sequence[Annotation], key: Key) -> AnnotationState:
    """`history` holds the annotations of one answer, oldest first, and `key` is its present key."""
    if not history:
        return "open"
    return history[-1].vetting_state if history[-1].matches_key(key) else "outdated"


def summarize_vetting(annotations: Iterable[Annotation]) -> str:
    """Include superseded annotations in `annotations`, so that correcting a disputed one does not raise the figure."""
    vetted = [annotation for annotation in annotations if annotation.votes]
    votes = [vote.agrees for annotation in vetted for vote in annotation.votes]
    if not votes:
        return "nothing is vetted yet"
    vote_count = f" ({len(votes)} votes)" if len(votes) > len(vetted) else ""
    return f"vetting agreement {sum(votes) / len(votes):.1%} on {len(vetted)} vetted{vote_count}"

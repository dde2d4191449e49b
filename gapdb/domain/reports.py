"""Result records of the reporting services."""

from dataclasses import dataclass, field
from typing import Any

from gapdb.domain.analyses import ArcScore, NodePair, NodeScore, Triple, TypedToken
from gapdb.domain.corpus import Answer
from gapdb.domain.keypoints import Evidence, KeyPoint, Verdict
from gapdb.domain.runs import Run
from gapdb.domain.suggestions import Gap, Grade

Rows = list[dict[str, Any]]

SCORED_PROTOCOLS = ("zero-shot", "marked-3", "unseen", "train", "marked-20", "marked-80")
"""In the order of a leaderboard."""


@dataclass(frozen=True)
class Comparison:
    """Each row names its pair in `system_a` and `system_b`."""

    differences: Rows
    t_tests: Rows
    """Paired and two-tailed, over the mean of each question."""
    answers: Rows
    """The answers on which each pair differs most."""


@dataclass(frozen=True)
class Explanation:
    """The stored rows behind one suggestion. A system fills only the lists of its own method."""

    run: Run
    answer: Answer
    references: list[str]
    """The reference that was scored or, if the run did not record which, every reference of the key."""
    grades: list[Grade]
    gaps: list[Gap]
    reference_triples: list[Triple]
    answer_triples: list[Triple]
    node_pairs: list[tuple[NodePair, bool]]
    """Best first, each with whether the filter kept it."""
    tokens: list[tuple[TypedToken, NodeScore | None]]
    arcs: list[ArcScore]
    points: list[tuple[KeyPoint, Verdict, Evidence | None]]
    system_outputs: dict[str, Rows] = field(default_factory=dict)
    """Further tables by title, such as a custom system's scores."""

    @property
    def reference(self) -> str:
        return "\n".join(self.references)


@dataclass(frozen=True)
class Leaderboard:
    """The scores of one kind of output, for runs on one version of a dataset and one set of teacher's marks."""

    dataset: str
    kind: str
    keys: tuple[str, ...]
    """The columns that tell a run's rows apart."""
    metrics: tuple[str, ...]
    ranked_by: str
    rows: Rows
    """Stored scores, each with `name`, `published` and `rank`. A rank holds among the rows with equal `keys`."""
    version: int
    stale_reason: str = ""
    """Why these runs do not describe the dataset as it is now; empty if they do."""

    @property
    def title(self) -> str:
        return f"{self.dataset}: {self.kind}" + (f" ({self.stale_reason})" if self.stale_reason else "")


@dataclass(frozen=True)
class OverallLeaderboard:
    systems: Rows
    """A row per system: its metrics averaged over the datasets, and its speed."""
    datasets: Rows
    """A row per dataset and system: the figures behind the averages."""


@dataclass
class Reproduction:
    table_5: Rows = field(default_factory=list)
    table_6: Rows = field(default_factory=list)
    t_tests: Rows = field(default_factory=list)
    vetting: Rows = field(default_factory=list)
    entailment: list[tuple[str, str, Rows]] = field(default_factory=list)
    """Each similarity's name, the name of the paper's nearest one, and a row for each assignment."""

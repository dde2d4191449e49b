"""Dataset versions, and the runs of systems on them."""

from dataclasses import dataclass

DEFAULT_SETTINGS = "{}"
"""The value of `Run.settings` when no setting is overridden."""
MARKING_SYSTEM = "keypoints"
"""The system whose suggestions are handed out when several have marked a version."""


@dataclass(frozen=True)
class Run:
    id: int
    version_id: int
    system: str
    settings: str
    """JSON of the settings that are not at their defaults."""
    signature: str
    status: str
    dataset: str


@dataclass(frozen=True)
class Version:
    id: int
    dataset_id: int
    dataset: str
    kind: str
    token: str
    number: int
    layout: str
    source_digest: str
    content_digest: str

"""A bearer token of the HTTP API, without its secret."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Token:
    name: str
    read_only: bool
    created_at: datetime
    """In UTC."""

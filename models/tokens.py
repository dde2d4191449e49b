"""Bearer tokens of the HTTP API."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from gapdb.models.base import Base, get_utc_now


class ApiToken(Base):
    """A bearer token of the HTTP API. `gapdb sql` and snapshots omit this table."""

    __tablename__ = "api_tokens"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    secret_digest: Mapped[str] = mapped_column(unique=True, doc="SHA-256 of the token, which is never stored.")
    read_only: Mapped[bool]
    created_at: Mapped[datetime] = mapped_column(default=get_utc_now)

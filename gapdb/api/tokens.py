"""Bearer tokens of the HTTP API."""

from gapdb.api.remedies import add_remedy_notes
from gapdb.domain.tokens import Token
from gapdb.services.access import tokens
from gapdb.services.database import Database, DatabaseTarget


@add_remedy_notes
def create_token(name: str, *, read_only: bool = False, db: DatabaseTarget = None) -> str:
    """Return a new bearer token. Only its hash is stored."""
    with Database(db) as database:
        return tokens.create_token(database, name, read_only)


@add_remedy_notes
def list_tokens(*, db: DatabaseTarget = None) -> list[Token]:
    with Database(db, create=False) as database:
        return tokens.list_tokens(database)


@add_remedy_notes
def revoke_token(name: str, *, db: DatabaseTarget = None) -> None:
    """Delete a token. A running server refuses it from the next request."""
    with Database(db, create=False) as database:
        tokens.revoke_token(database, name)

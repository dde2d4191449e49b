"""Creates, lists, checks and revokes bearer tokens."""

import hashlib
import secrets

from gapdb.domain.errors import ConflictError, NotFoundError, ParameterError
from gapdb.domain.tokens import Token
from gapdb.store.database import Database
from gapdb.store.tokens import add_token, delete_token, find_token, load_tokens

TOKEN_PREFIX = "gapdb_"
MAX_NAME_LENGTH = 100


def create_token(database: Database, name: str, read_only: bool) -> str:
    """Return the new token's secret, which cannot be recovered later."""
    if not name.strip() or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise ParameterError(f"a token's name must have 1 to {MAX_NAME_LENGTH} printable characters")
    secret = TOKEN_PREFIX + secrets.token_urlsafe(32)
    with database.begin_write() as connection:
        if any(token.name == name for token in load_tokens(connection)):
            raise ConflictError(f'there is already a token "{name}"; revoke it first, or choose another name')
        add_token(connection, name, _hash_secret(secret), read_only)
    return secret


def list_tokens(database: Database) -> list[Token]:
    with database.begin_read() as connection:
        return load_tokens(connection)


def authenticate_token(database: Database, secret: str) -> Token | None:
    """Return the token with this `secret`, or None. Nothing is cached, so a revocation applies at once."""
    with database.begin_read() as connection:
        return find_token(connection, _hash_secret(secret))


def revoke_token(database: Database, name: str) -> None:
    with database.begin_write() as connection:
        if name not in (names := [token.name for token in load_tokens(connection)]):
            raise NotFoundError(f'there is no token "{name}"; the database holds: {", ".join(names) or "none"}')
        delete_token(connection, name)


def _hash_secret(secret: str) -> str:
    """A secret has 256 random bits, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()

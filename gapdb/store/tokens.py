"""The HTTP API's bearer tokens."""

from sqlalchemy import Connection, delete, insert, select

from gapdb.domain.tokens import Token
from gapdb.models.tokens import ApiToken

_TOKENS = select(ApiToken.name, ApiToken.read_only, ApiToken.created_at).order_by(ApiToken.id)


def add_token(connection: Connection, name: str, secret_digest: str, read_only: bool) -> None:
    connection.execute(insert(ApiToken).values(name=name, secret_digest=secret_digest, read_only=read_only))


def load_tokens(connection: Connection) -> list[Token]:
    return [Token(*row) for row in connection.execute(_TOKENS)]


def find_token(connection: Connection, secret_digest: str) -> Token | None:
    row = connection.execute(_TOKENS.where(ApiToken.secret_digest == secret_digest)).first()
    return Token(*row) if row else None


def delete_token(connection: Connection, name: str) -> None:
    connection.execute(delete(ApiToken).filter_by(name=name))

"""The `token` commands."""

import logging

import click

from gapdb.cli import options
from gapdb.cli.output import print_rows

logger = logging.getLogger(__name__)


@click.group("token")
def token_group() -> None:
    """Create, list and revoke the tokens of the HTTP API."""


@token_group.command("create")
@click.argument("name")
@click.option("--read-only", is_flag=True, help="It can read marks and grade texts, and can change nothing.")
@options.db
def create_token(name: str, read_only: bool, db: str | None) -> None:
    """Print a new bearer token."""
    from gapdb.api import tokens

    click.echo(tokens.create_token(name, read_only=read_only, db=db))
    logger.info("Keep this token now: it cannot be shown again. It can read students' names, answers and marks.")


@token_group.command("list")
@options.output_format
@options.db
def list_tokens(style: str, db: str | None) -> None:
    """List the tokens' names and rights."""
    from gapdb.api import tokens

    rows = [
        (token.name, "read-only" if token.read_only else "read-write", token.created_at.replace(microsecond=0))
        for token in tokens.list_tokens(db=db)
    ]
    print_rows(["name", "access", "created_at"], rows, style)


@token_group.command("revoke")
@click.argument("name")
@options.db
def revoke_token(name: str, db: str | None) -> None:
    """Delete a token, with immediate effect."""
    from gapdb.api import tokens

    tokens.revoke_token(name, db=db)
    logger.info('Revoked the token "%s".', name)


COMMANDS = (token_group,)

"""The `key` command."""

from pathlib import Path

import click

from gapdb.cli import options
from gapdb.util.console import strip_control_characters


@click.command("key")
@click.argument("quiz", required=False)
@click.option("--out", type=options.FILE, help="Write the key to this CSV file, to reuse it with `grade --key`.")
@options.force
@options.db
def show_key(quiz: str | None, out: Path | None, force: bool, db: str | None) -> None:
    """Show how a quiz's key is applied, or save it."""
    from gapdb.domain.scheme_description import describe_key
    from gapdb.services.database import Database
    from gapdb.services.review.key_download import load_quiz_keys, write_quiz_key

    with Database(db, create=False) as database:
        if out:
            write_quiz_key(database, quiz, out, force)
            return
        keys = load_quiz_keys(database, quiz)
    for name, key in keys.items():
        lines = [f"{name}: {key.question}", *describe_key(key).format_lines()]
        lines[2:2] = [] if key.points else [f"  Model answer: {key.reference}"]
        click.echo("\n".join(map(strip_control_characters, lines)) + "\n")


COMMANDS = (show_key,)

"""The `sql` command."""

import click

from gapdb.cli import options
from gapdb.cli.output import print_rows
from gapdb.util.console import strip_control_characters


@click.command()
@click.argument("query")
@options.output_format
@options.db
def sql(query: str, style: str, db: str | None) -> None:
    """Query the tables and views with DuckDB. It cannot write."""
    from gapdb.api.sql import fetch_sql_rows

    column_names, rows = fetch_sql_rows(query, db)
    if style == "table" and column_names == ["explain_key", "explain_value"]:
        click.echo(strip_control_characters("\n".join(plan for _, plan in rows)))
    else:
        print_rows(column_names, rows, style)


COMMANDS = (sql,)

"""The commands that read results: leaderboard, compare, explain and report."""

import logging
from dataclasses import asdict
from typing import Any

import click

import gapdb
from gapdb.cli import options
from gapdb.cli.output import print_records, print_tables
from gapdb.util.console import strip_control_characters

logger = logging.getLogger(__name__)


@click.command()
@click.argument("datasets", nargs=-1)
@options.output_format
@options.db
def leaderboard(datasets: tuple[str, ...], style: str, db: str | None) -> None:
    """Rank the systems across datasets, with their speed.

    By default, across every dataset on which two or more systems are scored.
    """
    from gapdb.api import results
    from gapdb.exports.result_tables import build_overall_tables

    board = results.leaderboard(*datasets, db=db)
    if style == "json":
        print_records([asdict(board)], style=style)
    else:
        print_tables(build_overall_tables(board), style)


@click.command()
@click.argument("systems", nargs=-1, required=True, metavar="SYSTEM SYSTEM [SYSTEM]...")
@click.option("--dataset", help="[default: every one that both of a pair were run on]")
@click.option("--subset", help="[default: all]")
@click.option("--protocol", help="[default: unseen]")
@click.option("--rater", help="[default: the teacher, else the average]")
@click.option("--split", help="[default: each]")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@options.output_format
@options.db
def compare(systems: tuple[str, ...], style: str, **keywords: Any) -> None:
    """Test which systems, or runs by id, really differ."""
    from gapdb.exports.result_tables import build_comparison_tables

    comparison = gapdb.compare(*systems, **keywords)
    if style == "json":
        print_records([asdict(comparison)], style=style)
    else:
        print_tables(build_comparison_tables(comparison), style)


@click.command()
@click.argument("answer_id")
@click.option("--dataset", help="Needed if several datasets have the id.")
@click.option("--system", metavar="NAME", help="[default: keypoints]")
@click.option("--run", type=int, help="A run's id, instead of the dataset and the system.")
@click.option("--out", type=options.FILE, help="Also draw it, in an .html file.")
@click.option("--format", "style", type=click.Choice(["table", "json", "markdown", "latex"]), default="table")
@options.force
@options.db
def explain(style: str, **keywords: Any) -> None:
    """Show why one answer got its gaps and its mark."""
    from gapdb.exports.explanations import build_explanation_tables, list_texts

    explanation = gapdb.explain(**keywords)
    run, texts, tables = explanation.run, list_texts(explanation), build_explanation_tables(explanation)
    title = f"{run.dataset}: {explanation.answer.name} under {run.system} (run {run.id})"
    if style == "table":
        lines = [title, *(f"{role + ':':<10} {text}" for role, text in texts)]
        click.echo(strip_control_characters("\n".join(lines)))
        print_tables(tables)
        return
    tables = {"Texts" if style == "json" else title: [{"role": role, "text": text} for role, text in texts]} | tables
    if style == "json":
        print_records([tables], style=style)
    else:
        print_tables(tables, style)


@click.command()
@click.option("--out", type=options.FILE, default="report.html", show_default=True)
@click.option("--all", "everything", is_flag=True, help="First run whatever is missing of the papers' seven datasets.")
@options.force
@options.data
@options.db
def report(**keywords: Any) -> None:
    """Reproduce both papers in one HTML file."""
    logger.info("Wrote %s", gapdb.report(**keywords))


COMMANDS = (leaderboard, compare, explain, report)

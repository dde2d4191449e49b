"""Runs the public datasets and prints the figures of docs/results.md.

    python benchmarks/public.py DATABASE [--dataset NAME]... [--system NAME]...
    python benchmarks/public.py DATABASE --papers

By default it prints the accuracy of marks on six classes, with no teacher marks and after three per question, for
`keypoints` and the baselines. `--papers` instead times the papers' seven datasets and prints their figures.
Runs that DATABASE already holds are not repeated.
"""

import click
from measuring import time_command

import gapdb
from gapdb.api.sql import fetch_sql_rows
from gapdb.cli.output import print_rows
from gapdb.sources.datasets.registry import DATASETS, PAPER_DATASETS
from gapdb.systems.registry import BUILT_IN

CLASS_DATASETS = ("unt", "saf", "sprag", "sprag-ml", "operating-systems", "stita")
MARKING_SYSTEMS = ("keypoints", "word-overlap", "embedding", "length", "no-gaps")
MARK_METRICS = (
    "pearson",
    "scaled_rmse",
    "mean_error",
    "full_marks_under_half",
    "zero_marks_over_half",
    "flagged",
    "unflagged_errors",
)
# A mean is null unless its metric is defined on every chosen dataset. The shares of full-mark and of zero-mark
# answers are the exception: they are averaged over the datasets that have such answers.
MARKS_QUERY = """
    WITH scores AS (
        SELECT dataset, system, n, {metrics}
        FROM grade_metrics
        WHERE subset = 'all' AND protocol = '{protocol}' AND dataset IN {datasets} AND system IN {systems}
        QUALIFY row_number() OVER (PARTITION BY dataset, system ORDER BY rater <> 'average', rater) = 1
    )
    FROM (
        FROM scores
        UNION ALL
        SELECT 'mean', system, sum(n), {means} FROM scores GROUP BY system
    )
    ORDER BY list_position({datasets}, dataset) NULLS LAST, list_position({systems}, system)"""
PROTOCOL_TITLES = {"zero-shot": "No teacher marks", "marked-3": "After three marks per question"}

UNT_FILTER = "dataset = 'unt' AND subset = 'standard' AND rater = 'average'"
PAPER_QUERIES = {
    "Seconds per step": """
        SELECT system = 'keypoints' AS keypoints, step, sum(seconds) AS seconds
        FROM run_steps JOIN run_list USING (run_id) WHERE settings = '{}' GROUP BY ALL ORDER BY ALL""",
    "Gaps": """
        SELECT dataset, system, f1, f1_low, f1_high, balanced_accuracy
        FROM gap_metrics WHERE subset = 'all' ORDER BY 1, 3""",
    "Marks, all 2,442": """
        SELECT system, pearson FROM grade_metrics
        WHERE dataset = 'unt' AND subset = 'all' AND rater = 'average' AND protocol = 'unseen' ORDER BY 2""",
    "Marks, standard": f"""
        SELECT system, settings, protocol, pearson, pearson_low, pearson_high, rmse, qwk
        FROM grade_scores JOIN run_list USING (run_id)
        WHERE {UNT_FILTER} AND (settings = '{{}}' OR system = 'keypoints') ORDER BY ALL""",
    "Raters": "SELECT protocol, rater, pearson, rmse, qwk FROM rater_metrics WHERE subset = 'standard'",
    "Labels": """
        SELECT dataset, split, system, settings, macro_f1, macro_f1_low, macro_f1_high
        FROM label_scores JOIN run_list USING (run_id) WHERE subset = 'all' ORDER BY ALL""",
    "Squared error removed by reviewing the most doubtful share of unt": """
        WITH errors AS (
            SELECT protocol, reason <> '' AS flagged, (g.points - h.points) ^ 2 AS error,
                cume_dist() OVER (PARTITION BY protocol ORDER BY doubt DESC, answer_id) AS rank
            FROM grade_predictions g
            JOIN gold_marks h USING (dataset, answer_id)
            JOIN answer_texts USING (dataset, answer_id)
            WHERE dataset = 'unt' AND system = 'keypoints' AND rater = 'average' AND standard
        )
        SELECT protocol,
            sum(error) FILTER (rank <= 0.1) / sum(error) AS "10%",
            sum(error) FILTER (rank <= 0.2) / sum(error) AS "20%",
            sum(error) FILTER (rank <= 0.3) / sum(error) AS "30%",
            sum(error) FILTER (rank <= 0.5) / sum(error) AS "50%",
            avg(flagged::INT) AS flagged, sum(error) FILTER (flagged) / sum(error) AS removed_by_flags
        FROM errors GROUP BY 1 ORDER BY 1""",
    "Doubt against the share of marks that are off by over a quarter": """
        SELECT floor(doubt * 10) / 10 AS doubt_from, count(*) AS n, avg(doubt) AS doubt,
            avg((abs(g.points - h.points) > 1.25)::INT) AS off
        FROM grade_predictions g JOIN gold_marks h USING (dataset, answer_id)
        WHERE dataset = 'unt' AND system = 'keypoints' AND rater = 'average' AND protocol = 'unseen'
        GROUP BY 1 ORDER BY 1""",
    "How often each criterion fires on unt": """
        SELECT criterion, count(*) FILTER (system = 'rte-1') AS "rte-1", count(*) FILTER (system = 'rte-2') AS "rte-2"
        FROM answer_arc_scores WHERE dataset = 'unt' GROUP BY 1 ORDER BY 1""",
    "The part of F1 that comes from rightly giving no gap": """
        WITH per_question AS (
            SELECT dataset, system, avg((
                (dataset, answer_id) NOT IN (SELECT (dataset, answer_id) FROM gold_gaps)
                AND (dataset, system, answer_id) NOT IN (SELECT (dataset, system, answer_id) FROM gap_predictions)
            )::INT) AS part
            FROM answer_texts JOIN gap_metrics USING (dataset) GROUP BY dataset, system, question_id
        )
        SELECT dataset, system, avg(part) AS part FROM per_question GROUP BY ALL ORDER BY ALL""",
    "Share of answers given a gap": """
        SELECT dataset, system, count(DISTINCT answer_id) / any_value(n) AS with_gap
        FROM gap_predictions JOIN gap_metrics USING (dataset, system) GROUP BY ALL ORDER BY ALL""",
}


def print_mark_tables(database: str, datasets: list[str], systems: list[str], output_format: str) -> None:
    means = ", ".join(
        f"avg({metric})" if metric.endswith("_half") else f"if(count({metric}) = {len(datasets)}, avg({metric}), NULL)"
        for metric in MARK_METRICS
    )
    for protocol, title in PROTOCOL_TITLES.items():
        query = MARKS_QUERY.format(
            metrics=", ".join(MARK_METRICS), means=means, protocol=protocol, datasets=datasets, systems=systems
        )
        print_rows(*fetch_sql_rows(query, database), output_format, f"{title} ({protocol})")


def print_paper_figures(database: str, output_format: str) -> None:
    commands = {
        "the main job": ("run", *PAPER_DATASETS),
        "a repeat": ("run", *PAPER_DATASETS),
        "keypoints, alone": ("run", *PAPER_DATASETS, "--system", "keypoints", "--set", "use_class=false"),
        "report": ("report", "--out", f"{database}.html", "--force"),
        "compare": ("compare", "keypoints", "word-overlap", "--dataset", "unt"),
        "explain": ("explain", "1.5.0", "--dataset", "unt", "--out", f"{database}.why.html", "--force"),
    }
    for title, arguments in commands.items():
        print(f"{title:<20}", time_command(*arguments, "--db", database))
    for title, query in PAPER_QUERIES.items():
        print_rows(*fetch_sql_rows(query, database), output_format, title)


@click.command(help=__doc__)
@click.argument("database")
@click.option("--dataset", "datasets", multiple=True, type=click.Choice(list(DATASETS)), default=CLASS_DATASETS)
@click.option("--system", "systems", multiple=True, type=click.Choice(list(BUILT_IN)), default=MARKING_SYSTEMS)
@click.option("--no-run", is_flag=True, help="Only print the figures that DATABASE holds.")
@click.option("--papers", is_flag=True, help="Time the papers' datasets and print their figures.")
@click.option("--format", "output_format", type=click.Choice(["table", "markdown", "latex"]), default="table")
def main(
    database: str, datasets: tuple[str, ...], systems: tuple[str, ...], no_run: bool, papers: bool, output_format: str
) -> None:
    if papers:
        print_paper_figures(database, output_format)
        return
    if not no_run:
        gapdb.run(*datasets, systems=systems, db=database)
    print_mark_tables(database, list(datasets), list(systems), output_format)


if __name__ == "__main__":
    main()

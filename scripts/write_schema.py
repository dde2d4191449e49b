"""Write docs/schema.md from the models, the views and the example queries. A test fails if it is stale."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import Column

from gapdb.metrics.examples import load_example_queries
from gapdb.models.base import Base, get_table
from gapdb.models.views import VIEWS

PAGE = Path(__file__).parent.parent / "docs" / "schema.md"
SECTION_TITLES = {
    "sources": "Sources",
    "corpus": "Corpus",
    "keys": "Keys",
    "platform_grades": "Corpus",
    "analysis": "Analysis",
    "results": "Results",
    "system_outputs": "Results",
    "current_runs": "Results",
    "review": "Review",
    "annotation": "Review",
    "tokens": "Access",
}
"""By the module of `gapdb.models`. A module that is not listed gets a section of its own name."""
INTRODUCTION = """# Schema

<!-- Written by scripts/write_schema.py. Change the models or that script, not this page. -->

[SQL](sql.md) explains how to query these views and tables, and how to publish them as a snapshot.

## Views

A result view with a `run_id` shows [the current run](sql.md#which-run-a-view-shows) of each dataset and system. For
other runs, join the tables to `run_list`. `answer_id` is the source's own id, or `student/question`.
[Protocols, subsets and metrics](researchers.md#metrics) are defined with the bench.
"""


def _format_column(column: Column[object]) -> str:
    name = f"**{column.name}**" if column.primary_key else column.name
    return name + "?" * bool(column.nullable) + (f" ({column.doc.rstrip('.')})" if column.doc else "")


def _group_models() -> dict[str, list[type[Base]]]:
    models_by_table = {get_table(mapper.class_): mapper.class_ for mapper in Base.registry.mappers}
    sections = defaultdict(list, {title: [] for title in SECTION_TITLES.values()})
    for table in Base.metadata.sorted_tables:
        module_name = models_by_table[table].__module__.rpartition(".")[2]
        title = SECTION_TITLES.get(module_name, module_name.replace("_", " ").capitalize())
        sections[title].append(models_by_table[table])
    return sections


def _generate_lines() -> Iterator[str]:
    yield from (INTRODUCTION, "| View | Shows | Columns |", "|---|---|---|")
    for name, (description, query) in VIEWS.items():
        yield f"| `{name}` | {description} | {', '.join(query.selected_columns.keys())} |"
    yield "\n## Ten queries"
    for title, text in load_example_queries().items():
        yield f"\n{title}\n\n```sql\n{text}\n```"
    yield "\n## Tables\n\nKeys are bold, and `?` marks a column that may be null."
    yield "A row is deleted with the rows that it points to."
    for title, models in _group_models().items():
        yield f"\n### {title}"
        links = [
            f'    {parent} ||--o{{ {table.name} : ""'
            for table in map(get_table, models)
            for parent in sorted({key.column.table.name for key in table.foreign_keys})
        ]
        if links:
            yield from ("\n```mermaid\nerDiagram", *links, "```")
        yield "\n| Table | Holds | Columns |\n|---|---|---|"
        for model in models:
            description, columns = " ".join((model.__doc__ or "").split()), map(_format_column, get_table(model).c)
            yield f"| `{model.__tablename__}` | {description} | {', '.join(columns)} |"


def render_schema_page() -> str:
    return "\n".join(_generate_lines()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render_schema_page(), "utf-8")

"""The example queries, which the web console offers and docs/schema.md lists."""

from importlib.resources import files


def load_example_queries() -> dict[str, str]:
    """Return each query by its title."""
    blocks = files(__package__).joinpath("examples.sql").read_text().split(";\n\n")
    return {
        title.removeprefix("-- "): query.strip(";\n") for title, query in (block.split("\n", 1) for block in blocks)
    }

"""The Jinja environment of every page. It escapes all text."""

import math
from functools import cache
from operator import getitem
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from gapdb.exports import charts


def format_figure(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:.{digits}f}"


def format_points(value: Any) -> str:
    return "–" if value is None else f"{round(float(value), 2):g}"


@cache
def get_template_environment(*packages: str) -> Environment:
    """Return an environment that finds the templates of `packages` first, then those of gapdb.exports."""
    loader = ChoiceLoader([PackageLoader(name) for name in (*packages, "gapdb.exports")])
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"figure": format_figure, "points": format_points, "log10": math.log10, "get_item": getitem}
    environment.globals |= {"Axis": charts.Axis, "zip": zip}
    return environment


def render_template(template: str, **values: Any) -> str:
    return get_template_environment().get_template(template).render(values)

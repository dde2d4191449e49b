"""Finds the relations, columns and rows that a query reads, from DuckDB's optimized plan over empty tables."""

import json
import re
from collections.abc import Iterator
from typing import Any

import duckdb

from gapdb.store.arrow import RELATIONS, Scan, get_column_types

DATA_DEPENDENT_OPTIMIZERS = "statistics_propagation,empty_result_pullup,late_materialization,compressed_materialization"
"""They must be disabled, or the plan over empty tables would omit scans."""
MAX_FILTER_VALUES = 500

PlanNode = dict[str, Any]


def plan_scans(duck: duckdb.DuckDBPyConnection, query: str) -> dict[str, Scan | None]:
    """Return the scan of each relation that `query` reads. None stands for the whole relation."""
    [(plan_json,)] = duck.execute("SELECT json_serialize_plan(?, optimize := true)", [query]).fetchall()
    whole_relations = dict.fromkeys(RELATIONS.keys() & set(re.findall(r"\w+", query.lower())))
    try:
        plan = json.loads(plan_json)
    except RecursionError:
        return whole_relations
    if plan["error"]:
        # A PIVOT without IN has no plan until its data is read. An invalid query needs no data.
        is_pivot = duck.extract_statements(query)[0].type != duckdb.StatementType.SELECT
        if is_pivot or plan["error_type"] not in ("binder", "catalog", "parser"):
            return whole_relations
        return {}
    scans: dict[str, Scan] = {}
    for relation, scan in _find_scans(plan["plans"][0]):
        if other := scans.get(relation):
            scan = Scan({*scan.columns, *other.columns}, [*scan.filters, *other.filters])
        scans[relation] = scan
    return dict(scans)


def _find_scans(node: PlanNode, row_limit: int | None = None) -> Iterator[tuple[str, Scan]]:
    if node["type"] == "LOGICAL_GET" and (relation := node.get("function_data", {}).get("table")) in RELATIONS:
        yield relation, _build_scan(relation, node, row_limit)
    if node["type"] == "LOGICAL_LIMIT" and node["limit_val"]["type"] == "CONSTANT_VALUE":
        has_offset = node["offset_val"]["type"] != "UNSET"
        row_limit = None if has_offset else node["limit_val"]["constant_integer"]
    elif node["type"] != "LOGICAL_PROJECTION":
        row_limit = None
    for child in node.get("children", ()):
        yield from _find_scans(child, row_limit)


def _build_scan(relation: str, node: PlanNode, row_limit: int | None) -> Scan:
    column_types = get_column_types(relation)
    names = list(column_types)
    # count(*) reads only the row id, whose index is out of range. The first column stands in for it.
    columns = [names[column["index"] if column["index"] < len(names) else 0] for column in node["column_indexes"]]
    filters = node["table_filters"].get("filters", [])
    allowed_values = {}
    for entry in filters if node.get("table_filters_by_projection") else ():
        name, values = columns[entry["key"]], _list_allowed_values(entry["value"])
        is_row_id = node["column_indexes"][entry["key"]]["index"] >= len(names)
        is_pushable = 0 < len(values) <= MAX_FILTER_VALUES and column_types[name] in (int, str) and not is_row_id
        if is_pushable and all(_is_portable(value, column_types[name]) for value in values):
            allowed_values[name] = values
    return Scan(columns or names[:1], [allowed_values], None if filters or node.get("sample_options") else row_limit)


def _is_portable(value: object, column_type: type) -> bool:
    """PostgreSQL rejects a NUL character, and an integer that overflows the column's type."""
    if isinstance(value, int):
        return column_type is int and abs(value) < 2**31
    return column_type is str and isinstance(value, str) and "\0" not in value


def _list_allowed_values(table_filter: PlanNode) -> list[Any]:
    """Return the values that an equality, IN or OR filter admits, or [] for any other filter."""
    match table_filter["filter_type"].removeprefix("LEGACY_"):
        case "CONSTANT_COMPARISON" if table_filter["comparison_type"] == "COMPARE_EQUAL":
            return [table_filter["constant"].get("value")]
        case "IN_FILTER":
            return [constant.get("value") for constant in table_filter["values"]]
        case "OPTIONAL_FILTER" if table_filter.get("child_filter"):
            return _list_allowed_values(table_filter["child_filter"])
        case "CONJUNCTION_OR":
            alternatives = list(map(_list_allowed_values, table_filter["child_filters"]))
            return [value for values in alternatives for value in values] if all(alternatives) else []
        case "CONJUNCTION_AND":
            return next(filter(None, map(_list_allowed_values, table_filter["child_filters"])), [])
    return []

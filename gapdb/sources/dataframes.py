"""Reads a pandas DataFrame as a sheet."""

from typing import Any

from gapdb.domain.errors import InputError
from gapdb.sources.tables import Sheet, build_sheet


def read_dataframe(frame: Any, name: str) -> Sheet:
    """Return `frame` as the sheet `name`. Rows are numbered by position, from 0, and a named index is a column."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"a source is a path, a dataset's name or a pandas DataFrame, not a {type(frame).__name__}")
    if frame.empty:
        raise InputError(f"the DataFrame {name} has no rows")
    if index_names := [level for level in frame.index.names if level is not None and level not in frame.columns]:
        frame = frame.reset_index(index_names)

    def convert_cell(value: Any) -> object:
        if pd.api.types.is_list_like(value):
            return list(value)
        return None if pd.isna(value) else value

    rows = (list(map(convert_cell, row)) for row in frame.itertuples(index=False, name=None))
    return build_sheet(name, [list(map(str, frame.columns)), *rows], -1)

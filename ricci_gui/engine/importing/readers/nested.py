"""Nested lists and dicts, from JSON or from a literal."""

import json
from dataclasses import replace
from typing import Any

from ricci_gui.engine.importing.choices import Reading
from ricci_gui.engine.importing.readers.arrays import LABEL_NAMES
from ricci_gui.engine.importing.readers.cells import Grid, listed_grid
from ricci_gui.engine.importing.readers.contents import Network, Table, check_size, choose_named, choose_part
from ricci_gui.engine.importing.readers.graphs import read_node_link
from ricci_gui.engine.importing.readers.literal_values import pairs_as_rows
from ricci_gui.engine.importing.readers.literals import read_literal
from ricci_gui.engine.importing.readers.tables import read_table
from ricci_gui.engine.support.errors import InputError


def _grid(rows: list[Any]) -> Grid:
    """Through the reader of cells, so that fractions, labels and errors are treated alike."""
    if not all(isinstance(row, list) for row in rows):
        raise InputError("The list does not hold rows of numbers")
    return replace(
        listed_grid([["null" if cell is None else cell for cell in row] for row in rows]), is_data=True
    )


def _labelled(rows: list[Any], labels: list[Any], columns: list[Any] | None, matching: str) -> Table:
    if len(labels) != len(rows):
        raise InputError(f"There are {len(labels)} labels for {len(rows)} rows")
    if not all(isinstance(row, list) for row in rows):
        raise InputError("The list does not hold rows of numbers")
    named = [["", *(columns or labels)], *([label, *row] for label, row in zip(labels, rows, strict=True))]
    return read_table(_grid(named), "yes", matching)


def _is_nested(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], list)


def _from_list(data: list[Any], reading: Reading) -> Grid:
    if data and all(isinstance(record, dict) for record in data):
        columns = list(dict.fromkeys(key for record in data for key in record))
        check_size(0, len(data) * len(columns))
        return _grid([columns, *([record.get(key, 0) for key in columns] for record in data)])
    if _is_nested(data) and _is_nested(data[0]):
        return _grid(choose_named([(None, matrix) for matrix in data], reading.part, "matrix"))
    return _grid(data if not data or any(isinstance(item, list | dict) for item in data) else [data])


def _from_dict_of_dicts(data: dict[str, Any], matching: str) -> Table:
    columns = list(dict.fromkeys(key for row in data.values() for key in row))
    check_size(0, len(data) * len(columns))
    rows = [[row.get(key) or 0 for key in columns] for row in data.values()]
    # pandas writes every entry, with the columns outermost; others put the rows there.
    is_full = all(len(row) == len(columns) for row in data.values())
    return replace(_labelled(rows, list(data), columns, matching), is_nested=is_full)


def from_nested(data: Any, reading: Reading) -> Grid | Table | Network:
    if isinstance(data, list):
        return _from_list(data, reading)
    if not isinstance(data, dict) or not data:
        raise InputError("This holds neither a matrix nor a graph")
    if moves := pairs_as_rows(data, "value"):
        return _grid(moves)
    if "nodes" in data and ("links" in data or "edges" in data):
        return read_node_link(data)
    values = list(data.values())
    if all(isinstance(row, dict) for row in values) and not any(
        _is_nested(row.get("data")) for row in values
    ):
        return _from_dict_of_dicts(data, reading.matching)
    if all(
        isinstance(value, list) and value and not _is_nested(value) and len(value) == len(values[0])
        for value in values
    ):
        if len(values[0]) == len(data) and not isinstance(values[0][0], str):  # a row for each state
            return replace(_labelled(values, list(data), None, reading.matching), is_nested=True)
        return _grid([list(data), *map(list, zip(*values, strict=True))])
    parts = [key for key, value in data.items() if _is_nested(value)]
    parts = parts or [key for key, value in data.items() if isinstance(value, dict)]
    rows = data[choose_part(parts, reading.part, "matrix")]
    labels = next(
        (value for key, value in data.items() if key.lower() in LABEL_NAMES and isinstance(value, list)), None
    )
    if labels is None or isinstance(rows, dict):
        return from_nested(rows, reading)
    return _labelled(rows, labels, data.get("columns"), reading.matching)


def read_code(text: str, reading: Reading, is_named_json: bool) -> Grid | Table | Network:
    try:
        data = json.loads(text if '"' in text or is_named_json else text.replace("'", '"'))
    except json.JSONDecodeError as error:
        if is_named_json:
            raise InputError(
                f"The JSON is broken or truncated at line {error.lineno}, column {error.colno}: {error.msg}"
            ) from error
        data = read_literal(text)
    return from_nested(data, reading)

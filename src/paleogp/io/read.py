"""The one reader: a file or a DataFrame in, a `Table` out."""

import csv
import hashlib
import operator
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from paleogp.arrays import Bools, Ints
from paleogp.errors import InputError
from paleogp.io.cells import as_text, matches, measure, truth
from paleogp.io.decimals import with_decimal_points
from paleogp.io.grids import WORKBOOKS, check_size, read_bytes, text_grids, workbook_grids
from paleogp.io.headers import Header
from paleogp.io.layout import Layout, filled_cells, find_layout, note_rows, unique
from paleogp.io.schema import EXCLUDE, Match, Schema, match
from paleogp.io.table import Source, Table, list_headers, list_rows
from paleogp.options.base import Condition, TableOptions

TableSource = str | os.PathLike[str] | pd.DataFrame
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def read_table(source: TableSource, schema: Schema, options: TableOptions | None = None) -> Table:
    """Read the sheet and the header row that fit `schema`, and keep the rows that pass `options.where`."""
    options = options or TableOptions()
    if EXCLUDE not in schema.columns:
        schema = replace(schema, columns=(*schema.columns, EXCLUDE))
    if isinstance(source, pd.DataFrame):
        table = _from_frame(source, schema, options)
    elif isinstance(source, str | os.PathLike):
        table = _from_file(Path(source), schema, options)
    else:
        raise InputError(f"a table is a path or a DataFrame, not {type(source).__name__}")
    if not len(table):
        raise table.error("there are no rows under the header")
    table = replace(table, rows_read=len(table))
    for condition in options.where:
        table = table.keep(_passes(table, condition), f"by --where {condition}")
        if not len(table):
            raise table.error(f"no row passes --where {condition}")
    return table


def _lacking(name: str, headers: list[Header], found: Match) -> InputError:
    return InputError(
        f"{name}: found no column for {', '.join(found.missing)} among {list_headers(headers)}; "
        "rename the header, or name it with --column NAME=HEADER"
    )


def _from_frame(frame: pd.DataFrame, schema: Schema, options: TableOptions) -> Table:
    check_size("the DataFrame", *frame.shape)
    if isinstance(frame.columns, pd.MultiIndex):
        frame = frame.set_axis([" ".join(map(str, name)).strip() for name in frame.columns], axis="columns")
    if list(frame.columns) == list(range(len(schema.headless))):
        frame = frame.set_axis(list(schema.headless), axis="columns")
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True).set_axis(frame.index.set_names([None] * frame.index.nlevels))
    headers = unique([Header(str(name)) for name in frame.columns])
    found = match(schema, headers, options.column)
    if found.missing:
        raise _lacking("the DataFrame", headers, found)
    digest = hashlib.sha256(repr(list(frame.columns)).encode())
    for _, column in frame.items():
        hashable = column.astype(str) if column.dtype == object else column
        digest.update(pd.util.hash_pandas_object(hashable, index=False).to_numpy().tobytes())
    source, rows = Source("the DataFrame", digest.hexdigest()), np.arange(1, len(frame) + 1)
    table = Table(source, frame.copy(), False, headers, rows, schema, found, options.age_unit)
    return table.keep(filled_cells(frame).sum(axis=0) > 0)


def _best_layout(path: Path, content: bytes, schema: Schema, options: TableOptions) -> Layout:
    workbook = path.suffix.lower() in WORKBOOKS
    if options.sheet is not None and not workbook:
        raise InputError(f"{path}: --sheet is for workbooks, and this is a text file")
    grids = workbook_grids(path, content, options.sheet) if workbook else text_grids(path, content, options.encoding)
    layouts = []
    for grid in grids:
        if layout := find_layout(grid, schema, options.column):
            layouts.append(layout)
            if layout.score[0] and not workbook:
                break
    if not layouts:
        raise InputError(f"{path}: the {'sheet' if options.sheet else 'file'} is empty")
    fitting = [layout for layout in layouts if layout.score[0] and any(map(any, layout.grid.head[layout.start :]))]
    if workbook and len(fitting) > 1:
        sheets = ", ".join(repr(layout.grid.sheet) for layout in fitting)
        raise InputError(f"{path}: several sheets fit: {sheets}; choose one with --sheet")
    best = max(fitting or layouts, key=lambda layout: (layout.grid.separator != " ", layout.score))
    if best.match.missing:
        raise _lacking(_name(path, best), best.headers, best.match)
    return best


def _name(path: Path, layout: Layout) -> str:
    return str(path) if layout.grid.sheet is None else f"{path}, sheet {layout.grid.sheet!r}"


def _from_file(path: Path, schema: Schema, options: TableOptions) -> Table:
    content = read_bytes(path)
    layout = _best_layout(path, content, schema, options)
    source = Source(_name(path, layout), hashlib.sha256(content).hexdigest(), path)
    commas_in_cells = layout.grid.separator != "," or b'"' in content
    del content
    try:
        cells = layout.grid.body(layout.start)
    except csv.Error as error:
        raise InputError(f"{path}: cannot be split into cells ({error}); look for an unclosed quotation mark") from None
    check_size(path, *cells.shape)
    width = max(len(layout.headers), cells.shape[1])
    cells = cells.reindex(columns=range(width), fill_value="")
    headers = layout.headers + [Header("")] * (width - len(layout.headers))
    rows = np.arange(len(cells)) + layout.grid.first_row + layout.start
    filled = filled_cells(cells)
    notes = note_rows(cells, filled, layout, schema)
    samples = filled.any(axis=0) & ~notes
    _refuse_overflow(path, cells, np.where(samples, rows, 0), layout)
    used = [at for at in range(width) if headers[at].text or filled[at, samples].any()]
    named = unique(headers)
    headers = [named[at] for at in used]
    found = replace(layout.match, positions={name: used.index(at) for name, at in layout.match.positions.items()})
    cells = cells[used].set_axis([header.text for header in headers], axis="columns")
    skipped = [layout.grid.first_row + row for row in layout.under] + rows[notes].tolist()
    remarks = (f"Skipped as units, notes or totals: {list_rows(skipped)}.",) if skipped else ()
    from_text = layout.grid.separator is not None
    table = Table(source, cells, from_text, headers, rows, schema, found, options.age_unit, remarks).keep(samples)
    return with_decimal_points(table, layout.grid.separator) if commas_in_cells else table


def _refuse_overflow(path: Path, cells: pd.DataFrame, rows: Ints, layout: Layout) -> None:
    """A number past the header's last cell means that the row's cells may have shifted."""
    for at in range(max(map(len, layout.grid.head[: layout.start]), default=cells.shape[1]), cells.shape[1]):
        if (numbers := ~np.isnan(measure(cells.iloc[:, at]).values) & (rows > 0)).any():
            raise InputError(
                f"{path}, row {rows[numbers][0]}: the row has more cells than the header; give every column a header, "
                "and look for a separator inside a number or a name"
            )


def _passes(table: Table, condition: Condition) -> Bools:
    table = table.with_column("where", condition.column, "--where")
    column = table.cells.iloc[:, table.match.positions["where"]]
    read, number = measure(column), measure(pd.Series([condition.value], dtype=object)).values[0]
    if condition.operator in _COMPARE:
        if np.isnan(number):
            raise InputError(f"--where {condition}: {condition.operator} needs a number")
        return _COMPARE[condition.operator](read.values, number)
    same = np.char.lower(table.text("where").astype(str)) == condition.value.lower()
    if not matches(as_text(pd.Series([condition.value])), r"0\d+").any():
        same |= read.values == number
    if table.match.positions["where"] == table.match.positions.get("exclude"):
        true, unclear = truth(pd.Series([condition.value], dtype=object))
        if not true[0] and not unclear[0]:
            same = ~np.logical_or(*truth(column))
    return same if condition.operator == "=" else ~same

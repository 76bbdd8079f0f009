"""Open a file as grids of cells: one for each worksheet, or for each separator that a text file might use."""

import csv
import io
import itertools
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from python_calamine import CalamineError, CalamineWorkbook

from paleogp.errors import InputError
from paleogp.io.cells import cell_text

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_BYTES = 2 * 2**30
MAX_ROWS = 5_000_000
MAX_CELLS = 200_000_000
HEAD_ROWS = 300


@dataclass(frozen=True)
class Grid:
    """Cells in rows, before anything is known of their meaning."""

    head: list[list[str]]
    """The first rows as text, among which the header is sought."""
    body: Callable[[int], pd.DataFrame]
    """Every row from this one of `head` on."""
    first_row: int = 1
    sheet: str | None = None
    separator: str | None = None


def read_bytes(path: Path) -> bytes:
    """The contents of an input file."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: the file is larger than the limit of 2 GiB; split it")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None


def check_size(name: object, rows: int, columns: int) -> None:
    """Refuse a table past the limits."""
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        limits = f"{MAX_ROWS:,} rows and {MAX_CELLS:,} cells"
        raise InputError(f"{name}: {rows:,} rows of {columns:,} columns are past the limits of {limits}; split it")


def read_cells(path: Path, sheet: str) -> list[list[Any]]:
    """The raw cells of one worksheet from A1 on, row by row: numbers, text, and `""` where empty."""
    return next(_sheets(path, read_bytes(path), sheet))[1]


def _sheets(path: Path, content: bytes, sheet: str | None) -> Iterator[tuple[str, list[list[Any]]]]:
    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
            if unpacked > MAX_BYTES:
                raise InputError(f"{path}: the workbook unpacks to more than the limit of 2 GiB; save it as CSV")
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = book.sheet_names
        if sheet is not None:
            names = [name for name in names if name.strip().lower() == sheet.strip().lower()]
            if not names:
                raise InputError(f"{path}: no sheet is named {sheet!r}; --sheet takes {', '.join(book.sheet_names)}")
        for name in names:
            yield name, book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: not a readable workbook ({error}); save it again as .xlsx or .csv") from None


def _sheet_body(rows: list[list[Any]], start: int) -> pd.DataFrame:
    columns = {}
    for position, cells in enumerate(zip(*rows[start:], strict=True)):
        kinds = {type(cell) for cell in cells if cell != ""}
        if kinds <= {str}:
            columns[position] = pd.Series(cells, dtype="string[pyarrow]")
        else:
            filled = [np.nan if cell == "" else cell for cell in cells]
            columns[position] = pd.Series(filled, dtype=float if kinds <= {float, int} else object)
    return pd.DataFrame(columns)


def workbook_grids(path: Path, content: bytes, sheet: str | None) -> list[Grid]:
    """The worksheets, or only the one named."""
    return [
        Grid([[cell_text(cell) for cell in row] for row in rows[:HEAD_ROWS]], partial(_sheet_body, rows), sheet=name)
        for name, rows in _sheets(path, content, sheet)
    ]


def _records(text: str, separator: str) -> Any:
    return csv.reader(
        (line.group() for line in re.finditer(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+", text)),
        delimiter=separator,
        skipinitialspace=separator != "\t",
    )


def _text_body(path: Path, text: str, separator: str, start: int) -> pd.DataFrame:
    records = _records(text, separator)
    for _ in range(start):
        next(records)
    lines = records.line_num
    width = len(next(records, []))
    quoted, returns = '"' in text, "\r" in text
    check_size(path, text.count("\n" if "\n" in text else "\r") - start, width)
    ends = itertools.islice(re.finditer(r"\r*\n|\r|$", text), max(lines - 1, 0), None)
    text = text[next(ends).end() :] if lines else text
    if quoted and text.count('"') % 2 and re.search(rf'(?:^|[\r\n{separator}])"[^"\r\n]*[\r\n][^"]*$', text):
        raise csv.Error("a quotation never ends")
    if width and separator != " " and not (quoted and f'{separator} "' in text) and not (returns and "\r\r" in text):
        names = [str(position) for position in range(width)]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(text.encode()),
                pyarrow.csv.ReadOptions(column_names=names),
                pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
            )
            return table.to_pandas(types_mapper=lambda _: pd.StringDtype("pyarrow")).set_axis(range(width), axis=1)
        except pa.ArrowInvalid:
            pass  # Arrow takes only rows of one length; a table with footnotes has others.
    columns = itertools.zip_longest(*_records(text, separator), fillvalue="")
    return pd.DataFrame({at: pd.Series(cells, dtype="string[pyarrow]") for at, cells in enumerate(columns)})


def text_grids(path: Path, content: bytes, encoding: str) -> list[Grid]:
    """The text split at commas, tabs, semicolons, bars and spaces, without the metadata of PANGAEA or NOAA."""
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        advice = "name its encoding with --encoding, such as cp1252 (Windows), mac_roman or utf-16"
        raise InputError(f"{path}: the file is not {encoding} text; {advice}")
    # The last of a run of comment lines stays, because it may be the header.
    preamble = re.match(r"(?s:/\*.*?\*/)[^\r\n]*(?:\r*\n|\r)|(?:#[^\r\n]*(?:\r*\n|\r)+(?=#))*", text)
    skipped = preamble.group() if preamble else ""
    text, first_row = text[len(skipped) :], len(re.findall(r"\r*\n|\r", skipped)) + 1
    grids = []
    for separator in "\t;,| ":
        try:
            head = list(itertools.islice(_records(text, separator), HEAD_ROWS))
        except csv.Error:
            continue
        if separator == "," or any(len(row) > 1 for row in head):
            grids.append(Grid(head, partial(_text_body, path, text, separator), first_row, separator=separator))
    # The likeliest comes first: the one that parts most rows. Commas also mark decimals, and spaces part words.
    return sorted(grids, key=lambda grid: (grid.separator == " ", -sum(len(row) > 1 for row in grid.head)))

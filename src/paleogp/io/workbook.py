"""Write tables and arrays as an Excel workbook."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from paleogp.arrays import Floats
from paleogp.errors import InputError
from paleogp.io.atomic import expected

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384


@dataclass(frozen=True)
class Sheet:
    """One worksheet: a table, or an array under a row of `header` cells, which may be numbers such as ages."""

    name: str
    data: pd.DataFrame | Floats
    header: Sequence[Any] | Floats = ()
    about: str = ""
    """What the sheet holds, for the sheet that explains the workbook."""
    digits: int = 15
    """The significant digits that an array's numbers keep. Fewer make a smaller file, sooner."""


def check_sheet_size(path: Path, rows: int, columns: int) -> None:
    """Refuse a table that a worksheet cannot hold under its header."""
    if rows >= MAX_ROWS or columns > MAX_COLUMNS:
        raise InputError(
            f"{path}: {rows:,} rows of {columns:,} columns do not fit a worksheet, which holds "
            f"{MAX_ROWS - 1:,} of {MAX_COLUMNS:,}; write .csv or .nc"
        )


def expect_sheet(rows: int, columns: int) -> None:
    """A job calls this once it knows the size of its largest sheet, in case a workbook has been asked for."""
    for path in expected(".xlsx"):
        check_sheet_size(path, rows, columns)


def write_workbook(path: Path, sheets: Sequence[Sheet]) -> None:
    """Write the sheets in order."""
    with pd.ExcelWriter(path, engine="xlsxwriter") as book:
        for sheet in sheets:
            frame = (
                sheet.data
                if isinstance(sheet.data, pd.DataFrame)
                else pd.DataFrame(sheet.data, columns=list(sheet.header))
            )
            frame.to_excel(book, sheet_name=sheet.name, index=False)

"""Find the header among a grid's titles, notes and units, and the samples among its footnotes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from paleogp.arrays import Bools
from paleogp.io.cells import NUMBER, as_text, cell_text, is_value
from paleogp.io.grids import Grid
from paleogp.io.headers import Header, key
from paleogp.io.schema import Match, Schema, match

_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[‰%±σ°].*|[mk]a|[km]?yrs?|years?|.* bp|[cm]?m|mbsf|mcd|per ?mil+e?"
    r"|deg.*|ppm|psu|.*mol/.*|[12] ?s[de]?"
    r"|(?:peak )?areas?|frac.*|counts|units?:?|unitless|dimensionless|.*g/g.*",
    re.IGNORECASE,
)
_PROSE = re.compile(
    r"[*†‡§`]|#.*\s|(?i:notes?|sources?|ref\w*)\b.*[:\s]|.*?(?:[A-Za-z]{2,}[,:.;]? +){3}\S|.*: +\w+ +\w"
)
_STATISTIC = re.compile(
    r"(?:total|sum|mean|average|median|min|max|minimum|maximum|st\.? ?dev|sd|count):?", re.IGNORECASE
)
_MARKED_NUMBER = re.compile(
    rf"(?:[~≈>≥]|ca?\.?) ?{NUMBER}.*|{NUMBER} ?(?:[*†‡§#?]+|(?:±|\+/-) ?{NUMBER})|[-−+]?\d+[.,]\d+[^%]*"
)
_ROWS_WITH_NUMBERS = 25


@dataclass(frozen=True)
class Layout:
    """One reading of a grid: its headers, and the row of `grid.head` at which the samples start."""

    grid: Grid
    headers: list[Header]
    match: Match
    start: int
    under: tuple[int, ...] = ()
    """The rows between the header and `start` that are not blank."""

    @property
    def score(self) -> tuple[bool, int, int]:
        """Higher is a better fit."""
        return not self.match.missing, len(self.match.positions), -len(self.match.doubts)


def unique(headers: Sequence[Header]) -> list[Header]:
    """Headers with distinct names: the second `Age` becomes `Age (2)`, and a nameless column `column 7`."""
    seen: set[str] = set()
    renamed = []
    for position, header in enumerate(headers):
        name, count = header.text or f"column {position + 1}", 1
        while name in seen:
            count += 1
            name = f"{header.text} ({count})"
        seen.add(name)
        renamed.append(replace(header, text=name))
    return renamed


def _is_number(cell: str) -> bool:
    return is_value(cell) and any(character.isdigit() for character in cell)


def _is_subheader(row: Sequence[str], numeric: Sequence[int], legend: Sequence[str]) -> bool:
    """Whether a row under the header holds units or more header, and is not the first sample."""
    if any(map(_is_number, row)):
        return bool(legend) and set(legend) <= set(re.findall(r"[\d.]+", " ".join(row)))
    if any(_MARKED_NUMBER.fullmatch(row[at]) for at in numeric):
        return False
    texts = [row[at] for at in numeric if row[at] and not is_value(row[at])]
    units = any(_UNIT.fullmatch(cell) for cell in row if cell) or not "".join(row).strip("-–—=:")
    return units or (bool(texts) and (len(set(texts)) > 1 or len(numeric) < 3 or not row[0] or 0 in numeric))


def _readings(rows: list[list[str]], at: int) -> Iterator[tuple[list[str], int]]:
    """The names that row `at` may give, alone or with the rows above it, and how many rows they take."""
    yield rows[at], 1
    for depth in (2, 3):
        block = rows[at - depth + 1 : at + 1] if at + 1 >= depth else []
        if block and sum(map(bool, block[0])) > 1 and not all(_is_number(cell) for cell in rows[at] if cell):
            yield [next((cell for cell in reversed(cells) if cell), "") for cells in zip(*block, strict=True)], depth
        if block and sum(map(bool, block[0])) > 1 and not any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in rows[at]):
            yield [" ".join(filter(None, cells)) for cells in zip(*block, strict=True)], depth


def _with_context(rows: list[list[str]], at: int, layout: Layout) -> list[Header]:
    above = [row for row in rows[max(at - 3, 0) : at] if sum(map(bool, row)) > 1]
    under = rows[at + 1 : layout.start]

    def cells(around: list[list[str]], column: int) -> tuple[str, ...]:
        return tuple(row[column] for row in around if 0 < len(row[column]) <= 60)

    return [
        Header(header.text, cells(under + above[::-1], column), cells(under, column))
        for column, header in enumerate(layout.headers)
    ]


def find_layout(grid: Grid, schema: Schema, named: Mapping[str, str]) -> Layout | None:
    """The best reading of a grid, which may still lack columns. None if the grid is empty."""
    width = max(map(len, grid.head), default=0)
    rows = [[" ".join(cell.split()) for cell in row] + [""] * (width - len(row)) for row in grid.head]
    filled = [at for at, row in enumerate(rows) if any(row)]
    best: tuple[Layout, int] | None = None
    with_numbers = 0
    names_repeat = any(re.search(r" \(\d+\)$", header) for header in named.values())
    for at in filled:
        numbers = sum(map(_is_number, rows[at]))
        if best and numbers and (best[0].score[0] or (with_numbers := with_numbers + 1) > _ROWS_WITH_NUMBERS):
            break
        for names, depth in _readings(rows, at):
            headers = [Header(name[:200]) for name in names]
            layout = Layout(grid, headers, match(schema, unique(headers) if names_repeat else headers, named), at + 1)
            # Of two rows that fit equally, the lower holds the short names. Joined rows must do better than one.
            if (
                not best
                or layout.score > best[0].score
                or (layout.score == best[0].score and depth == 1 and layout.score[0])
            ):
                best = layout, at
    if best is None:
        return None
    layout, at = best
    if not layout.score[0] and schema.headless:
        first = rows[filled[0]]
        used = [position for position in range(width) if any(row[position] for row in rows)]
        if len(used) == len(schema.headless) and all(is_value(cell) for cell in first if cell):
            found = Match(dict(zip(schema.headless, used, strict=True)))
            found.notes.append("There is no header, so the columns are taken in OPTiMAL's order.")
            names = [dict(zip(used, schema.headless, strict=True)).get(position, "") for position in range(width)]
            return Layout(grid, [Header(name) for name in names], found, filled[0])
    numeric = [position for name, position in layout.match.positions.items() if not schema[name].text]
    start = at + 1
    while start < min(len(rows), at + 5) and (
        not any(rows[start]) or _is_subheader(rows[start], numeric, schema.legend)
    ):
        start += 1
    headers = _with_context(rows, at, replace(layout, start=start))
    if layout.score[0]:
        headers = [renamed if header.text else header for header, renamed in zip(headers, unique(headers), strict=True)]
    under = tuple(row for row in filled if at < row < start)
    return Layout(grid, headers, match(schema, headers, named), start, under)


def filled_cells(cells: pd.DataFrame) -> Bools:
    """Which cells hold something, with one row of the result for each column."""
    filled = np.empty(cells.shape[::-1], bool)
    for at in range(cells.shape[1]):
        column = cells.iloc[:, at]
        if column.dtype.kind in "fiub":
            filled[at] = column.notna().to_numpy()
        else:
            filled[at] = pc.not_equal(pc.utf8_trim_whitespace(as_text(column)), "").to_numpy(zero_copy_only=False)
    return filled


def note_rows(cells: pd.DataFrame, filled: Bools, layout: Layout, schema: Schema) -> Bools:
    """The rows that are footnotes, comments, repeats of the header or closing totals, and not samples."""
    numeric = [at for name, at in layout.match.positions.items() if not schema[name].text]
    notes = np.zeros(len(cells), bool)
    if numeric:
        first = as_text(cells.iloc[:, numeric[0]])
        for row in np.flatnonzero(pc.equal(first, layout.headers[numeric[0]].text).to_numpy(zero_copy_only=False)):
            notes[row] = all(key(cell_text(cells.iat[int(row), at])) == layout.headers[at].keys[0] for at in numeric)
    counts = filled.sum(axis=0)
    for row in np.flatnonzero(counts)[:-9:-1]:
        label = cell_text(cells.iat[int(row), int(filled[:, row].argmax())]).strip()
        notes[row] |= bool(_STATISTIC.fullmatch(label))
    last = np.flatnonzero(counts > 2).max(initial=-1) if cells.shape[1] > 2 else -1
    leading = filled.argmax(axis=0)
    sparse = (counts > 0) & (counts <= 3)
    for at in np.unique(leading[sparse]):
        text = as_text(cells.iloc[:, at])
        wordy = pc.match_substring_regex(text, r"\pL{2}|^\s*[*†‡§#`]").to_numpy(zero_copy_only=False)
        for row in np.flatnonzero(sparse & (leading == at) & wordy)[-2000:]:
            parts = [cell_text(cell).strip() for cell in cells.iloc[row][filled[:, row]]]
            apart = row > last >= 0 and not counts[last:row].all()
            misplaced = len(parts) == 1 and at in numeric
            if not any(map(is_value, parts)) and (apart or misplaced or _PROSE.match(" ".join(parts))):
                notes[row] = True
    return notes

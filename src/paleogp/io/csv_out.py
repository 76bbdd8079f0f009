"""Write a table as CSV."""

from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paleogp import progress
from paleogp.io.cells import NUMBER, as_text, concatenated
from paleogp.parallel import thread_map

_BLOCK_CELLS = 2_000_000


def _escaped(text: pa.Array) -> pa.Array:
    """Text as CSV fields. What a spreadsheet would run as a formula gets the apostrophe that marks it as text."""
    risky = pc.match_substring_regex(text, r'^\s*[=+@-]|[",\r\n]')
    if not pc.any(risky).as_py():
        return text
    formula = pc.match_substring_regex(text, r"^\s*[=+@-].*[^\s+-]")
    formula = pc.and_not(formula, pc.match_substring_regex(text, rf"^\s*{NUMBER} ?%?\s*$"))
    text = pc.if_else(formula, pc.binary_join_element_wise("'", text, ""), text)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, r'[",\r\n]'), quoted, text)


def _field(column: pd.Series) -> pa.Array:
    return as_text(column) if column.dtype.kind in "fiub" else _escaped(as_text(column))


def _lines(block: pd.DataFrame) -> pa.Buffer:
    fields = thread_map(_field, (column for _, column in block.items()))
    fields[-1] = pc.binary_join_element_wise(fields[-1], "\n", "")
    return concatenated(pc.binary_join_element_wise(*fields, ","))


def write_csv(frame: pd.DataFrame, stream: BinaryIO) -> None:
    """Write UTF-8 text, with numbers in the fewest digits that read back the same, and blanks for NaN."""
    names = _escaped(pa.array([str(name) for name in frame.columns], pa.string()))
    stream.write((",".join(names.to_pylist()) + "\n").encode())
    size = max(_BLOCK_CELLS // frame.shape[1], 1)
    with progress.task("Writing the table") as update:
        for start in range(0, len(frame), size):
            stream.write(_lines(frame.iloc[start : start + size]))
            update(min((start + size) / len(frame), 1))

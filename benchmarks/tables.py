"""Reading and writing large tables, beside pandas: python benchmarks/tables.py"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import command, show, timed

from paleogp.io.csv_out import write_csv
from paleogp.io.gdgt_columns import COMPOUNDS, gdgt_schema
from paleogp.io.read import read_table
from paleogp.io.workbook import Sheet, write_workbook

ROWS, PEER_SHARE = 1_000_000, 20


def read(path):
    table = read_table(path, gdgt_schema())
    return table, [table.measured(name).values for name in COMPOUNDS]


def write(frame, path):
    with path.open("wb") as stream:
        write_csv(frame, stream)


def main(folder):
    show("paleogp --help, s", min(command("--help").wall for _ in range(3)), at_most=0.3)
    generator = np.random.default_rng(0)
    samples = pd.DataFrame(generator.dirichlet([30, 6, 5, 2, 50, 3], ROWS).round(6), columns=COMPOUNDS)
    samples.insert(0, "sample", "S" + samples.index.astype(str))
    write(samples, folder / "in.csv")
    (table, _), seconds = timed(lambda: read(folder / "in.csv"))
    show("read 1 million samples, s", seconds, at_most=3)
    show("  pandas.read_csv, s", timed(lambda: pd.read_csv(folder / "in.csv"))[1])
    joined = table.join({f"result{n}": generator.normal(20, 5, ROWS) for n in range(20)}, verbatim=True)
    show("write them with 20 results each, s", timed(lambda: write(joined, folder / "out.csv"))[1], at_most=4)
    part = joined[: ROWS // PEER_SHARE]
    show("  DataFrame.to_csv, scaled up, s", PEER_SHARE * timed(lambda: part.to_csv(folder / "out.csv"))[1])
    sheet = Sheet("draws", generator.normal(39, 1, (10_000, 1001)), np.arange(1001) / 10, digits=6)
    show("a sheet of 10,000 × 1,001 draws, s", timed(lambda: write_workbook(folder / "a.xlsx", [sheet]))[1], at_most=10)
    few = pd.DataFrame(sheet.data[:100])
    show("  DataFrame.to_excel, scaled up, s", 100 * timed(lambda: few.to_excel(folder / "b.xlsx"))[1])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

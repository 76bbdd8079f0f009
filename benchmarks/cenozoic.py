"""The Cenozoic study against the authors' code and another solver, and the time that it and the demo take.

python benchmarks/cenozoic.py [agreement] [times]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import command, show, test_data, timed

import paleogp

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from curve_oracles import gap_to_table


def agreement():
    readings = paleogp.rebuild_cenozoic().readings
    for name, curve in readings.items():
        gap = gap_to_table(curve, test_data() / f"cases/cenozoic-{name}/expected.csv")
        show(f"{name}: CDF gap to a separate solver", gap, at_most=0.03)
    theirs = pd.read_csv(test_data() / "cases/cenozoic-published/authors_code.csv")
    ours = readings["published"].table
    for level, most in (("q05", 0.25), ("q50", 0.15), ("q95", 0.25)):
        apart = np.abs(np.interp(theirs["age"], ours["age"], ours[level]) - theirs[level]).max()
        show(f"published: {level}, largest difference from the authors' code, ‰", apart, at_most=most)


def times():
    with tempfile.TemporaryDirectory() as folder:
        show("demo, s", command("demo", "-o", Path(folder, "demo")).wall, at_most=12)
        cost = command("cenozoic", "--no-draw-sheets", "-o", folder)
        show(f"cenozoic without the sheets of draws ({cost.mebibytes:.0f} MiB), s", cost.wall, at_most=60)
        books = {name: part for name, part in paleogp.rebuild_cenozoic().files.items() if name.endswith(".xlsx")}
        _, writing = timed(lambda: [part.save(Path(folder, name)) for name, part in books.items()])
        show("the three workbooks with their draws, s", writing, at_most=120)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("agreement", "times"):
        {"agreement": agreement, "times": times}[part]()

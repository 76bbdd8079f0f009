"""The default curve on published records: its time, and whether two seeds agree.

The sampler was tuned on the `familiar` records. The `unseen` ones were never looked at on their own, though the
slices of CENOGRID are parts of a familiar record, and the ring indices share sites with others.

Usage: python benchmarks/records.py [familiar] [unseen]
"""

import sys

import numpy as np
import pandas as pd
from harness import show, test_data, timed

import paleogp
from paleogp.io.datasets import fetch

GDGTS = ["GDGT_0", "GDGT_1", "GDGT_2", "GDGT_3", "Crenarchaeol", "Cren"]


def _sheet(path, name, **options):
    return pd.read_excel(path, name, engine="calamine", **options)


def _rows(age, value, sd=None):
    """A blank or zero error becomes the median one."""
    table = pd.DataFrame({"age": age, "value": value}).apply(pd.to_numeric, errors="coerce")
    if sd is not None:
        sd = pd.to_numeric(pd.Series(sd, table.index), errors="coerce")
        table["sd"] = sd.where(sd > 0, sd[sd > 0].median())
    return table.dropna()


def _cenogrid(column, start, stop):
    table = pd.read_csv(test_data() / "data" / "records" / "cenogrid.csv")
    table = table[table.iloc[:, 0].between(start, stop)]
    return _rows(table.iloc[:, 0], table.filter(like=column).iloc[:, 0], 0.08)


def _co2(name):
    sheet = _sheet(test_data() / "data" / "records" / "cenco2pip_proxies.xlsx", name)
    return _rows(sheet["age_Ma"], sheet["CO2_ppm"], sheet["CO2_uncertainty_pos_ppm"] / 2), {"log": True}


def isotopes(name):
    sheet = _sheet(fetch("StrontiumLithiumOsmium.xlsx"), name, skiprows=[1])
    return _rows(*(own for _, own in sheet.iloc[:, [0, 7, 8] if name == "Osmium" else [1, 4, 5]].items()))


def familiar():
    """Each record's name, table and options."""
    for name in ("Osmium", "Strontium", "Lithium"):
        yield name, isotopes(name), {}
    ice = _sheet(test_data() / "data" / "records" / "cenco2pip_proxies.xlsx", "ice core CO2")
    yield "Ice-core CO2", _rows(ice.iloc[:, 1] / 1000, ice.iloc[:, 4], ice.iloc[:, 5]), {}
    for name in ("d11B", "phytoplankton", "paleosol"):
        yield f"CO2 from {name}", *_co2(name)
    for column in ("δ13C", "δ18O"):
        for start, stop in ((0, 1), (13, 16), (33, 35), (53, 57), (0, 70)):
            yield f"CENOGRID {column} {start}-{stop} Ma", _cenogrid(column, start, stop), {}
    samples = pd.read_csv(fetch("Ancient_Data_Compilation.csv"), encoding_errors="replace").dropna(subset="Age")
    samples["TEX86"] = 1 - samples["GDGT_1"] / samples[["GDGT_1", "GDGT_2", "GDGT_3", "Cren"]].sum(axis=1)
    groups = {site: own for site, own in samples.groupby("Site") if len(own) >= 240}
    groups |= {epoch: samples[samples["Epoch"] == epoch] for epoch in ("Miocene", "Eocene")}
    three = samples["Site"].isin(["ODP 1172", "ODP 959", "ACEX, IODP 302"])
    for name, own in (groups | {"three Eocene sites": samples[three & samples["Age"].between(34, 58)]}).items():
        yield f"TEX86, {name}", _rows(own["Age"], own["TEX86"]), {}
        if len(own) < 1000:
            yield f"GDGTs, {name}", own[["Age", *GDGTS]], {"proxy": "gdgt", "age_unit": "Ma"}


def unseen():
    for name in ("phytoplankton qual", "C3_qual"):
        yield f"CO2 from {name}", *_co2(name)
    for column in ("δ13C", "δ18O"):
        for start, stop in ((2, 4), (5, 9), (21, 25), (39, 44), (46, 52), (60, 67)):
            yield f"CENOGRID {column} {start}-{stop} Ma", _cenogrid(column, start, stop), {}
    samples = _sheet(test_data() / "data" / "records" / "rattanasriampaipong2022_gdgts.xlsx", 0)
    samples = samples[pd.to_numeric(samples["sampleAge"], errors="coerce") > 0]
    for key in ("Site_edited", "geoEpoch"):
        for name, own in samples.groupby(samples[key].astype(str)):
            if len(own) >= 120:
                yield f"Ring index, {name}", _rows(own["sampleAge"], own["ringIndex_sample"]), {}


def _seed_gap(first, second):
    """The root mean square gap between two runs' quantiles, in units of its stated Monte Carlo error."""
    gaps = [
        (first.table[name] - second.table[name])
        / np.hypot(*(run.precision[f"{name}_error"] for run in (first, second)))
        for name in ("q025", "q50", "q975")
    ]
    return np.sqrt(np.mean(np.square(gaps)))


def run(records):
    seconds, gaps = [], []
    for name, table, options in records():
        runs = [timed(lambda: paleogp.fit_curve(table, seed=seed, **options)) for seed in (0, 1)]  # noqa: B023
        seconds.append(np.mean([own for _, own in runs]))
        gaps.append(_seed_gap(runs[0][0], runs[1][0]))
        print(
            f"  {name:<50} {len(table):6,} rows {runs[0][1]:6.1f} and {runs[1][1]:5.1f} s, gap {gaps[-1]:.2f}",
            flush=True,
        )
    show(f"{len(seconds)} {records.__name__} records: median time, s", np.median(seconds))
    show("the longest time, s", max(seconds), at_most=15)
    show("the largest gap between two seeds, over its stated error", max(gaps), at_most=1.5)


if __name__ == "__main__":
    for part in [part for part in (familiar, unseen) if part.__name__ in sys.argv] or (familiar, unseen):
        run(part)

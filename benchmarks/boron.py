"""pH and CO2 of Rae et al.'s 682 samples with 10,000 draws each, beside cbsyst: python benchmarks/boron.py"""

import tempfile
from pathlib import Path

import cbsyst
import numpy as np
import pandas as pd
from harness import command, show, test_data, timed

import paleogp
from paleogp.boron import histories
from paleogp.io.datasets import fetch

PEER_DRAWS = 200  # cbsyst's time grows in proportion, and it would need several GiB for them all.


def commands(source):
    with tempfile.TemporaryDirectory() as folder:
        inputs = pd.read_excel(source, "d11Bdata_byStudy", engine="calamine").query("exclude == 0")
        for name, samples in (("3", inputs.head(3)), ("682", inputs), ("6,820", pd.concat([inputs] * 10))):
            samples.to_csv(path := Path(folder, "samples.csv"), index=False)
            for suffix in ("csv", "nc", "html") if name == "682" else ("csv",):
                cost = command("ph", path, "--age-unit", "ka", "-o", Path(folder, f"ph.{suffix}"))
                print(f"{f'paleogp ph, {name} samples, to .{suffix}':<45}{cost}")


def main():
    source = fetch("Rae_2021_Boron_Data_Input.xlsx")
    commands(source)  # First, because a child process starts with its parent's peak memory.
    options = {"where": ["exclude=0"], "salinity": 35, "age_unit": "ka"}
    result, ours = timed(lambda: paleogp.estimate_ph(source, seawater="rae2021", **options), repeats=2)
    show("estimate_ph, 682 samples × 10,000 draws, s", ours, at_most=5)

    draws = paleogp.estimate_ph(source, seawater="rae2021", draws=PEER_DRAWS, **options).draws
    age = np.tile(result.age / 1000, PEER_DRAWS)
    given = {
        "dBO4": draws.d11b_borate.ravel().astype(float),
        "dBT": draws.d11b_sw.ravel().astype(float),
        "T_in": np.minimum(draws.temperature.ravel(), 40.0).astype(float),
        "Mg": histories.magnesium(age, 0)[0] / 1000,
        "Ca": histories.calcium(age)[0] / 1000,
    }
    with np.errstate(all="ignore"):
        for mode in ("approximate", "calculate"):
            _, peer = timed(lambda: cbsyst.CBsys(TA=2330.0, S_in=35.0, alphaB=1.0272, MyAMI_mode=mode, **given))  # noqa: B023
            show(
                f"times as fast as cbsyst's chemistry alone, MyAMI mode {mode}",
                peer * 10_000 / PEER_DRAWS / ours,
                at_least=5,
            )

    order = ["age", "d11B", "temperature"]
    reference = test_data() / "data" / "reference" / "Rae_2021_Boron_pH_CO2_CO2system.xlsx"
    theirs = pd.read_excel(reference, "d11B_pH_CO2", engine="calamine").sort_values(order, ignore_index=True)
    table = result.table.sort_values(order, ignore_index=True)
    show("largest difference from Rae's pH", (table["ph"] - theirs["pH"]).abs().max(), at_most=0.002)
    ratio = table["xco2"] / theirs["xco2_ODP999_NOTcorrected_for_disequilibrium"]
    show("largest difference from Rae's xCO2, %", 100 * (ratio - 1).abs().max(), at_most=2)


if __name__ == "__main__":
    main()

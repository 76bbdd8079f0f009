"""Every command and public function as a whole process, on small and large inputs that no other benchmark uses.

`cenozoic` has one size, and its own benchmark.
"""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from harness import command, process, show

import paleogp

RNG = np.random.default_rng(7)
GIVEN = "--kernel matern52 --amplitude 4 --length-scale 25 --mean 10"


def write_inputs():
    for count in (8, 80, 800, 8000, 100_000):
        ages = RNG.uniform(0, 400, count).round(3)
        values = 10 + 4 * np.tanh((ages - 180) / 30) + np.cos(ages / 9) + 0.5 * RNG.standard_normal(count)
        rows = pd.DataFrame({"age": ages, "value": values, "sd": 0.4})
        rows.to_csv(f"rows{count}.csv", index=False)
        rows.assign(outlier=0.03, outlier_width=20).to_csv(f"outliers{count}.csv", index=False)
        rows.assign(age_sd=1.5, lab=RNG.integers(4, size=count)).to_csv(f"dated{count}.csv", index=False)
    for count in (30, 300, 3000, 300_000):
        ages = np.linspace(0, 130, count)
        temperatures = 17 + 4 * np.cos(ages / 16)
        core = paleogp.simulate_gdgts(temperatures, seed=count).assign(age_ka=ages)
        core.to_csv(f"core{count}.csv", index=False, float_format="%.6g")
    sites = pd.DataFrame({"latitude": RNG.uniform(-70, 70, 400), "longitude": RNG.uniform(-180, 180, 400)})
    sites["sst"] = 28 - 0.38 * sites["latitude"].abs()
    tops = pd.concat(
        [paleogp.simulate_gdgts([sst], seed=seed) for seed, sst in enumerate(sites["sst"])], ignore_index=True
    )
    tops.join(sites).to_csv("tops.csv", index=False)
    for count in (20, 200, 2000):
        shells = {"age (Ma)": RNG.uniform(0, 20, count), "d11B": RNG.uniform(16, 20, count), "temperature": 27}
        pd.DataFrame(shells | {"d11B_2sd": 0.2, "species": "G. ruber"}).to_csv(f"boron{count}.csv", index=False)


# Each command, and its target in seconds if it has one.
COMMANDS = {
    "--help": 0.3,
    "demo -o demo": 10,
    "run demo/study.toml": None,
    "sst core30.csv -o out.csv": 1,
    "sst core3000.csv -o out.xlsx -o out.html": None,
    "sst core300000.csv -o out.csv": None,
    f"curve rows8.csv {GIVEN} -o out.csv": 1,
    "curve rows8.csv -o out.csv": 1,
    "curve rows80.csv -o out.csv": None,
    "curve rows800.csv -o curve.nc": None,
    "curve rows8000.csv -o out.csv": None,
    f"curve rows100000.csv {GIVEN} --draws 1000 -o out.csv": None,
    f"curve rows80.csv {GIVEN} --grid 0:400:0.02 --draws 2000 -o out.csv": None,
    f"curve rows80.csv {GIVEN} --grid 0:400:0.4 -o out.xlsx": None,
    f"curve outliers80.csv {GIVEN} -o out.html": None,
    f"curve outliers800.csv {GIVEN} -o out.pdf": None,
    "curve dated80.csv --group lab -o out.csv": None,
    "curve core300.csv --proxy gdgt -o out.csv": None,
    "ask curve.nc --peak 20,380 --change 100,300": None,
    "ph boron20.csv -o out.csv": None,
    "ph boron200.csv -o out.html": None,
    "ph boron2000.csv -o out.csv": None,
    "calibrate tops.csv -o model.nc": None,
    "validate tops.csv -o out.csv": None,
    "map core30.csv -o out.png": None,
    "map core3000.csv -o out.csv": None,
}
CALLS = (
    "estimate_sst('core30.csv').table",
    "estimate_sst('core300000.csv').table",
    "fit_curve('rows8.csv').table",
    "fit_curve('rows800.csv').table",
    "ask('curve.nc', rate=50)",
    "load('curve.nc')",
    "estimate_ph('boron20.csv').table",
    "estimate_ph('boron2000.csv').table",
    "calibrate('tops.csv', model='optimal')",
    "validate('tops.csv')",
    "diffusion_map('core300.csv')",
    "predict_composition([5, 25]).table",
    "simulate_gdgts([20] * 100_000)",
    "run_study('demo/study.toml')",
)


def threads():
    """The result ignores the number of threads, and two runs at once share the cores."""
    job = ["curve", "outliers80.csv", "--draws", "4000", "-o"]
    alone = command(*job, "all.csv")
    with ThreadPoolExecutor(2) as pool:
        together = max(cost.wall for cost in pool.map(lambda name: command(*job, name), ("first.csv", "second.csv")))
    show("two runs at once, over one alone", together / alone.wall, at_most=2.2)
    os.environ["PALEOGP_THREADS"] = "1"
    command(*job, "one.csv")
    del os.environ["PALEOGP_THREADS"]
    show(
        "one thread against all: largest difference",
        (pd.read_csv("one.csv") - pd.read_csv("all.csv")).abs().max(axis=None),
        at_most=1e-6,
    )


def main():
    write_inputs()
    for kernel in ("rbf", "matern32"):  # Leave the solvers compiled.
        command("curve", "outliers80.csv", "--kernel", kernel, "--draws", 100)
    for line, target in COMMANDS.items():
        cost = command(*line.split())
        verdict = "" if target is None else f"   target ≤ {target} s: {'met' if cost.wall <= target else 'MISSED'}"
        print(f"{cost}   paleogp {line.replace(GIVEN, '[given]')}{verdict}", flush=True)
    for call in CALLS:
        print(f"{process('-c', f'import paleogp; paleogp.{call}')}   paleogp.{call}", flush=True)
    threads()


if __name__ == "__main__":
    home = Path.cwd()
    for variable in {"PALEOGP_DATA"} & set(os.environ):
        os.environ[variable] = str(home / os.environ[variable])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
        os.chdir(home)

"""The curve engine: its accuracy on the reference cases, and its speed beside NumPyro, celerite2 and scikit-learn.

Usage: python benchmarks/curves.py [cases] [strict] [student] [normal] [inferred] [growth] [hard] [osmium]
"""

import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from harness import command, show, test_data, timed
from records import isotopes
from scipy import stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

import paleogp
from paleogp.curve.draws import Draws
from paleogp.io.datasets import fetch

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from curve_oracles import case_options, gap_to_table, prior_covariance

MATERN = {"kernel": "matern32", "amplitude": 1.0, "length_scale": 5.0, "mean": 0.0, "grid": "0:100:0.1"}


def flags(options):
    return [word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", value)]


def record(count, df=None):
    rng = np.random.default_rng(count)
    ages = np.sort(rng.uniform(0, 100, count))
    noise = rng.standard_t(df, count) if df else rng.standard_normal(count)
    table = pd.DataFrame({"age": ages, "value": np.sin(ages / 6) + 0.5 * np.sin(ages / 1.7) + 0.3 * noise, "sd": 0.3})
    return table.assign(kind="student", df=df) if df else table


def cases(_scratch):
    for folder in sorted(path.parent for path in test_data().glob("cases/*/expected.csv")):
        fits = (paleogp.fit_curve(folder / "constraints.csv", seed=seed, **case_options(folder)) for seed in range(10))
        gaps, sizes = np.transpose([(gap_to_table(fit, folder / "expected.csv"), fit.ess.min()) for fit in fits])
        show(f"{folder.name}: largest CDF gap of ten seeds", gaps.max(), at_most=0.03)
        show(f"{folder.name}: smallest effective size", sizes.min(), at_least=6000)


def strict(scratch):
    import nuts

    folder = test_data() / "cases" / "cenozoic-strict"
    table, options = folder / "constraints.csv", case_options(folder)
    cost = command("curve", table, *flags(options), "-o", scratch / "curve.csv")
    show("cenozoic-strict, whole process, s", cost.wall, at_most=4)
    show("cenozoic-strict, whole process, MiB", cost.mebibytes, at_most=1024)
    runs = [timed(lambda seed=seed: paleogp.fit_curve(table, seed=seed, **options)) for seed in range(5)]
    ours = sum(result.ess.min() for result, _ in runs) / sum(seconds for _, seconds in runs)
    show("paleogp: effective draws per second, over five seeds", ours)
    for rounded in (False, True):
        rates = []
        for dense_mass in (True, False):
            size, seconds, curves = nuts.on_reduced_basis(runs[0][0].model, rounded, 1000, 4000, dense_mass=dense_mass)
            drawn = SimpleNamespace(curve=Draws(np.arange(101.0), curves.reshape(-1, 101)))
            gap = gap_to_table(drawn, folder / "expected.csv")
            print(
                f"  NUTS, rounded {rounded}, dense mass {dense_mass}: {size:.0f} in {seconds:.0f} s, CDF gap {gap:.3f}"
            )
            rates.append(size / seconds)
        show(f"over the better NUTS with {'rounded' if rounded else 'the stated hard'} edges", ours / max(rates))


def student(scratch):
    import nuts

    costs = []
    for count in (50, 1000, 10_000):  # The first leaves the solvers compiled.
        record(count, df=3).to_csv(scratch / "rows.csv", index=False)
        costs.append(command("curve", scratch / "rows.csv", *flags(MATERN), "--min-ess", 1000))
    show("1,000 Student-t rows, whole process, s", costs[1].wall, at_most=5)
    show(f"10,000 rows ({costs[2].wall:.1f} s), over 1,000", costs[2].wall / costs[1].wall, at_most=15)
    show("10,000 rows, MiB", costs[2].mebibytes, at_most=2048)
    table = record(1000, df=3)
    result, seconds = timed(lambda: paleogp.fit_curve(table, min_ess=1000, **MATERN), 2)
    ours = result.ess.min() / seconds
    show("paleogp: effective draws per second", ours)
    for name, kept in (("the same model", 1.0), ("an approximate basis with 99.9% of the variance", 0.999)):
        size, seconds, _ = nuts.on_student_rows(prior_covariance("matern32", 1, 5, table.age), table, 400, 1000, kept)
        show(
            f"over NUTS on {name} ({size:.0f} in {seconds:.0f} s)",
            ours * seconds / size,
            at_least=20 if kept == 1 else None,
        )


def normal(_scratch):
    table, grid = record(2000), np.linspace(0, 100, 1001)[:, None]

    def peer():
        fitted = GaussianProcessRegressor(Matern(5.0, nu=1.5), alpha=0.09, optimizer=None)
        fitted.fit(table[["age"]].to_numpy(), table["value"])
        return fitted.predict(grid, return_std=True), fitted.sample_y(grid, 10_000)

    ours, theirs = timed(lambda: paleogp.fit_curve(table, **MATERN).table, 3)[1], timed(peer, 3)[1]
    show(
        f"2,000 normal rows, 10,000 draws: scikit-learn ({theirs:.2f} s) over paleogp ({ours:.2f} s)",
        theirs / ours,
        at_least=2,
    )


def inferred(_scratch):
    import celerite_emcee

    table = record(2000)
    for name, options in (("the same model", {"kernel": "matern32", "outliers": 0}), ("the default model", {})):
        result, seconds = timed(lambda options=options: paleogp.fit_curve(table, grid=MATERN["grid"], **options), 3)
        if options:
            size, theirs, curves = celerite_emcee.sample(table, result.model.prior, result.age)
            gap = gap_to_table(SimpleNamespace(curve=Draws(result.age, curves)), result.table)
            print(f"  celerite2 with emcee: {size:.0f} in {theirs:.1f} s, CDF gap to ours {gap:.3f}")
        rate = result.ess.min() / seconds
        show(
            f"2,000 normal rows, {name} ({rate:,.0f} a second): over celerite2 with emcee",
            rate * theirs / size,
            at_least=5,
        )


def growth(scratch):
    walls = []
    for count in (1000, 10_000, 100_000):
        record(count).to_csv(scratch / "rows.csv", index=False)
        cost = command("curve", scratch / "rows.csv", "-o", scratch / "curve.csv")
        walls.append(cost.wall)
        print(f"  {count:,} rows with no options: {cost}")
    show("the largest rise in time for ten times the rows", max(np.divide(walls[1:], walls[:-1])), at_most=10)


def hard(scratch):
    """Each record of `cases/hard-curves`, and the real ones that its README lists."""
    cases, data = test_data() / "cases", test_data() / "data"
    options = {"positive": ["--log"], "rate_limit": ["--max-rate", 0.03], "laboratories": ["--group", "lab"]}
    jobs = {path.stem: [path, *options.get(path.stem, [])] for path in sorted((cases / "hard-curves").glob("*.csv"))}
    seawater, gdgt = cases / "cenozoic-strict", ["--proxy", "gdgt", "--age-unit", "Ma"]
    jobs["seawater"] = [seawater / "constraints.csv"]
    jobs["seawater, Matérn-3/2"] = [*jobs["seawater"], *flags(case_options(seawater) | {"kernel": "matern32"})]
    jobs["Site 1172"] = [data / "user-files" / "bijl_1172_areas.csv", *gdgt]
    jobs["ACEX"] = [fetch("Ancient_Data_Compilation.csv"), *gdgt, "--where", "Site=ACEX, IODP 302"]
    jobs["CENOGRID"] = [
        data / "records" / "cenogrid.csv",
        "--column",
        "value=Foram bent δ18O [‰ PDB] (VPDB)",
        "--missing-sd",
        0.08,
    ]
    for name, arguments in jobs.items():
        cost = command("curve", *arguments, "-o", scratch / "curve.csv")
        show(f"{name} ({cost.mebibytes:,.0f} MiB), s", cost.wall, at_most=20 if name == "CENOGRID" else 15)


def osmium(scratch):
    table = isotopes("Osmium")
    rng = np.random.default_rng(0)
    fold = rng.permutation(len(table)) % 5
    for name, more in (("normal rows", {}), ("Student-t rows", {"kind": "student", "df": 4})):
        table.assign(**more).to_csv(scratch / "osmium.csv", index=False)
        show(f"osmium as {name}, whole process, s", command("curve", scratch / "osmium.csv").wall, at_most=60)
        levels = []
        for held in range(5):
            result, out = (
                paleogp.fit_curve(table[fold != held].assign(**more), draws=2000, min_ess=300),
                table[fold == held],
            )
            curve = result.curve.at(out["age"].clip(result.age[0], result.age[-1]).to_numpy())
            scale = np.hypot(out["sd"].to_numpy(), result.parameter_draws["scatter"][:, None])
            levels += stats.t.cdf((out["value"].to_numpy() - curve) / scale, more.get("df", 1e9)).mean(axis=0).tolist()
        show(
            f"osmium as {name}: held-out points in the 95% interval",
            np.mean(abs(np.array(levels) - 0.5) < 0.475),
            0.92,
            0.98,
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cases, strict, student, normal, inferred, growth, hard, osmium)}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))

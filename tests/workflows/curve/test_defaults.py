"""The curve with no options: outliers, events, logarithms, scatter and its diagnostics."""

import re

import numpy as np
import pandas as pd
import pytest
from curve_oracles import condition, gap_to_weighted, prior_covariance
from curve_shapes import covered, shaped_record
from scipy import stats

import paleogp
from paleogp import Constraint, Density, InputError, Normal, Range
from paleogp.cli.app import run
from paleogp.curve.inference.gibbs import chains
from paleogp.curve.scatter import shortest_period
from paleogp.gp.kernels import KERNELS
from paleogp.io.headers import names_co2

QUICK = {"draws": 2000}


def sine(t):
    return 20 + 2 * np.sin(2 * np.pi * t / 200)


def sawtooth(t):
    return np.interp(t % 100, [0, 10, 100], [3.2, 5, 3.2])


def record(count, truth=sine, sd=0.2, seed=0):
    rng = np.random.default_rng(seed)
    ages = np.sort(rng.uniform(0, 400, count))
    return pd.DataFrame({"age": ages, "value": truth(ages) + sd * rng.standard_normal(count), "sd": sd})


HARD = {
    "typo": (sine, {}),
    "hiatus": (sawtooth, {}),
    "percent_errors": (lambda t: 280 + 1400 / (1 + np.exp((40 - t) / 4)), {}),
    "positive": (lambda t: 250 + 2500 * np.exp(-(((t - 52) / 6) ** 2)), {"log": True}),
    "undersampled": (lambda t: 0.002 * t + 0.5 * np.sin(2 * np.pi * t / 41) + 0.3 * np.sin(2 * np.pi * t / 23 + 1), {}),
    "laboratories": (sine, {"group": "lab"}),
    "hard_ranges": (sine, {}),
    "limits_only": (lambda t: -120 / (1 + np.exp((12 - t) / 2.2)), {}),
    "age_errors": (sawtooth, {}),
    "sixty_groups": (sine, {}),
}


@pytest.mark.parametrize("name", HARD)
def test_the_hard_records_are_covered(shared, name):
    truth, options = HARD[name]
    result = paleogp.fit_curve(shared / "cases" / "hard-curves" / f"{name}.csv", **options, **QUICK)
    assert result.posterior.method == "Gibbs sampling"
    assert covered(result, truth, "_scatter" * (name == "undersampled")) > 0.88
    assert (result.table.q975 - result.table.q025).median() < np.ptp(truth(result.age))


def test_a_precise_anchor_keeps_its_error(shared):
    result = paleogp.fit_curve(shared / "cases" / "cenozoic-strict" / "constraints.csv", **QUICK)
    assert result.table.loc[0, ["q025", "q975"]].tolist() == pytest.approx([39.59, 39.63], abs=0.005)
    assert "kept free of the scatter: row 2." in " ".join(result.summary())


@pytest.mark.parametrize("row", [0, 7, 29])
def test_a_slipped_decimal_point_is_named_wherever_it_is(row):
    table = record(30)
    table.loc[row, "value"] *= 10
    result = paleogp.fit_curve(table, **QUICK)
    assert f"Probably outliers: row {row + 1}." in result.summary()
    assert np.abs(result.table["q50"] - sine(result.age)).max() < 1.5


def test_an_excursion_that_several_rows_agree_on_is_kept():
    table = record(150)
    table.loc[70:74, "value"] += 5
    result = paleogp.fit_curve(table, **QUICK)
    assert result.constraints["outlier_probability"].max() < 0.5
    assert np.interp(table.age[72], result.age, result.table["q50"]) == pytest.approx(sine(table.age[72]) + 5, abs=0.5)
    assert result.events["change"].tolist() == pytest.approx([5, -5], abs=1.2)


def test_a_change_of_unit_is_pointed_out_and_an_ordinary_step_is_not():
    table = record(60)
    said = " ".join(paleogp.fit_curve(table.assign(value=table.value + 273 * (table.age > 250)), **QUICK).summary())
    assert re.search(r"jump by 27\d at 2\d\d", said)
    assert "jump" not in " ".join(
        paleogp.fit_curve(table.assign(value=table.value + 4 * (table.age > 250)), **QUICK).summary()
    )


def test_events_can_be_asked_for_and_a_smooth_record_has_none():
    step, smooth = (
        paleogp.fit_curve(shaped_record(shape, 120, 0)[0], kernel="events", **QUICK) for shape in ("step", "sine")
    )
    assert step.kernel_probabilities == {"events": 1.0} and len(step.events) == 1 and smooth.events.empty


def test_seeds_agree_within_their_stated_error_across_a_gap():
    runs = [paleogp.fit_curve(shaped_record("gap", 40, 1)[0], seed=seed, **QUICK) for seed in range(6)]
    for name in ("q025", "q50", "q975"):
        spread = np.std([one.table[name] for one in runs], axis=0, ddof=1)
        assert np.sqrt(np.mean((spread / runs[0].precision[f"{name}_error"]) ** 2)) < 1.4


@pytest.mark.parametrize("as_text", [True, False])
def test_errors_that_are_shares_do_not_pull_the_curve_down(as_text):
    table = record(200)
    table["value"] = 300 * np.exp(0.3 * np.random.default_rng(1).standard_normal(200))
    table["sd"] = "30%" if as_text else (0.3 * table["value"]).round()
    table = table.rename(columns={"value": "Barium (ppm)"})
    default, linear = (paleogp.fit_curve(table, log=log, **QUICK).mean_over(10, 390) for log in (None, False))
    assert default.lower < 300 < default.upper and linear.upper < 285


def test_absolute_errors_stay_absolute_in_logarithms():
    table = record(300, lambda t: 200 + 0 * t, sd=50).rename(columns={"value": "pCO2 (µatm)"})
    result = paleogp.fit_curve(table, **QUICK)
    assert result.model.treatment.in_logs and result.draws.min() > 0
    assert result.mean_over(10, 390).mean == pytest.approx(table.iloc[:, 1].mean(), abs=4)


def test_each_kind_in_logarithms_matches_quadrature():
    x = np.linspace(0.5, 900, 4000)
    kinds = [
        (Normal(60, 40), stats.norm.pdf(x, 60, 40)),
        (Range(50, 300), 1.0 * ((x > 50) & (x < 300))),
        (Density([100, 200, 500], [0, 1, 0]), x * np.interp(x, [100, 200, 500], [0, 1, 0])),
    ]
    for likelihood, height in kinds:
        given = {"kernel": "rbf", "amplitude": 0.8, "length_scale": 1, "mean": 150, "grid": "0:1:1", "log": True}
        mass = np.cumsum(height * stats.lognorm.pdf(x, 0.8, scale=150))
        draws = paleogp.fit_curve([Constraint(0, likelihood)], **given).draws[:, 0]
        assert stats.kstest(draws, lambda at, mass=mass: np.interp(at, x, mass / mass[-1])).statistic < 0.025


def test_only_an_amount_of_co2_is_taken_for_one():
    assert all(map(names_co2, ["CO2 (ppm)", "pCO2", "xco2", "CO₂_ppm", "Atmospheric CO2 [ppmv]", "co2_q50"]))
    assert not any(
        map(names_co2, ["d13C of CO2", "δ13C-CO2", "ΔCO2", "ln CO2", "log10_co2", "CO2 anomaly", "Taco2", "SST"])
    )


def test_co2_that_cannot_be_fitted_in_logarithms_is_cut_off_at_zero(tmp_path):
    table = pd.DataFrame({"age": [0, 1, 2, 3, 30], "CO2": [60, 20, 900, 1500, 300], "sd": 50})
    result = paleogp.fit_curve(table, max_rate=2000, draws=1000)
    assert result.draws.min() == 0 and result.table["q025_scatter"].min() == 0
    assert "cut off at 0" in " ".join(result.summary())
    result.save(tmp_path / "curve.nc")
    assert paleogp.load(tmp_path / "curve.nc").table.equals(result.table)
    for stated in ({"log": False}, {"kernel": "matern32", "amplitude": 600, "length_scale": 3}):
        assert paleogp.fit_curve(table, draws=1000, **stated).draws.min() < -100


def test_logarithms_are_not_chosen_against_the_users_numbers_and_are_refused_where_they_cannot_hold():
    table = record(10, lambda t: 300 + t, sd=20).rename(columns={"value": "CO2"})
    assert not paleogp.fit_curve(table, amplitude=100, draws=200).model.treatment.in_logs
    with pytest.raises(InputError, match="row 1 allows no value above zero"):
        paleogp.fit_curve(table.assign(CO2=-table["CO2"]), log=True)
    with pytest.raises(InputError, match="max_rate"):
        paleogp.fit_curve(table, log=True, max_rate=1)


def test_scatter_that_dominates_is_answered_both_ways_and_is_saved(tmp_path, capsys):
    table = record(80, lambda t: 300 * np.exp(t / 400 + 0.3 * np.sin(t * 2.1)), sd=5).rename(columns={"value": "CO2"})
    table.to_csv(tmp_path / "a.csv", index=False)
    run(["curve", str(tmp_path / "a.csv"), "--draws", "2000", "--exceeds", "600,200", "-o", str(tmp_path / "a.nc")])
    said, saved = capsys.readouterr(), paleogp.load(tmp_path / "a.nc")
    assert "The curve resolves only" in said.out + said.err and "at 200, with the scatter" in said.out + said.err
    alone, scattered = paleogp.ask(saved, exceeds=(600, 200)).table["mean"]
    assert alone < 0.02 and scattered == pytest.approx(stats.norm.sf(np.log(600 / 495) / 0.22), abs=0.08)
    assert saved.change(100, 101, scatter=True).sd == pytest.approx(np.sqrt(2) * 0.22 * 385, rel=0.25)
    assert sum(saved.kernel_probabilities.values()) == pytest.approx(1) and len(saved.kernel_probabilities) == 4
    assert np.median(saved.parameter_draws["mean"]) == pytest.approx(500, rel=0.4)
    assert saved.update(table[:2].assign(age=[5, 395]), draws=500).draws.min() > 0


def test_the_resolved_period_is_where_a_cycle_is_halved():
    period = shortest_period(KERNELS["matern32"], {"amplitude": 1.0, "length_scale": 30.0}, 0.5, 1.0)
    ages = np.arange(400.0)
    table = pd.DataFrame({"age": ages, "value": np.sin(2 * np.pi * ages / period), "sd": 0.5})
    fitted = paleogp.fit_curve(table, kernel="matern32", amplitude=1, length_scale=30, mean=0, draws=100).table
    assert fitted["mean"][fitted.age.between(100, 300)].max() == pytest.approx(0.5, abs=0.04)


def test_a_noisy_stretch_gets_its_own_scatter():
    table = record(600)
    table.loc[200:320, "value"] += np.random.default_rng(2).standard_normal(121)
    result = paleogp.fit_curve(table, **QUICK)
    width = np.interp(
        [table.age[260], table.age[500]], result.age, result.table.q975_scatter - result.table.q025_scatter
    )
    assert width[0] == pytest.approx(4, rel=0.25) and width[1] < 0.7
    assert covered(result, sine) > 0.9 and (result.constraints["outlier_probability"] > 0.5).sum() <= 2


def test_r_hat_covers_the_curve_and_the_hyperparameters_and_is_arvizs(tmp_path):
    from arviz_stats.base import array_stats

    result = paleogp.fit_curve(record(40), **QUICK)
    found = result.convergence.set_index("parameter")
    assert {"curve", "amplitude", "length_scale", "scatter", "mean", "kernel"} <= set(found.index)
    assert found["r_hat"].between(1, 1.05).all() and result.precision["r_hat"].max() == found["r_hat"]["curve"]
    theirs = array_stats.rhat(result.parameter_draws["amplitude"].reshape(4, -1), chain_axis=0, draw_axis=1)
    assert found["r_hat"]["amplitude"] == pytest.approx(theirs, abs=0.012)


def test_a_run_that_cannot_finish_says_so_early_and_names_settings(monkeypatch):
    """The clock counts the iterations, so that the test does not depend on the machine."""
    done, iterate = [], chains.iterate
    monkeypatch.setattr(chains, "iterate", lambda *given: done.append(0.02) or iterate(*given))
    monkeypatch.setattr("time.monotonic", lambda: sum(done))
    monkeypatch.setattr(paleogp.curve.posterior.Request, "time_left", property(lambda self: 20.0))
    with pytest.raises(paleogp.ConvergenceError, match=r"give max_time=\d+, or min_ess=\d+ with draws=\d+"):
        paleogp.fit_curve(record(30), draws=200_000, grid="0:400:100")
    assert sum(done) < 10


@pytest.mark.parametrize(
    "options", [{}, {"kernel": "matern52", "amplitude": 2, "length_scale": 15, "mean": 0}], ids=["default", "stated"]
)
def test_an_age_group_moves_an_event_as_one_and_leaves_its_height(options):
    table = record(200, lambda t: 5 * np.exp(-0.5 * ((t - 200) / 12) ** 2), sd=0.1).assign(age_sd=20, site="a")
    fixed = paleogp.fit_curve(table.drop(columns="age_sd"), **options, **QUICK)
    result = paleogp.fit_curve(table, age_group="site", **options, **QUICK)
    assert result.posterior.method == "Gibbs sampling"
    assert result.peak(100, 300).sd == pytest.approx(20, rel=0.1)
    assert np.quantile(result.draws.max(axis=1), [0.1, 0.9]) == pytest.approx(
        np.quantile(fixed.draws.max(axis=1), [0.1, 0.9]), abs=0.08
    )


def test_two_age_groups_match_the_mixture_over_their_errors():
    rows = [
        Constraint(0, Normal(1, 0.2), age_sd=0.5, age_group="a"),
        Constraint(2, Normal(-1, 0.2), age_sd=1, age_group="a"),
    ]
    rows.append(Constraint(1, Normal(0.5, 0.2), age_sd=0.7, age_group="b"))
    result = paleogp.fit_curve(rows, kernel="matern32", amplitude=1, length_scale=2, mean=0, grid="0:2:1")
    rng, drawn = np.random.default_rng(0), []
    for a, b in rng.standard_normal((5000, 2)):
        prior = prior_covariance("matern32", 1, 2, [0.5 * a, 2 + a, 1 + 0.7 * b, 0, 1, 2])
        mean, covariance = condition(prior, np.eye(6)[:3], [1, -1, 0.5], 0.04 * np.eye(3))
        drawn.append(mean[3:] + np.sqrt(np.diag(covariance)[3:]) * rng.standard_normal(3))
    assert gap_to_weighted(result.draws, np.array(drawn), np.ones(len(drawn))) < 0.03


def test_the_cenozoic_co2_curve_lies_within_the_consortiums(shared):
    columns, errors = {"age": "age_Ma", "value": "CO2_ppm"}, {"interval": 95, "age_interval": 68}
    path, theirs = (
        shared / "data/records/cenco2pip_proxies.xlsx",
        pd.read_csv(shared / "data/reference/cenco2pip_500kyr_ln_co2.csv"),
    )
    ours = paleogp.fit_curve(path, sheet="all data product", column=columns, age_group="locality", draws=1000, **errors)
    median = np.interp(theirs["ages"], ours.age, np.log(ours.table["q50"]))
    assert np.mean((theirs["2.5%"] < median) & (median < theirs["97.5%"])) >= 0.95
    assert np.sqrt(np.mean((median - theirs["50%"]) ** 2)) < 0.1

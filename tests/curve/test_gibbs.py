"""The chains' moves between kernels, events and outliers, and under a rate limit, against brute force."""

from itertools import product

import numpy as np
import pytest
from curve_oracles import gap_to_weighted, prior_covariance
from scipy import stats

import paleogp
from paleogp import Constraint, Normal, Range
from paleogp.curve.inference import fit, smc
from paleogp.curve.inference.gibbs import chains, target
from paleogp.curve.inference.gibbs.archive import Archive
from paleogp.curve.inference.gibbs.hyperparameters import Moves
from paleogp.curve.inference.gibbs.patterns import Offers
from paleogp.curve.model import Model
from paleogp.curve.posterior import Method, Request
from paleogp.curve.prior import Hyperprior, Prior, weak_prior

AGES, VALUES = np.append(np.arange(8.0), 3), np.array([0.0, 0.1, -0.1, 0.75, 1.3, 1.4, 0.5, 1.35, 0.95])
GRID, DOUBTFUL, GAPS = np.array([1.0, 2.5, 3.0, 6.0]), [2, 3, 6, 8], [2, 3, 4, 5, 6]
SCALES = {
    "length_scale": 5.0,
    "scatter": 0.0,
    "group_sd": 0.0,
    "rough_amplitude": 0.1,
    "rough_length_scale": 6.0,
    "event_size": 1.2,
}
KERNELS = {"matern12": 0.1, "matern52": 0.6, "events": 0.3}


def burst(ages, gap):
    """The covariance that white noise across one gap adds to the rough part, by the midpoint rule."""
    at = gap - 1 + (np.arange(400) + 0.5) / 400
    response = (ages[:, None] > at) * np.exp(-np.abs(ages[:, None] - at) / 6)
    return 1.2**2 * response @ response.T / 400


def enumerated(event_chance):
    """For every kernel, amplitude, set of events and set of outliers: its mass, and the curve's mean and sd."""
    ages, found = np.append(AGES, GRID), []
    bursts = np.array([burst(ages, gap) for gap in GAPS])
    for (kernel, chance), z in product(KERNELS.items(), np.linspace(-4, 4, 17)):
        base = prior_covariance(kernel.replace("events", "matern32"), 0.6 * np.exp(0.5 * z), 5, ages) + 1
        eventful = kernel == "events"
        for events, outliers in product(product((0, 1), repeat=5 * eventful), product((0, 1), repeat=4)):
            prior = base + (
                prior_covariance("matern12", 0.1, 6, ages) + np.tensordot(events, bursts, 1) if eventful else 0
            )
            kept = np.delete(np.arange(9), np.compress(outliers, DOUBTFUL).astype(int))
            seen = prior[np.ix_(kept, kept)] + 0.01 * np.eye(len(kept))
            gain = np.linalg.solve(seen, prior[kept, 9:]).T
            mass = np.exp(-0.5 * VALUES[kept] @ np.linalg.solve(seen, VALUES[kept])) / np.sqrt(
                np.linalg.det(2 * np.pi * seen)
            )
            mass *= chance * stats.norm.pdf(z) * np.prod(np.where(outliers, 0.05 / 4, 0.95))
            mass *= np.prod(np.where(events, event_chance, 1 - event_chance))
            sd = np.sqrt(np.diag(prior[9:, 9:] - gain @ prior[kept, 9:]))
            found.append((mass, kernel, events or (0,) * 5, gain @ VALUES[kept], sd))
    mass, *rest = map(np.array, zip(*found, strict=True))
    return mass / mass.sum(), *rest


@pytest.fixture(scope="module")
def truth():
    return enumerated(0.05)


@pytest.mark.parametrize("moves", ["all", "no sweep", "no patterns", "long"])
def test_kernels_events_and_outliers_have_their_enumerated_probabilities(truth, moves, monkeypatch):
    """Without the sweep in most iterations, the result rests on the moves of whole patterns. Without those, it rests on
    the sweep and its blocks."""
    if moves == "no patterns":
        monkeypatch.setattr(chains, "move_windows", lambda _target, state, *_: state)
        monkeypatch.setattr(Archive, "suits_record", False)
    if moves == "no sweep":
        sweep = chains.sweep
        monkeypatch.setattr(chains, "sweep", lambda *given: sweep(*given) if given[-1].random() < 0.1 else given[1])
    if moves == "long":
        monkeypatch.setattr(target, "_LONG_RECORD", 0)
    doubt = {"outlier": 0.05, "outlier_width": 4}
    rows = [
        Constraint(age, Normal(VALUES[row], 0.1), **doubt if row in DOUBTFUL else {}) for row, age in enumerate(AGES)
    ]
    scales = {"amplitude": Hyperprior(0.6, 0.5)} | {name: Hyperprior(value) for name, value in SCALES.items()}
    model = Model(rows, list("abcdefghi"), GRID, None, Prior(KERNELS, Hyperprior(0.0, 1.0), scales))
    posterior = fit(model, Request(20_000, 8000), np.random.default_rng(0))
    mass, kernels, events, means, sds = truth
    assert posterior.method == Method.GIBBS
    assert posterior.kernel_chances == pytest.approx({name: mass @ (kernels == name) for name in KERNELS}, abs=0.025)
    assert min(posterior.kernel_chances.values()) > 0.05
    assert [dict.fromkeys(GAPS, 0) | {end: chance for _, end, chance in posterior.events}] == [
        pytest.approx(dict(zip(GAPS, mass @ events, strict=True)), abs=0.02)
    ]
    levels = np.array([0.025, 0.16, 0.5, 0.84, 0.975])

    def gap(mass, means, sds):
        shares = np.tensordot(mass, stats.norm.cdf(posterior.curve.quantiles(levels), means[:, None], sds[:, None]), 1)
        return np.abs(shares - levels[:, None]).max()

    assert gap(mass, means, sds) < 0.02
    wrong = mass * np.where(kernels == "events", 10, 1)
    assert gap(wrong / wrong.sum(), means, sds) > 0.03


@pytest.mark.parametrize("kernel", ["matern32", "matern52", "rbf"])
def test_a_rate_limit_with_an_inferred_amplitude_matches_weighted_prior_draws(kernel):
    grid, rng = np.linspace(0, 6, 25), np.random.default_rng(0)
    shapes = rng.multivariate_normal(
        np.zeros(25), prior_covariance(kernel, 1, 3, grid), 1_000_000, method="eigh", check_valid="ignore"
    )
    amplitudes = 2.0 ** rng.standard_normal((len(shapes), 1))
    points = np.hstack([amplitudes * shapes, amplitudes])
    points = points[(np.abs(np.diff(points[:, :-1])) <= 0.1).all(axis=1)]
    weights = stats.norm.pdf(points[:, [4, 16]], [-0.7, 0.7], 0.25).prod(axis=1) * (points[:, 22] < 0.6)
    assert weights.sum() ** 2 / (weights @ weights) > 4000
    rows = [Constraint(1, Normal(-0.7, 0.25)), Constraint(4, Normal(0.7, 0.25)), Constraint(5.5, Range(upper=0.6))]
    given = {"kernel": kernel, "length_scale": 3, "mean": 0, "scatter": 0, "outliers": 0, "hyperprior": "amplitude=1,2"}
    result = paleogp.fit_curve(rows, grid="0:6:0.25", max_rate=0.4, min_ess=4000, **given)
    drawn = np.column_stack([result.draws, result.parameter_draws["amplitude"]])
    assert result.posterior.method == Method.GIBBS and np.abs(np.diff(result.draws)).max() <= 0.1
    assert gap_to_weighted(drawn, points, weights) < 0.035
    assert gap_to_weighted(drawn, points, weights * points[:, -1]) > 0.06


def test_a_bound_that_the_other_rows_strain_against_still_holds(monkeypatch):
    """The rows put the curve 7 sd past the bound, where the first ladder would let it through."""
    monkeypatch.setattr(smc, "suits", lambda _model: False)
    rows = [Constraint(0, Normal(0, 0.1)), Constraint(0, Range(lower=0.7))]
    result = paleogp.fit_curve(rows, grid="0:1:1", kernel="matern32", amplitude=100, length_scale=1, mean=0, draws=4000)
    exact = stats.truncnorm(7, np.inf, scale=0.1)
    assert result.posterior.method == Method.GIBBS
    assert stats.kstest(result.draws[:, 0], exact.cdf).statistic < 0.04


def test_no_event_falls_between_ages_that_differ_only_by_rounding():
    """A spreadsheet's sums give such ages. The two sets of rows there disagree, which an event would explain."""
    ages = np.r_[np.arange(20.0), [20.0] * 4, [np.nextafter(20.0, 21)] * 4, np.arange(21.0, 40)]
    values = 5.0 * (ages > 20) + 0.1 * np.random.default_rng(0).standard_normal(len(ages))
    rows = [paleogp.Constraint(age, paleogp.Normal(value, 0.1)) for age, value in zip(ages, values, strict=True)]
    result = paleogp.fit_curve(rows, kernel="events", draws=500, min_ess=50)
    assert (result.events["end"] - result.events["start"] > 0.5).all()
    assert result.change(10, 30).median == pytest.approx(5, abs=0.5)


def test_hyperparameters_that_are_offered_with_their_events_keep_their_posterior(monkeypatch):
    """The step is an event or else part of a rough curve, so the proposal of a pattern must depend on the roughness."""
    ages, values = np.arange(8.0), np.array([0, 0.05, -0.05, 0, 0.6, 0.65, 0.55, 0.6])
    rows = [Constraint(age, Normal(y, 0.1)) for age, y in zip(ages, values, strict=True)]
    scales = {name: Hyperprior(value) for name, value in SCALES.items()}
    scales |= {
        "amplitude": Hyperprior(0.05),
        "rough_amplitude": Hyperprior(0.1, 1.0),
        "event_size": Hyperprior(0.6, 1.0),
    }
    model = Model(rows, list("abcdefgh"), GRID, None, Prior({"events": 1.0}, Hyperprior(0.0), scales))
    bursts, z = np.array([burst(ages, gap) for gap in GAPS]) / 1.2**2, np.linspace(-4, 4, 33)
    cases = np.array([(*pair, *events) for pair in product(z, z) for events in product((0, 1), repeat=5)])
    rough, size = (centre**2 * np.exp(2 * cases[:, at, None, None]) for at, centre in enumerate((0.1, 0.6)))
    seen = rough * prior_covariance("matern12", 1, 6, ages) + size * np.tensordot(cases[:, 2:], bursts, 1)
    seen += prior_covariance("matern32", 0.05, 5, ages) + 0.01 * np.eye(8)
    misfit = np.linalg.solve(seen, values) @ (values) + np.linalg.slogdet(seen)[1]
    mass = np.exp(-0.5 * (misfit + (cases[:, :2] ** 2).sum(axis=1))) * (0.05 / 0.95) ** cases[:, 2:].sum(axis=1)
    expected = mass @ cases / mass.sum()

    def only_joint(tuning, state, turn, rng):
        if turn <= 30:  # The archive is filled by the other moves.
            return iterate(tuning, state, turn, rng)
        moves = Moves(tuning.target, tuning.proposals, tuning.target.log_likelihood, state, rng)
        moves.independence(3, False, tuning.archive)
        return moves.state

    def error():
        posterior = fit(model, Request(20_000, 8000), np.random.default_rng(0))
        chances = dict.fromkeys(GAPS, 0) | {end: chance for _, end, chance in posterior.events}
        drawn = [
            np.log(posterior.scales[name] / scales[name].centre).mean() for name in ("rough_amplitude", "event_size")
        ]
        return np.abs([*drawn, *chances.values()] - expected).max()

    iterate, log_ratio = chains.iterate, Offers.log_ratio
    monkeypatch.setattr(chains, "iterate", only_joint)
    assert error() < 0.03
    monkeypatch.setattr(Offers, "log_ratio", lambda self, state, _weights=None: log_ratio(self, state))
    assert error() > 0.04


def test_the_rough_part_is_the_faster_one():
    rows = [Constraint(age, Normal(np.sin(age), 0.1)) for age in range(100)]
    prior = weak_prior(rows, GRID, "events", {})
    scales = prior.values(3 * np.random.default_rng(0).standard_normal((1000, len(prior.free))))
    assert (scales["rough_length_scale"] > 4).all() and (
        scales["rough_length_scale"] < scales["length_scale"] + 4
    ).all()

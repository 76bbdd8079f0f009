import json
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

from paleogp.gp.coregional import Coregional

MODEL = Coregional(3.0, np.array([1.0, -0.5, 0.2]), np.array([0.3, 0.1, 0.6]), np.array([0.05, 0.2, 0.1]))


def signal(model, left, right):
    lag = np.sqrt(3) * np.abs(left[:, None] - right) / model.length_scale
    return np.kron((1 + lag) * np.exp(-lag), np.outer(model.w, model.w) + np.diag(model.kappa))


def covariance(model, inputs):
    return signal(model, inputs, inputs) + np.diag(np.tile(model.noise, len(inputs)))


def sample(count, span):
    random = np.random.default_rng(1)
    inputs = random.uniform(0, span, count)
    inputs[:4] = 2, 2, 2 + 1e-9, 2.001  # Ties and near ties are where a state-space form goes wrong.
    draw = np.linalg.cholesky(covariance(MODEL, inputs)) @ random.standard_normal(3 * count)
    return inputs, draw.reshape(count, 3)


def dense_evidence(model, inputs, outputs):
    return multivariate_normal(cov=covariance(model, inputs)).logpdf(outputs.ravel())


def test_evidence_and_gradient_match_the_dense_model():
    inputs, outputs = sample(25, 10)
    value, gradient = MODEL.evidence(inputs, outputs)
    assert value == pytest.approx(dense_evidence(MODEL, inputs, outputs), rel=1e-10)
    for field in fields(MODEL):
        now = getattr(MODEL, field.name)
        for step, found in zip(1e-6 * np.eye(np.size(now)), np.ravel(getattr(gradient, field.name)), strict=True):
            up, down = (dense_evidence(replace(MODEL, **{field.name: now + s}), inputs, outputs) for s in (step, -step))
            assert found == pytest.approx((up - down) / 2e-6, rel=1e-5, abs=1e-6)


def test_predictions_match_the_dense_model():
    inputs, outputs = sample(25, 10)
    at = np.array([-4.0, 2.0, 7.3])
    for place, mean, spread in zip(at[:, None], *MODEL.predict(inputs, outputs, at), strict=True):
        gain = np.linalg.solve(covariance(MODEL, inputs), signal(MODEL, inputs, place)).T
        np.testing.assert_allclose(mean, gain @ outputs.ravel(), atol=1e-9)
        np.testing.assert_allclose(spread, covariance(MODEL, place) - gain @ signal(MODEL, inputs, place), atol=1e-9)


def test_the_fit_recovers_the_truth():
    inputs, outputs = sample(400, 100)
    fitted = Coregional.fit(inputs, outputs)
    assert fitted.evidence(inputs, outputs)[0] >= MODEL.evidence(inputs, outputs)[0]
    assert fitted.length_scale == pytest.approx(3, rel=0.3)
    np.testing.assert_allclose(fitted.noise, MODEL.noise, rtol=0.25)


def test_matches_gpy(shared, published):
    expected = json.loads((shared / "data/reference/icm_fixed.json").read_text())
    pivots = pd.read_csv(shared / "data/reference/op1_pivot.csv", index_col="row")
    inputs, outputs = pd.read_csv(published / "CalibrationOp1.csv").Temp.to_numpy()[pivots.index - 1], pivots.to_numpy()
    names = {"length_scale": "lengthscale", "w": "W", "kappa": "kappa", "noise": "noise"}
    model = Coregional(**{ours: np.array(expected["settings"][theirs]) for ours, theirs in names.items()})
    value, gradient = model.evidence(inputs, outputs)
    assert value == pytest.approx(expected["log_marginal_likelihood"], rel=1e-5)
    for ours, theirs in names.items():
        np.testing.assert_allclose(getattr(gradient, ours), expected["gradient"][theirs], rtol=1e-5)
    means, spreads = model.predict(inputs, outputs, np.array([row["T"] for row in expected["predictions"]]))
    np.testing.assert_allclose(means, [row["mean"] for row in expected["predictions"]], rtol=1e-5)
    np.testing.assert_allclose(spreads, [row["cov"] for row in expected["predictions"]], rtol=1e-5)

"""Gaussian-process regression on several inputs: a squared-exponential kernel with one length scale for each, and a
constant mean by generalised least squares."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, lapack, solve_triangular

from paleogp.arrays import Floats

# As shares of the noise variance: the signal that the landmarks may leave unexplained, and the weakest direction kept.
_LEAST_RESIDUAL, _LEAST_EIGENVALUE = 2e-4, 0.01
_BAND = 72  # Columns of a triangular matrix to multiply at a time.


def _as_rows(scaled: Floats) -> Floats:
    """Times `_as_columns` of other points, this gives the log correlation −d²/2 between each pair."""
    return np.column_stack([scaled, -0.5 * np.vecdot(scaled, scaled), np.ones(len(scaled))])


def _as_columns(scaled: Floats) -> Floats:
    return np.vstack([scaled.T, np.ones(len(scaled)), -0.5 * np.vecdot(scaled, scaled)])


class _Predictor(NamedTuple):
    """What every prediction needs, with the training inputs ordered so that the landmarks come first."""

    inputs: Floats
    columns: Floats
    weights: Floats
    projection: Floats


@dataclass(frozen=True)
class Regression:
    """Training data and hyperparameters."""

    inputs: Floats
    outputs: Floats
    length_scales: Floats
    signal_sd: float
    noise_sd: float

    @cached_property
    def _scaled(self) -> Floats:
        return self._scale(self.inputs)

    @cached_property
    def _centre(self) -> Floats:
        return self.inputs.mean(axis=0)

    def _scale(self, points: Floats) -> Floats:
        return (points - self._centre) / self.length_scales

    @cached_property
    def _signal(self) -> Floats:
        return self.signal_sd**2 * np.exp(_as_rows(self._scaled) @ _as_columns(self._scaled))

    @cached_property
    def _whitener(self) -> Floats:
        """The inverse of the covariance's lower Cholesky factor."""
        covariance = self._signal + self.noise_sd**2 * np.eye(len(self.outputs))
        return np.tril(lapack.dtrtri(cho_factor(covariance, lower=True)[0], lower=True)[0])

    @cached_property
    def mean(self) -> float:
        ones = self._whitener.sum(axis=1)
        return float(ones @ (self._whitener @ self.outputs) / (ones @ ones))

    @cached_property
    def _weights(self) -> Floats:
        return self._whitener.T @ (self._whitener @ (self.outputs - self.mean))

    def log_marginal_likelihood(self) -> float:
        misfit = self._weights @ (self.outputs - self.mean) + len(self.outputs) * np.log(2 * np.pi)
        return float(np.log(np.diag(self._whitener)).sum() - 0.5 * misfit)

    def gradient(self) -> Floats:
        """Of the log marginal likelihood, by the logarithms of the length scales, the signal sd and the noise sd."""
        excess = np.outer(self._weights, self._weights) - self._whitener.T @ self._whitener
        by_noise = self.noise_sd**2 * np.trace(excess)
        excess *= self._signal
        by_length = excess.sum(axis=1) @ self._scaled**2 - np.sum(self._scaled * (excess @ self._scaled), axis=0)
        return np.r_[by_length, excess.sum(), by_noise]

    def leave_one_out_errors(self) -> Floats:
        """Each output's prediction from the others, less the output."""
        return -self._weights / np.sum(self._whitener**2, axis=0)

    @cached_property
    def _predictor(self) -> _Predictor:
        """Landmarks are inputs that between them fix the signal at all the others, found by pivoted Cholesky.

        The projection takes correlations with them to terms whose squares sum to the variance explained. It leaves
        out the directions in which the signal is far below the noise, and is rotated to be zero above its diagonal.
        """
        noise = self.noise_sd**2
        factor, pivots, count, _ = lapack.dpstrf(self._signal, tol=_LEAST_RESIDUAL * noise)
        factor, order = np.triu(factor[:count]), pivots - 1
        values, vectors = np.linalg.eigh(factor @ factor.T)
        kept = values > _LEAST_EIGENVALUE * noise
        terms = solve_triangular(factor[:, :count], vectors[:, kept] * np.sqrt(values[kept] / (values[kept] + noise)))
        projection = np.linalg.qr(terms.T).R.T
        inputs, signal = self._scaled[order], self.signal_sd**2
        return _Predictor(inputs, _as_columns(inputs), signal * self._weights[order], signal * projection)

    def predict(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The mean, the sd with noise, and the distance in length scales to the nearest training input."""
        scaled, (inputs, columns, weights, projection) = self._scale(points), self._predictor
        cross = _as_rows(scaled) @ columns
        nearest = np.linalg.norm(scaled - inputs[cross.argmax(axis=1)], axis=1)
        np.exp(cross.clip(-200.0, np.inf, out=cross), out=cross)  # Subnormal numbers would slow the products tenfold.
        terms = np.empty((len(points), projection.shape[1]))
        for first in range(0, terms.shape[1], _BAND):
            band = slice(first, first + _BAND)
            np.matmul(cross[:, first : len(projection)], projection[first:, band], out=terms[:, band])
        variance = self.signal_sd**2 - np.vecdot(terms, terms) + self.noise_sd**2
        return self.mean + cross @ weights, np.sqrt(variance), nearest

    @classmethod
    def fit(cls, inputs: Floats, outputs: Floats) -> "Regression":
        """The regression of greatest marginal likelihood."""
        from scipy.optimize import minimize

        def unpack(point: Floats) -> Regression:
            values = np.exp(point)
            return cls(inputs, outputs, values[:-2], float(values[-2]), float(values[-1]))

        def objective(point: Floats) -> tuple[float, Floats]:
            model = unpack(point)
            return -model.log_marginal_likelihood() / len(outputs), -model.gradient() / len(outputs)

        start = np.log(np.r_[inputs.std(axis=0) + 1e-9, outputs.std(), outputs.std() / 3])
        bounds = np.c_[start - 4, start + 5]
        return unpack(minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7).x)

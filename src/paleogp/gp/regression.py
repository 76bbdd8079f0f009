"""Gaussian-process regression on several inputs: a squared-exponential kernel with one length scale for each, and a
constant mean by generalised least squares."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, lapack

from paleogp.arrays import Floats

_LEAST_EIGENVALUE = 0.003  # Of the noise variance.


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

    def _scale(self, points: Floats) -> Floats:
        return (points - self.inputs.mean(axis=0)) / self.length_scales

    def _log_correlation(self, scaled: Floats) -> Floats:
        """−d²/2 between each of `scaled` and each training input, as one matrix product."""
        left, right = (-0.5 * np.sum(points**2, axis=1) for points in (scaled, self._scaled))
        return np.c_[scaled, left, np.ones_like(left)] @ np.c_[self._scaled, np.ones_like(right), right].T

    @cached_property
    def _signal(self) -> Floats:
        return self.signal_sd**2 * np.exp(self._log_correlation(self._scaled))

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
    def _projection(self) -> Floats:
        """Takes correlations to the mean's offset, then to terms whose squares sum to the variance explained.

        Directions in which the signal is far below the noise are left out, which raises an sd by 0.15% at most.
        """
        values, vectors = np.linalg.eigh(self._signal)
        kept = values > _LEAST_EIGENVALUE * self.noise_sd**2
        return self.signal_sd**2 * np.c_[self._weights, vectors[:, kept] / np.sqrt(values[kept] + self.noise_sd**2)]

    def predict(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The mean, the sd with noise, and the distance in length scales to the nearest training input."""
        scaled = self._scale(points)
        cross = self._log_correlation(scaled)
        nearest = np.linalg.norm(scaled - self._scaled[cross.argmax(axis=1)], axis=1)
        cross[cross < -200] = -200  # Subnormal numbers would slow the product tenfold.
        projected = np.exp(cross, out=cross) @ self._projection
        variance = self.signal_sd**2 - np.vecdot(projected[:, 1:], projected[:, 1:]) + self.noise_sd**2
        return self.mean + projected[:, 0], np.sqrt(variance), nearest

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

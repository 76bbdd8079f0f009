"""An ensemble of small mixture-density networks, trained side by side as stacked matrices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paleogp.arrays import Floats
from paleogp.gdgt.composition import to_pivot
from paleogp.gdgt.indices import tex86

_MEMBERS, _WIDTH, _COMPONENTS = 12, 48, 3
_BATCH, _MOST_STEPS, _RATE, _DECAY = 128, 2500, 0.02, 0.05
_JITTER = 0.22  # Noise on the standardised features, so that no network can learn one laboratory's quirks.
_TRACE = 0.001  # Added to each fraction: the logarithm of a peak near the detection limit is mostly noise.
_LEAST_SD = 0.05
_PROBES = 4000  # Core tops with very noisy features, on which a unit must never fire to count as idle.


def _features(fractions: Floats) -> Floats:
    return np.c_[to_pivot(fractions + _TRACE), np.sqrt(fractions), fractions, tex86(fractions + _TRACE)]


@dataclass(frozen=True)
class Networks:
    """Each layer has the shape (member, output, input), with the bias as its last input."""

    centre: Floats
    scale: Floats
    """With `centre`, standardises the features and, last, temperature."""
    first: Floats
    second: Floats
    last: Floats

    @classmethod
    def fit(cls, fractions: Floats, temperatures: Floats, weights: Floats, random: np.random.Generator) -> "Networks":
        """Maximum likelihood by Adam with weight decay, on batches drawn by `weights`."""
        table = np.c_[_features(fractions), temperatures]
        centre, scale = table.mean(axis=0), table.std(axis=0) + 1e-6
        columns = ((table - centre) / scale).T.astype(np.float32)
        sizes = [(_WIDTH, len(columns) - 1), (_WIDTH, _WIDTH), (3 * _COMPONENTS, _WIDTH)]
        layers = [random.standard_normal((_MEMBERS, out, into + 1), np.float32) / into**0.5 for out, into in sizes]
        for layer in layers:
            layer[..., -1] = 0
        layers[-1] *= 0.3
        momenta, powers = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
        steps = min(_MOST_STEPS, 100 + 2 * len(table))
        for step, rows in enumerate(random.choice(len(table), (steps, _MEMBERS, _BATCH), p=weights), 1):
            batch = columns[:, rows].swapaxes(0, 1)
            inputs = batch[:, :-1] + _JITTER * random.standard_normal(batch[:, :-1].shape, np.float32)
            rate = _RATE * (1 + float(np.cos(np.pi * step / steps))) / 2
            gradients = loss_gradients(layers, inputs, batch[:, -1:])
            for layer, gradient, momentum, power in zip(layers, gradients, momenta, powers, strict=True):
                momentum += 0.1 * (gradient - momentum)
                power += 0.01 * (gradient**2 - power)
                layer[..., :-1] *= 1 - rate * _DECAY
                layer -= rate / (1 - 0.9**step) * momentum / (np.sqrt(power / (1 - 0.99**step)) + 1e-8)
        probes = np.tile(columns[:-1], _PROBES // len(table) + 1)[:, :_PROBES]
        return cls(centre, scale, *without_idle_units(layers, probes + random.standard_normal(probes.shape)))

    def components(self, fractions: Floats) -> tuple[Floats, Floats, Floats]:
        """The weights, means and sds in °C of every member's components, one row for each composition."""
        inputs = ((_features(fractions) - self.centre[:-1]) / self.scale[:-1]).T
        outputs = propagate([layer.astype(float) for layer in (self.first, self.second, self.last)], inputs)[1]
        weights, means, sds = (part.reshape(-1, len(fractions)).T for part in outputs)
        return weights / len(self.first), self.centre[-1] + self.scale[-1] * means, self.scale[-1] * sds


def propagate(layers: Sequence[Floats], inputs: Floats) -> tuple[list[Floats], tuple[Floats, Floats, Floats]]:
    """What entered each layer, and the weights, means and sds that come out. Samples lie along the last axis."""
    entered = [np.concatenate([inputs, np.ones_like(inputs[..., :1, :])], axis=-2)]
    for layer in layers[:-1]:
        hidden = np.empty((len(layer), layer.shape[1] + 1, inputs.shape[-1]), inputs.dtype)
        np.matmul(layer, entered[-1], out=hidden[:, :-1])
        hidden[:, -1] = 1
        entered.append(hidden.clip(0.0, np.inf, out=hidden))
    logits, means, log_sds = np.split(layers[-1] @ entered[-1], 3, axis=1)
    weights = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -30))
    return entered, (
        weights / weights.sum(axis=1, keepdims=True),
        means,
        _LEAST_SD + np.exp(np.clip(log_sds - 1, -20, 3)),
    )


def without_idle_units(layers: Sequence[Floats], inputs: Floats) -> list[Floats]:
    """The same networks on these inputs, with the second layer cut to the width that the busiest member uses.

    Training leaves over half of that layer's units at zero.
    """
    first, second, last = layers
    firings = np.count_nonzero(propagate(layers, inputs)[0][-1][:, :-1], axis=2)
    kept = np.argsort(-firings, axis=1, kind="stable")[:, : np.count_nonzero(firings, axis=1).max()]
    with_bias = np.c_[kept, np.full(len(kept), -1)]
    return [first, np.take_along_axis(second, kept[..., None], 1), np.take_along_axis(last, with_bias[:, None], 2)]


def loss_gradients(layers: Sequence[Floats], inputs: Floats, targets: Floats) -> list[Floats]:
    """The gradient of each member's mean negative log likelihood, by layer."""
    entered, (weights, means, sds) = propagate(layers, inputs)
    errors = (targets - means) / sds
    shares = weights / sds * np.exp(np.maximum(-0.5 * errors**2, -40))
    shares /= shares.sum(axis=1, keepdims=True)
    by_output = [weights - shares, -shares * errors / sds, shares * (1 - errors**2) * (1 - _LEAST_SD / sds)]
    signal = np.concatenate(by_output, axis=1) / inputs.shape[-1]
    gradients = []
    for depth in reversed(range(len(layers))):
        gradients.append(signal @ entered[depth].mT)
        if depth:
            signal = layers[depth][..., :-1].mT @ signal * (entered[depth][:, :-1] > 0)
    return gradients[::-1]

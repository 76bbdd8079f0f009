"""The default thermometer: clusters and networks inside the calibration, and the TEX86 trend past its warm end."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from paleogp.arrays import Floats
from paleogp.gdgt import grid
from paleogp.gdgt.censoring import pooling
from paleogp.gdgt.clusters import Clusters
from paleogp.gdgt.composition import from_pivot, to_pivot
from paleogp.gdgt.core_tops import CoreTops
from paleogp.gdgt.forward import PRIOR
from paleogp.gdgt.indices import tex86
from paleogp.gdgt.networks import Networks
from paleogp.gdgt.normal_sums import NormalSums
from paleogp.gdgt.response import Response
from paleogp.gdgt.tex86 import Tex86, look_up
from paleogp.gdgt.thermometer import Evaluation, Thermometer
from paleogp.parallel import chunks

# The log odds that a sample lies past the warm end: a constant, then the weights of the trend's own log odds, of the
# composition's novelty, and of the share of the inside answer that is more than 6 °C from that end.
HANDOVER = (0.3, 0.5, 0.3, -4.0)
_MOST_NOVELTY = 10.0
# One normal with the core tops' spread also fills the gaps between their seas, where the model reads badly. This much
# of it is read back about as well as real core tops are.
_NARROWING = 0.7


class _Parts(NamedTuple):
    """An `Evaluation` before it is spread over the grid."""

    binned: Floats
    """The weights of the bumps inside the calibration."""
    tail_weights: csr_array
    """The weights of the tabulated tails past its warm end."""
    log_density: Floats
    distance: Floats


@dataclass(frozen=True)
class Mixture(Thermometer):
    """An equal pool of two estimates of the distribution of temperature given the composition."""

    name = "mixture"
    extrapolates = True

    clusters: Clusters
    networks: Networks
    trend: Tex86
    warming: Floats
    """How the pivot coordinates of the warmer core tops move with the logit of TEX86."""
    typical: float
    """The median log density of the core tops."""
    average: Floats
    """Their mean posterior inside the calibration: the implicit prior."""

    @classmethod
    def fit(cls, core_tops: CoreTops, seed: int = 0) -> Self:
        random, trend = np.random.default_rng(seed), Tex86.fit(core_tops)
        fractions = trend.scope.spread.fill(core_tops.fractions, core_tops.detection_limit, random)
        coordinates, temperatures, weights = to_pivot(fractions), core_tops.temperatures, core_tops.weights
        clusters = Clusters.fit(coordinates, temperatures, weights, random)
        networks = Networks.fit(fractions, temperatures, weights, random)
        warming = _warming(fractions, temperatures)
        typical = float(np.median(np.log(clusters.densities(coordinates).sum(axis=1))))
        model = cls(trend.scope, clusters, networks, trend, warming, typical, np.empty(0))
        binned = np.zeros(1)
        for rows in chunks(len(weights), 512):
            part = model._inside(fractions[rows])[0]
            binned = binned + weights[rows] / (part @ model._masses[:, 0]) @ part
        return replace(model, average=model._sums.spread(binned))

    @cached_property
    def _sums(self) -> NormalSums:
        """Whole inside the calibration, and fading to 0 just outside."""
        edges = grid.above(self.scope.coldest - 1, 0.3) * (1 - grid.above(self.scope.warmest + 1, 0.3))
        covered = np.flatnonzero(edges > 1e-4)
        cells = slice(covered[0], covered[-1] + 1)
        return NormalSums(self.scope.coldest - 2, self.scope.warmest + 2, cells, edges[cells])

    @cached_property
    def _masses(self) -> Floats:
        """Of each bump: its probability, and the part of that which is more than 6 °C below the warm end."""
        cool = 1 - grid.above(self.scope.warmest - 6, 0.3)[self._sums.cells]
        return self._sums.totals(np.c_[np.ones_like(cool), cool])

    @cached_property
    def _beyond(self) -> Floats:
        return grid.above(self.scope.warmest, 0.6)

    @cached_property
    def _tails(self) -> tuple[Floats, Floats]:
        """By TEX86: the trend's posterior past the warm end, and the log odds of that under the paper's prior."""
        tails = self.trend.posteriors * self._beyond
        prior_odds = _logit(grid.normal(*PRIOR) @ self._beyond)
        return grid.normalise(tails), prior_odds + HANDOVER[0] + HANDOVER[1] * _logit(tails.sum(axis=1))

    @cached_property
    def prior(self) -> Floats:
        prior = self.trend.prior * self._beyond + 1e-300
        prior[self._sums.cells] += (1 - prior.sum()) * self.average
        return prior

    def _inside(self, fractions: Floats) -> tuple[Floats, Floats]:
        """The binned posterior within the calibration's range, up to a factor, and the composition's log density."""
        coordinates = to_pivot(fractions)
        densities = self.clusters.densities(coordinates)
        total = densities.sum(axis=1)
        slopes, sds = self.clusters.regressions
        binned = self._sums.bin(densities, np.c_[coordinates, np.ones(len(fractions))] @ slopes, sds)
        weights, means, sds = self.networks.components(fractions)
        binned += self._sums.bin(weights * total[:, None], means, sds)
        return binned, np.log(total)

    def _parts(self, fractions: Floats) -> _Parts:
        (binned, log_density), values = self._inside(fractions), tex86(fractions)
        (mass, cool), log_odds = (binned @ self._masses).T, self._tails[1]
        novelty = np.clip(self.typical - log_density, 0, _MOST_NOVELTY)
        # Past every warm core top's TEX86, a cool answer from inside is no longer a reason to doubt the trend.
        cool = cool / mass * grid.sigmoid((self.scope.warm_tex86 + 0.05 - values) / 0.01)
        share = grid.sigmoid(look_up(log_odds, values) + HANDOVER[2] * novelty + HANDOVER[3] * cool)
        binned *= ((1 - share) / mass)[:, None]
        tails = grid.shared(share[:, None], values[:, None] * (len(log_odds) - 1), len(log_odds))
        return _Parts(binned, tails, log_density, self._distance(fractions, values, log_density))

    def _on_grid(self, binned: Floats, tail_weights: csr_array) -> Floats:
        probabilities: Floats = tail_weights @ self._tails[0]
        probabilities[:, self._sums.cells] += self._sums.spread(binned)
        return probabilities

    def evaluate(self, fractions: Floats) -> Evaluation:
        parts = self._parts(fractions)
        return Evaluation(self._on_grid(parts.binned, parts.tail_weights), parts.log_density, parts.distance)

    def integrate(self, nodes: Floats, log_weights: Floats) -> tuple[csr_array, Floats, Floats]:
        """The nodes are pooled first, so that each sample is spread over the grid once."""
        parts = self._parts(nodes)
        pool = pooling(log_weights, parts.log_density)
        return pool, self._on_grid(pool @ parts.binned, pool @ parts.tail_weights), pool @ parts.distance

    def past_warm_end(self, ratio: Floats, tex86: Floats) -> Floats:
        """The trend's likelihood, joined on at the warm end, and never less than the share that was handed over."""
        last = self.scope.cells.stop - 1
        trend = look_up(self._trend_likelihoods, tex86)[:, last:]
        return np.maximum(ratio, trend * (ratio[:, :1] / trend[:, :1]))

    @cached_property
    def _trend_likelihoods(self) -> Floats:
        return self.trend.posteriors / self.trend.prior

    def _distance(self, fractions: Floats, values: Floats, log_density: Floats) -> Floats:
        """Warmth alone is not strangeness, so a sample past the warm end is also judged after cooling it to there."""
        distance, warm = -log_density, values > self.scope.warm_tex86
        if not warm.any():
            return distance
        excess = _logit(values[warm]) - _logit(np.array(self.scope.warm_tex86))
        cooled = self.clusters.densities(to_pivot(fractions[warm]) - np.outer(excess, self.warming))
        distance[warm] = np.minimum(distance[warm], -np.log(cooled.sum(axis=1)))
        return distance

    @cached_property
    def response(self) -> Response:
        """Compositions given temperature. Past the warm end their TEX86 follows the trend."""
        inside = self.clusters.response(np.clip(grid.TEMPERATURES, self.scope.coldest, self.scope.warmest))
        # The clusters follow single seas, so smooth them into one response for any site.
        smoother = grid.normal(grid.TEMPERATURES, np.array(2.0))
        means, covariances = smoother @ inside.means, np.tensordot(smoother, inside.covariances, 1)
        start = tex86(from_pivot(means))
        rise = np.maximum(self.trend.trend - self.trend.trend[self.scope.cells.stop - 1], 0)
        excess = _logit(np.minimum(start + rise, 0.98)) - _logit(start)
        return Response(means + np.outer(excess, self.warming), covariances)

    def simulate(self, temperatures: Floats, shared_share: float, random: np.random.Generator) -> Floats:
        """Fractions for the samples of one site, whose errors have `shared_share` of their variance in common."""
        shared, own = random.standard_normal(5), random.standard_normal((len(temperatures), 5))
        errors = np.sqrt(shared_share) * shared + np.sqrt(1 - shared_share) * own
        return self.response.compositions(temperatures, _NARROWING * errors)


def _warming(fractions: Floats, temperatures: Floats) -> Floats:
    """The ratio of two trends with temperature. Regressing on TEX86 itself would follow its noise."""
    warm = temperatures >= np.median(temperatures)
    centred = temperatures[warm] - temperatures[warm].mean()
    rise = max(centred @ _logit(tex86(fractions[warm])), 0.01 * centred @ centred + 1e-9)
    return centred @ to_pivot(fractions[warm]) / rise


def _logit(share: Floats) -> Floats:
    share = np.clip(share, 1e-9, 1 - 1e-9)
    return np.log(share / (1 - share))

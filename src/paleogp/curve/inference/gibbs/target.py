"""The state of the Markov chains, and the posterior that they sample. Arrays have the chains along their last axis."""

from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from paleogp.arrays import Bools, Floats, Ints
from paleogp.curve.inference.gibbs.gaussian import Effects, Gaussian, Layout
from paleogp.curve.inference.gibbs.mixtures import mixtures
from paleogp.curve.inference.gibbs.observations import observe
from paleogp.curve.inference.gibbs.slope_sites import SlopeSites
from paleogp.curve.model import Model
from paleogp.curve.terms import Terms
from paleogp.gp.kernels import EVENTS, KERNELS, Kernel, Scales
from paleogp.gp.state_space import Process

BATCH_NODES = 100_000  # chains × nodes. Fewer would leave the time to Python, and more to the memory.
_LONG_RECORD = 1000  # nodes
_EXPECTED_EVENTS = 2.0  # in a record with the kernel `events`, before its rows are seen
_MOST_EVENT_CHANCE = 0.05  # in one gap. Above this, two events would explain a lone value as well as one outlier.
# Age errors that can reorder the rows can also sort a ramp into a step, so an event among such rows is this much rarer.
_BLURRED_EVENT = 0.03
_SHORTEST_EVENT = 1e-8  # of the record. Closer ages differ by rounding, and the filter would lose all its digits there.


class State(NamedTuple):
    """Everything but the curve, which is Gaussian given these."""

    kernel: Ints
    """An index into `Target.kernels`."""
    z: Floats
    """(scale, chain): the standard normal coordinates of the hyperparameters that are inferred."""
    events: Bools
    """(node, chain): whether the gap before a node holds an event."""
    component: Ints
    """(row, chain): an index into `Mixtures`, or `OUTLIER`."""
    placement: Ints
    """(row, chain): the row's age, as an index into `Placements`."""
    effects: Floats
    """(effect, chain): the mean, less its prior's centre, and the groups' offsets."""
    known: Floats
    """(row, chain): what the prior's mean and the effects add to each row's quantity."""
    parameters: Floats
    """What the kernel and z give: the process's parameters, the `scatter`, and each row's sensitivity or `gain`."""
    scatter: Floats
    gain: Floats

    def where(self, taken: Bools, other: "State") -> "State":
        """`other` in the chains that are `taken`, and this in the rest."""
        pairs: Any = zip(self, other, strict=True)
        return State._make(old if new is old else np.where(taken, new, old) for old, new in pairs)

    def chains(self, chosen: Ints) -> "State":
        return State._make(part.take(chosen, axis=-1) for part in self)


def event_chances(layout: Layout) -> Floats:
    """The prior probability of an event in each gap, in proportion to the rows that are expected at its end.

    An event needs two rows on each side, since one could be an outlier.
    """
    model, placements = layout.model, layout.model.placements
    if len(layout.span_rows):
        return np.zeros(layout.size)
    rows = np.bincount(layout.node, np.exp(placements.log_weight), layout.size)
    before = np.cumsum(rows) - rows
    shares = np.minimum(rows, 1) * (before > 1.5) * (rows.sum() - before > 1.5)
    shares *= layout.gaps > _SHORTEST_EVENT * np.ptp(layout.ages)
    usual_gap = np.median(np.diff(np.unique(model.ages), prepend=-np.inf))
    blurred = np.array([2 * row.age_sd > usual_gap and not row.age_group for row in model.rows])[placements.owner]
    sharp = np.bincount(
        layout.node, np.exp(placements.log_weight) * np.where(blurred, _BLURRED_EVENT, 1.0), layout.size
    )
    return shares * sharp / np.maximum(rows, 1e-300) * min(_EXPECTED_EVENTS / max(shares.sum(), 1), _MOST_EVENT_CHANCE)


def process_parameters(kernel: Kernel, scales: Scales) -> Floats:
    return kernel.state_space(scales) if kernel.is_markov else np.array([scales[name] for name in kernel.scales])


class Target:
    """The model with its rows as `mixtures` of some `sharpness`, and with normal `slope_sites` for any rate limit.

    The chains move on the `coarse` nodes, and curves are drawn on the `fine` ones, which include the grid.
    """

    def __init__(self, model: Model, sharpness: Ints) -> None:
        self.model, self.prior, limited = model, model.prior, model.limit is not None
        self.mixtures = mixtures(model, sharpness)
        self.kernels = [KERNELS[name] for name in self.prior.kernels]
        self.fine = Layout(model, grid=True, slopes=limited)
        self.coarse = self.fine if limited else Layout(model)
        self.slope_sites = SlopeSites(np.zeros((2, len(self.fine.slope_nodes))))
        self.eventful = np.array([kernel is EVENTS for kernel in self.kernels])
        self.event_chances = event_chances(self.coarse) * self.eventful.any()
        self.event_odds = self.event_chances / (1 - self.event_chances)
        self.log_kernel_chances = np.log(list(self.prior.kernels.values()))
        """The prior probability of each kernel with no event."""
        self.log_kernel_chances += np.log1p(-self.event_chances).sum() * self.eventful
        self.event_rates = np.divide(1, self.coarse.gaps, out=np.zeros(self.coarse.size), where=self.event_chances > 0)
        self._coarse_gap = np.searchsorted(self.coarse.ages, self.fine.ages) % self.coarse.size
        self.moved = np.flatnonzero([name != "group_sd" for name in self.prior.free])
        """The coordinates that move with the kernel. A kernel has `used` the first so many of them."""
        self.used = [
            sum(name != "group_sd" and (name in kernel.scales or name not in EVENTS.scales) for name in self.prior.free)
            for kernel in self.kernels
        ]
        self.inexact = np.flatnonzero(~model.terms.is_mixture)
        self.inexact_terms = Terms([model.rows[row] for row in self.inexact])
        self.is_sequential = self.coarse.is_sequential
        self.has_mixtures, self.is_weighted = len(self.mixed_placements[1]) > 0, limited or len(self.inexact) > 0
        self.is_exact = bool(model.is_gaussian and not self.event_chances.any())
        """Whether the posterior is Gaussian, so that the draws are independent."""
        plain = (np.diff(self.mixtures.first) == 1).all() and not (
            model.group_sds or model.shared.records or model.placements.uncertain.any()
        )
        self.is_long = bool(
            self.coarse.size > _LONG_RECORD and plain and self.is_sequential and not (self.is_weighted or self.is_exact)
        )
        """Whether so many normal rows pin the curve that it hardly depends on the rest of the state."""
        self._nominal: dict[tuple[bool, int], Ints] = {}

    @cached_property
    def mixed_placements(self) -> tuple[Ints, Ints]:
        """Of the rows that have several components, `rows[first[n] : first[n + 1]]` may lie at the coarse node n."""
        owner, table = self.model.placements.owner, self.mixtures
        chosen = np.flatnonzero(((np.diff(table.first) > 1) | (table.floor > 0))[owner])
        chosen = chosen[
            np.unique(self.coarse.node[chosen].astype(np.int64) * len(table.floor) + owner[chosen], return_index=True)[
                1
            ]
        ]
        return np.searchsorted(self.coarse.node[chosen], np.arange(self.coarse.size + 1)), owner[chosen]

    def with_sites(self, slope_sites: SlopeSites) -> "Target":
        target = copy(self)
        target.slope_sites = slope_sites
        return target

    def with_scales(self, state: State, kernel: Ints, z: Floats) -> State:
        scales = self.prior.values(z.T)
        parameters = np.choose(kernel, [process_parameters(one, scales) for one in self.kernels])
        state = state._replace(
            kernel=kernel, z=z, parameters=parameters, scatter=scales["scatter"], gain=self.model.shared.gains(scales)
        )
        return self.with_effects(state, state.effects) if self.model.shared.records else state

    def with_effects(self, state: State, effects: Floats) -> State:
        return state._replace(effects=np.ascontiguousarray(effects), known=self.model.known(effects, state.gain))

    def process(self, state: State, layout: Layout) -> Process:
        gaps = slice(None) if layout is self.coarse else self._coarse_gap
        return Process(layout.gaps, layout.orders, state.parameters, state.events[gaps], self.event_rates[gaps])

    def nodes(self, state: State, layout: Layout) -> Ints:
        """(row, chain): each row's node."""
        if self.model.placements.uncertain.any():
            return layout.node[state.placement]
        if (key := (layout is self.fine, len(state.kernel))) not in self._nominal:
            self._nominal[key] = layout.node[state.placement]
        return self._nominal[key]

    def gaussian(self, state: State, layout: Layout | None = None, by_row: bool = False) -> Gaussian:
        """The curve's problem given the state, on the coarse nodes unless others are named. See `observe`."""
        layout = layout or self.coarse
        nodes, by_row = self.nodes(state, layout), by_row or not layout.is_sequential
        seen = observe(
            self.mixtures, state.component, state.known, state.gain, state.scatter, nodes, layout.size, by_row
        )
        if len(layout.slope_nodes):
            seen.node_precision[layout.slope_nodes] += self.slope_sites.used[0, :, None]
            seen.node_information[layout.slope_nodes] += self.slope_sites.used[1, :, None]
        return Gaussian(layout, self.process(state, layout), seen, state.placement)

    def log_likelihood(self, state: State) -> Floats:
        """Of the rows given the state, with the curve integrated out, and with each row's chance of being an
        outlier."""
        return self.gaussian(state).log_likelihood() + self.log_correction(state)

    def collapsed_log_likelihood(self, state: State) -> Floats:
        """As `log_likelihood`, with the effects integrated out too."""
        gaussian, present = self.gaussian(state, by_row=True), state.effects.T
        gram, sds = gaussian.gram(effects=True)[0], self.model.effect_sds(self.prior.values(state.z.T))
        given = gaussian.log_likelihood() + self.log_correction(state)
        return given - Effects.log_loss(gram, present) + Effects.of(gram, present, sds).log_gain()

    def quantities(self, state: State, curve: Floats, layout: Layout) -> Floats:
        """(row, chain): what each row constrains, for a `curve` on these nodes."""
        return state.gain * layout.row_values(curve, state.placement) + state.known

    def log_correction(self, state: State) -> Floats | float:
        correction = self.slope_sites.correction
        return correction(state.kernel, state.z[self.moved]) if correction else 0.0


def accepted(log_ratio: Floats, rng: np.random.Generator) -> Bools:
    """The Metropolis–Hastings test."""
    return log_ratio > -rng.standard_exponential(log_ratio.shape)

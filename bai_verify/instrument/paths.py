"""Algorithms 1 and 2 from the first round to the horizon, a stage at a time."""

from dataclasses import dataclass

import numpy as np

from bai_verify.instrument.agents import Behaviour
from bai_verify.instrument.batches import RACING, Counts, Flags, Race
from bai_verify.instrument.design import IncentiveDesign
from bai_verify.instrument.estimator import Floats
from bai_verify.instrument.incentives import exploit_cutoff
from bai_verify.instrument.priors import draw_effects


@dataclass(frozen=True)
class Paths:
    """Many runs. The last axis is the run; a first axis has the opening, then the calendar.

    Attributes:
        effects: The true θ.
        finished: By stage, whether it ended within the horizon.
        winner: By stage, the arm that had won by its end, or -1.
        rounds: By stage and type, the number of agents.
        followed: By stage and type, how many took the recommended arm.
        treated: By stage and type, how many took arm 1.
        error: By stage, the 2SLS estimate less θ; NaN if there was none.
        naive_error: By stage, the least-squares slope less θ; NaN if there was none.
        radius: By stage, the radius; NaN if it was not tested, and infinite if D = 0.
    """

    effects: Floats
    finished: Flags
    winner: Counts
    rounds: Counts
    followed: Counts
    treated: Counts
    error: Floats
    naive_error: Floats
    radius: Floats

    @classmethod
    def blank(cls, effects: Floats, agents: Behaviour) -> "Paths":
        shape = (len(agents.calendar) + 1, len(effects))
        rounds, followed, treated = np.zeros((3, shape[0], 2, shape[1]), np.int64)
        error, naive_error, radius = np.full((3, *shape), np.nan)
        finished, winner = np.zeros(shape, bool), np.full(shape, RACING)
        return cls(effects, finished, winner, rounds, followed, treated, error, naive_error, radius)

    @property
    def regret(self) -> Floats:
        """By stage and type: |θ| for each agent who took the worse arm."""
        worse = np.where(self.effects > 0, self.rounds - self.treated, self.treated)
        return np.asarray(np.abs(self.effects) * worse)

    @property
    def wrong(self) -> Flags:
        """Whether the worse arm won."""
        return np.asarray((self.winner[-1] == (self.effects < 0)) & (self.effects != 0))


def true_effects(design: IncentiveDesign, runs: int, rng: np.random.Generator) -> Floats:
    if design.world.effect is None:
        return draw_effects(design.prior.type0, runs, rng)
    return np.full(runs, design.world.effect)


def draw_paths(
    design: IncentiveDesign, agents: Behaviour, runs: int, rng: np.random.Generator
) -> Paths:
    """Simulate with Gaussian noise, at a cost that grows with the logarithm of the horizon."""
    paths = Paths.blank(true_effects(design, runs, rng), agents)
    paths.rounds[0], paths.finished[0] = _opening(design, runs, rng)
    paths.treated[0, 1] = paths.rounds[0, 1]
    cutoff, spread = exploit_cutoff(design)
    exploits = paths.finished[0] & (paths.effects + spread * rng.standard_normal(runs) > cutoff)
    race = Race(design, paths.effects, exploits)
    paths.winner[0] = race.winner
    left = design.horizon - paths.rounds[0].sum(axis=0)
    for row, (stage, response) in enumerate(zip(agents.calendar, agents.responses, strict=True), 1):
        rounds = left.clip(max=min(stage.rounds, design.horizon))
        left -= rounds
        batch, paths.radius[row] = race.play(stage, response, rounds, rng)
        takes = np.array(response)[:, :, None]
        paths.finished[row], paths.winner[row] = rounds == stage.rounds, race.winner
        paths.rounds[row] = batch.counts.sum(axis=1)
        paths.followed[row] = (batch.counts * (takes == [[0], [1]])).sum(axis=1)
        paths.treated[row] = (batch.counts * takes).sum(axis=1)
        tested = ~np.isnan(paths.radius[row])
        paths.error[row, tested] = batch.error[tested]
        paths.naive_error[row, tested] = batch.naive_error[tested]
    return paths


def _opening(design: IncentiveDesign, runs: int, rng: np.random.Generator) -> tuple[Counts, Flags]:
    """Agents of each type until ℓ0 of type 0 and ℓ1 of type 1 have come, and whether they have."""
    needed = np.array([[design.algorithm.l0], [design.algorithm.l1]])
    first = min(int(needed.sum()), design.horizon)
    type0 = rng.binomial(first, design.world.type0_share, runs)
    counts = np.stack([type0, first - type0])
    left = design.horizon - first
    if left:
        # After ℓ0 + ℓ1 rounds at most one type is short: wait for it.
        for short, share in enumerate(design.world.shares):
            waiting = np.flatnonzero(counts[short] < needed[short])
            missing = needed[short] - counts[short, waiting]
            others = rng.negative_binomial(missing, share)
            # Where the horizon comes first, draw the arrivals given that they were too few.
            late = missing + others > left
            if late.any():
                missing[late] = _binomial_below(missing[late], left, share, rng)
                others[late] = left - missing[late]
            counts[short, waiting] += missing
            counts[1 - short, waiting] += others
    return counts, np.asarray((counts >= needed).all(axis=0))


def _binomial_below(limits: Counts, n: int, p: float, rng: np.random.Generator) -> Floats:
    """Binomial(n, p) draws, each given that it is below its limit."""
    from scipy.stats import binom  # slow to load, and only a horizon that is too short needs it

    levels = binom.cdf(limits - 1, n, p) * (1 - rng.random(len(limits)))
    return np.asarray(binom.ppf(levels, n, p).clip(0, limits - 1))

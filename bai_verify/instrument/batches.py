"""A batch of rounds drawn in constant time from its sufficient statistics, for many runs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bai_verify.instrument.design import IncentiveDesign, World
from bai_verify.instrument.estimator import Floats, divide
from bai_verify.instrument.schedule import Stage, stage_radius

Counts = NDArray[np.int64]
Flags = NDArray[np.bool_]

# response[type][z] is the arm that an agent of that type takes when arm z is recommended.
Response = tuple[tuple[int, int], tuple[int, int]]

RACING = -1  # in place of a winning arm


@dataclass(frozen=True)
class Batch:
    """One entry for each run. An error is NaN where its estimate does not exist.

    Attributes:
        counts: Rounds by type, recommendation and run.
        denominator: D = Σ(x - x̄)(z - z̄).
        error: The 2SLS estimate less θ.
        naive_error: The slope of y on x by least squares, less θ.
    """

    counts: Counts
    denominator: Floats
    error: Floats
    naive_error: Floats


def draw_batch(
    world: World, response: Response, advised: ArrayLike, rng: np.random.Generator
) -> Batch:
    """Draw a batch with Gaussian noise in which `advised[z][run]` rounds recommend arm z."""
    advised = np.asarray(advised)
    type0 = rng.binomial(advised, world.type0_share)
    counts = np.stack([type0, advised - type0])
    noise = world.noise_sd * np.sqrt(counts) * rng.standard_normal(counts.shape)
    shifts = counts * np.reshape(world.confounding, (2, 1, 1)) + noise  # sums of y - θx
    takes = np.array(response, float)[:, :, None]

    def covariation(by_advice: Floats) -> Floats:
        products = by_advice[1] * advised[0] - by_advice[0] * advised[1]
        return np.asarray(divide(products, advised.sum(axis=0), 0.0))

    def mean_shift(cells: Floats) -> Floats:
        total, rounds = (cells * shifts).sum(axis=(0, 1)), (cells * counts).sum(axis=(0, 1))
        return np.asarray(divide(total, rounds, np.nan))

    denominator = covariation((takes * counts).sum(axis=0))
    error = divide(covariation(shifts.sum(axis=0)), denominator, np.nan)
    return Batch(counts, denominator, error, mean_shift(takes) - mean_shift(1 - takes))


class Race:
    """The planner's state in many runs: the arm that has won, and the smallest radius so far."""

    def __init__(self, design: IncentiveDesign, effects: Floats, exploits: Flags) -> None:
        self.design = design
        self.effects = effects
        # On ξ₀ every recommendation is arm 1, so no estimate can exist: arm 1 has won.
        self.winner = np.where(exploits, 1, RACING)
        self.radius = np.full(len(effects), np.inf)

    def play(
        self, stage: Stage, response: Response, rounds: Counts, rng: np.random.Generator
    ) -> tuple[Batch, Floats]:
        """Play `rounds` of a stage. Return it with its radius, which is NaN if it goes untested.

        A stage that the horizon cuts short keeps its proportions and is not tested.
        """
        racing, whole = self.winner == RACING, rounds == stage.rounds
        mixed = np.where(whole, stage.treated, (rounds * stage.zbar).astype(np.int64))
        treated = np.where(racing, mixed, self.winner * rounds)
        batch = draw_batch(self.design.world, response, [rounds - treated, treated], rng)
        radius = stage_radius(self.design, stage, batch.denominator)
        radius = np.where(racing & whole, radius, np.nan)
        estimate = self.effects + batch.error
        # An estimate replaces the last only if its radius is smaller.
        ends = (radius < self.radius) & (np.abs(estimate) > radius)
        self.winner = np.where(ends, estimate > 0, self.winner)
        self.radius = np.fmin(self.radius, radius)
        return batch, radius

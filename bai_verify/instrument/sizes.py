"""The least sample sizes and the best τ for a design. A size is None where none is enough."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from bai_verify.instrument.design import MAX_ROUNDS, IncentiveDesign, Prior
from bai_verify.instrument.estimator import Floats
from bai_verify.instrument.incentives import radius_limit
from bai_verify.instrument.priors import prior_tail
from bai_verify.instrument.schedule import (
    Stage,
    certified_types,
    complying_share,
    planned_radius,
    stage,
    stages,
)

_TAUS = np.arange(1, 1000) / 1000


def least_integer(enough: Callable[[int], bool], most: int = MAX_ROUNDS) -> int | None:
    """The least n from 1 to `most` that is enough. It is found by doubling and then halving, so
    where more is not always better it is still enough, and n - 1 is not."""
    low, high = 0, 1
    while not enough(high):
        if high == most:
            return None
        low, high = high, min(2 * high, most)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def sampling_radius(design: IncentiveDesign) -> float:
    """The planned radius after the sampling stage, off ξ₀ and with type 0 complying."""
    return planned_radius(design, stage(design, 0), design.world.type0_share)


def least_l1(design: IncentiveDesign, radius: float) -> int | None:
    """The least ℓ1 whose planned sampling radius is at most `radius`."""
    return least_integer(lambda l1: sampling_radius(design.changed({"algorithm.l1": l1})) <= radius)


@lru_cache(maxsize=8)
def _stakes(prior: Prior, sign: int) -> Floats:
    return np.array([tau * prior_tail(prior, tau, sign=sign) for tau in _TAUS])


def best_tau(design: IncentiveDesign, agent_types: tuple[int, ...]) -> tuple[float, float]:
    """The τ, in steps of 0.001, that most relaxes these types' tighter radius limit; and that."""
    stakes = np.min([_stakes(design.priors[k], 1 - 2 * k) for k in agent_types], axis=0)
    limit = radius_limit(float(stakes.max()), nu=design.world.cost_bound)
    return float(_TAUS[stakes.argmax()]), limit


def opening_rounds(design: IncentiveDesign) -> int:
    """A round by which the opening has ended with probability 1 - δ, by Chernoff's bound."""
    algorithm = design.algorithm
    log = math.log(2 / algorithm.delta)
    return max(
        math.ceil((needed + log + math.sqrt(log * (log + 2 * needed))) / share)
        for needed, share in zip((algorithm.l0, algorithm.l1), design.world.shares, strict=True)
    )


@dataclass(frozen=True)
class Forecast:
    """A stage as planned, for certified agents.

    Attributes:
        stage: The stage.
        start: The round after which it begins, given an opening of `opening_rounds`.
        follows: Whether each type is certified in it.
        radius: Its planned radius.
    """

    stage: Stage
    start: int
    follows: tuple[bool, bool]
    radius: float

    @property
    def end(self) -> int:
        return self.start + self.stage.rounds


def forecast(design: IncentiveDesign) -> list[Forecast]:
    """Every stage that could begin within the longest horizon allowed."""
    calendar = stages(design, MAX_ROUNDS)
    found, start = [], opening_rounds(design)
    for planned, follows in zip(calendar, certified_types(design, calendar), strict=True):
        radius = planned_radius(design, planned, complying_share(design, follows))
        found.append(Forecast(planned, start, follows, radius))
        start += planned.rounds
    return found

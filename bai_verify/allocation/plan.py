"""Planning an experiment from a pilot: weights, whole-number counts and the chance of error."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bai_verify.allocation.pilot import Pilot, summarise
from bai_verify.allocation.problem import Floats
from bai_verify.allocation.solve import Allocation, Route, allocate
from bai_verify.allocation.wrong_arm import (
    MAX_BUDGET,
    between_contexts,
    budget_for,
    wrong_arm_chance,
)
from bai_verify.errors import InputError
from bai_verify.tables import Decimal, Label, Source, read_table, require_distinct


@dataclass(frozen=True, eq=False)
class Schedule:
    """Whole-number counts, and the chance that they lead to the wrong arm."""

    counts: NDArray[np.int64]  # strata × arms; each at least 1
    error: float | None  # if the pilot's estimates are the truth; None if they tie for best
    error_with_noise: float  # averaged over the true means that the pilot leaves plausible


@dataclass(frozen=True, eq=False)
class Plan:
    """What a pilot says about the next experiment."""

    pilot: Pilot
    allocation: Allocation  # weights per arm, or strata × arms if a stratum was named
    minimize: bool
    leader: Label | None  # the best arm at the pilot's estimates; None if several tie
    budget: int | None = None  # as given, or as needed for `target_error`
    optimal: Schedule | None = None
    uniform: Schedule | None = None
    target_error: float | None = None
    uniform_budget: int | None = None  # what uniform sampling needs for `target_error`


def allocate_pilot(
    data: Source,
    *,
    arm: str,
    outcome: str,
    stratum: str | None = None,
    count: str | None = None,
    minimize: bool = False,
    success: object = None,
    pool: bool = False,
    budget: int | None = None,
    target_error: float | None = None,
    best: Label | None = None,
    floor: ArrayLike | None = None,
    cap: ArrayLike | None = None,
    route: Route | None = None,
    decimal: Decimal | None = None,
    sheet: str | None = None,
) -> Plan:
    """Plan an experiment from a pilot's rows, given as a data frame or a file.

    Args:
        data: A data frame, or the path of a table.
        arm: The column of arms.
        outcome: The column of outcomes.
        stratum: A column of strata, which the weights may then depend on.
        count: A column that says how many subjects each row stands for.
        minimize: Whether a lower outcome is better.
        success: A value of the outcome to count as 1, with every other as 0.
        pool: Give an empty cell its arm's pooled mean and sd, instead of refusing it.
        budget: The number of subjects to divide.
        target_error: Instead of `budget`, the chance of the wrong arm to reach at the estimates.
        best: The label of an arm known to be best. By default every pair of arms counts.
        floor, cap, route: As in `allocate`.
        decimal, sheet: As in `bai_verify.tables.read_table`.
    """
    if budget is not None and target_error is not None:
        raise InputError("budget and target_error are both given: should be one or the other")
    if target_error is not None and not (
        isinstance(target_error, Real) and 1e-100 <= target_error < 0.5
    ):
        raise InputError(f"target_error is {target_error!r}: should lie in [1e-100, 0.5)")
    require_distinct(arm=arm, outcome=outcome, stratum=stratum, count=count)
    table = read_table(
        data,
        labels=[name for name in (arm, stratum) if name is not None],
        numbers=[name for name in (outcome, count) if name is not None],
        success={outcome: success},
        decimal=decimal,
        sheet=sheet,
    )
    pilot = summarise(table, arm=arm, outcome=outcome, stratum=stratum, count=count, pool=pool)
    allocation = allocate(
        pilot.sd[0] if stratum is None else pilot.sd,
        pilot.probs,
        None if best is None else table.labels[arm].index("best", best),
        floor=floor,
        cap=cap,
        route=route,
    )
    forecast = _Forecast(pilot, -pilot.arm_means if minimize else pilot.arm_means)
    leader = None if forecast.tied else pilot.arms[int(forecast.merit.argmax())]
    optimal, uniform = np.atleast_2d(allocation.weights, allocation.uniform.weights)
    uniform_budget = None
    if target_error is not None:
        budget = forecast.budget_for(target_error, optimal)
        if budget is None:
            raise InputError(
                f"target_error is {target_error:g}: the pilot's two best arms are tied, or so "
                f"close that no budget up to {MAX_BUDGET:g} reaches it; give a budget instead"
            )
        uniform_budget = forecast.budget_for(target_error, uniform)
    if budget is None:
        return Plan(pilot, allocation, minimize, leader)
    if not (isinstance(budget, Real) and pilot.n.size <= budget <= MAX_BUDGET and budget % 1 == 0):
        raise InputError(
            f"budget is {budget!r}: should be a whole number from {pilot.n.size} "
            f"(one for each arm in each stratum) to {MAX_BUDGET:g}"
        )
    budget = int(budget)
    planned, even = (forecast.schedule(weights, budget) for weights in (optimal, uniform))
    return Plan(
        pilot, allocation, minimize, leader, budget, planned, even, target_error, uniform_budget
    )


def whole_counts(weights: Floats, probs: Floats, budget: int) -> NDArray[np.int64]:
    """Divide the budget among strata and then among arms, leaving no cell empty."""
    totals = _apportion(probs[None, :], np.array([budget]), least=weights.shape[1])[0]
    return _apportion(weights, totals, least=1)


def _apportion(shares: Floats, totals: NDArray[np.int64], least: int) -> NDArray[np.int64]:
    """Largest remainders along each row, after raising any quota below `least` to it."""
    raised = np.zeros(shares.shape, dtype=bool)
    while True:
        free = np.where(raised, 0, shares)
        left = totals - least * raised.sum(axis=1)
        quota = np.where(raised, least, free * (left / free.sum(axis=1))[:, None])
        short = quota < least - 1e-9
        if not short.any():
            break
        raised |= short
    counts = np.maximum(np.floor(quota), least).astype(np.int64)
    rank = np.argsort(np.argsort(counts - quota, axis=1, kind="stable"), axis=1)
    extra: NDArray[np.bool_] = rank < (totals - counts.sum(axis=1))[:, None]
    return counts + extra


@dataclass(frozen=True, eq=False)
class _Forecast:
    """The normal approximation to an experiment that ranks arms by their stratified means."""

    pilot: Pilot
    merit: Floats  # each arm's mean, signed so that more is better

    @property
    def tied(self) -> bool:
        second, first = np.sort(self.merit)[-2:]
        return bool(first - second <= 1e-14 * np.abs(self.pilot.mean).max())

    def covariance(self, counts: NDArray[np.int64]) -> Floats:
        pilot = self.pilot
        within = pilot.probs**2 @ (pilot.sd**2 / counts)
        return np.diag(within) + between_contexts(pilot.mean, pilot.probs) / int(counts.sum())

    def schedule(self, weights: Floats, budget: int) -> Schedule:
        counts = whole_counts(weights, self.pilot.probs, budget)
        covariance = self.covariance(counts)
        return Schedule(
            counts,
            None if self.tied else wrong_arm_chance(self.merit, covariance),
            wrong_arm_chance(self.merit, covariance, self.pilot.noise),
        )

    def budget_for(self, target: float, weights: Floats) -> int | None:
        def error_at(budget: int) -> float:
            counts = whole_counts(weights, self.pilot.probs, budget)
            return wrong_arm_chance(self.merit, self.covariance(counts))

        return None if self.tied else budget_for(target, error_at, weights.size)

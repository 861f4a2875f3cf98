"""The planner's calendar: the stages, the radius that each is tested with, and who is certified.

The opening, in which nobody is advised, has a random length that does not depend on θ. Every later
stage has a fixed length, so the calendar is known to all once the opening ends.
"""

import math
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from bai_verify.instrument import incentives
from bai_verify.instrument.design import IncentiveDesign
from bai_verify.instrument.estimator import printed_radius, sharp_radius
from bai_verify.instrument.widths import denominator_bound, printed_width


@dataclass(frozen=True)
class Stage:
    """A batch of advised rounds: the sampling stage (phase 0) or a phase of the race.

    While no arm has won, `treated` of its `rounds`, picked at random, recommend treatment.
    """

    phase: int
    rounds: int
    treated: int

    @property
    def zbar(self) -> float:
        return self.treated / self.rounds


def stage(design: IncentiveDesign, phase: int) -> Stage:
    algorithm = design.algorithm
    if phase == 0:
        return Stage(0, algorithm.sampling_rounds, algorithm.l1)
    return Stage(phase, algorithm.h << phase, algorithm.h << (phase - 1))


def stages(design: IncentiveDesign, horizon: float | None = None) -> tuple[Stage, ...]:
    """The sampling stage, and every phase of the race that can begin before the horizon."""
    found = [stage(design, 0)]
    time = design.algorithm.l0 + design.algorithm.l1 + found[0].rounds
    while time < (horizon or design.horizon):
        found.append(stage(design, len(found)))
        time += found[-1].rounds
    return tuple(found)


def stage_radius(design: IncentiveDesign, stage: Stage, denominator: ArrayLike) -> Any:
    """The radius that a stage's estimate is tested with. All stages hold at once, at level δ.

    The sharp radius spends δ/2 on the sampling stage and δ/(2q(q + 1)) on phase q. The printed one
    takes δ every time, as in the paper; that is safe because it is at least the sharp radius at
    level 2(δ/4)¹⁶.
    """
    world, delta = design.world, design.algorithm.delta
    noise = {"sigma": world.noise_sd, "upsilon": world.upsilon}
    if design.algorithm.radius == "printed":
        return printed_radius(stage.rounds, denominator, **noise, delta=delta)
    spent = delta / (2 * max(stage.phase * (stage.phase + 1), 1))
    return sharp_radius(stage.rounds, denominator, stage.zbar, **noise, delta=spent)


def planned_radius(design: IncentiveDesign, stage: Stage, share: float) -> float:
    """A high-probability bound on the stage's radius when this share of the agents complies."""
    world, delta = design.world, design.algorithm.delta
    if design.algorithm.radius == "printed":
        noise = {"sigma": world.noise_sd, "upsilon": world.upsilon}
        return printed_width(stage.rounds, stage.zbar, share=share, **noise, delta=delta)
    floor = denominator_bound(stage.rounds, stage.zbar, share=share, delta=delta / 2)
    return float(stage_radius(design, stage, floor))


def certified_types(
    design: IncentiveDesign, calendar: tuple[Stage, ...]
) -> tuple[tuple[bool, bool], ...]:
    """For each stage, whether a lemma has type 0 and type 1 follow their recommendations.

    Type 0 follows the sampling stage if ρ meets the exact condition. In the race a type follows
    once an earlier stage's planned radius is within its limit, provided that δ is small enough.
    """
    stakes = [incentives.stake(design, agent_type) for agent_type in (0, 1)]
    limits = [
        incentives.radius_limit(a, nu=design.world.cost_bound)
        if design.algorithm.delta <= incentives.racing_delta_limit(a)
        else -math.inf
        for a in stakes
    ]
    follows = [(design.algorithm.rho >= incentives.least_rho(design).exact, False)]
    radius = math.inf
    for earlier in calendar[:-1]:
        radius = min(radius, planned_radius(design, earlier, complying_share(design, follows[-1])))
        follows.append((radius <= limits[0], radius <= limits[1]))
    return tuple(follows)


def complying_share(design: IncentiveDesign, follows: tuple[bool, bool]) -> float:
    shares = design.world.shares
    return 1.0 if all(follows) else shares[0] * follows[0] + shares[1] * follows[1]

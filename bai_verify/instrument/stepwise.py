"""Algorithms 1 and 2 with every round drawn: the plain reference for the fast simulator."""

import math

import numpy as np

from bai_verify.instrument.agents import Behaviour
from bai_verify.instrument.batches import RACING, Counts
from bai_verify.instrument.design import IncentiveDesign
from bai_verify.instrument.estimator import Floats, two_stage
from bai_verify.instrument.incentives import exploit_threshold
from bai_verify.instrument.paths import Paths, true_effects
from bai_verify.instrument.schedule import stage_radius


def play_paths(
    design: IncentiveDesign, agents: Behaviour, runs: int, rng: np.random.Generator
) -> Paths:
    """The law of `draw_paths`, in time and memory that grow in step with the horizon."""
    paths = Paths.blank(true_effects(design, runs, rng), agents)
    for run in range(runs):
        _play(design, agents, paths, run, rng)
    return paths


def _play(
    design: IncentiveDesign, agents: Behaviour, paths: Paths, run: int, rng: np.random.Generator
) -> None:
    world, algorithm, effect = design.world, design.algorithm, paths.effects[run]
    types = (rng.random(design.horizon) >= world.type0_share).astype(np.int64)
    baseline = np.take(world.confounding, types) + rng.normal(0, world.noise_sd, design.horizon)

    def act(row: int, now: slice, x: Counts) -> Floats:
        paths.rounds[row, :, run] = np.bincount(types[now], minlength=2)
        paths.treated[row, :, run] = np.bincount(types[now], x, minlength=2)
        return np.asarray(effect * x + baseline[now])

    # Unadvised, type 0 takes the control and type 1 the treatment.
    controls = np.flatnonzero(types == 0)[: algorithm.l0]
    treatments = np.flatnonzero(types == 1)[: algorithm.l1]
    if len(controls) < algorithm.l0 or len(treatments) < algorithm.l1:
        act(0, slice(None), types)
        return
    time = max(controls[-1], treatments[-1]) + 1
    y = act(0, slice(time), types[:time])
    exploits = y[treatments].mean() - y[controls].mean() > exploit_threshold(design)
    winner, smallest = 1 if exploits else RACING, math.inf
    paths.finished[0, run], paths.winner[0, run] = True, winner

    for row, (stage, response) in enumerate(zip(agents.calendar, agents.responses, strict=True), 1):
        rounds = min(stage.rounds, design.horizon - time)
        now, time = slice(time, time + rounds), time + rounds
        if winner == RACING:
            z = (rng.permutation(rounds) < rounds * stage.treated // stage.rounds).astype(np.int64)
        else:
            z = np.full(rounds, winner)
        x = np.array(response)[types[now], z]
        y = act(row, now, x)
        paths.followed[row, :, run] = np.bincount(types[now], x == z, minlength=2)
        paths.finished[row, run] = rounds == stage.rounds
        if winner == RACING and rounds == stage.rounds:
            fit = two_stage(z, x, y)
            radius = paths.radius[row, run] = stage_radius(design, stage, fit.denominator)
            paths.error[row, run] = fit.estimate - effect
            paths.naive_error[row, run] = two_stage(x, x, y).estimate - effect
            if radius < smallest:
                smallest = radius
                if abs(fit.estimate) > radius:
                    winner = int(fit.estimate > 0)
        paths.winner[row, run] = winner

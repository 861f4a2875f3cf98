"""The compiled rounds of RS-AIPW, for groups of `LANES` runs that advance in step.

Lanes cannot branch apart, so choices are made with `where`. Arms and contexts are held as floats.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bai_verify.bandit.families import FINITE, GAUSSIAN, LAPLACE
from bai_verify.bandit.rewards import Floats
from bai_verify.bandit.simd import (
    Pack,
    Packs,
    align_stack,
    as_packs,
    clip,
    compiled,
    full,
    larger,
    put,
    sqrt,
    step,
    take,
    where,
)
from bai_verify.bandit.variates import log, normals, standard_gamma, uniform

# How the arm is chosen: in turn, from a table of probabilities, or from the running estimates.
IN_TURN, TABLE, LEARN = range(3)
# What is kept of an arm or a cell. INVERSE is 1/max(COUNT, 1).
COUNT, MEAN, SQUARES, INVERSE = range(4)
# Up to this many packs, going through them all is quicker than a look-up lane by lane.
_FEW = 4


class State(NamedTuple):
    """Groups on the first axis and lanes on the last. A cell is arm·contexts + context."""

    random: NDArray[np.uint64]  # the generator's four words
    spare: Floats  # the second of a pair of normal variates
    pooled: Floats  # moments × arms
    cells: Floats  # moments × cells; unused with one context
    score: Floats  # arms
    lean: Floats  # arms: the factors v of w ∝ v·σ
    table: Floats  # cells: probabilities held through a batch
    survival: Floats  # cells: the product of 1 − probability


class World(NamedTuple):
    """The law of each lane, which is one part of an importance-sampling mixture."""

    family: int
    part: Floats  # groups × lanes
    contexts: Floats  # parts × contexts, cumulative
    laws: Floats  # parts × cells × parameters
    values: Floats  # cells × atoms, for finite laws
    watch: bool  # keep `survival`, and honour `barred`
    barred: Floats  # parts: the cell that is withheld, or −1


class Rule(NamedTuple):
    mode: int
    scored: bool
    stabilised: bool
    by_sd: bool  # weights follow standard deviations, not variances
    variance_low: float
    variance_high: float
    mean_clip: float
    centre_clip: float  # of the mean in the score; 0 gives IPW


@step
def _search(cumulative: Floats, row: Pack, size: int, u: Pack) -> Pack:
    """The first place in each lane's row at which the cumulative probability reaches u."""
    start, place = row * size, full(0.0)
    while size > 1:
        half = size >> 1
        place += where(take(cumulative, start + place + (half - 1)) < u, half, 0.0)
        size -= half
    return place


@step
def _pick(row: Packs, first: int, count: int, index: Pack) -> Pack:
    """Each lane's entry at `first + index`, where the index is below `count`."""
    if count > _FEW:
        return take(row, index + first)
    value = row[first]
    for i in range(1, count):
        value = where(index == i, row[first + i], value)
    return value


@step
def _look_up(cells: Packs, pooled: Packs, context: Pack, stabilised: bool, seen: Packs) -> None:
    arms = pooled.shape[1]
    contexts = cells.shape[1] // arms
    for arm in range(arms):
        for moment in range(4):
            seen[moment, arm] = _pick(cells[moment], arm * contexts, contexts, context)
        if stabilised:
            seen[MEAN, arm] = where(seen[COUNT, arm] > 0, seen[MEAN, arm], pooled[MEAN, arm])
            seen[SQUARES, arm] += pooled[SQUARES, arm] * pooled[INVERSE, arm]


@step
def _learn(seen: Packs, lean: Packs, rule: Rule, mixing: float, weight: Packs) -> None:
    """Sampling probabilities from the running variances."""
    arms = len(weight)
    floor = total = full(0.0)
    for arm in range(arms):
        weight[arm] = seen[SQUARES, arm] * seen[INVERSE, arm]
        floor += weight[arm]
    floor *= rule.stabilised / arms
    for arm in range(arms):
        variance = weight[arm]
        if rule.stabilised:
            variance = larger(variance, floor * seen[INVERSE, arm])
        elif rule.mean_clip < math.inf:
            mean = seen[MEAN, arm]
            clipped = clip(mean, -rule.mean_clip, rule.mean_clip)
            variance += (mean - clipped) * (mean + clipped)
        if rule.variance_low > 0:
            variance = clip(variance, rule.variance_low, rule.variance_high)
        weight[arm] = sqrt(variance) * lean[arm] if rule.by_sd else variance
        total += weight[arm]
    scale = where(total > 0, (1 - mixing) / total, 0.0)
    base = where(total > 0, mixing / arms, 1 / arms)
    for arm in range(arms):
        weight[arm] = weight[arm] * scale + base


@step
def _withhold(weight: Packs, context: Pack, barred: Pack, survival: Packs, u: Pack) -> Pack:
    """Move the uniform number off the barred arm's interval."""
    before = full(0.0)
    for arm in range(len(weight)):
        cell, w = context + arm * (len(survival) // len(weight)), weight[arm]
        put(survival, cell, larger(take(survival, cell) * (1 - w), full(1e-300)))
        moved = u * (1 - w)
        u = where(cell == barred, where(moved > before, moved + w, moved), u)
        before += w
    return u


@step
def _choose(weight: Packs, u: Pack) -> tuple[Pack, Pack]:
    chosen, chance = full(0.0), weight[0]
    for arm in range(1, len(weight)):
        u -= weight[arm - 1]
        chosen += where(u > 0, 1.0, 0.0)
        chance = where(u > 0, weight[arm], chance)
    return chosen, chance


@step
def _reward(world: World, part: Pack, cell: Pack, noise: Pack, random: Packs) -> Pack:
    """One draw in each lane's cell. The noise is normal for Gaussian rewards, or else uniform."""
    _, cells, size = world.laws.shape
    law = part * cells + cell
    if world.family == FINITE:
        return take(world.values, cell * size + _search(world.laws, law, size, noise))
    first, second = take(world.laws, law * size), take(world.laws, law * size + 1)
    if world.family == GAUSSIAN:
        return first + second * noise
    if world.family == LAPLACE:
        right = take(world.laws, law * size + 2)
        below = second / (second + right)
        tail = where(noise < below, noise / below, (1 - noise) / (1 - below))
        return first + where(noise < below, second, 0 - right) * log(tail)
    return second * standard_gamma(random, first)


@step
def _score(
    seen: Packs, limit: float, chosen: Pack, chance: Pack, reward: Pack, score: Packs
) -> None:
    inverse = 1 / chance
    for arm in range(len(score)):
        centre = seen[MEAN, arm]
        if limit < math.inf:
            centre = clip(centre, -limit, limit)
        score[arm] += centre + where(chosen == arm, (reward - centre) * inverse, 0.0)


@step
def _add_to_arms(pooled: Packs, chosen: Pack, reward: Pack) -> None:
    """Welford's update, with a residual of 0 for the arms that were not drawn."""
    for arm in range(pooled.shape[1]):
        hit = where(chosen == arm, 1.0, 0.0)
        count, residual = pooled[COUNT, arm] + hit, hit * (reward - pooled[MEAN, arm])
        inverse = 1 / larger(count, full(1.0))
        mean = pooled[MEAN, arm] + residual * inverse
        pooled[SQUARES, arm] += residual * (reward - mean)
        pooled[COUNT, arm], pooled[MEAN, arm], pooled[INVERSE, arm] = count, mean, inverse


@step
def _add_to_cell(cells: Packs, cell: Pack, reward: Pack) -> None:
    count, mean = take(cells[COUNT], cell) + 1, take(cells[MEAN], cell)
    inverse, residual = 1 / count, reward - mean
    mean += residual * inverse
    put(cells[SQUARES], cell, take(cells[SQUARES], cell) + residual * (reward - mean))
    put(cells[COUNT], cell, count)
    put(cells[MEAN], cell, mean)
    put(cells[INVERSE], cell, inverse)


@compiled
def play(
    state: State, world: World, rule: Rule, scratch: Floats, start: int, mixing: Floats
) -> None:
    """From round `start`, play one round for each mixing rate. `scratch` is 7 × arms × lanes."""
    align_stack()
    arms, contexts = state.score.shape[1], world.contexts.shape[1]
    work, spare = as_packs(scratch), as_packs(state.spare)
    weight, centres, spreads = work[4], work[5], work[6]
    simple = world.family == GAUSSIAN and contexts == 1
    for group in range(len(state.random)):
        random, pooled = as_packs(state.random)[group], as_packs(state.pooled)[group]
        cells, table = as_packs(state.cells)[group], as_packs(state.table)[group]
        score, lean = as_packs(state.score)[group], as_packs(state.lean)[group]
        part = as_packs(world.part)[group]
        seen = work if contexts > 1 else pooled
        for arm in range(arms if simple else 0):
            centres[arm] = take(world.laws, (part * arms + arm) * 2)
            spreads[arm] = take(world.laws, (part * arms + arm) * 2 + 1)

        for t in range(start, start + len(mixing)):
            context = full(0.0)
            if contexts > 1:
                context = _search(world.contexts, part, contexts, uniform(random))
                _look_up(cells, pooled, context, rule.stabilised, seen)
            u = uniform(random)
            if world.family != GAUSSIAN:
                noise = uniform(random)
            elif t % 2:
                noise = spare[group]
            else:
                noise, spare[group] = normals(random)

            if rule.mode == IN_TURN:
                chosen, chance = full(t % arms), full(1 / arms)
            else:
                if rule.mode == LEARN:
                    _learn(seen, lean, rule, mixing[t - start], weight)
                else:
                    for arm in range(arms):
                        weight[arm] = _pick(table, arm * contexts, contexts, context)
                if world.watch:
                    survival = as_packs(state.survival)[group]
                    u = _withhold(weight, context, take(world.barred, part), survival, u)
                chosen, chance = _choose(weight, u)

            cell = chosen * contexts + context
            if simple:
                reward = centres[0] + spreads[0] * noise
                for arm in range(1, arms):
                    reward = where(chosen == arm, centres[arm] + spreads[arm] * noise, reward)
            else:
                reward = _reward(world, part, cell, noise, random)
            if rule.scored:
                _score(seen, rule.centre_clip, chosen, chance, reward, score)
            _add_to_arms(pooled, chosen, reward)
            if contexts > 1:
                _add_to_cell(cells, cell, reward)

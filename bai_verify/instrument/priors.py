"""Sums, integrals and draws under a prior on the effect."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from bai_verify.instrument.design import Prior
from bai_verify.instrument.estimator import Floats

# A normal density or tail is below the smallest float this many standard deviations out.
STANDARD_STEPS = np.arange(-38.0, 39.0)
_POINTS, _WEIGHTS = np.polynomial.legendre.leggauss(16)


def prior_nodes(prior: Prior, breaks: ArrayLike = ()) -> tuple[Floats, Floats]:
    """Points and weights such that `weights @ f(points)` is E f(θ).

    These are the atoms of a discrete prior. A truncated normal gets Gauss-Legendre panels, none
    wider than its standard deviation, with further edges at `breaks`, where f may jump or bend.
    """
    if prior.family == "discrete":
        points, weights = np.array(prior.support), np.array(prior.probs)
    else:
        edges = np.r_[-1.0, 1.0, prior.mean + prior.sd * STANDARD_STEPS, np.asarray(breaks)]
        edges = np.unique(edges.clip(-1, 1))
        half = np.diff(edges)[:, None] / 2
        points = (edges[:-1, None] + half * (1 + _POINTS)).ravel()
        density = np.exp(-(((points - prior.mean) / prior.sd) ** 2) / 2)
        weights = (half * _WEIGHTS).ravel() * density
    return points, weights / weights.sum()


def prior_mean(prior: Prior) -> float:
    points, weights = prior_nodes(prior)
    return round(float(weights @ points), 15)  # so that a prior typed with mean 0 has mean 0


def prior_tail(prior: Prior, level: float, *, sign: int = 1) -> float:
    """P[sign·θ > level]."""
    points, weights = prior_nodes(prior, [sign * level])
    return float(weights @ (sign * points > level))


def draw_effects(prior: Prior, runs: int, rng: np.random.Generator) -> Floats:
    if prior.family == "discrete":
        points, weights = prior_nodes(prior)
        return rng.choice(points, runs, p=weights)
    low, high = ndtr((np.array([-1, 1]) - prior.mean) / prior.sd)
    effects: Floats = prior.mean + prior.sd * ndtri(rng.uniform(low, high, runs))
    return effects.clip(-1, 1)

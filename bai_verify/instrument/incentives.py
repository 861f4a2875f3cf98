"""When a Bayesian agent follows a recommendation: the conditions of Lemmas 3.1, 4.1 and 4.3.

Throughout, m = -E θ under the type 0 prior, p = P[ξ₀], e = E[θ; ξ₀] and ν bounds the private cost.
ξ₀ is the event that the unadvised treatment rewards beat the unadvised control rewards by C.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from bai_verify.instrument.design import IncentiveDesign
from bai_verify.instrument.estimator import Floats, divide
from bai_verify.instrument.priors import STANDARD_STEPS, prior_mean, prior_nodes, prior_tail


@dataclass(frozen=True)
class Belief:
    """What one type of agent believes during the sampling stage, for Gaussian noise.

    Attributes:
        mean: E θ.
        chance: P[ξ₀].
        moment: E[θ; ξ₀].
        after_treatment: E[θ | z = 1].
        after_control: E[θ | z = 0]; NaN if control is never recommended.
    """

    mean: float
    chance: float
    moment: float
    after_treatment: float
    after_control: float


@dataclass(frozen=True)
class LeastRho:
    """The least ρ under each of the three conditions; infinite where none is enough."""

    printed: float
    corrected: float
    exact: float


def exploit_threshold(design: IncentiveDesign) -> float:
    """C = 2Υ + σ√(2 ln(1/δ))·(1/√ℓ0 + 1/√ℓ1) + ½ + ν."""
    world, algorithm = design.world, design.algorithm
    log = -2 * math.log(algorithm.delta)
    noise = math.sqrt(log / algorithm.l0) + math.sqrt(log / algorithm.l1)
    return 2 * world.upsilon + world.noise_sd * noise + 0.5 + world.cost_bound


def exploit_cutoff(design: IncentiveDesign) -> tuple[float, float]:
    """(c, v) such that ξ₀ is the event θ + v·N(0, 1) > c.

    Unadvised, the treated are all of type 1 and the controls all of type 0.
    """
    g0, g1 = design.world.confounding
    spread = design.world.noise_sd * math.sqrt(1 / design.algorithm.l0 + 1 / design.algorithm.l1)
    # Without noise an atom may sit on the cutoff, and rounding must not push it over.
    return round(exploit_threshold(design) - g1 + g0, 14), spread


def exploit_chance(design: IncentiveDesign, effects: Floats) -> Floats:
    """P[ξ₀ | θ] at each of the effects."""
    cutoff, spread = exploit_cutoff(design)
    with np.errstate(over="ignore"):  # a tiny spread gives ±inf, and so 0 or 1
        return np.asarray(ndtr((effects - cutoff) / spread) if spread else effects > cutoff, float)


def exploit_breaks(design: IncentiveDesign) -> Floats:
    """Where an integral over θ has to resolve P[ξ₀ | θ]."""
    cutoff, spread = exploit_cutoff(design)
    return cutoff + spread * STANDARD_STEPS


def belief(design: IncentiveDesign, agent_type: int) -> Belief:
    """P[ξ₀] and the posterior means, by a finite sum or by quadrature."""
    prior = design.priors[agent_type]
    points, weights = prior_nodes(prior, exploit_breaks(design))
    exploit = exploit_chance(design, points)
    explore = 1 / design.algorithm.rho
    advised = [(1 - explore) * (1 - exploit), explore + (1 - explore) * exploit]
    control, treatment = (
        float(divide(weights @ (points * chance), weights @ chance, np.nan)) for chance in advised
    )
    chance, moment = float(weights @ exploit), float(weights @ (points * exploit))
    return Belief(prior_mean(prior), chance, moment, treatment, control)


def rho_printed(*, m: float, p: float, nu: float) -> float:
    """Lemma 3.1 as printed: 1 + 4(m + νp)/p. It is not sufficient when ν > 0."""
    return _least_rho(4 * (m + nu * p), p)


def rho_corrected(*, m: float, p: float, nu: float) -> float:
    """1 + 4(m + ν)/p: sufficient for any sub-Gaussian noise, given δ < p/8 and ν ≤ ½."""
    return _least_rho(4 * (m + nu), p)


def rho_exact(*, m: float, p: float, e: float, nu: float) -> float:
    """1 + (m + ν)/(e - νp): E[θ | z = 1] ≥ ν holds from here on and nowhere below."""
    return _least_rho(m + nu, e - nu * p)


def _least_rho(loss: float, gain: float) -> float:
    """The least ρ ≥ 1 with (ρ - 1)·gain ≥ loss."""
    if loss <= 0:
        return 1.0
    # Ties follow the recommendation, so rounding error must not lift 4.5 above 4.5.
    return float(f"{1 + loss / gain:.14g}") if gain > 0 else math.inf


def least_rho(design: IncentiveDesign) -> LeastRho:
    held = belief(design, 0)
    m, p, nu = -held.mean, held.chance, design.world.cost_bound
    return LeastRho(
        printed=rho_printed(m=m, p=p, nu=nu),
        corrected=rho_corrected(m=m, p=p, nu=nu),
        exact=rho_exact(m=m, p=p, e=held.moment, nu=nu),
    )


def sampling_delta_limit(p: float) -> float:
    """p/8, which δ must stay below in Lemma 3.1. The paper has it in the proof only."""
    return p / 8


def stake(design: IncentiveDesign, agent_type: int, tau: float | None = None) -> float:
    """a = τ·P₀[θ > τ] or τ·P₁[θ < -τ]: what a type stands to gain if its own arm is wrong."""
    tau = design.algorithm.tau if tau is None else tau
    return tau * prior_tail(design.priors[agent_type], tau, sign=1 - 2 * agent_type)


def radius_limit(a: float, *, nu: float) -> float:
    """a/4 - ν/2: the radius at which Lemma 4.1 or 4.3 has a type follow the race."""
    return a / 4 - nu / 2


def racing_delta_limit(a: float) -> float:
    """a/(4a + 4), the largest δ that the proofs of Lemmas 4.1 and 4.3 allow."""
    return a / (4 * a + 4)


def h_printed(a: float, *, share: float) -> float:
    """ln((3a + 4)/(4a + 4)) / ln(1 - p₀), with the paper's undefined p₂ read as p₀."""
    return math.log1p(-racing_delta_limit(a)) / math.log1p(-share)


def h_corrected(a: float, *, share: float) -> float:
    """The least h with (1 - p₀)^h ≤ a/(4a + 4), so that a phase seldom lacks a complier."""
    return math.log(racing_delta_limit(a)) / math.log1p(-share) if a > 0 else math.inf

"""Widths known before the experiment: a radius with its denominator replaced by a lower bound.

A width whose denominator is not positive is infinite, never negative.
"""

import math

from bai_verify.instrument.estimator import check_noise, printed_radius, sharp_radius


def denominator_bound(n: float, zbar: float, *, share: float, delta: float) -> float:
    """Corollary A.2: what |D| exceeds with probability 1 - δ, or 0 where that says nothing.

    A `share` of the agents comply and the rest always take the treatment. At z̄ = ½ the same
    bound holds, by symmetry, if the rest never take it.
    """
    controls = n * (1 - zbar)
    shortfall = 0 if share == 1 else math.sqrt(controls * math.log(1 / delta) / 2)
    return max(zbar * (controls * share - shortfall), 0.0)


def printed_width(
    n: float, zbar: float, *, share: float, sigma: float, upsilon: float, delta: float
) -> float:
    """Theorem 2.1's radius over Corollary A.2's bound, with δ shared out as in Theorem 3.2."""
    floor = denominator_bound(n, zbar, share=share, delta=delta / 6)
    return float(printed_radius(n, floor, sigma=sigma, upsilon=upsilon, delta=2 * delta / 3))


def sharp_width(
    n: float, zbar: float, *, share: float, sigma: float, upsilon: float, delta: float
) -> float:
    """The sharp radius over Corollary A.2's bound, each at level δ/2."""
    floor = denominator_bound(n, zbar, share=share, delta=delta / 2)
    return float(sharp_radius(n, floor, zbar, sigma=sigma, upsilon=upsilon, delta=delta / 2))


def sampling_width(
    n: float, *, rho: float, share: float, sigma: float, upsilon: float, delta: float
) -> float:
    """Theorem 3.2, for n rounds of which one in ρ recommends treatment. It holds off ξ₀ only."""
    return printed_width(n, 1 / rho, share=share, sigma=sigma, upsilon=upsilon, delta=delta)


def racing_width(n: float, *, share: float, sigma: float, upsilon: float, delta: float) -> float:
    """Theorem 4.2 as printed, or Theorem 4.4 if `share` is 1: the constant is 8(σ + Υ).

    It bounds the error, but not Theorem 2.1's radius: that takes `printed_width`, with 8(σ + 2Υ).
    """
    check_noise(sigma, upsilon, delta)
    return printed_width(n, 0.5, share=share, sigma=sigma + upsilon, upsilon=0, delta=delta)

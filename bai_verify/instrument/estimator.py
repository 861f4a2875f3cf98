"""Two-stage least squares with one instrument, and its finite-sample radii.

The model is y = θx + g + ε, with |g| ≤ Υ and ε centred and σ-sub-Gaussian, drawn independently in
each round and independently of the binary instrument z. The error of the estimate is N/D, where
N = Σ(g + ε)(z - z̄) and D = Σ(x - x̄)(z - z̄), so a bound on |N| is a radius once divided by |D|.
Arguments broadcast, which lets many experiments be scored in one call.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bai_verify.errors import InputError

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class TwoStage:
    """The estimate (NaN where it does not exist) and what its radii are computed from."""

    estimate: Any
    denominator: Any
    n: int
    zbar: Any


def two_stage(z: ArrayLike, x: ArrayLike, y: ArrayLike) -> TwoStage:
    """θ̂ = Σ(y - ȳ)(z - z̄) / Σ(x - x̄)(z - z̄), summed along the last axis."""
    z, x, y = np.broadcast_arrays(*(np.asarray(column, dtype=float) for column in (z, x, y)))
    n = z.shape[-1]
    # Scaled by n, so that binary columns give whole numbers and a zero D is exactly zero.
    centred = n * z - z.sum(axis=-1, keepdims=True)
    denominator = (centred * (x - x[..., :1])).sum(axis=-1) / n
    numerator = (centred * (y - y[..., :1])).sum(axis=-1) / n
    return TwoStage(divide(numerator, denominator, np.nan), denominator, n, z.mean(axis=-1))


def printed_radius(
    n: ArrayLike, denominator: ArrayLike, *, sigma: float, upsilon: float, delta: float
) -> Any:
    """Theorem 2.1: (2σ + 4Υ)·√(2n·ln(4/δ)) / |D|, and infinite where D = 0."""
    check_noise(sigma, upsilon, delta)
    bound = (2 * sigma + 4 * upsilon) * np.sqrt(2 * math.log(4 / delta) * np.asarray(n, float))
    return divide(bound, np.abs(denominator), np.inf)


def sharp_radius(
    n: ArrayLike,
    denominator: ArrayLike,
    zbar: ArrayLike,
    *,
    sigma: float,
    upsilon: float,
    delta: float,
) -> Any:
    """√(2(σ² + Υ²)·n·z̄(1 - z̄)·ln(2/δ)) / |D|, for instruments that are fixed in advance."""
    check_noise(sigma, upsilon, delta)
    zbar = np.asarray(zbar, float)
    spread = np.asarray(n, float) * zbar * (1 - zbar)
    bound = math.hypot(sigma, upsilon) * np.sqrt(2 * math.log(2 / delta) * spread)
    return divide(bound, np.abs(denominator), np.inf)


def check_noise(sigma: float, upsilon: float, delta: float) -> None:
    for name, value in (("sigma", sigma), ("upsilon", upsilon)):
        if not 0 <= value < math.inf:
            raise InputError(f"{name} is {value}: should be finite and at least 0")
    if not 0 < delta < 1:
        raise InputError(f"delta is {delta}: should be above 0 and below 1")


def divide(top: ArrayLike, bottom: ArrayLike, otherwise: float) -> Any:
    """The quotient, or `otherwise` where the bottom is 0. Scalars give a scalar."""
    quotient = np.full(np.broadcast(top, bottom).shape, otherwise)
    return np.divide(top, bottom, out=quotient, where=np.not_equal(bottom, 0))[()]

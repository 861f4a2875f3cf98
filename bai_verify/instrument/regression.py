"""2SLS with one treatment, one instrument, an intercept and controls; and inference on it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri, ndtri, stdtrit

from bai_verify.errors import InputError
from bai_verify.instrument.estimator import Floats, divide

Intervals = tuple[tuple[float, float], ...]

_LEVEL = 0.95
_NOTHING = 1e-10  # of a column's length: what is left when it is explained exactly


@dataclass(frozen=True)
class Fit:
    """A 2SLS fit. Intervals and sets are at 95%.

    Attributes:
        estimate: The effect of the treatment.
        se: Its sandwich standard error, with no small-sample factor: HC0, or CR0 with clusters.
        se_homoskedastic: The classical standard error, dividing by n.
        interval: Wald's. With G clusters it scales `se` by √(G/(G - 1)) and uses t with G - 1
            degrees of freedom.
        least_squares: The slope that ignores the instrument.
        residual_sd: The root mean square of the 2SLS residuals.
        first_stage: The effect of the instrument on the treatment.
        f_classical: Its squared t statistic, homoskedastic, dividing by n - k.
        f_robust: The same with the sandwich error.
        anderson_rubin: The homoskedastic Anderson-Rubin set with the χ² critical value: an
            interval, two rays or the whole line.
        anderson_rubin_robust: The same with the sandwich variance and the critical value of
            `interval`.
        effective_rows: How many rows the instrument's variation rests on: (Σz²)²/Σz⁴, once the
            controls are taken out. For a rare binary instrument, about the size of its group.
        redundant_controls: How many controls the others and the intercept already span.
    """

    estimate: float
    se: float
    se_homoskedastic: float
    interval: tuple[float, float]
    least_squares: float
    residual_sd: float
    first_stage: float
    f_classical: float
    f_robust: float
    anderson_rubin: Intervals
    anderson_rubin_robust: Intervals
    effective_rows: float
    redundant_controls: int


def fit_iv(
    y: Floats, x: Floats, z: Floats, controls: Floats, clusters: NDArray[np.intp] | None = None
) -> Fit:
    """Fit y on x with the instrument z. `controls` has a column each; clusters count from 0."""
    n = len(y)
    basis = _basis(controls)
    spare = n - basis.shape[1] - 2
    if spare < 1:
        raise InputError(f"{n} rows are complete: should be at least {n - spare + 1}")
    # Units are taken out here and put back at the end, so that no square under- or overflows.
    z, z_unit = _partial_out(z, basis, "instrument")
    x, x_unit = _partial_out(x, basis, "treatment")
    y, y_unit = _partial_out(y, basis, "outcome")
    slope = float(z @ x)
    if abs(slope) < _NOTHING:
        raise InputError("the instrument does not move the treatment at all: no estimate exists")
    estimate = float(z @ y) / slope
    residuals = np.stack([y - estimate * x, x - slope * z])
    residuals[np.linalg.norm(residuals, axis=1) < _NOTHING] = 0
    scores = residuals * z
    critical = float(ndtri((1 + _LEVEL) / 2))
    if clusters is not None:
        scores = np.stack([np.bincount(clusters, score) for score in scores])
        groups = scores.shape[1]
        if groups < 3:
            raise InputError(f"the number of clusters is {groups}: should be at least 3")
        critical = stdtrit(groups - 1, (1 + _LEVEL) / 2) * math.sqrt(groups / (groups - 1))
    classical, robust = residuals @ residuals.T / spare, scores @ scores.T

    unit = y_unit / x_unit
    se = math.sqrt(robust[0, 0]) / abs(slope)
    residual_sd = math.sqrt(classical[0, 0] * spare / n)

    def around_estimate(steps: Intervals) -> Intervals:
        return tuple((unit * (estimate + a), unit * (estimate + b)) for a, b in steps)

    return Fit(
        estimate=unit * estimate,
        se=unit * se,
        se_homoskedastic=unit * residual_sd / abs(slope),
        interval=around_estimate(((-critical * se, critical * se),))[0],
        least_squares=unit * float(x @ y),
        residual_sd=y_unit * residual_sd,
        first_stage=slope * x_unit / z_unit,
        f_classical=float(divide(slope**2, classical[1, 1], math.inf)),
        f_robust=float(divide(slope**2, robust[1, 1], math.inf)),
        anderson_rubin=around_estimate(_not_rejected(slope, chdtri(1, 1 - _LEVEL) * classical)),
        anderson_rubin_robust=around_estimate(_not_rejected(slope, critical**2 * robust)),
        effective_rows=1 / float(np.sum(z**4)),
        redundant_controls=controls.shape[1] - basis.shape[1],
    )


def _standardised(column: Floats) -> tuple[Floats, float]:
    """The centred column at length 1, and the length that it had; zeros if it is constant."""
    spread = float(np.ptp(column))
    if spread == 0:
        return np.zeros_like(column), 0.0
    scaled = (column - column[0]) / spread
    scaled -= scaled.mean()
    length = float(np.linalg.norm(scaled))
    return scaled / length, length * spread


def _basis(controls: Floats) -> Floats:
    """Orthonormal columns that span the centred controls."""
    if not controls.size:
        return controls
    scaled = np.column_stack([_standardised(column)[0] for column in controls.T])
    vectors, values, _ = np.linalg.svd(scaled, full_matrices=False)
    return np.asarray(vectors[:, values > _NOTHING])


def _partial_out(column: Floats, basis: Floats, role: str) -> tuple[Floats, float]:
    """What the intercept and the controls leave of a column, at length 1; and its length."""
    scaled, length = _standardised(column)
    if length == 0:
        raise InputError(f"the {role} is {column[0]:.10g} in every row: should vary")
    rest = scaled - basis @ (basis.T @ scaled)
    left = float(np.linalg.norm(rest))
    if left < _NOTHING:
        raise InputError(f"the controls explain the {role} exactly: remove those that repeat it")
    return rest / left, length * left


def _not_rejected(slope: float, bound: Floats) -> Intervals:
    """The steps t from the estimate with (t·slope)² ≤ (1, -t)·bound·(1, -t). It includes t = 0."""
    a, b, c = float(slope**2 - bound[1, 1]), float(bound[0, 1]), float(bound[0, 0])
    discriminant = b * b + a * c  # of a·t² + 2b·t - c ≤ 0
    if discriminant <= 0:
        return ((0.0, 0.0),) if a > 0 else ((-math.inf, math.inf),)
    pivot = -(b + math.copysign(math.sqrt(discriminant), b))  # the form that does not cancel
    low, high = sorted((pivot / a if a else math.copysign(math.inf, pivot), -c / pivot))
    return ((low, high),) if a >= 0 else ((-math.inf, low), (high, math.inf))

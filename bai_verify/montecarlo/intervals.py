"""Exact binomial intervals, and tails that stay in log space."""

import math

import numpy as np
from scipy import special

# The chance that one statistical comparison fails although nothing is wrong.
FALSE_ALARM = 1e-9


def clopper_pearson(events: int, runs: int, *, alpha: float = 0.05) -> tuple[float, float]:
    """The exact interval for a proportion, which misses with probability at most `alpha`."""
    low = special.betaincinv(events, runs - events + 1, alpha / 2) if events else 0.0
    high = special.betainccinv(events + 1, runs - events, alpha / 2) if events < runs else 1.0
    return float(low), float(high)


def normal_threshold(alpha: float = FALSE_ALARM) -> float:
    """The z with P(|Z| > z) = alpha: about 6.1 at the default."""
    return float(-special.ndtri(alpha / 2))


def log_binomial_sf(k: int, n: int, p: float) -> float:
    """log P(X > k) for X ~ Binomial(n, p), also where the probability underflows."""
    if k < 0:
        return 0.0
    if k >= n or p == 0:
        return -math.inf
    return _log_tail(float(special.betainc(k + 1, n - k, p)), range(k + 1, n + 1), n, p)


def log_binomial_cdf(k: int, n: int, p: float) -> float:
    """log P(X ≤ k) for X ~ Binomial(n, p), also where the probability underflows."""
    if k >= n:
        return 0.0
    if k < 0 or p == 1:
        return -math.inf
    return _log_tail(float(special.betaincc(k + 1, n - k, p)), range(k, -1, -1), n, p)


def _log_tail(direct: float, outward: range, n: int, p: float) -> float:
    if direct > 1e-250:
        return math.log(direct)
    # Over 30 standard deviations out, the terms fall by a factor of e^30 or more within one.
    counts = np.array(outward[: 100 + math.ceil(2 * math.sqrt(n * p * (1 - p)))], dtype=float)
    log_choose = -math.log(n + 1) - special.betaln(counts + 1, n - counts + 1)
    terms = log_choose + special.xlogy(counts, p) + special.xlog1py(n - counts, -p)
    return float(special.logsumexp(terms))

import math
from fractions import Fraction

import pytest
from scipy import stats

from bai_verify.montecarlo import (
    clopper_pearson,
    log_binomial_cdf,
    log_binomial_sf,
    normal_threshold,
)


@pytest.mark.parametrize(("events", "runs"), [(0, 50), (1, 7), (30, 1000), (9, 9)])
def test_clopper_pearson_matches_scipy(events, runs):
    expected = stats.binomtest(events, runs).proportion_ci(0.95, method="exact")
    assert clopper_pearson(events, runs) == pytest.approx(tuple(expected), rel=1e-8)


def test_clopper_pearson_with_no_events_in_very_many_runs():
    assert clopper_pearson(0, 10**14, alpha=1e-9)[1] == pytest.approx(
        math.log(2e9) / 1e14, rel=1e-9, abs=0
    )


def exact_log_mass(counts, n, p):
    total = sum(
        math.comb(n, k) * p.numerator**k * (p.denominator - p.numerator) ** (n - k) for k in counts
    )
    return math.log(total) - n * math.log(p.denominator)


@pytest.mark.parametrize("k", [0, 40, 700, 1000, 1500, 2700, 2999])
def test_log_tails_match_exact_sums_where_floats_underflow(k):
    n, p = 3000, Fraction(1, 3)
    above, below = exact_log_mass(range(k + 1, n + 1), n, p), exact_log_mass(range(k + 1), n, p)
    assert log_binomial_sf(k, n, 1 / 3) == pytest.approx(above, rel=1e-9, abs=1e-11)
    assert log_binomial_cdf(k, n, 1 / 3) == pytest.approx(below, rel=1e-9, abs=1e-11)


def test_log_tails_at_the_ends():
    assert log_binomial_sf(-1, 5, 0.5) == log_binomial_cdf(5, 5, 0.5) == 0
    assert log_binomial_sf(5, 5, 0.5) == log_binomial_sf(2, 5, 0) == -math.inf
    assert log_binomial_cdf(-1, 5, 0.5) == log_binomial_cdf(2, 5, 1) == -math.inf


def test_normal_threshold():
    assert 2 * stats.norm.sf(normal_threshold()) == pytest.approx(1e-9, rel=1e-9, abs=0)

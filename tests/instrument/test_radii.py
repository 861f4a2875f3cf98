import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from linearmodels.iv import IV2SLS
from scipy.stats import binom

from bai_verify import InputError
from bai_verify.instrument import (
    denominator_bound,
    printed_radius,
    printed_width,
    racing_width,
    sampling_width,
    sharp_radius,
    two_stage,
)
from bai_verify.montecarlo import FALSE_ALARM, clopper_pearson

NOISE = {"sigma": 0.3, "upsilon": 0.2, "delta": 0.05}


def test_two_stage_matches_linearmodels():
    rng = np.random.default_rng(0)
    z, always = rng.integers(2, size=(2, 3, 200))
    x = z | always
    y = 0.4 * x + always + rng.normal(size=x.shape)
    fit = two_stage(z, x, y)
    for row in range(3):
        reference = IV2SLS(y[row], np.ones(200), x[row], z[row]).fit()
        assert fit.estimate[row] == pytest.approx(reference.params.iloc[-1], rel=1e-10)
        assert fit.denominator[row] == pytest.approx(199 * np.cov(x[row], z[row])[0, 1])


@pytest.mark.parametrize(
    ("z", "x"),
    [([1, 1, 1], [0, 1, 1]), ([0, 1, 1], [1, 1, 1]), ([1, 1, 1] + [0] * 6, [1, 0, 0] * 3)],
)
def test_zero_denominator_gives_no_estimate_and_infinite_radii(z, x):
    fit = two_stage(z, x, np.arange(len(z)))
    assert math.isnan(fit.estimate)
    assert printed_radius(fit.n, fit.denominator, **NOISE) == math.inf
    assert sharp_radius(fit.n, fit.denominator, fit.zbar, **NOISE) == math.inf


def test_sharp_radius_covers_and_half_of_it_does_not():
    rng = np.random.default_rng(1)
    runs, z = 20_000, np.arange(60) % 3 == 0
    always = rng.random((runs, 60)) < 0.5
    x = z | always
    fit = two_stage(z, x, 0.5 * x + 0.2 * (2 * always - 1) + rng.normal(0, 0.3, x.shape))
    radius = sharp_radius(fit.n, fit.denominator, fit.zbar, **NOISE)

    def misses(scale):
        count = int((abs(fit.estimate - 0.5) > scale * radius).sum())
        return clopper_pearson(count, runs, alpha=FALSE_ALARM)

    assert misses(1)[1] < 0.05 < misses(0.5)[0]


@given(st.floats(0, 5), st.floats(0, 5), st.floats(0.01, 0.99), st.floats(1e-6, 0.99))
def test_printed_radius_has_slack_for_every_phase(sigma, upsilon, zbar, delta):
    noise = {"sigma": sigma, "upsilon": upsilon}
    sharp = sharp_radius(100, -7, zbar, **noise, delta=2 * (delta / 4) ** 16)
    assert printed_radius(100, -7, **noise, delta=delta) >= sharp * (1 - 1e-12) - 1e-300


def test_widths_are_the_theorems_formulas():
    n, log = 5000, math.log(6 / 0.05)
    top = math.sqrt(2 * n * log)
    assert sampling_width(n, rho=4, share=0.3, **NOISE) == pytest.approx(
        2 * 4 * 0.7 * top / (n * 0.3 * 0.75 - math.sqrt(n * 0.75 * log / 2))
    )
    bottom = n * 0.3 - math.sqrt(n * log)
    assert racing_width(n, share=0.3, **NOISE) == pytest.approx(8 * 0.5 * top / bottom)
    assert printed_width(n, 0.5, share=0.3, **NOISE) == pytest.approx(8 * 0.7 * top / bottom)
    assert racing_width(n, share=1, **NOISE) == pytest.approx(8 * 0.5 * top / n)


def test_width_with_no_positive_denominator_is_infinite():
    assert sampling_width(10, rho=10, share=0.5, **NOISE) == math.inf
    assert sampling_width(10**6, rho=1, share=0.5, **NOISE) == math.inf
    assert racing_width(10, share=0.5, **NOISE) == math.inf


@given(st.integers(1, 500), st.integers(1, 500), st.floats(0.01, 0.99), st.floats(1e-6, 0.9))
def test_denominator_bound_holds_under_the_exact_binomial_law(ones, zeros, share, delta):
    zbar = ones / (ones + zeros)
    bound = denominator_bound(ones + zeros, zbar, share=share, delta=delta)
    assert binom.cdf(math.ceil(bound / zbar) - 1, zeros, share) <= delta


@pytest.mark.parametrize(("name", "value"), [("sigma", -1), ("upsilon", math.nan), ("delta", 1)])
def test_bad_noise_is_refused(name, value):
    with pytest.raises(InputError, match=f"{name} is {value}"):
        printed_radius(10, 1, **NOISE | {name: value})

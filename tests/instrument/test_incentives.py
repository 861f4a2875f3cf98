import math

import numpy as np
import pytest
from scipy import integrate, stats

from bai_verify.instrument import (
    Prior,
    belief,
    exploit_chance,
    exploit_threshold,
    least_rho,
    rho_exact,
)
from bai_verify.instrument.priors import draw_effects, prior_mean, prior_tail
from bai_verify.instrument.sizes import least_integer, opening_rounds
from bai_verify.montecarlo import FALSE_ALARM


def law(prior):
    ends = (np.array([-1, 1]) - prior.mean) / prior.sd
    return stats.truncnorm(*ends, loc=prior.mean, scale=prior.sd)


@pytest.mark.parametrize(("mean", "sd"), [(-0.5, 1), (1, 0.05), (0.3, 1e-4), (-1, 40)])
def test_truncated_normal_matches_scipy(mean, sd):
    prior = Prior(family="truncated-normal", mean=mean, sd=sd)
    level = mean - sd / 2 if mean > 0 else 0.5
    assert prior_mean(prior) == pytest.approx(law(prior).mean(), abs=1e-10)
    assert prior_tail(prior, level) == pytest.approx(law(prior).sf(level), rel=1e-9)
    assert prior_tail(prior, -level, sign=-1) == pytest.approx(law(prior).cdf(level), rel=1e-9)
    draws = draw_effects(prior, 20_000, np.random.default_rng(0))
    assert stats.kstest(draws, law(prior).cdf).pvalue > FALSE_ALARM


def test_rare_exploit_event_keeps_its_relative_accuracy(normal):
    design = normal.changed({"prior.type0.sd": 0.1, "world.noise_sd": 0.5})
    density = law(design.prior.type0).pdf
    reference, _ = integrate.quad(
        lambda t: density(t) * exploit_chance(design, np.array(t)), 0, 1, epsabs=0, points=[0.55]
    )
    assert reference < 1e-20
    assert belief(design, 0).chance == pytest.approx(reference, rel=1e-7, abs=0)


def test_discrete_reference_values(discrete):
    type0, type1 = belief(discrete, 0), belief(discrete, 1)
    assert exploit_threshold(discrete) == pytest.approx(0.642359, abs=1e-6)
    assert (type0.mean, type0.chance, type0.moment) == pytest.approx((-0.15, 0.3, 0.27))
    assert (type0.after_treatment, type0.after_control) == pytest.approx((33 / 95, -0.6))
    assert (type1.after_treatment, type1.after_control) == pytest.approx((0.6, 3 / 35))
    assert vars(least_rho(discrete)) == pytest.approx(
        {"printed": 3.04, "corrected": 47 / 15, "exact": 427 / 267}
    )


@pytest.mark.parametrize(
    ("l1", "expected"),
    [
        (1000, (0.629194, 0.135898, 0.100770, 5.27044, 5.52478, 2.54638)),
        (397_198, (0.620079, 0.139340, 0.102578, 5.16593, 5.41300, 2.51928)),
    ],
)
def test_normal_reference_values(normal, l1, expected):
    design = normal.changed({"algorithm.l1": l1})
    held = belief(design, 0)
    found = (exploit_threshold(design), held.chance, held.moment, *vars(least_rho(design)).values())
    assert found == pytest.approx(expected, rel=5e-6)


def test_printed_condition_is_not_enough(counterexample):
    assert vars(least_rho(counterexample)) == {"printed": 2.5, "corrected": 11.5, "exact": 4.5}
    assert belief(counterexample, 0).after_treatment == pytest.approx(5 / 32)


def test_posterior_mean_meets_the_cost_at_the_exact_rho(normal):
    design = normal.changed({"algorithm.rho": least_rho(normal).exact})
    assert belief(design, 0).after_treatment == pytest.approx(0.01, abs=1e-12)


def test_no_rho_is_enough_when_the_event_brings_no_good_news():
    assert rho_exact(m=0.1, p=0.2, e=0.01, nu=0.05) == math.inf
    assert rho_exact(m=0.1, p=0, e=0, nu=0) == math.inf


def test_an_atom_on_the_threshold_does_not_pass_it(discrete):
    design = discrete.changed({"world.noise_sd": 0})
    assert exploit_chance(design, np.array([0.51, 0.510001])).tolist() == [0, 1]


def test_opening_ends_in_time_with_the_stated_chance(discrete):
    for share in (0.5, 0.001):
        rounds = opening_rounds(discrete.changed({"world.type0_share": share}))
        late = stats.binom.cdf([99, 22787], rounds, [share, 1 - share]).sum()
        assert 1e-6 < late < 0.01


def test_least_integer():
    assert [least_integer(lambda n, k=k: n >= k, 100) for k in (0, 37, 100)] == [1, 37, 100]
    assert least_integer(lambda n: n > 100, 100) is None

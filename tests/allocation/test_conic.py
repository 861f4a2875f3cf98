import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.special import rel_entr

from bai_verify import InputError, allocate
from bai_verify.allocation import bernoulli_exponent, conic, gaussian_exponent


def random_problem(seed):
    rng = np.random.default_rng(seed)
    contexts, arms = rng.integers(1, 5), rng.integers(2, 6)
    sd = rng.lognormal(0, rng.choice([0.5, 4]), (contexts, arms)) * 10 ** rng.uniform(-8, 8)
    gaps = np.insert(rng.uniform(0.1, 2, arms - 1), rng.integers(arms), 0)
    return sd, rng.dirichlet(np.ones(contexts)), gaps


problems = st.integers(0, 2**32).map(random_problem)


@given(problems, st.sampled_from([{}, {"best": 0}, None]))
def test_both_routes_agree(problem, options):
    sd, probs, gaps = problem
    options = {"gaps": gaps} if options is None else options
    dual, cone = (allocate(sd, probs, **options, route=route) for route in ("dual", "conic"))
    assert cone.variance / dual.variance == pytest.approx(1, rel=1e-6)
    assert cone.lower_bound <= dual.variance * (1 + 1e-12)


def test_small_sds_do_not_fool_the_solver():
    assert allocate([1e-5, 3e-5], route="conic").weights == pytest.approx([0.25, 0.75], abs=1e-6)


@pytest.mark.parametrize("limits", [{"floor": 0.4}, {"cap": 0.6}, {"floor": [0.4, 0]}])
def test_a_binding_limit(limits):
    result = allocate([1, 3], **limits)
    assert result.weights == pytest.approx([0.4, 0.6], abs=1e-9)
    assert result.lower_bound == pytest.approx(1 / 0.4 + 9 / 0.6)


def test_limits_against_a_grid_search():
    w0, w1 = np.meshgrid(*[np.linspace(0.2, 0.5, 601)] * 2)
    w2 = np.where((w0 + w1 >= 0.5) & (w0 + w1 <= 0.8), 1 - w0 - w1, np.nan)
    searched = np.nanmin(np.sort([1 / w0, 4 / w1, 9 / w2], axis=0)[1:].sum(axis=0))
    result = allocate([1, 2, 3], floor=0.2, cap=0.5)
    assert result.lower_bound <= searched * (1 + 1e-12)
    assert result.variance == pytest.approx(searched, rel=1e-3)


def test_limits_hold_in_a_context_that_never_occurs():
    weights = allocate([[1, 2, 9], [9, 1, 1]], [1, 0], floor=0.2, cap=0.55).weights
    assert 0.2 <= weights.min() <= weights.max() <= 0.55
    assert weights.sum(axis=1) == pytest.approx(1, rel=1e-12)


def test_uniform_is_not_fine_where_a_floor_forbids_it():
    assert allocate([1, 1], floor=0.1).uniform_is_fine
    assert not allocate([1, 1], floor=[0.7, 0]).uniform_is_fine


def test_a_solver_that_lies_is_caught(monkeypatch):
    def claims_success(problem, start, low, high):
        return np.full(start.shape, 1 / 3), np.ones(3)

    monkeypatch.setattr(conic, "_solve_near", claims_success)
    with pytest.raises(InputError, match="should agree"):
        allocate([1, 2, 3], route="conic")


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"floor": 0.4}, "floor sums to 1.2"),
        ({"cap": 0.3}, "cap sums to 0.9"),
        ({"floor": [0.5, 0.5, 0]}, "leaves an arm no draws"),
        ({"floor": [0.1, 0.1]}, "floor has 2 entries"),
        ({"floor": np.nan}, r"floor\[0\] is nan"),
        ({"floor": [0.5, 0, 0], "cap": 0.4}, "not exceed"),
    ],
)
def test_impossible_limits(limits, message):
    with pytest.raises(InputError, match=message):
        allocate([1, 2, 3], **limits)


@settings(max_examples=25)
@given(problems)
def test_the_change_of_measure_gives_the_same_exponent(problem):
    sd, probs, gaps = problem
    derived, expected = gaussian_exponent(sd, gaps, probs), allocate(sd, probs, gaps=gaps).exponent
    assert 1 - 1e-6 <= derived.exponent / expected <= 1 + 1e-9
    assert 1 - 1e-9 <= derived.upper_bound / expected <= 1 + 1e-6


def test_bernoulli_exponent_against_a_line_search():
    def kl(q, p):
        return rel_entr(q, p) + rel_entr(1 - q, 1 - p)

    mean, weights = [0.3, 0.7, 0.55], [0.05, 0.45, 0.5]
    searched = min(
        minimize_scalar(
            lambda q, a=a: weights[1] * kl(q, 0.7) + weights[a] * kl(q, mean[a]), bounds=(0, 1)
        ).fun
        for a in (0, 2)
    )
    assert bernoulli_exponent(mean, weights).exponent == pytest.approx(searched, rel=1e-6)


def test_bernoulli_arms_look_gaussian_only_at_small_gaps():
    def ratio(gap):
        base = np.array([[0.02, 0.02], [0.4, 0.4]])
        mean = base + np.array([gap, 0])
        gaussian = allocate(np.sqrt(base * (1 - base)), gaps=[0, gap])
        return bernoulli_exponent(mean, gaussian.weights).exponent / gaussian.exponent

    assert ratio(1e-5) == pytest.approx(1, abs=1e-3)
    assert ratio(0.3) < 0.9


@pytest.mark.parametrize(
    ("mean", "weights", "message"),
    [
        ([0.5, 0.5], [0.5, 0.5], "tied for best"),
        ([0.5, 1], [0.5, 0.5], r"mean\[1\] is 1"),
        ([0.5, 0.4], [0.5, 0.6], "sum of weights"),
    ],
)
def test_bad_bernoulli_input(mean, weights, message):
    with pytest.raises(InputError, match=message):
        bernoulli_exponent(mean, weights)

import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bai_verify import InputError, allocate
from bai_verify.allocation import solve


def worst_pair(sd, probs, weights, best=None, gaps=None):
    """The objective, written out from its definition."""
    sd, weights = np.atleast_2d(sd, weights)
    arms = range(sd.shape[1])
    cost = [
        sum(p * s[a] ** 2 / w[a] for p, s, w in zip(probs, sd, weights, strict=True)) for a in arms
    ]
    pairs = [pair for pair in combinations(arms, 2) if best is None or best in pair]
    return max(
        (cost[a] + cost[b]) / (1 if gaps is None else gaps[a] + gaps[b]) ** 2 for a, b in pairs
    )


def awkward_problem(rng):
    """Ties, rank one, near-reducible G, an arm on the edge of dominance, empty contexts."""
    arms, span = rng.choice([2, 3, 4, 8, 30]), rng.choice([0, 1e-9, 0.3, 4, 8, 24])
    sd = 10 ** rng.uniform(-span, span, (rng.choice([1, 2, 20]), arms))
    match rng.integers(5):
        case 0:
            sd = 10.0 ** (span * rng.integers(-1, 2, sd.shape))
        case 1:
            jitter = rng.choice([0, 1e-15, 1e-12, 1e-8]) * rng.random(arms)
            sd = 10.0**-span + np.diag(10.0**span * (1 + jitter))
        case 2:
            sd = np.sqrt(np.outer(sd[:, 0], sd[0]))
        case 3:
            sd[:, 0] = np.linalg.norm(sd[:, 1:], axis=1) * (1 + rng.choice([-1e-12, 0, 1e-12]))
    probs = rng.random(len(sd)) ** rng.choice([1, 30]) * (rng.random(len(sd)) < 0.7)
    probs[rng.integers(len(sd))] += 0.1
    best = rng.choice([None, int(rng.integers(arms))])
    gaps = None
    if best is not None and rng.random() < 0.5:
        gaps = 10 ** (rng.uniform(-1, 1, arms) * rng.choice([1e-12, 0.5, 5]))
        gaps[best] = 0
    return sd, probs / probs.sum(), best, gaps


problems = st.integers(0, 2**32).map(lambda seed: awkward_problem(np.random.default_rng(seed)))


@pytest.mark.parametrize("scale", [1e-90, 1e-8, 1e-5, 1, 1e8, 1e90])
def test_two_arms_get_neyman_weights_at_any_scale(scale):
    result = allocate([scale, 3 * scale])
    assert result.weights == pytest.approx([0.25, 0.75], rel=1e-12)
    assert result.variance / scale**2 == pytest.approx(16, rel=1e-12)
    assert result.exponent * scale**2 == pytest.approx(1 / 32, rel=1e-12)


@pytest.mark.parametrize(
    ("variances", "best", "weights", "variance"),
    [
        ([4, 3, 2], None, [4 / 9, 3 / 9, 2 / 9], 18),
        ([9, 2, 2], None, [0.6, 0.2, 0.2], 25),
        ([1, 1, 1, 1, 1], 4, [1 / 6, 1 / 6, 1 / 6, 1 / 6, 1 / 3], 9),
    ],
)
def test_closed_forms_without_contexts(variances, best, weights, variance):
    result = allocate(np.sqrt(variances), best=best)
    assert result.weights == pytest.approx(weights, rel=1e-10)
    assert result.variance == pytest.approx(variance, rel=1e-10)


def test_contexts_are_not_optimised_one_at_a_time():
    result = allocate([[2, 1, 1], [1, 2, 1], [1, 1, 2]])
    assert result.variance == pytest.approx(32 / 3)
    assert result.paper.variance == pytest.approx(12)
    assert result.paper.extra_samples == pytest.approx(1 / 8)


def test_a_tiny_weight_keeps_its_relative_accuracy():
    assert allocate([1e8, 1e8, 1e-8]).weights[2] == pytest.approx(0.5e-32, rel=1e-9, abs=0)


def test_the_certificate_holds_on_awkward_problems():
    rng = np.random.default_rng(0)
    for _ in range(600):
        sd, probs, best, gaps = awkward_problem(rng)
        result = allocate(sd, probs, best, gaps)
        assert result.weights.min() > 0
        assert np.abs(result.weights.sum(axis=1) - 1).max() < 1e-12
        value = worst_pair(sd, probs, result.weights, best, gaps)
        assert value / result.variance == pytest.approx(1, rel=1e-12)
        assert 1 - 1e-9 <= result.lower_bound / result.variance <= 1


def test_a_noisy_arm_far_behind_does_not_spoil_the_certificate():
    assert allocate([1e-13, 0.1, 1e10], gaps=[1e-6, 0, 1e4]).duality_gap < 1e-9


def test_many_arms():
    sd = np.random.default_rng(1).lognormal(0, 2, (3, 120))
    assert allocate(sd).duality_gap < 1e-9


@given(problems)
def test_no_nearby_allocation_beats_the_lower_bound(problem):
    result, rng = allocate(*problem), np.random.default_rng(0)
    for size in (1e-6, 1e-3, 1):
        weights = result.weights * rng.lognormal(0, size, result.weights.shape)
        other = result.compare(weights / weights.sum(axis=1, keepdims=True))
        assert other.variance >= result.lower_bound * (1 - 1e-12)


@given(problems, st.floats(1e-8, 1e8))
def test_reversing_and_rescaling_the_arms(problem, scale):
    sd, probs, best, gaps = problem
    mirrored = allocate(
        sd[:, ::-1] * scale,
        probs,
        None if best is None else sd.shape[1] - 1 - best,
        None if gaps is None else gaps[::-1],
    )
    assert mirrored.variance / allocate(*problem).variance / scale**2 == pytest.approx(1, rel=1e-9)


def test_gaps_may_leave_out_the_best_arm():
    full = allocate([1, 2, 3], gaps=[0.5, 0, 1])
    assert allocate([1, 2, 3], best=1, gaps=[0.5, 1]).weights == pytest.approx(full.weights)
    assert allocate([1, 3], gaps=[0, 0.4]).exponent == pytest.approx(0.4**2 / 32)


def test_weights_that_are_not_optimal_are_refused(monkeypatch):
    monkeypatch.setattr(solve, "solve_dual", lambda problem: (np.array([[0.2501, 0.7499]]), 16.0))
    with pytest.raises(InputError, match="should agree to 1e-09"):
        allocate([1, 3])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sd": [1, np.nan]}, r"sd\[1\] is nan: should be positive"),
        ({"sd": [[1, 2], [0, 1]]}, r"sd\[1\]\[0\] is 0"),
        ({"sd": [[1, 2], [1]]}, "rows of equal length"),
        ({"sd": [1, 2j]}, "real numbers"),
        ({"sd": [1]}, "should have 2 to"),
        ({"sd": []}, "a value per arm"),
        ({"sd": [1e-40, 1e40]}, "1e-50 times the largest"),
        ({"sd": [[1, 2], [2, 1]], "context_probs": [0.5, 0.6]}, "sum to 1.1"),
        ({"sd": [[1, 2], [2, 1]], "context_probs": [np.nan, 1]}, r"context_probs\[0\] is nan"),
        ({"sd": [1, 2], "context_probs": [0.5, 0.5]}, "a list of 1"),
        ({"sd": [1, 2], "best": 2}, "from 0 to 1"),
        ({"sd": [1, 2], "best": True}, "best is True"),
        ({"sd": [1, 2, 3], "gaps": [0, 0, 1]}, "arms 0 and 1 are tied"),
        ({"sd": [1, 2, 3], "gaps": [0, 1, 1], "best": 1}, "own gap should be 0"),
        ({"sd": [1, 2, 3], "gaps": [1, 1]}, "should have 3 entries"),
        ({"sd": [1, 2], "gaps": [0, -1]}, r"gaps\[1\] is -1"),
        ({"sd": [1, 2], "route": "fast"}, "route is 'fast'"),
        ({"sd": [1, 2], "route": "dual", "floor": 0.1}, "needs the route 'conic'"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        allocate(**arguments)


def test_the_default_route_loads_neither_cvxpy_nor_pandas():
    script = (
        "import sys; from bai_verify.cli import main; main(['allocate', '--sd', '1,2,3']);"
        "sys.exit(bool({'cvxpy', 'pandas', 'numba', 'sympy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0

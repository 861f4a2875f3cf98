"""What RS-AIPW promises. Each statistical comparison has a false-alarm rate of 1e-9."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeRegressor

from bai_verify import RSAIPW, InputError, allocate, simulate, simulate_runs
from bai_verify.montecarlo import FALSE_ALARM, clopper_pearson, normal_threshold

CONTEXTS = {
    "context_probs": [0.5, 0.5],
    "mean": [[1.3, 1, 1], [0.3, -2, 0]],
    "sd": [[1, 6, 1], [1, 1, 6]],
}


def play(policy, contexts, rewards):
    path = []
    for context, row in zip(contexts, rewards, strict=True):
        path.append(policy.choose(context))
        policy.observe(row[path[-1][0]])
    return np.array(path)


def assert_mean(values, expected):
    margin = normal_threshold() * values.std(axis=0) / len(values) ** 0.5
    assert (abs(values.mean(axis=0) - expected) <= margin).all()


@settings(max_examples=12)
@given(
    scale=st.sampled_from([1e-9, 0.3, 1e9]),
    shift=st.floats(-1e3, 1e3),
    options=st.sampled_from([{}, {"target": "minimax"}, {"batch_size": 9}]),
    model=st.sampled_from([{"contexts": 5}, {"estimator": "kernel"}]),
    binary=st.booleans(),
)
def test_decisions_ignore_origin_and_unit(scale, shift, options, model, binary):
    rng = np.random.default_rng(0)
    contexts = rng.choice(5, 100, p=[0.6, 0.3, 0.04, 0.03, 0.03])
    rewards = rng.normal(contexts[:, None], [1, 2, 5], (100, 3))
    rewards = 1.0 * (rewards > 4) if binary else rewards
    plain, moved = (RSAIPW(3, seed=1, **model, **options) for _ in range(2))
    expected = play(plain, contexts, rewards)
    assert play(moved, contexts, scale * (rewards + shift)) == pytest.approx(expected, rel=1e-6)
    assert moved.estimates() / scale - shift == pytest.approx(plain.estimates(), abs=1e-6)
    assert moved.recommend() == plain.recommend()


def test_no_spread_gives_uniform_weights():
    policy = RSAIPW(3, contexts=2, target="minimax", seed=0)
    play(policy, [0, 1] * 30, [[0.1, 0.7, 0.3]] * 60)
    assert policy.probabilities(1) == pytest.approx([1 / 3] * 3)
    assert policy.recommend() == 1


def test_an_empty_cell_uses_the_pooled_moments():
    policy = RSAIPW(2, contexts=2, seed=0)
    play(policy, [0] * 400, np.random.default_rng(0).normal(0, [1, 1.5], (400, 2)))
    assert policy.probabilities(1) == pytest.approx(policy.probabilities(0), abs=0.06)
    assert policy.probabilities(1)[1] > 0.52


def test_a_budget_within_the_burn_in_uses_sample_means():
    policy = RSAIPW(2)
    play(policy, [0] * 5, [[1, 0], [0, 10], [2, 0], [0, 20], [6, 0]])
    assert policy.estimates().tolist() == [3, 15]


def test_printed_algorithm_by_hand():
    policy = RSAIPW(2, name="rs-aipw-printed", variance_clip=100, seed=0)
    assert play(policy, [0, 0], [[1, 0], [0, 4]]).tolist() == [[0, 0.5], [1, 0.5]]
    # One draw has variance 0, so both are clipped to 1/C.
    assert policy.choose(0, SimpleNamespace(random=lambda: 0.7)) == (1, 0.5)
    policy.observe(8)
    assert policy.estimates() == pytest.approx([(1 / 0.5 + 1) / 3, (4 / 0.5 + 4 + 4 / 0.5) / 3])
    assert policy.probabilities() == pytest.approx([0.1 / 2.1, 2 / 2.1])


def test_probabilities_hold_through_a_batch():
    policy = RSAIPW(2, 200, first_stage=0.25, seed=0)
    path = play(policy, [0] * 200, np.random.default_rng(0).normal(0, [1, 9], (200, 2)))
    assert set(path[20:50, 1]) == {0.5}
    assert len(set(path[50:, 1])) == 2
    assert path[50:, 1].max() > 0.7


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda policy: policy.observe(1.0), "call choose first"),
        (lambda policy: (policy.choose(), policy.choose()), "call observe first"),
        (lambda policy: (policy.choose(), policy.observe(float("nan"))), "reward is nan"),
        (lambda policy: policy.choose(-1), "context is -1"),
        (lambda policy: policy.recommend(), "only 0 reward"),
        (lambda policy: RSAIPW(2, first_stage=0.5), "budget is None"),
        (lambda policy: RSAIPW(2, burnin=5), "did you mean 'burn_in'"),
        (lambda policy: RSAIPW(2, regressor=len), "fit"),
    ],
)
def test_misuse(misuse, words):
    with pytest.raises(InputError, match=words):
        misuse(RSAIPW(2, contexts=2))


def test_the_default_repairs_the_starvation_of_the_printed_algorithm():
    def interval(runs, **strategy):
        rewards = {"mean": [0.2366, 0, 0], "sd": [1, 2, 3]}
        design = {"budget": 2000, "rewards": rewards, "strategy": strategy}
        error = simulate(design, runs=runs).results[0].error
        return clopper_pearson(round(error * runs), runs, alpha=FALSE_ALARM)

    assert interval(40_000)[1] < 0.05
    low, high = interval(10_000, name="rs-aipw-printed", variance_clip=100)
    assert low < 0.507 < high
    low, high = interval(200_000, name="oracle-aipw")
    assert low < 0.0415 < high


@pytest.mark.parametrize(
    "strategy",
    [
        {},
        {"recommend": "ipw"},
        {"batch_size": 25, "target": "minimax"},
        {"name": "rs-aipw-printed", "variance_clip": 4},
        {"name": "oracle-aipw"},
        {"name": "fixed", "weights": [[0.2, 0.6, 0.2], [0.1, 0.1, 0.8]]},
        {"name": "fixed", "weights": [[0.2, 0.6, 0.2], [0.1, 0.1, 0.8]], "recommend": "ipw"},
    ],
)
def test_estimates_are_unbiased(strategy):
    design = {"budget": 80, "rewards": CONTEXTS, "strategy": strategy}
    assert_mean(simulate_runs(design, runs=100_000).estimates, [0.8, -0.5, 0.5])


@pytest.mark.parametrize("target", ["paper", "minimax"])
def test_shares_and_variance_reach_their_limits(target):
    design = {"budget": 20_000, "rewards": CONTEXTS, "strategy": {"target": target}}
    runs = simulate_runs(design, runs=2000)
    optimum, sd = allocate(CONTEXTS["sd"]), np.array(CONTEXTS["sd"])
    weights = optimum.weights if target == "minimax" else optimum.paper.weights
    assert runs.shares.mean(axis=0) == pytest.approx(weights, abs=0.02)
    variance = (sd**2 / weights)[:, 1:].sum(axis=1).mean() + 1  # the effect is 0 or −2
    measured = 20_000 * (runs.estimates[:, 1] - runs.estimates[:, 2]).var()
    assert measured == pytest.approx(variance, rel=0.25)


@pytest.mark.parametrize(
    "model",
    [
        {"estimator": "nearest-neighbour"},
        {"estimator": "kernel"},
        {"regressor": DecisionTreeRegressor(min_samples_leaf=25, random_state=0)},
    ],
)
def test_continuous_contexts_learn_the_local_allocation(model):
    rng = np.random.default_rng(0)
    contexts = rng.random(1000)
    sd = np.where(contexts[:, None] < 0.5, [1, 4], [4, 1])
    policy = RSAIPW(2, seed=0, **model)
    play(policy, contexts, rng.normal(contexts[:, None] + [0, 1], sd))
    assert policy.probabilities(0.2)[1] > 0.65
    assert policy.probabilities(0.8)[1] < 0.35


def test_a_continuous_design_is_simulated_without_bias():
    rewards = {"continuous": True, "mean": [[0, 1], [3, 1]], "sd": [[1, 4], [4, 1]]}
    runs = simulate_runs({"budget": 60, "rewards": rewards}, runs=200, workers=1)
    assert_mean(runs.estimates, [1.5, 1])
    shares = runs.shares.mean(axis=0)
    assert shares[0, 1] > 0.52 and shares[1, 1] < 0.48

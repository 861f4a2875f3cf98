import json
import math

import numpy as np
import pytest
from scipy import stats

from bai_verify import InputError
from bai_verify.instrument import behaviour, belief, draw_paths, play_paths, simulate_incentive
from bai_verify.montecarlo import FALSE_ALARM, clopper_pearson, normal_threshold
from bai_verify.report.document import Plot
from bai_verify.report.incentive import incentive_report
from bai_verify.report.plots import draw
from bai_verify.report.strict_json import to_json

SMALL = {
    "horizon": 900,
    "world.type0_share": 0.6,
    "world.noise_sd": 0.3,
    "world.effect": None,
    "world.agents": "exact",
    "algorithm.radius": "sharp",
    "algorithm.l0": 20,
    "algorithm.l1": 15,
    "algorithm.rho": 3.5,
    "algorithm.h": 8,
    "algorithm.delta": 0.2,
}


def smallest_p_value(first, second):
    """Of two-sample tests on a dozen features of a run, scaled up for their number."""

    def features(paths):
        found = [paths.rounds[0, 0], paths.rounds[0, 1], *paths.regret.sum(axis=0)]
        found += [*paths.followed.sum(axis=0), (paths.winner + 1).sum(axis=0)]
        found += [paths.finished.sum(axis=0), paths.error[1], paths.naive_error[1], paths.radius[1]]
        found += [paths.error[:4][-1], paths.radius[:4][-1]]
        return [np.nan_to_num(feature, nan=-9.0, posinf=1e9).round(9) for feature in found]

    pairs = list(zip(features(first), features(second), strict=True))
    return len(pairs) * min(stats.ks_2samp(a, b, method="asymp").pvalue for a, b in pairs)


@pytest.mark.parametrize(
    "changes",
    [{}, {"world.agents": "certified", "world.effect": -0.2}, {"horizon": 40}, {"horizon": 20}],
    ids=["exact", "certified", "horizon about the opening's end", "horizon within the opening"],
)
def test_sufficient_statistics_have_the_law_of_the_rounds(discrete, changes):
    design = discrete.changed(SMALL | changes)
    agents, rng = behaviour(design), np.random.default_rng(0)
    slow, fast = play_paths(design, agents, 1500, rng), draw_paths(design, agents, 20_000, rng)
    assert (fast.rounds.sum(axis=(0, 1)) == design.horizon).all()
    assert smallest_p_value(slow, fast) > FALSE_ALARM


def test_the_comparison_notices_another_share(discrete):
    design = discrete.changed(SMALL)
    agents, rng = behaviour(design), np.random.default_rng(0)
    other = draw_paths(design.changed({"world.type0_share": 0.56}), agents, 1500, rng)
    assert smallest_p_value(other, draw_paths(design, agents, 20_000, rng)) < FALSE_ALARM


def test_reference_timeline(discrete):
    result = simulate_incentive(discrete, runs=2000, workers=1)
    opening, sampling = result.stages[:2]
    assert opening.end == pytest.approx(2 * 22788, rel=1e-3)
    assert sampling.end - opening.end == pytest.approx(91_152)
    # 250,018 rounds in one phase are needed, which phase 16 is the first to have.
    assert result.follows_after(1) - sampling.end == pytest.approx(6 * (2**17 - 2))
    assert sampling.compliance == pytest.approx((1, 0.25), abs=1e-3)
    # The treated are of type 1 with probability 4/5 and the controls never are.
    assert sampling.naive_bias == pytest.approx(0.08, abs=1e-3)
    assert sampling.error < sampling.radius < 0.05125
    assert (result.error, result.undecided) == (0, 0)


def test_regret_when_the_first_test_rejects_the_treatment(discrete):
    result = simulate_incentive(discrete.changed({"world.effect": -0.8}), runs=2000, workers=1)
    # Type 0 explores once in each of ℓ1/2 rounds; type 1 keeps the treatment until certified.
    expected = (0.8 * 22788 / 2, 0.8 * result.follows_after(1) / 2)
    assert result.regret_by_type == pytest.approx(expected, rel=1e-3)
    assert result.regret == pytest.approx(sum(result.regret_by_type))


def test_no_estimate_exists_on_the_exploit_event(discrete):
    result = simulate_incentive(discrete.changed({"world.effect": 0.9}), runs=200, workers=1)
    assert (result.exploited, result.error, result.undecided) == (1, 0, 0)
    assert not any(stage.estimated for stage in result.stages)


def test_exploit_event_is_as_frequent_as_the_quadrature_says(normal):
    design = normal.changed({"horizon": 5000, "algorithm.l0": 3, "algorithm.rho": 6})
    result = simulate_incentive(design, runs=100_000, workers=1)
    low, high = clopper_pearson(round(result.exploited * 100_000), 100_000, alpha=FALSE_ALARM)
    assert low < belief(design, 0).chance < high


@pytest.mark.parametrize("radius", ["printed", "sharp"])
def test_radius_holds_across_all_phases(discrete, radius):
    changes = {"horizon": 10**12, "world.effect": -1e-9, "algorithm.radius": radius}
    result = simulate_incentive(discrete.changed(SMALL | changes), runs=6000, workers=1)
    missed = round(result.radius_missed * 6000)
    assert len(result.stages) > 35
    assert clopper_pearson(missed, 6000, alpha=FALSE_ALARM)[1] < 0.2
    assert result.error <= result.radius_missed + result.exploited
    assert (result.error > 0) == (radius == "sharp")


def test_exact_agents_follow_sooner_than_certified_ones(discrete, normal):
    certified = behaviour(discrete)
    exact = behaviour(discrete.changed({"world.agents": "exact"}))
    assert [certified.follows_from(0), certified.follows_from(1)] == [0, 17]
    assert [exact.follows_from(0), exact.follows_from(1)] == [0, 1]
    assert not exact.close_calls
    eager = behaviour(normal.changed({"world.agents": "exact", "horizon": 4000}))
    assert eager.responses[0] == ((0, 0), (0, 1))


def test_exact_responses_are_best_against_the_simulated_policy(discrete):
    # A weak start, so that type 1 changes its mind some way into the race.
    design = discrete.changed(SMALL | {"horizon": 20_000, "algorithm.radius": "printed"})
    agents, rng = behaviour(design), np.random.default_rng(5)
    assert agents.follows_from(1) > 1
    for agent_type, cost in enumerate(design.world.type_costs):
        believed = design.priors[agent_type].model_dump(exclude_unset=True)
        paths = draw_paths(design.changed({"prior.type0": believed}), agents, 40_000, rng)
        for winner, response in zip(paths.winner[1:], agents.responses[1:], strict=False):
            treatment = np.where(winner < 0, 0.5, winner)
            for z, chance in enumerate((1 - treatment, treatment)):
                gain = (paths.effects - cost) * chance * (2 * response[agent_type][z] - 1)
                assert gain.mean() > -normal_threshold() * stats.sem(gain)


def test_a_nearly_indifferent_agent_is_reported(discrete):
    prior = {"support": [-0.4, 0.02, 0.4], "probs": [0.02, 0.96, 0.02]}
    design = discrete.changed(SMALL | {"prior.type1": prior, "world.cost_bound": 0})
    calls = [
        behaviour(design.changed({"prior.type1.support": [-0.4, middle, 0.4]})).close_calls
        for middle in np.arange(0.004, 0.016, 0.002).tolist()
    ]
    assert any(calls)


def test_nothing_is_learned_below_the_exact_rho(counterexample):
    design = counterexample.changed({"world.effect": -0.125, "world.agents": "exact"})
    assert behaviour(design).responses[0][0] == (0, 0)
    assert behaviour(design.changed({"algorithm.rho": 4.5})).responses[0][0] == (0, 1)


def test_an_opening_that_cannot_end_is_refused(discrete):
    design = discrete.changed({"prior.type0": {"support": [0.5], "probs": [1]}})
    with pytest.raises(InputError, match=r"prior\.type0 has mean 0\.5: should be below"):
        simulate_incentive(design)


def test_workers_do_not_change_the_digits(discrete):
    design = discrete.changed(SMALL)

    def digits(**options):
        return to_json(incentive_report(simulate_incentive(design, runs=7000, **options)).data)

    assert digits(workers=1) == digits(workers=3) != digits(workers=1, seed=1)


def test_interrupt_keeps_the_finished_blocks(discrete):
    def interrupt(done, total):
        raise KeyboardInterrupt

    partial = simulate_incentive(discrete, runs=10**9, workers=1, progress=interrupt)
    assert partial.partial and incentive_report(partial).data["partial"]
    assert partial.regret == simulate_incentive(discrete, runs=partial.runs, workers=1).regret


@pytest.mark.parametrize(
    "changes", [{}, {"horizon": 1}, {"world.effect": 0.9}, {"algorithm.rho": 1}], ids=str
)
def test_report_has_strict_json_and_plots(discrete, changes):
    report = incentive_report(simulate_incentive(discrete.changed(changes), runs=50, workers=1))
    (result,) = json.loads(to_json(report.data))["results"]
    assert 0 <= result["error"] <= result["interval"][1]
    assert result["regret"] == pytest.approx(sum(result["regret_by_type"]))
    assert math.isclose(sum(result["shares"]), 1)
    assert bool(report.data["notes"]) == ("horizon" in changes or "algorithm.rho" in changes)
    figure = draw([block for block in report.blocks if isinstance(block, Plot)])
    assert all(axes.has_data() for axes in figure.axes)

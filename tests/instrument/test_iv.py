import json
import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from linearmodels.iv import IV2SLS
from scipy.stats import chi2

import bai_verify
from bai_verify import InputError
from bai_verify.montecarlo import FALSE_ALARM, clopper_pearson

ROLES = {"outcome": "y", "treatment": "x", "instrument": "z"}
FLAGS = ["--outcome", "y", "--treatment", "x", "--instrument", "z"]


def trial(pull=1.5, n=400):
    rng = np.random.default_rng(0)
    z, site = rng.integers(2, size=n), rng.integers(25, size=n)
    keen, a, b = rng.normal(size=(3, n))
    x = (pull * z + keen + 0.3 * a > 0.5).astype(int)
    y = 0.5 * x + 2 * keen + a + rng.normal(size=25)[site] + (1 + z) * rng.normal(size=n)
    return pd.DataFrame({"y": y, "x": x, "z": z, "a": a, "b": b, "site": site})


@pytest.fixture
def path(tmp_path):
    trial().to_csv(tmp_path / "trial.csv", index=False)
    return tmp_path / "trial.csv"


@pytest.mark.parametrize("controls", [[], ["a", "b"]])
def test_matches_linearmodels(controls):
    data = trial()
    model = IV2SLS(data.y, data[controls].assign(one=1), data.x, data.z)
    robust = model.fit(cov_type="robust")
    result = bai_verify.iv(data, **ROLES, controls=controls)
    assert result.estimate == pytest.approx(robust.params.x, rel=1e-10)
    assert result.se == pytest.approx(robust.std_errors.x, rel=1e-10)
    assert result.interval == pytest.approx(tuple(robust.conf_int().loc["x"]))
    assert result.se_homoskedastic == pytest.approx(model.fit(cov_type="unadjusted").std_errors.x)
    assert result.f_robust == pytest.approx(robust.first_stage.diagnostics["f.stat"].x)
    clustered = model.fit(cov_type="clustered", clusters=data.site)
    result = bai_verify.iv(data, **ROLES, controls=controls, cluster="site")
    assert (result.se, result.clusters) == (pytest.approx(clustered.std_errors.x), 25)


@pytest.mark.parametrize("robust", [False, True])
def test_anderson_rubin_set_inverts_its_test(robust):
    shapes = set()
    for pull, leak in [(1.5, 0), (0, -0.5), (0, 0.5), (0, 2)]:
        data = trial(pull)
        data["y"] += leak * data.z
        result = bai_verify.iv(data, **ROLES, controls=["a"])
        pieces = result.anderson_rubin_robust if robust else result.anderson_rubin
        ends = [end for piece in pieces for end in piece if math.isfinite(end)]
        shapes.add((len(pieces), len(ends)))
        for effect in [*ends, -1e4, -5, 0, 5]:
            model = sm.OLS(data.y - effect * data.x, data[["z", "a"]].assign(one=1))
            statistic = model.fit(cov_type="HC0" if robust else "nonrobust").tvalues.z ** 2
            if effect in ends:
                assert statistic == pytest.approx(chi2.ppf(0.95, 1))
            else:
                inside = any(low <= effect <= high for low, high in pieces)
                assert inside == (statistic <= chi2.ppf(0.95, 1))
    assert shapes == {(1, 2), (2, 2), (1, 0)}  # an interval, two rays and the whole line


def test_real_data_match_their_reference(cli, shared):
    for case in json.loads((shared / "data" / "reference.json").read_text())["iv"].values():
        bounds = case.get("thm21", {})
        options = ["--outcome", case["y"], "--treatment", case["x"], "--instrument", case["z"]]
        options += ["--controls", ",".join(case["controls"])]
        options += ["--outcome-range", bounds.get("outcome_range", 9)]
        found = cli("iv", shared / "data" / case["file"], *options, "--json").json
        names = {"se": "se_robust", "f_classical": "F_classical", "f_robust": "F_robust_hc0"}
        for key in [*names, "estimate", "first_stage", "rows_used", "rows_read"]:
            assert found[key] == pytest.approx(case[names.get(key, key)], rel=1e-7)
        sets = (np.array(pieces, float) for pieces in (found["anderson_rubin"], case["AR95_chi2"]))
        np.testing.assert_allclose(*sets, rtol=1e-7)
        if "bounded_half" in bounds:
            assert list(found["radii"]["printed"].values()) == pytest.approx(
                [bounds["bounded_half"], bounds["n_to_sign_bounded"]]
            )
        else:
            assert found["radii"] is None


def test_units_and_redundant_controls_change_nothing():
    data = trial()
    plain = bai_verify.iv(data, **ROLES, controls=["a"])
    other = data.assign(y=data.y * 1e-90, a=data.a * 1e9 + 1e12, c=2 * data.a, z=7 - data.z, d=0.1)
    result = bai_verify.iv(other, **ROLES, controls=["a", "c", "d"])
    assert result.redundant_controls == 2
    found = (result.estimate, result.se, *result.anderson_rubin[0])
    assert np.multiply(found, 1e90) == pytest.approx(
        (plain.estimate, plain.se, *plain.anderson_rubin[0])
    )


def test_perfect_compliance_is_least_squares():
    result = bai_verify.iv(trial().assign(x=lambda data: data.z), **ROLES)
    assert result.f_classical == math.inf
    assert result.estimate == pytest.approx(result.least_squares)


def test_radii_are_the_formulas_and_shrink_to_the_estimate():
    data = trial()
    result = bai_verify.iv(data, **ROLES, sigma=3, upsilon=1, delta=0.1)
    denominator, spread = 399 * data.x.cov(data.z), 399 * data.z.var()
    printed, sharp = result.radii.printed, result.radii.sharp
    assert printed.radius == pytest.approx(10 * math.sqrt(800 * math.log(40)) / denominator)
    assert sharp.radius == pytest.approx(math.sqrt(20 * spread * math.log(20)) / denominator)
    for copies, fixed in [(math.floor, False), (math.ceil, True)]:
        longer = pd.concat([data] * copies(sharp.rows_to_fix_sign / 400))
        again = bai_verify.iv(longer, **ROLES, sigma=3, upsilon=1, delta=0.1)
        assert (again.radii.sharp.radius < abs(result.estimate)) == fixed


def test_only_the_wider_sharp_radius_survives_effects_that_vary():
    # Compliers gain 1; always-takers always score 0 and never-takers 1. So y - x is ±1 for most.
    rng, z, runs = np.random.default_rng(0), np.arange(2000) % 2, 1200
    misses = np.zeros(2, int)
    for kind in rng.choice(3, (runs, 2000), p=[0.2, 0.4, 0.4]):
        data = {"z": z, "x": np.choose(kind, [z, 1, 0]), "y": np.choose(kind, [z, 0, 1])}
        result = bai_verify.iv(data, **ROLES, outcome_range=(0, 1))
        radii = [result.radii.sharp.radius, result.radii.sharp_varying.radius]
        misses += abs(result.estimate - 1) > np.array(radii)
    constant, varying = (clopper_pearson(count, runs, alpha=FALSE_ALARM) for count in misses)
    assert varying[1] < 0.05 < constant[0]


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        (["--controls", "a"], "does not cover controls"),
        (["--cluster", "site"], "not clusters"),
        (["--treatment", "a"], "the treatment a is not binary"),
        (["--instrument", "site"], "the instrument site is not binary"),
    ],
)
def test_no_radius_where_the_theorem_does_not_apply(cli, path, extra, words):
    ran = cli("iv", path, *FLAGS, "--sigma", 1, "--upsilon", 1, *extra)
    assert ran.code == 0
    assert words in " ".join(ran.out.split())
    assert "rows to fix" not in ran.out


def test_report_warns_of_a_weak_instrument_and_of_too_small_a_sigma(cli, path):
    assert "weak" in cli("iv", path, *FLAGS, "--instrument", "b").out
    assert "The residuals" in cli("iv", path, *FLAGS, "--sigma", 0.1, "--upsilon", 0).out
    assert not cli("iv", path, *FLAGS, "--sigma", 9, "--upsilon", 0, "--json").json["warnings"]


def test_outcome_range_as_ends_or_width(cli, path):
    forms = [["--outcome-range", -20, 20], ["--outcome-range=-20,20"], ["--outcome-range", 40]]
    assert {cli("iv", path, *FLAGS, *f, "--json").json["radii"]["upsilon"] for f in forms} == {20}


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        (["--sigma", 1], "upsilon is missing"),
        (["--sigma", "nan", "--upsilon", 0], "sigma is nan"),
        (["--delta", 2], "delta is 2"),
        (["--outcome-range", 5, 1], "outcome range is [5.0, 1.0]"),
        (["--outcome-range", "wide"], "should be two numbers"),
        (["--outcome-range", 0, 1], "should be within the outcome range, 0 to 1"),
        (["--outcome-range", 40, "--sigma", 1], "not both"),
        (["--controls", "z"], "the controls explain the instrument exactly"),
        (["--controls", "nope"], "site"),
        (["--treatment", "y"], "outcome and treatment are both 'y'"),
        (["--cluster", "z"], "number of clusters is 2"),
    ],
)
def test_bad_input(cli, path, extra, words):
    ran = cli("iv", path, *FLAGS, *extra)
    assert (ran.code, ran.out) == (2, "")
    assert words in ran.err


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"z": [1, 1, 1, 1]}, "the instrument is 1 in every row"),
        ({"x": [0, 1, 0, 1]}, "does not move the treatment"),
        ({"y": [1, None, 2, None]}, "2 rows are complete: should be at least 3"),
    ],
)
def test_data_that_identify_nothing(data, words):
    with pytest.raises(InputError, match=words):
        bai_verify.iv({"y": [1, 2, 3, 5], "x": [0, 1, 1, 1], "z": [0, 0, 1, 1]} | data, **ROLES)


def test_an_instrument_that_rests_on_a_few_rows_is_pointed_out(cli, path):
    assert cli("iv", path, *FLAGS, "--json").json["warnings"] == []
    rare = (np.arange(400) < 2) * 1
    trial().assign(z=rare, x=rare).to_csv(path, index=False)
    assert "rests on about 2 row" in cli("iv", path, *FLAGS, "--json").json["warnings"][0]
    assert bai_verify.iv(path, **ROLES, controls=None).rows_used == 400

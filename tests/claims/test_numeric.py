"""Claims that run code. Each statistical comparison has a false-alarm rate of 1e-9."""

import math

import pytest
from hypothesis import assume

from bai_verify import (
    InputError,
    Measured,
    Property,
    Tail,
    check,
    compare,
    compare_mean,
    compare_rate,
)


def verdict(kind, **fields):
    return check(kind(id="case", **fields))[0]


def test_a_true_property_earns_no_more_than_supported():
    found = verdict(Property, holds=lambda x: x * x >= 0, params={"x": (-1.0, 1.0)})
    assert found.verdict == "supported"


def test_a_false_property_is_contradicted_at_its_simplest_example():
    found = verdict(Property, holds=lambda n: n < 17, params={"n": (0, 100)})
    assert (found.verdict, found.witness) == ("contradicted", {"n": "17"})


def test_a_property_with_no_valid_example_is_unknown():
    found = verdict(Property, holds=lambda n: assume(n < 0), params={"n": (0, 100)})
    assert found.verdict == "unknown"


@pytest.mark.parametrize(
    ("bound", "expected"),
    [("2*exp(-2*n*eps^2)", "supported"), ("exp(-2*n*eps^2)", "contradicted")],
)
def test_the_search_finds_where_a_tail_bound_fails(bound, expected):
    def far(rng, runs, n, eps):
        return abs(rng.binomial(n, 0.5, runs) / n - 0.5) >= eps

    found = verdict(Tail, sampler=far, params={"n": (1, 300), "eps": (0.01, 0.5)}, bound=bound)
    assert found.verdict == expected


def test_a_sampler_must_flag_each_run():
    with pytest.raises(InputError, match="True or False for each run"):
        verdict(Tail, sampler=lambda rng, runs: rng.random(runs), bound=0.5)


def test_a_measurement_catches_the_error_that_it_says_it_detects():
    def shifted(error):
        return lambda run: compare_mean("mean", run.rng.normal(error, 1, 10_000), "==", 0)

    assert "detects an error of 0.12" in verdict(Measured, measure=shifted(0)).evidence
    assert verdict(Measured, measure=shifted(0)).verdict == "supported"
    assert verdict(Measured, measure=shifted(0.123)).verdict == "contradicted"


def test_a_measurement_that_compares_nothing_is_unknown():
    assert verdict(Measured, measure=lambda run: []).verdict == "unknown"


@pytest.mark.parametrize(
    ("comparison", "expected"),
    [
        (compare("a", 1, "==", 1.1, tolerance=0.2), "supported"),
        (compare("a", 1, "==", 1.1), "contradicted"),
        (compare("a", 1, "<", 1), "contradicted"),
        (compare("a", 1, "<", 1.1, se=0.1), "unknown"),
        (compare("a", 1, ">=", 2, se=0.1), "contradicted"),
        (compare("a", math.nan, "<=", 1), "unknown"),
        (compare("a", 1, "<=", math.nan), "unknown"),
        (compare("a", 1, "==", 5, se=math.inf), "unknown"),
        (compare_rate("a", 0, 10_000, "<", 0.01), "supported"),
        (compare_rate("a", 300, 10_000, "<=", 0.01), "contradicted"),
    ],
)
def test_comparisons(comparison, expected):
    assert comparison.verdict == expected

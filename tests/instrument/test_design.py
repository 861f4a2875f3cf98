import math
import re

import pytest

from bai_verify import InputError


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("prior.type0.support", [-1.5, 0, 0, 0, 0], "prior.type0.support[0] is -1.5"),
        ("prior.type1.probs", [0.5, 0.1, 0.1, 0.1, 0.1], "prior.type1: probs sum to 0.9"),
        ("prior.type1.probs", [1.5, -0.5, 0, 0, 0], "prior.type1.probs[0] is 1.5"),
        ("prior.type1.probs", [0.5, 0.5], "probs has 2 entries: should have 5"),
        ("prior.type0.sd", 1, 'sd needs family = "truncated-normal"'),
        ("prior.type0", {"family": "truncated-normal", "mean": 0}, "prior.type0: sd is missing"),
        ("prior.type0", {"family": "truncated-normal", "mean": 2, "sd": 1}, "type0.mean is 2"),
        ("prior.type0", {"support": [], "probs": []}, "probs sum to 0"),
        ("algorithm.rho", 0.5, "algorithm.rho is 0.5: should be greater than or equal to 1"),
        ("algorithm.rho", math.nan, "algorithm.rho is nan"),
        ("algorithm.delta", 0, "algorithm.delta is 0: should be greater than 0"),
        ("algorithm.delta", 1, "algorithm.delta is 1: should be less than 1"),
        ("algorithm.l1", 2.5, "algorithm.l1 is 2.5"),
        ("algorithm.h", True, "algorithm.h: true should be a whole number"),
        ("algorithm.rh0", 4, "did you mean 'rho'"),
        ("world.type0_share", 0, "world.type0_share is 0"),
        ("world.type0_share", 1, "world.type0_share is 1"),
        ("world.type0_share", 1e-9, "world.type0_share: 1e-09 should be at least 1e-06"),
        ("world.noise_sd", -1, "world.noise_sd is -1"),
        ("world.costs", [0.5, 0], "costs is [0.5, 0.0]: each should be within cost_bound"),
        ("world.effect", 2, "world.effect is 2"),
        ("horizon", 0, "horizon is 0"),
    ],
)
def test_bad_design_names_the_field(discrete, key, value, words):
    with pytest.raises(InputError, match=re.escape(words)):
        discrete.changed({key: value})


def test_sampling_rounds_round_up_without_float_error(discrete):
    def rounds(rho, l1):
        design = discrete.changed({"algorithm.rho": rho, "algorithm.l1": l1})
        return design.algorithm.sampling_rounds

    assert rounds(1.1, 100) == 110
    assert rounds(2.5, 3) == 8

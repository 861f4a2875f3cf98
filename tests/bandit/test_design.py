import numpy as np
import pytest

from bai_verify import BestArmDesign

PLAIN = "mean = [1, 0]\nsd = [1, 2]"
ROWS = "mean = [[1, 0], [1, 0]]\nsd = [[1, 2], [1, 2]]"


@pytest.mark.parametrize(
    ("budget", "rewards", "strategy", "words"),
    [
        ("9", "mean = [nan, 0]\nsd = [1, 2]", "", ["rewards.mean", "nan", "finite"]),
        ("9", "mean = [1, 0]\nsd = [1, inf]", "", ["rewards.sd", "inf", "finite"]),
        ("9", "mean = [1, 0]\nsd = [1, -2]", "", ["sd[1] is -2", "above 0"]),
        ("9", "mean = [1, 0]\nsd = [1, true]", "", ["rewards.sd", "True", "number"]),
        ("9", "mean = [1, 0]\nsd = [1, 2, 3]", "", ["sd has shape (3,)", "(2,)"]),
        ("9", "mean = [1, 0]\nsd = 1", "", ["rewards.sd", "list"]),
        ("9", "mean = [1]\nsd = [1]", "", ["1 arm", "2 to"]),
        ("9", "mean = [1, 0]", "", ["sd is missing"]),
        ("9", "mean = [1, 0, 1]\nsd = [1, 2, 3]", "", ["arms 0 and 2 are tied"]),
        ("9", "mean = [[1, 0], [1]]\nsd = [1, 2]", "", ["rewards.mean", "row 1", "same length"]),
        ("9", f"{ROWS}\ncontext_probs = [0.5, 0.4]", "", ["context_probs is 0.9", "be 1"]),
        ("9", f"{ROWS}\ncontext_probs = [1.5, -0.5]", "", ["context_probs[1] is -0.5"]),
        ("9", f"{ROWS}\ncontext_probs = [1]", "", ["context_probs has 1", "2"]),
        ("9", ROWS, "", ["context_probs is missing"]),
        (
            "9",
            "mean = [[0.1, 0.3], [0.2, 0]]\nsd = [[1, 1], [1, 1]]\ncontext_probs = [0.5, 0.5]",
            "",
            ["tied"],
        ),
        ("9", f"{PLAIN}\nsds = [1, 2]", "", ["'sds'", "did you mean 'sd'"]),
        ("9", f"{PLAIN}\nfamily = 'cauchy'", "", ["rewards.family", "'cauchy'", "'gaussian'"]),
        ("9", f"{PLAIN}\nfamily = 'gamma'", "", ["mean[1] is 0", "above 0"]),
        ("9", "family = 'bernoulli'\nmean = [1.2, 0.5]", "", ["mean[0] is 1.2", "below 1"]),
        ("9", "family = 'bernoulli'\nmean = [0.2, 0.5]\nsd = [1, 1]", "", ["sd is", "sqrt"]),
        ("9", "family = 'finite'\nsupport = [[3, 3, 3], [0, 1]]", "", ["support[0] is 0"]),
        ("9", "family = 'finite'\nsupport = [[0, 1], 2]", "", ["support is ragged"]),
        ("9", "family = 'finite'\nsupport = [0, 1]\nprobs = [[1], [1]]", "", ["do not match"]),
        ("1", PLAIN, "", ["budget is 1", "arms, 2"]),
        ("[9, 2.5]", PLAIN, "", ["budget[1] is 2.5", "integer"]),
        ("[]", PLAIN, "", ["budget", "1 to 100"]),
        ("1e13", PLAIN, "", ["budget", "1000000000000"]),
        ("9", PLAIN, "name = 'rs_aipw'", ["strategy.name", "'rs_aipw'", "'rs-aipw'"]),
        ("9", PLAIN, "name = 'rs-aipw-printed'", ["variance_clip is missing"]),
        ("9", PLAIN, "burn_in = 1", ["burn_in is 1", "2"]),
        ("9", PLAIN, "variance_clip = 0.5", ["variance_clip is 0.5", "1"]),
        ("9", PLAIN, "name = 'uniform'\nbatch_size = 5", ["batch_size is 5", "uniform"]),
        ("9", PLAIN, "name = 'fixed'\nweights = [0.5, 0.6]", ["weights is 1.1"]),
        ("9", PLAIN, "name = 'fixed'\nweights = [0.5, 0.25, 0.25]", ["weights has shape (3,)"]),
        ("9", PLAIN, "estimator = 'kernel'", ["estimator", "continuous"]),
    ],
)
def test_bad_input_gets_one_message(cli, tmp_path, budget, rewards, strategy, words):
    path = tmp_path / "design.toml"
    path.write_text(
        f"kind = 'best-arm'\nbudget = {budget}\n[rewards]\n{rewards}\n[strategy]\n{strategy}\n"
    )
    ran = cli("simulate", path)
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert [word for word in words if word not in ran.err] == []


def test_arrays_have_a_row_for_each_context():
    design = BestArmDesign(budget=1e3, rewards={"mean": np.array([0, 2, 1]), "sd": [1, 2, 3]})
    assert design.budget == (1000,)
    assert design.sds.tolist() == [[1, 2, 3]]
    assert design.context_probs.tolist() == [1]
    assert (design.best, design.gaps.tolist()) == (1, [2, 0, 1])
    assert BestArmDesign.model_validate(design.model_dump()) == design


def test_resampled_data_of_unequal_lengths():
    data = [[1, 2, 2, 7], [0, 3]]
    design = BestArmDesign(budget=9, rewards={"family": "finite", "support": data})
    assert design.means[0] == pytest.approx([np.mean(arm) for arm in data])
    assert design.sds[0] == pytest.approx([np.std(arm) for arm in data])


def test_a_continuous_context_is_interpolated():
    rewards = {"continuous": True, "mean": [[0, 1], [4, 1], [1, 1], [1, 1]], "sd": [[1, 1]] * 4}
    design = BestArmDesign(budget=9, rewards=rewards)
    assert design.arm_means == pytest.approx([(2 + 2.5 + 1) / 3, 1])

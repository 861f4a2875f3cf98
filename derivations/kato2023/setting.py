"""Where a claim sits in the paper, and the symbols of the allocations and lower bounds.

Arms are a and b, out of K. Context x, out of M, has probability p[x]. An arm has standard deviation
s and gets the share w of the draws. The variance of a pair of arms is E[s_a²/w_a + s_b²/w_b], which
the paper calls Ω when one of the two is the best arm.
"""

from typing import Any

from bai_verify import Use

Fields = dict[str, Any]

ARMS = {"a": "K", "b": "K"}
CELLS = {"x": "M", **ARMS}
TABLE = {"p[x]": "positive", "s[x, a]": "positive"}
ALL_PAIRS, BEST_PAIRS = "a == b or c[a] + c[b] <= R", "a == best or c[best] + c[a] <= R"
MULTIPLIERS = {"level": "real", "up[a]": "nonnegative", "down[a]": "nonnegative"}

# A history with likelihood ratio L, alternative over truth, and the two chances of an event Z > 0.
HISTORY = {"L": "positive", "Z": "real"}
CHANCES = {"error": "positive", "q": "positive"}
TESTED = ["E[L] == 1", "error == P[Z > 0]", "q == E[L*Ind(Z > 0)]", "error < 1", "q < 1"]
COIN_TOSS = {"L@0": 1, "L@1": 1, "Z@0": 0, "Z@1": 1, "P@1": "1/2", "error": "1/2", "q": "1/2"}

ALLOCATION_ONLY = (
    "The allocation problem alone. That its value bounds the error exponent is Theorem 3.5, which "
    "holds for Gaussian rewards and fails in general."
)


def about(label: str, role: str = "printed") -> Fields:
    """The fields that place a claim in the paper."""
    return {"paper": "kato2023", "label": label, "role": role}


def cost(weights: str, arm: str) -> str:
    """One arm's part of a pair's variance, averaged over the contexts."""
    return f"Sum(p[x]*s[x, {arm}]^2/{weights}[x, {arm}], x)"


def on_two_arms(first: str, second: str, u: str, v: str) -> Fields:
    """Neyman's bound, for these standard deviations and the shares u and v."""
    return Use("kato2023/two-arm-bound", s=first, t=second, u=u, v=v)

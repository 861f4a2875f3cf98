"""The optimum when only the pairs of one arm count, for every K and without contexts.

This is the problem that Theorem 3.5 poses. rest² is the sum of the other arms' variances. w is any
allocation, R bounds its pairs, and w_star is the derived one.
"""

from bai_verify import Claim

from .allocations import neyman_share, rival_share
from .setting import ARMS, about, on_two_arms

VARS = {"s[a]": "positive", "w[a]": "positive", "R": "positive", "rest": "positive", "best": "K"}
REST = "rest^2 == Sum(s[a]^2, a) - s[best]^2"
DERIVED = {
    "w_best": neyman_share("s[best]", "rest"),
    "w_rival[a]": rival_share("s[a]", "s[best]", "rest"),
    "w_star[a]": "If(a == best, w_best, w_rival[a])",
    "least": "(s[best] + rest)^2",
}
EXAMPLE = {"K": 3, "best": 0, "s": [5, 3, 4], "rest": 5, "w": ["1/2", "1/4", "1/4"], "R": 200}

Claim(
    id="kato2023/theorem-3.6-corrected",
    **about("Theorem 3.6", "corrected"),
    title="With the best arm known, the least worst-pair variance is (σ* + s)², where s² sums the "
    "other variances: the best arm gets σ*/(σ* + s), and the others share in proportion to σ²",
    scope="Every K, without contexts. kato2023/known-best-allocation has the contexts.",
    corrects=["kato2023/theorem-3.6-allocation", "kato2023/corollary-3.10-allocation"],
    indices=ARMS,
    vars=VARS,
    let=DERIVED,
    assume=[REST, "Sum(w[a], a) == 1", "a == best or s[best]^2/w[best] + s[a]^2/w[a] <= R"],
    example=EXAMPLE,
    using=[on_two_arms("s[best]", "rest", "w[best]", "1 - w[best]")],
    steps=[
        "s[a]^2 <= (R - s[best]^2/w[best])*w[a] + Ind(a == best)*(2*s[best]^2 - R*w[best])",
        "rest^2 <= (R - s[best]^2/w[best])*(1 - w[best])",
        "w[best] < 1",
        "s[best]^2/w[best] + rest^2/(1 - w[best]) <= R",
        "least <= R",
    ],
    goal="w_star[a] > 0 and Sum(w_star[a], a) == 1"
    " and (a == best or s[best]^2/w_star[best] + s[a]^2/w_star[a] == least) and least <= R",
)

Claim(
    id="kato2023/dominant-arm",
    **about("Theorem 3.6", "corrected"),
    title="If one variance is at least the sum of the others, the optimum over all pairs is the "
    "one that takes that arm as best",
    scope="Every K, without contexts. Here `best` is the arm with the largest variance.",
    corrects="kato2023/theorem-3.6-allocation-all-pairs",
    indices=ARMS,
    vars=VARS,
    let=DERIVED,
    assume=[
        REST,
        "s[best] >= rest",
        "Sum(w[a], a) == 1",
        "a == b or s[a]^2/w[a] + s[b]^2/w[b] <= R",
    ],
    example=EXAMPLE,
    using=["kato2023/theorem-3.6-corrected"],
    steps=["s[a]^2/w_star[a] == If(a == best, s[best], rest)*(s[best] + rest)"],
    goal="Sum(w_star[a], a) == 1"
    " and (a == b or s[a]^2/w_star[a] + s[b]^2/w_star[b] <= least) and least <= R",
)

Claim(
    id="kato2023/corollary-3.10-corrected",
    **about("Corollary 3.10", "corrected"),
    title="Without contexts, no allocation lifts every 1/(2Ω) above 1/(2(σ* + s)²), which is "
    "strictly below the printed 1/(2Σσ²)",
    scope="Every K. With kato2023/theorem-3.5-gaussian, the printed bound is therefore valid for "
    "Gaussian rewards, and never attained.",
    corrects=["kato2023/corollary-3.10-bound", "kato2023/corollary-3.10-allocation"],
    indices=ARMS,
    vars=VARS,
    assume=[REST, "Sum(w[a], a) == 1", "a == best or s[best]^2/w[best] + s[a]^2/w[a] <= R"],
    example=EXAMPLE,
    using=["kato2023/theorem-3.6-corrected"],
    goal="1/(2*R) <= 1/(2*(s[best] + rest)^2) < 1/(2*Sum(s[a]^2, a))",
)

"""Textbook results on which the lower bounds and their counterexamples rest."""

from bai_verify import Cited

Cited(
    id="kato2023/cramer",
    paper="kato2023",
    role="corrected",
    source="Cramér's theorem",
    title="A mean of n independent copies of Z is at most 0 with probability exp(-n·rate + o(n))",
    scope="At a tilt t, mgf stands for E[exp(-t·Z)] and slope for E[Z·exp(-t·Z)]. Every tilt "
    "bounds the rate from below, and one at which the slope vanishes gives it exactly.",
    vars={"rate": "real", "t": "nonnegative", "mgf": "positive", "slope": "real"},
    goal="rate >= -log(mgf) and (slope != 0 or rate == -log(mgf))",
)

Cited(
    id="kato2023/weak-law",
    paper="kato2023",
    role="corrected",
    source="Khinchin's weak law of large numbers",
    title="A mean of independent copies of an integrable variable tends in probability to its "
    "expectation",
)

Cited(
    id="kato2023/compactness-and-kkt",
    paper="kato2023",
    role="corrected",
    source="the extreme value theorem and the Karush-Kuhn-Tucker conditions",
    title="A quadratic form has a maximum where a sphere meets a box, and multipliers there",
    scope="v stands for a point that maximises vᵀGv subject to ‖v‖² = n and low ≤ v ≤ 1. The "
    "multipliers of those three constraints are level, down and up.",
    indices={"a": "K", "b": "K"},
    vars={
        "G[a, b]": "real",
        "low[a]": "nonnegative",
        "n": "positive",
        "v[a]": "nonnegative",
        "level": "real",
        "up[a]": "nonnegative",
        "down[a]": "nonnegative",
    },
    assume=["G[a, b] == G[b, a]", "low[a] <= 1", "Sum(low[a]^2, a) < n", "n <= K"],
    goal="low[a] <= v[a] <= 1 and Sum(v[a]^2, a) == n"
    " and Sum(G[a, b]*v[b], b) == level*v[a] + up[a] - down[a]"
    " and up[a]*(1 - v[a]) == 0 and down[a]*(v[a] - low[a]) == 0",
)

"""Theorem C.6 and Corollary C.7: Hoeffding's inequality for variables in [a, b]."""

from bai_verify import Claim, Use

from .setting import INDEPENDENT, LEVEL, Fields, about, ref

BOUNDED: Fields = {**INDEPENDENT, "reading": "If the means differ, E[X] is their average."}
RANGE = {"a": "real", "b": "real", "m[i]": "real"}
HYPOTHESES = ["a < b", "a <= X[i] <= b", "E[X[i]] == m[i]"]
EXCESS = "Sum(X[i] - m[i], i)/n"

Claim(
    **about("theorem-c.6", "Theorem C.6"),
    **BOUNDED,
    title="A bounded mean is ε or more too high with probability at most exp(−2nε²/(b − a)²)",
    vars={**RANGE, "eps": "nonnegative"},
    let={"lam": "4*eps/(b - a)^2", "excess": EXCESS},
    assume=HYPOTHESES,
    using=[
        Use(ref("hoeffding-lemma"), {"t[i]": "lam"}),
        Use(ref("chernoff"), {"X[i]": "X[i] - m[i]", "k[i]": "lam^2*(b - a)^2/8"}, t="n*eps"),
    ],
    steps=["Ind(excess >= eps) <= Ind(Sum(X[i] - m[i], i) >= n*eps)"],
    goal="P[excess >= eps] <= exp(-2*n*eps^2/(b - a)^2)",
)

Claim(
    **about("corollary-c.7", "Corollary C.7"),
    **BOUNDED,
    title="A bounded mean is at most (b − a)√(ln(1/δ)/2n) too low with probability 1 − δ",
    vars={**RANGE, **LEVEL},
    let={"eps": "(b - a)*sqrt(log(1/delta)/(2*n))", "excess": EXCESS},
    assume=["delta < 1", *HYPOTHESES],
    using=[Use(ref("theorem-c.6"), {"X[i]": "-X[i]", "m[i]": "-m[i]"}, a="-b", b="-a")],
    steps=["Ind(-excess > eps) <= Ind(-excess >= eps)"],
    goal="P[-excess > eps] <= delta",
)

"""Lemma B.8, equation (16) and footnote 3: the influence function of a gap, and its variance.

In context x, the best arm's reward Y1[x] and a rival's Y2[x] have any law, and are drawn with the
chances k1[x] and k2[x]. Otherwise a third arm is drawn. A function of what is observed is given by
its three values: after a draw of the best arm, of the rival, and of any other.
"""

from bai_verify import Claim

from .setting import Fields, about

Observed = tuple[str, str, str]

PSI: Observed = ("r1[x]/k1[x] + effect[x]", "-r2[x]/k2[x] + effect[x]", "effect[x]")
ONE: Observed = ("1", "1", "1")
DESIGN = dict.fromkeys(["p[x]", "k1[x]", "k2[x]"], "positive")
REWARDS = {"Y1[x]": "real", "Y2[x]": "real"}
VALID = ["Sum(p[x], x) == 1", "k1[x] + k2[x] <= 1"]
TERMS = {
    "r1[x]": "Y1[x] - E[Y1[x]]",
    "r2[x]": "Y2[x] - E[Y2[x]]",
    "gap": "Sum(p[x]*(E[Y1[x]] - E[Y2[x]]), x)",
    "effect[x]": "E[Y1[x]] - E[Y2[x]] - gap",
    "omega": "Sum(p[x]*(Var[Y1[x]]/k1[x] + Var[Y2[x]]/k2[x]), x)",
    "spread": "Sum(p[x]*effect[x]^2, x)",
}


def _mean(first: Observed, second: Observed = ONE) -> str:
    """The expectation of a product, over the context, the arm drawn and its reward."""
    chances = ("k1[x]", "k2[x]", "(1 - k1[x] - k2[x])")
    parts = (f"{k}*E[({f})*({g})]" for k, f, g in zip(chances, first, second, strict=True))
    return f"Sum(p[x]*({' + '.join(parts)}), x)"


Claim(
    id="kato2023/lemma-b.8",
    **about("Lemma B.8"),
    title="The centred AIPW score ψ is efficient: it is itself a score, and its product with any "
    "score has the mean by which that score moves the gap",
    reading="The arm drawn ranges over all arms, and the model is unrestricted.",
    misprint=True,
    scope="Any finite law of the context. g1, g2 and h, once centred, are any scores for the two "
    "rewards and the context. With known variances it is not efficient: see kato2023/theorem-3.5.",
    indices={"x": "M"},
    vars={**DESIGN, "h[x]": "real"},
    random={**REWARDS, "g1[x]": "real", "g2[x]": "real"},
    let={
        **TERMS,
        "s1[x]": "g1[x] - E[g1[x]]",
        "s2[x]": "g2[x] - E[g2[x]]",
        "z[x]": "h[x] - Sum(p[x]*h[x], x)",
        "slope": "Sum(p[x]*(E[Y1[x]*(s1[x] + z[x])] - E[Y2[x]*(s2[x] + z[x])]), x)",
    },
    assume=VALID,
    goal="E[r1[x]] == 0 and E[r2[x]] == 0 and Sum(p[x]*effect[x], x) == 0"
    f" and {_mean(PSI, ('s1[x] + z[x]', 's2[x] + z[x]', 'z[x]'))} == slope",
)

MODEL: Fields = {"indices": {"x": "M"}, "random": REWARDS}

Claim(
    id="kato2023/efficiency-bound",
    **about("Section 3.1"),
    title="Footnote 3: the influence function's variance is Ω plus the variance of the "
    "conditional gap, and so at least Ω",
    reading="The same two arms appear in all three terms.",
    misprint=True,
    scope="Any finite law of the context. Lemmas B.7 and B.8 make this the efficiency bound.",
    depends=["kato2023/lemma-b.7", "kato2023/lemma-b.8"],
    **MODEL,
    vars=DESIGN,
    let={**TERMS, "second_moment": _mean(PSI, PSI)},
    assume=VALID,
    steps=["spread >= 0"],
    goal="second_moment == omega + spread and second_moment >= omega",
)


def _efficient(score: Observed) -> Observed:
    first, second, third = (f"({part})/V" for part in score)
    return first, second, third


EFFICIENT: Fields = {
    **MODEL,
    **about("Lemma B.8", "step"),
    "misprint": True,
    "vars": {**DESIGN, "V": "positive"},
    "let": TERMS,
    "assume": [*VALID, "V == omega + spread"],
}
SCORE = _efficient(PSI)
COINS = {
    "M": 1,
    "p": [1],
    "k1": ["1/2"],
    "k2": ["1/2"],
    "V": 4,
    "P@1": "1/2",
    "Y1[0]@0": 0,
    "Y1[0]@1": 2,
    "Y2[0]@0": -1,
    "Y2[0]@1": 1,
}

Claim(
    id="kato2023/efficient-score",
    title="Equation (16): the efficient score has mean 0, moves the gap at slope 1, and has "
    "second moment 1/V",
    reading="The first indicator in (16) is the best arm's, the rival's score has a minus sign, "
    "and the second moment is 1/V where the text has V.",
    example=COINS,
    using=["kato2023/efficiency-bound"],
    goal=f"{_mean(SCORE)} == 0 and {_mean(PSI, SCORE)} == 1 and {_mean(SCORE, SCORE)} == 1/V",
    **EFFICIENT,
)

UNSIGNED = _efficient((PSI[0], "r2[x]/k2[x] + effect[x]", PSI[2]))
MISPLACED: Observed = (PSI[2], "r2[x]/k1[x] - r2[x]/k2[x] + effect[x]", PSI[2])
for name, title, goal in [
    (
        "indicator",
        "With the rival's indicator on both terms of (16), its product with the score has mean 1",
        f"{_mean(MISPLACED, SCORE)} == 1",
    ),
    (
        "sign",
        "With no minus sign on the rival's score, the gap still moves at slope 1",
        f"{_mean(PSI, UNSIGNED)} == 1",
    ),
    ("moment", "The efficient score's second moment is V", f"{_mean(SCORE, SCORE)} == V"),
]:
    Claim(
        id=f"kato2023/efficient-score-literal-{name}",
        title=title,
        reading="As printed. kato2023/efficient-score mends it.",
        goal=goal,
        witness=COINS,
        expect="refuted",
        **EFFICIENT,
    )

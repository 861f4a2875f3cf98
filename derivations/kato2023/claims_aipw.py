"""The AIPW score is unbiased and has variance Ṽ, which no other guess at the means improves on.

mu1 and mu2 are the mean rewards given the context, and gap is the difference of the overall means.
"""

from bai_verify import Claim

from .rounds import DRAW, GUESSES, WEIGHTS, score
from .setting import about

REWARDS = {"Y1": "real", "Y2": "real"}
AT_A_CONTEXT = "At any one context and history, for any number of arms and any law of the rewards."

Claim(
    id="kato2023/aipw-unbiased",
    **about("Section 4.3"),
    title="Given the past, the AIPW score is unbiased whatever the weights and the guessed means",
    scope=f"{AT_A_CONTEXT} The forced first K rounds are not covered.",
    vars=WEIGHTS | GUESSES,
    random=REWARDS,
    laws=DRAW,
    assume=["w1 + w2 <= 1"],
    goal=f"E[{score()}] == E[Y1] - E[Y2]",
)

Claim(
    id="kato2023/aipw-second-moment",
    **about("Lemma H.2", "corrected"),
    corrects=["kato2023/lemma-h.2-algebra", "kato2023/lemma-h.2-algebra-sign"],
    title="The second moment of the AIPW score, with errors d1 and d2 in the guessed means",
    scope=AT_A_CONTEXT,
    vars=WEIGHTS | GUESSES | {"gap": "real"},
    random=REWARDS,
    laws=DRAW,
    let={"d1": "E[Y1] - m1", "d2": "E[Y2] - m2"},
    assume=["w1 + w2 <= 1"],
    goal=f"E[({score()} - gap)^2] == (Var[Y1] + d1^2)/w1 + (Var[Y2] + d2^2)/w2"
    " - (d1 - d2)^2 + (E[Y1] - E[Y2] - gap)^2",
)

Claim(
    id="kato2023/aipw-variance",
    **about("Section 5.1"),
    title="With the true conditional means, the AIPW score has variance Ṽ",
    scope="Any law of contexts and rewards, and any weights. The assumptions on e1 and e2 are what "
    "it means for them to have mean 0 and variances v1 and v2 given the context.",
    random=WEIGHTS | dict.fromkeys(["mu1", "mu2", "e1", "e2", "v1", "v2"], "real"),
    laws=DRAW,
    let={
        "Y1": "mu1 + e1",
        "Y2": "mu2 + e2",
        "gap": "E[mu1 - mu2]",
        "V": "E[v1/w1 + v2/w2 + (mu1 - mu2 - gap)^2]",
    },
    assume=[
        "w1 + w2 <= 1",
        "E[e1] == 0 and E[e1*(mu1 - mu2)] == 0 and E[e1^2/w1] == E[v1/w1]",
        "E[e2] == 0 and E[e2*(mu1 - mu2)] == 0 and E[e2^2/w2] == E[v2/w2]",
    ],
    goal=f"E[({score('mu1', 'mu2')} - gap)^2] == V",
)

Claim(
    id="kato2023/aipw-beats-ipw",
    **about("Section 4.3"),
    title="Inverse weighting, or any other guess at the means, has at least the variance of AIPW",
    scope=f"{AT_A_CONTEXT} Plain inverse weighting is m1 = m2 = 0. Estimators that are not of this "
    "form are not covered.",
    vars=WEIGHTS | GUESSES | {"gap": "real", "mu1": "real", "mu2": "real"},
    random=REWARDS,
    laws=DRAW,
    let={
        "guessed": f"E[({score()} - gap)^2]",
        "exact": f"E[({score('mu1', 'mu2')} - gap)^2]",
        "d1": "mu1 - m1",
        "d2": "mu2 - m2",
    },
    assume=["w1 + w2 <= 1", "E[Y1] == mu1", "E[Y2] == mu2"],
    steps=[
        "guessed - exact == d1^2/w1 + d2^2/w2 - (d1 - d2)^2",
        "d1^2/w1 + d2^2/w2 >= (d1 - d2)^2",
    ],
    goal="guessed >= exact",
)

Claim(
    id="kato2023/martingale-forced-rounds",
    **about("Appendix F", "step"),
    title="The centred score has mean 0 in every round, the forced ones included",
    scope="The first round with two arms, where the best arm is drawn for certain but weighted "
    "by 1/2. Later rounds are centred: see kato2023/aipw-unbiased.",
    vars={"mu1": "real", "mu2": "real"},
    laws={"A": {"1": "1"}, "Y1": "Normal(mu1, 1)", "Y2": "Normal(mu2, 1)"},
    let={"w1": "1/2", "w2": "1/2"},
    assume=["mu1 > mu2"],
    goal=f"E[{score('0', '0')} - (mu1 - mu2)] == 0",
    witness={"mu1": 1, "mu2": 0},
    expect="refuted",
)

Claim(
    id="kato2023/martingale-forced-block",
    **about("Appendix F", "corrected"),
    corrects="kato2023/martingale-forced-rounds",
    title="The K forced rounds are centred when taken together",
    indices={"t": "K"},
    vars={"best": "K", "rival": "K"},
    random={"Y[t]": "real"},
    let={"w": "1/K", "gap": "E[Y[best]] - E[Y[rival]]"},
    goal="Sum(E[Ind(t == best)*Y[t]/w - Ind(t == rival)*Y[t]/w] - gap, t) == 0",
)

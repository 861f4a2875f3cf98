"""Appendix E: the steps by which the paper solves its allocation problem.

lam[a, b] is the multiplier of the ordered pair (a, b), and gamma that of Σw = 1.
"""

from bai_verify import Claim, differentiate

from .allocations import PROPORTIONAL_SHARE, neyman_share, put
from .setting import ALL_PAIRS, ARMS, CELLS, TABLE, about, cost

Claim(
    id="kato2023/appendix-e-objective",
    **about("Theorem 3.6", "step"),
    title="Appendix E: maximising the least 1/(2Ω) is minimising the largest Ω",
    reading="The second problem is a min over w of a max over the arms, where the text has min. "
    "The appendix proves Theorem 3.6, though its heading says 3.5.",
    misprint=True,
    indices=ARMS,
    vars={"omega[a]": "positive", "worst": "K"},
    assume=["omega[a] <= omega[worst]"],
    goal="1/(2*omega[worst]) <= 1/(2*omega[a])",
)

Claim(
    id="kato2023/appendix-e-pointwise",
    **about("Theorem 3.6", "step"),
    title="Appendix E: it is enough to minimise the worst pair in each context separately",
    scope="Contexts in which no variance exceeds the sum of the others, so that z is optimal in "
    "each. For two arms the step is valid: see kato2023/neyman-contexts.",
    depends="kato2023/variance-proportional",
    indices=CELLS,
    vars={**TABLE, "w[x, a]": "positive", "R": "positive"},
    let={
        "z[x, a]": put(PROPORTIONAL_SHARE, s="s[x, a]", total="Sum(s[x, b]^2, b)"),
        "c[a]": cost("w", "a"),
        "pointwise[a]": cost("z", "a"),
    },
    assume=[
        "2*s[x, a]^2 <= Sum(s[x, b]^2, b)",
        "Sum(p[x], x) == 1",
        "Sum(w[x, a], a) == 1",
        ALL_PAIRS,
    ],
    goal="a == b or pointwise[a] + pointwise[b] <= R",
    witness={
        "K": 3,
        "M": 3,
        "p": ["1/3"] * 3,
        "R": "200/3",
        "s": [[4 if a == x else 3 for a in range(3)] for x in range(3)],
        "w": [["2/5" if a == x else "3/10" for a in range(3)] for x in range(3)],
    },
    expect="refuted",
)

# The Lagrangian is a sum of one such part for each arm, and of R·(1 - Σ lam) + gamma.
PART = "u*s^2/w - gamma*w"
SLOPE = differentiate(PART, "w", vars=dict.fromkeys(["u", "s", "w", "gamma"], "real"))
AT_ARM = {"u": "u[a]", "s": "s[a]", "w": "w[a]"}
KKT = {"s[a]": "positive", "w[a]": "positive", "lam[a, b]": "nonnegative", "gamma": "real"}
SHARED = {"u[a]": "Sum(lam[a, b] + lam[b, a], b)"}

Claim(
    id="kato2023/appendix-e-stationarity",
    **about("Theorem 3.6", "step"),
    title="Equations (20) and (21) set the Lagrangian's slopes in R and in each share to 0",
    reading="(21) is −Σ_b (λ_ab + λ_ba)·σ_a²/w_a² = γ.",
    misprint=True,
    indices=ARMS,
    vars={**KKT, "R": "real"},
    let={
        **SHARED,
        "lagrangian": "R + Sum(lam[a, b]*(s[a]^2/w[a] + s[b]^2/w[b] - R), a, b)"
        " - gamma*(Sum(w[a], a) - 1)",
        "part[a]": put(PART, **AT_ARM),
        "slope[a]": put(SLOPE, **AT_ARM),
    },
    assume=["lam[a, a] == 0"],
    goal="lagrangian == R*(1 - Sum(lam[a, b], a, b)) + gamma + Sum(part[a], a)"
    " and slope[a] == -u[a]*s[a]^2/w[a]^2 - gamma",
)

Claim(
    id="kato2023/appendix-e-stationarity-literal",
    **about("Theorem 3.6", "step"),
    title="Equation (21): at a stationary point, −2·Σ_b λ_ab·σ_b²/w_b² = γ",
    reading="(21) as printed. kato2023/appendix-e-stationarity mends its indices.",
    misprint=True,
    indices=ARMS,
    vars=KKT,
    let=SHARED,
    assume=[
        "lam[a, a] == 0",
        "lam[a, b] == lam[b, a]",
        "Sum(lam[a, b], a, b) == 1",
        "Sum(w[a], a) == 1",
        f"{put(SLOPE, **AT_ARM)} == 0",
    ],
    goal="-2*Sum(lam[a, b]*s[b]^2/w[b]^2, b) == gamma",
    witness={
        "K": 3,
        "s": [4, 3, 3],
        "w": ["8/17", "9/34", "9/34"],
        "gamma": -68,
        "lam": [[0, "4/17", "4/17"], ["4/17", 0, "1/34"], ["4/17", "1/34", 0]],
    },
    expect="refuted",
)

Claim(
    id="kato2023/appendix-e-active-set",
    **about("Theorem 3.6", "step"),
    title="Appendix E: at the optimum, the constraint of every pair binds",
    scope="w is optimal, because it meets the lower bound (σ + rest)² that one arm's pairs set.",
    depends="kato2023/theorem-3.6-corrected",
    indices=ARMS,
    vars={"s[a]": "positive", "w[a]": "positive", "rest": "positive", "top": "K"},
    let={"c[a]": "s[a]^2/w[a]", "R": "(s[top] + rest)^2"},
    assume=["rest^2 == Sum(s[a]^2, a) - s[top]^2", "Sum(w[a], a) == 1", ALL_PAIRS],
    goal="a == b or c[a] + c[b] == R",
    witness={"K": 3, "top": 0, "s": [3, "sqrt(2)", "sqrt(2)"], "rest": 2, "w": [0.6, 0.2, 0.2]},
    expect="refuted",
)

Claim(
    id="kato2023/appendix-e-last-step",
    **about("Theorem 3.6", "step"),
    title="Appendix E: for two arms, the last program, which makes σ²/w equal across arms, "
    "yields Neyman's shares",
    scope="Without that constraint it does: see kato2023/neyman.",
    vars=dict.fromkeys(["s", "t", "u", "v"], "positive"),
    assume=["u + v == 1", "s^2/u == t^2/v"],
    goal=f"u == {neyman_share('s', 't')}",
    witness={"s": 1, "t": 2, "u": "1/5", "v": "4/5"},
    expect="refuted",
)

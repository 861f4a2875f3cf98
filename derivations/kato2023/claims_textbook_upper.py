"""Textbook results that the checks of the upper bound take as given."""

from bai_verify import Cited

Cited(
    id="kato2023/gaussian-sums",
    paper="kato2023",
    label="Theorem 5.3",
    role="corrected",
    source="the stability of the normal law",
    title="Sums of independent Gaussians are Gaussian, and their means and variances add",
)

Cited(
    id="kato2023/iterated-logarithm",
    paper="kato2023",
    label="Theorem 5.3",
    role="corrected",
    source="the Hartman–Wintner law of the iterated logarithm",
    title="A mean of n i.i.d. draws of finite variance errs by O(√(log log n/n)) almost surely",
)

Cited(
    id="kato2023/bounded-convergence",
    paper="kato2023",
    label="Lemma H.3",
    role="corrected",
    source="the dominated convergence theorem",
    title="If bounded variables tend to 0 almost surely, so do their expectations",
)

Cited(
    id="kato2023/cesaro-means",
    paper="kato2023",
    label="Lemma 5.9",
    role="corrected",
    source="Cesàro's theorem on averages",
    title="The running averages of a sequence that tends to 0 also tend to 0",
)

Cited(
    id="kato2023/exponential-tail-moment",
    paper="kato2023",
    label="Lemma 5.8",
    role="corrected",
    source="the tail-integral formula for an expectation",
    title="If P[|Y| > u] ≤ 2 exp(−u/U) for all u, then E exp(|Y|/(2U)) ≤ 3",
)

Cited(
    id="kato2023/stirling-lower",
    paper="kato2023",
    label="Lemma I.1",
    role="corrected",
    source="Stirling's lower bound",
    title="k!, written factorial, is at least (k/e)^k",
    vars={"k": "positive_integer", "factorial": "positive"},
    goal="log(factorial) >= k*log(k) - k",
)

Cited(
    id="kato2023/integral-calculus",
    paper="kato2023",
    label="Theorem 5.6",
    role="corrected",
    source="the fundamental theorem of calculus and Tonelli's theorem",
    title="An integral is the change in an antiderivative; nonnegative integrals can be swapped",
)

Cited(
    id="kato2023/exponential-supermartingale",
    paper="kato2023",
    label="Theorem 5.3",
    role="corrected",
    source="the tower property of conditional expectation",
    title="A product of positive factors, each of conditional mean at most 1, has mean at most 1",
)

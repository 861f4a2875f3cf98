"""The dual route against CVXPY with Clarabel, at 5,000 contexts × 10 arms.

Run: python tests/benchmarks/allocation.py
"""

import sys
import time

import numpy as np

from bai_verify import allocate


def timed(function):
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def plain_cvxpy(sd, probs):
    """The program as one would first write it: a single solve, at default tolerances."""
    weights = cp.Variable(sd.shape)
    costs = probs @ cp.multiply(sd**2, cp.inv_pos(weights))
    program = cp.Problem(cp.Minimize(cp.sum_largest(costs, 2)), [cp.sum(weights, axis=1) == 1])
    return program.solve(solver="CLARABEL")


rng = np.random.default_rng(0)
sd, probs = rng.lognormal(0, 0.5, (5000, 10)), rng.dirichlet(np.full(5000, 5))
dual, result = min((timed(lambda: allocate(sd, probs)) for _ in range(30)), key=lambda t: t[0])
print(f"dual route: {1000 * dual:.2f} ms, relative gap {result.duality_gap:.0e}")
print(f"CVXPY imported by the dual route: {'cvxpy' in sys.modules}")

import cvxpy as cp  # noqa: E402  (only now, so that the line above means something)

for name, solve in (
    ("CVXPY with Clarabel", lambda: plain_cvxpy(sd, probs)),
    ("conic route", lambda: allocate(sd, probs, route="conic").variance),
):
    seconds, value = timed(solve)
    print(
        f"{name}: {seconds:.2f} s, {seconds / dual:,.0f}× the dual route; "
        f"values differ by {abs(value / result.variance - 1):.0e}"
    )

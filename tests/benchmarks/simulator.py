"""The best-arm simulator on one core: against NumPy, against its random numbers, and at scale.

python tests/benchmarks/simulator.py
"""

import time
import tracemalloc

import numpy as np
from numpy_rs_aipw import rounds_per_cpu_second

from bai_verify import simulate

BUDGET, RUNS = 2000, 20_000
ARMS = {"mean": [0.1, 0, 0], "sd": [1, 1.5, 2]}
CONTEXTS = {
    "context_probs": [0.5, 0.5],
    "mean": [[0.1, 0, 0], [0.1, 0, 0]],
    "sd": [[1, 1.5, 2], [1, 2, 1.5]],
}
CASES = {
    "the baseline's design": (ARMS, {"name": "rs-aipw-printed", "variance_clip": 10}),
    "default strategy": (ARMS, {}),
    "minimax target": (ARMS, {"target": "minimax"}),
    "batches of 200": (ARMS, {"batch_size": 200}),
    "two contexts": (CONTEXTS, {}),
    "Bernoulli": ({"family": "bernoulli", "mean": [0.5, 0.48, 0.4]}, {}),
    "Laplace": (ARMS | {"family": "laplace"}, {}),
    "gamma": (ARMS | {"family": "gamma", "mean": [3.1, 3, 3]}, {}),
}


def seconds(rewards, strategy, budget=BUDGET, runs=RUNS):
    design = {"budget": budget, "rewards": rewards, "strategy": strategy}
    start = time.process_time()
    simulate(design, runs=runs, method="plain", workers=1)
    return time.process_time() - start


def draws_per_second():
    """One uniform and one normal number a round, from NumPy, into buffers that stay in cache."""
    rng, buffer = np.random.default_rng(0), np.zeros(4000)
    start = time.process_time()
    for _ in range(2000):
        rng.random(out=buffer)
        rng.standard_normal(out=buffer)
    return 2000 * len(buffer) / (time.process_time() - start)


def peak_megabytes(**size):
    tracemalloc.start()
    seconds(ARMS, {}, **size)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    seconds(ARMS, {}, runs=1)  # compile, or load from the cache
    baseline = max(rounds_per_cpu_second() for _ in range(2))
    floor = max(draws_per_second() for _ in range(2))
    print(f"{'':24}{'rounds per CPU s':>18}{'× baseline':>12}{'× draws':>10}")
    rates = {"NumPy baseline": baseline, "NumPy's draws alone": floor}
    for name, case in CASES.items():
        rates[name] = BUDGET * RUNS / min(seconds(*case) for _ in range(2))
    for name, rate in rates.items():
        print(f"{name:24}{rate:18.3g}{rate / baseline:12.1f}{rate / floor:10.2f}")

    print(f"\n{'budget':>8}{'runs':>10}{'time':>8}{'peak MB':>10}")
    usual = seconds(ARMS, {})
    for budget, runs in ((BUDGET, RUNS), (10 * BUDGET, RUNS), (BUDGET, 10 * RUNS)):
        ratio = seconds(ARMS, {}, budget, runs) / usual
        print(f"{budget:8,}{runs:10,}{ratio:7.1f}×{peak_megabytes(budget=budget, runs=runs):10.1f}")


if __name__ == "__main__":
    main()

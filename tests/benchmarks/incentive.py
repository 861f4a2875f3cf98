"""The incentive simulator against its round-by-round reference, on one core.

python tests/benchmarks/incentive.py
"""

import time
from pathlib import Path

import numpy as np

from bai_verify.designs import load_design
from bai_verify.instrument import behaviour, play_paths, simulate_incentive

EXAMPLE = Path(__file__).resolve().parents[2] / "docs" / "examples" / "incentive_too_eager.toml"
RUNS = 10_000


def cpu_seconds(task, *args, **options):
    start = time.process_time()
    task(*args, **options)
    return time.process_time() - start


def main():
    changes = {"algorithm.rho": 6, "algorithm.l1": 397_198, "world.effect": 0.003}
    design = load_design(EXAMPLE).changed(changes)
    print(f"{RUNS:,} runs, CPU seconds")
    seconds = {}
    for name, change in {
        "horizon 2e7, certified agents": {},
        "horizon 2e7, exact agents": {"world.agents": "exact"},
        "horizon 2e11, certified agents": {"horizon": 2 * 10**11},
    }.items():
        seconds[name] = cpu_seconds(
            simulate_incentive, design.changed(change), runs=RUNS, workers=1
        )
        print(f"  {name:32}{seconds[name]:8.2f}")
    slow = cpu_seconds(play_paths, design, behaviour(design), 1, np.random.default_rng(0))
    ratio = slow * RUNS / seconds["horizon 2e7, certified agents"]
    print(f"one run with every round drawn: {slow:.2f} s, or {ratio:,.0f} times as long per run")


if __name__ == "__main__":
    main()

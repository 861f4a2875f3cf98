"""How long both papers take, on every core and on one.

python tests/benchmarks/check.py
"""

import time

from bai_verify import Measured, Property, Tail, check


def main():
    seconds = {}
    for name, workers in (("every core", None), ("one worker", 1)):
        start = time.perf_counter()
        outcomes = check(workers=workers)
        seconds[name] = time.perf_counter() - start
        surprises = sum(outcome.status != "ok" for outcome in outcomes)
        print(f"{name}: {seconds[name]:.0f} s, {len(outcomes)} claims, {surprises} not as expected")
    print(f"every core is {seconds['one worker'] / seconds['every core']:.1f} times as fast")
    numeric = sum(o.seconds for o in outcomes if isinstance(o.claim, Measured | Property | Tail))
    print(f"simulations take {numeric / sum(o.seconds for o in outcomes):.0%} of the checking time")


if __name__ == "__main__":
    main()

"""The order in which the tactics are tried."""

from collections.abc import Iterator

from bai_verify.prover.budget import Budget, TooLarge
from bai_verify.prover.goals import Goal, Plan
from bai_verify.prover.smt import MAX_DEGREE, Encoding, ask
from bai_verify.prover.tree import negate


def plans(goal: Goal, budget: Budget) -> Iterator[Plan | float]:
    for share in (0.02, 0.2):
        for encoding in (
            Encoding("linear", 0),
            Encoding("linear", logs=True),
            Encoding("nlsat", degree=MAX_DEGREE),
            Encoding("mixed"),
            Encoding("nlsat", 2),
        ):
            if ask(
                goal.region, negate(goal.claim), encoding, seconds=budget.share(share).seconds
            ).impossible:
                yield Plan("Z3")
            yield 0.0

import pytest

from bai_verify.prover.parse import parse_condition
from bai_verify.prover.problem import Domain, Problem


@pytest.fixture(scope="session")
def problem():
    """`problem("x > 0", "x > 1", x="real")` is a goal, its assumptions and its variables."""

    def build(goal, *assume, **domains):
        scope = {name: Domain(kind) for name, kind in domains.items()}
        conditions = tuple(parse_condition(text, scope) for text in assume)
        return Problem(scope, conditions, parse_condition(goal, scope))

    return build

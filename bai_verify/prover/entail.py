"""Whether assumptions imply a goal, with no question of whether they can hold."""

from contextlib import suppress

from bai_verify.prover.budget import Budget, OutOfTime
from bai_verify.prover.definedness import obligations
from bai_verify.prover.goals import Goal
from bai_verify.prover.problem import Problem
from bai_verify.prover.region import assumed, names_in
from bai_verify.prover.search import Search
from bai_verify.prover.tactics import plans


def entails(problem: Problem, *, seconds: float) -> str | None:
    """How it was shown that the goal is defined and true wherever all the assumptions are.

    None if that was not shown. Assumptions that cannot all hold imply anything.
    """
    budget = Budget(seconds)
    with suppress(OutOfTime), budget.enforced():
        return described(proof_search(problem, budget).run(budget))
    return None


def proof_search(problem: Problem, budget: Budget) -> Search:
    region = assumed(problem)
    # Most small obligations are plain from the conditions on their own variables alone.
    names = names_in(problem.goal)
    local = region.with_only(part for part in region.conditions if names_in(part) <= names)
    goals = [Goal(region, part) for part in obligations(problem.goal) if not local.shows(part)]
    return Search(goals, plans, budget)


def described(methods: tuple[str, ...] | None) -> str | None:
    return None if methods is None else ", ".join(methods) or "normal form and signs"

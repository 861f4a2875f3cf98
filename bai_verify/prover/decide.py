"""From a problem to its verdict."""

from collections.abc import Sequence
from contextlib import suppress

from bai_verify.prover.budget import Budget, OutOfTime
from bai_verify.prover.confirm import check_point, outcome
from bai_verify.prover.definedness import guards, not_false
from bai_verify.prover.entail import described, entails, proof_search
from bai_verify.prover.notation import to_text
from bai_verify.prover.problem import Decision, Problem, Verdict
from bai_verify.prover.region import assumed, forget_regions, without_not
from bai_verify.prover.tree import FALSE, Node, all_of, conjuncts
from bai_verify.prover.witness import Hunt, find_feasible, find_hole


def decide(
    problem: Problem, *, seconds: float, search: bool = True, facts: Sequence[Node] = ()
) -> Decision:
    """Proved, refuted, ill-posed or unknown.

    Args:
        problem: The statement.
        seconds: The time allowed.
        search: Whether to look for a witness.
        facts: Conditions already proved from the assumptions. They serve only the proof.
    """
    budget = Budget(seconds)
    forget_regions()
    with suppress(OutOfTime), budget.enforced():
        if not problem.vars and (decision := _evaluated(problem, search=search)):
            return decision
        hunt = Hunt(problem, budget) if search else None
        return _examined(problem, facts, hunt, budget) or _argued(problem, facts, hunt, budget)
    return _unknown("the statement was still being examined", budget)


def examine(problem: Problem, *, seconds: float) -> Decision | None:
    """None if the problem is well posed and feasible, and no witness was found; else why not."""
    budget = Budget(seconds)
    hunt = Hunt(problem, budget)
    with suppress(OutOfTime), budget.enforced():
        return _examined(problem, (), hunt, budget) or _dug(hunt, budget, 0.5)
    return _unknown("the statement was still being examined", budget)


def _argued(problem: Problem, facts: Sequence[Node], hunt: Hunt | None, budget: Budget) -> Decision:
    """A short try at a proof, a thorough hunt for a witness, and the rest of the proof."""
    proof = proof_search(problem.given(*facts), budget)
    method = described(proof.run(budget.share(0.25, at_most=1.5)))
    if not method and (decision := _dug(hunt, budget, 0.9 if proof.exhausted else 0.2)):
        return decision
    if method := method or described(proof.run(budget)):
        return Decision(Verdict.PROVED, method)
    tried = "signs, Z3, case splits, derivatives and interval bounds gave no proof"
    return _unknown(f"{tried}, and no witness was found" if hunt else tried, budget)


def _dug(hunt: Hunt | None, budget: Budget, share: float) -> Decision | None:
    if hunt:
        hunt.budget = budget.share(share)
        with suppress(OutOfTime):
            return hunt.dig()
    return None


def _evaluated(problem: Problem, *, search: bool) -> Decision | None:
    """The verdict on a statement with no variables, if evaluating it gives one."""
    if all(outcome(part) is True for part in (*problem.assume, problem.goal)):
        return Decision(Verdict.PROVED, "exact or ball arithmetic")
    decision = check_point(problem, {})
    return decision if search and decision.verdict is not Verdict.UNKNOWN else None


def _examined(
    problem: Problem, facts: Sequence[Node], hunt: Hunt | None, budget: Budget
) -> Decision | None:
    if hunt:
        hunt.budget = budget.share(0.3)
        with suppress(OutOfTime):
            if decision := hunt.glance():
                return decision
    if doubt := _doubtful_assumption(problem, budget):
        decision = (find_hole(problem, budget) if hunt else None) or _dug(hunt, budget, 0.5)
        return decision or _unknown(f"{to_text(doubt)} was not shown to be defined", budget)
    if _infeasible(problem, budget):
        if method := entails(problem.asking(FALSE), seconds=budget.share(0.5).seconds):
            return Decision(Verdict.ILL_POSED, f"the assumptions cannot all hold ({method})")
        if find_feasible(problem, seconds=budget.left) is None:
            return _unknown("no point was found that meets every assumption", budget)
    defined = problem.given(*facts).asking(all_of(guards(problem.goal)))
    if not entails(defined, seconds=budget.share(0.5).seconds):
        decision = _dug(hunt, budget, 0.5)
        return decision or _unknown("the goal was not shown to be defined everywhere", budget)
    return None


def _infeasible(problem: Problem, budget: Budget) -> bool:
    """Whether a first, short search finds no point that meets the assumptions."""
    if assumed(problem).algebra.is_empty:
        return True
    return find_feasible(problem, seconds=budget.share(0.1, at_most=0.3).seconds) is None


def _doubtful_assumption(problem: Problem, budget: Budget) -> Node | None:
    """An assumption that may be undefined at a point where none is false."""
    parts = [part for each in problem.assume for part in conjuncts(without_not(each))]
    pending = [part for part in parts if guards(part)]
    while pending:
        # One that is known to be defined is true wherever none is false.
        known = tuple(not_false(part) if part in pending else part for part in parts)
        for part in pending:
            question = Problem(problem.vars, known, all_of(guards(part)))
            if entails(question, seconds=budget.share(0.25).seconds):
                pending = [other for other in pending if other != part]
                break
        else:
            return pending[0]
    return None


def _unknown(evidence: str, budget: Budget) -> Decision:
    if budget.left > 0.02 * budget.seconds:
        return Decision(Verdict.UNKNOWN, evidence)
    return Decision(Verdict.UNKNOWN, f"in {budget.seconds:.3g} s, {evidence}", timed_out=True)

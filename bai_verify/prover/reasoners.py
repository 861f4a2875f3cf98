"""One interface over the two provers: of scalar statements, and of statements about families."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from bai_verify.errors import InputError
from bai_verify.prover.clock import Clock
from bai_verify.prover.confirm import outcome
from bai_verify.prover.decide import decide, examine
from bai_verify.prover.hints import by_cases, by_substitution, implied
from bai_verify.prover.indexed_instances import Shape, instance, shapes
from bai_verify.prover.indexed_logic import IndexedLogic
from bai_verify.prover.problem import Decision, Problem, Verdict
from bai_verify.prover.statement import Statement, free_indices
from bai_verify.prover.tree import FALSE, TRUE, Node, all_of, app, negate, var, variables
from bai_verify.prover.witness import check_point, find_feasible, find_witness

Point = Mapping[str, Node]


@dataclass(frozen=True)
class Hints:
    cases: Sequence[Node] = ()
    substitute: Mapping[str, Node] = field(default_factory=dict)
    largest: Mapping[Node, Node] = field(default_factory=dict)  # new index -> its defining fact
    example: Point | None = None  # a point that meets the assumptions


def _at_point(problem: Problem, point: Point, clock: Clock) -> Decision:
    """Check a suggested witness, searching for whichever values it leaves out."""
    if stray := point.keys() - problem.vars.keys():
        return Decision(Verdict.UNKNOWN, f"the statement has no variable {min(stray)}")
    if point.keys() == problem.vars.keys():
        return check_point(problem, point)
    for name, value in point.items():
        # As an assumption, an undefined value would make the statement itself look ill-posed.
        if outcome(app("==", value, value)) is not True:
            return Decision(Verdict.UNKNOWN, f"the point gives no number for {name}")
    pinned = problem.given(*(app("==", var(name), value) for name, value in point.items()))
    found = find_witness(pinned, seconds=clock.left)
    return found or Decision(Verdict.UNKNOWN, "no values of the other variables complete it")


class ScalarReasoner:
    def __init__(self, statement: Statement, hints: Hints) -> None:
        self.statement, self._hints = statement, hints
        self.facts: list[Node] = []

    def learn(self, fact: Node) -> None:
        self.facts.insert(0, fact)

    def grant(self, fact: Node, clock: Clock) -> None:
        self.statement = self.statement.given(fact)

    def holds(self, goal: Node, clock: Clock) -> str | None:
        problem, hints = self.statement.asking(goal).problem().given(*self.facts), self._hints
        if not hints.cases and not hints.substitute:
            return implied(problem, clock)
        return implied(problem, clock.share(0.1)) or by_cases(
            problem, hints.cases, clock, self._changed if hints.substitute else implied
        )

    def _changed(self, problem: Problem, clock: Clock) -> str | None:
        changed = by_substitution(problem, self._hints.substitute, clock.share(0.7))
        return changed or implied(problem, clock)

    def at_point(self, goal: Node, point: Point, clock: Clock) -> Decision:
        return _at_point(self.statement.asking(goal).problem(), point, clock)

    def settle(self, goal: Node, clock: Clock) -> Decision:
        problem = self.statement.asking(goal).problem()
        if self._hints.cases or self._hints.substitute:
            early = examine(problem, seconds=clock.share(0.3).left)
            if early is not None and early.verdict is not Verdict.UNKNOWN:
                return early
            if early is None and (method := self.holds(goal, clock.share(0.7))):
                return Decision(Verdict.PROVED, method)
        return decide(problem, seconds=clock.left, facts=self.facts)


class IndexedReasoner:
    def __init__(self, statement: Statement, hints: Hints, clock: Clock) -> None:
        if hints.substitute:
            raise InputError("substitute applies only to claims without indices or `random`")
        if any(free_indices(case) - {*statement.fixed, *hints.largest} for case in hints.cases):
            raise InputError("a case must be one condition, with no free index or random variable")
        self.statement, self._hints = statement, hints
        self._feasible: bool | None = None
        picked = replace(statement, fixed=(*statement.fixed, *hints.largest))
        self._logic = IndexedLogic(picked, clock)
        # A finite family has a largest member, provided that every member is defined.
        for fact in hints.largest.values():
            if self._logic.is_defined(fact.args[0], clock):
                self._logic.learn(fact)

    def learn(self, fact: Node) -> None:
        self._logic.learn(fact)

    def grant(self, fact: Node, clock: Clock) -> None:
        self.statement = self.statement.given(fact)
        self._logic.assume([fact], clock)

    def holds(self, goal: Node, clock: Clock) -> str | None:
        cases = self._hints.cases
        method = self._logic.holds(goal, clock.share(0.3) if cases else clock)
        if method or not cases or not all(self._logic.is_defined(c, clock) for c in cases):
            return method
        branches = [*cases, all_of(map(negate, cases))]
        proofs = (self._logic.supposing(branch).holds(goal, clock) for branch in branches)
        return "by cases" if all(proofs) else None

    def at_point(self, goal: Node, point: Point, clock: Clock) -> Decision:
        statement = self.statement.asking(goal)
        labels = {position.value[1]: position for position in statement.fixed}
        whole = {name: _whole(point, name) for name in (*statement.sizes, *labels)}
        sizes = {name: whole[name] for name in statement.sizes}
        if min(sizes.values(), default=1) < 1 or any(
            whole[label] >= sizes[position.value[0]] for label, position in labels.items()
        ):
            raise InputError("a size in the point is 0, or an index is past the end of its range")
        shape = Shape(
            sizes, {p: whole[name] for name, p in labels.items()}, 1 + statement.is_random
        )
        problem = instance(statement, shape)
        rest = {name: value for name, value in point.items() if name in problem.vars}
        return _placed(_at_point(problem, rest, clock), shape)

    def settle(self, goal: Node, clock: Clock) -> Decision:
        provable = not self._logic.doubtful
        # Most proofs and most slips are found at once, so each gets a short turn first.
        method = self.holds(goal, clock.share(0.15)) if provable else None
        if not method and (found := self._search(goal, clock.share(0.2), 3)):
            return found
        if provable and not method:
            method = self.holds(goal, clock.share(0.6))
        if method and self._is_feasible(clock):
            return Decision(Verdict.PROVED, method)
        if provable and self._logic.holds(FALSE, clock.share(0.2)):
            return Decision(Verdict.ILL_POSED, "the assumptions cannot all hold")
        if not method and (found := self._search(goal, clock, 12)):
            return found
        reason = "neither linearity and termwise bounds nor a search of small instances settled it"
        if method:
            reason = "the goal follows, but no point meets the assumptions so far; give `example`"
        elif self._logic.doubtful:
            reason = "an assumption was not shown to be defined everywhere"
        return Decision(Verdict.UNKNOWN, reason, timed_out=clock.expired or clock.ran_out)

    def _instances(self, goal: Node, clock: Clock) -> Iterator[tuple[Shape, Problem]]:
        for shape in shapes(self.statement):
            if clock.expired:
                return
            problem = instance(self.statement.asking(goal), shape)
            closed = (node for node in problem.assume if not variables(node))
            if not any(implied(Problem({}, (), negate(node)), clock) for node in closed):
                yield shape, problem

    def _search(self, goal: Node, clock: Clock, most: int) -> Decision | None:
        if self._hints.largest.keys() & free_indices(goal):
            return None
        for _, (shape, problem) in zip(range(most), self._instances(goal, clock), strict=False):
            if found := find_witness(problem, seconds=clock.share(0.3).left):
                return _placed(found, shape)
        return None

    def _is_feasible(self, clock: Clock) -> bool:
        if self._feasible is None and self._hints.example is not None:
            found = self.at_point(FALSE, self._hints.example, clock.share(0.5))
            self._feasible = found.verdict is Verdict.REFUTED or None
        if self._feasible is None:
            problems = (problem for _, problem in self._instances(TRUE, clock))
            points = (find_feasible(p, seconds=clock.share(0.25).left) for p in problems)
            self._feasible = any(point is not None for point in points) or None
        return bool(self._feasible)


def _whole(point: Point, name: str) -> int:
    value = point[name].value if name in point and point[name].op == "num" else -1
    if value not in range(1000):
        raise InputError(f"the point must give {name!r} as a whole number below 1000")
    return int(value)


def _placed(found: Decision, shape: Shape) -> Decision:
    """A finding on an instance, told as one on the statement."""
    if found.witness is None:
        return found
    drawn = any("@" in name for name in found.witness)
    key = " (X@k is the value at outcome k, P@k its probability; outcome 0 has the rest)" * drawn
    witness = {**shape.describe(), **found.witness}
    return replace(found, evidence=found.evidence + key, witness=witness)


Reasoner = ScalarReasoner | IndexedReasoner


def reasoner_for(statement: Statement, hints: Hints, clock: Clock) -> Reasoner:
    if statement.is_scalar:
        return ScalarReasoner(statement, hints)
    return IndexedReasoner(statement, hints, clock)

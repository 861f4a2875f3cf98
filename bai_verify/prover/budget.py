"""The time that one call may take."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


class OutOfTime(Exception):
    """Raised inside a search and caught by the public function that started it."""


class TooLarge(Exception):
    """A formula would grow past what is worth computing, so this line of attack is dropped."""


@dataclass(frozen=True)
class Budget:
    seconds: float
    start: float = field(default_factory=time.monotonic)

    @property
    def left(self) -> float:
        return max(0.0, self.start + self.seconds - time.monotonic())

    def check(self) -> None:
        if not self.left > 0:
            raise OutOfTime

    def share(self, fraction: float, *, at_most: float = math.inf) -> "Budget":
        """A budget for one stage, which starts now and never outlasts this one."""
        return Budget(min(self.left, fraction * self.seconds, at_most))

    @contextmanager
    def enforced(self) -> Iterator[None]:
        """Make `tick` watch this budget."""
        token = _enforced.set(self)
        try:
            yield
        finally:
            _enforced.reset(token)


# Algebra is shared between calls and can blow up anywhere, so it cannot be handed a budget.
_enforced: ContextVar[Budget | None] = ContextVar("budget", default=None)


def tick() -> None:
    """Raise `OutOfTime` if the budget that is being enforced has run out."""
    if budget := _enforced.get():
        budget.check()

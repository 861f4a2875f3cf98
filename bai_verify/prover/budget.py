"""The time that one call may take."""

import time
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

    def share(self, fraction: float) -> "Budget":
        """A budget for one stage, which starts now and never outlasts this one."""
        return Budget(min(self.left, fraction * self.seconds))

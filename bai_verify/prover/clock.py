"""The time for a whole argument, shared out among its many questions to the scalar prover.

Unlike a `Budget`, which interrupts one search, it remembers whether any share ran out. That is
what tells a time-out from a changed verdict.
"""

import time

_LEAST_SHARE = 0.04  # of the whole allowance


class Clock:
    def __init__(self, seconds: float, parent: "Clock | None" = None) -> None:
        self._end = time.monotonic() + seconds
        self._parent = parent
        self._root: Clock = parent._root if parent else self
        self._seconds = seconds
        self.ran_out = False  # whether this allowance, or a share of it, was ever found used up

    @property
    def left(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @property
    def expired(self) -> bool:
        self.note_if_used_up()
        return self.left == 0

    def note_if_used_up(self) -> None:
        clock = self if self.left == 0 else None
        while clock:
            clock.ran_out, clock = True, clock._parent

    def share(self, fraction: float) -> "Clock":
        """A shorter allowance: a fraction of the time that is left."""
        # Shares of shares would shrink until one pause on a busy machine lost a quick proof.
        least = min(self._root.left, _LEAST_SHARE * self._root._seconds)
        return Clock(max(self.left * fraction, least), self)

"""A time allowance that can be shared out."""

import time


class Clock:
    def __init__(self, seconds: float, parent: "Clock | None" = None) -> None:
        self._end = time.monotonic() + seconds
        self._parent = parent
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
        return Clock(self.left * fraction, self)

"""Cutting runs into fixed blocks, each with a random stream of its own.

A block's numbers depend only on the seed and its index, never on who computes it or when.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from bai_verify.errors import InputError

MAX_RUNS = 10**15

Progress = Callable[[float, float], None]  # called with (done, total)


@dataclass(frozen=True)
class Block:
    index: int
    runs: int
    seed: int
    stream: tuple[int, ...] = ()

    def rng(self) -> np.random.Generator:
        """A new generator at the start of this block's spawned stream."""
        key = (*self.stream, self.index)
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))


def blocks(runs: int, size: int, *, seed: int, stream: tuple[int, ...] = ()) -> Iterator[Block]:
    """Lazily cut `runs` into blocks of `size`; `stream` keeps apart several uses of one seed."""
    check_count("runs", runs)
    check_count("seed", seed, least=0, most=2**128)
    starts = enumerate(range(0, runs, size))
    return (Block(index, min(size, runs - start), seed, stream) for index, start in starts)


def check_count(name: str, value: object, *, least: int = 1, most: int = MAX_RUNS) -> None:
    """Refuse anything but a whole number from `least` to `most`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"{name} is {value!r}: should be a whole number")
    if int(value) < least:
        raise InputError(f"{name} is {value}: should be at least {least:,}")
    if int(value) > most:
        raise InputError(f"{name} is {value}: should be at most {most:,}")

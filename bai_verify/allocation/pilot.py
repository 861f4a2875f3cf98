"""A pilot's means and standard deviations, by stratum and arm."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bai_verify.allocation.problem import Floats
from bai_verify.allocation.wrong_arm import between_contexts
from bai_verify.errors import InputError
from bai_verify.tables import Columns, Label, Reading

MAX_ARMS = 200
MAX_CELLS = 1_000_000
MAX_COUNT = 1e12


@dataclass(frozen=True, eq=False)
class Pilot:
    """Tables are strata × arms; with no stratum column there is one stratum, "all"."""

    arms: tuple[Label, ...]
    strata: tuple[Label, ...]
    n: NDArray[np.int64]
    mean: Floats  # an empty cell has its arm's mean
    sd: Floats  # divides by n − 1; a cell that is empty or has no spread has its arm's pooled sd
    borrowed: NDArray[np.bool_]  # the cells whose sd is not their own
    reading: Reading

    @property
    def probs(self) -> Floats:
        """Each stratum's share of the pilot."""
        shares: Floats = self.n.sum(axis=1) / self.n.sum()
        return shares

    @property
    def arm_means(self) -> Floats:
        return self.probs @ self.mean

    @property
    def noise(self) -> Floats:
        """The sampling covariance of `arm_means`, up to what moves all arms together."""
        # An empty cell's share falls on the cells that its mean was pooled from.
        unfilled = self.probs @ (self.n == 0)
        share = (self.n > 0) * self.probs[:, None] + unfilled * self.n / self.n.sum(axis=0)
        within = ((share * self.sd) ** 2 / np.maximum(self.n, 1)).sum(axis=0)
        noise: Floats = np.diag(within) + between_contexts(self.mean, self.probs) / self.n.sum()
        return noise

    def name_cells(self, chosen: NDArray[np.bool_], shown: int = 6) -> str:
        cells = np.argwhere(chosen)
        names = [
            f"arm {self.arms[a]!r}" + (f" in stratum {self.strata[x]!r}" * (len(self.strata) > 1))
            for x, a in cells[:shown]
        ]
        return ", ".join(names) + (f" and {len(cells) - shown:,} more" * (len(cells) > shown))


def summarise(
    table: Columns, *, arm: str, outcome: str, stratum: str | None, count: str | None, pool: bool
) -> Pilot:
    y, arms = table.numbers[outcome], table.labels[arm]
    strata = table.labels[stratum].names if stratum is not None else ("all",)
    shape = (len(strata), len(arms.names))
    if not 2 <= shape[1] <= MAX_ARMS:
        raise InputError(
            f"{table.origin}: {arm} has {shape[1]:,} distinct value(s): "
            f"should have 2 to {MAX_ARMS}, one per arm"
        )
    if shape[0] * shape[1] > MAX_CELLS:
        raise InputError(
            f"{table.origin}: {stratum} has {shape[0]:,} distinct values: "
            f"strata × arms should be at most {MAX_CELLS:,}"
        )
    cell = arms.codes + (table.labels[stratum].codes * shape[1] if stratum is not None else 0)
    copies = np.ones(len(y))
    reading = table.reading
    if count is not None:
        copies = table.numbers[count]
        whole = (copies >= 0) & (copies <= MAX_COUNT) & (copies == np.floor(copies))
        table.require(count, whole, f"be a whole number from 0 to {MAX_COUNT:g}")
        y, cell, copies = y[copies > 0], cell[copies > 0], copies[copies > 0]
        # A row stands for `count` rows, except a dropped one, which is reported as one.
        used, dropped = int(copies.sum()), reading.rows_read - reading.rows_used
        reading = replace(reading, rows_read=used + dropped, rows_used=used)

    n, mean, squares = _moments(y, cell, copies, shape)
    for name, size in zip(arms.names, n.sum(axis=0), strict=True):
        if size < 2:
            raise InputError(
                f"{table.origin}: arm {name!r} has {size} row(s): should have at least 2"
            )
    if y.min() == y.max():
        raise InputError(f"{table.origin}: {outcome} is always {y[0]:g}: should vary")
    seen = n.sum(axis=1) > 0  # a stratum may be listed with counts of 0 only
    n, mean, squares = n[seen], mean[seen], squares[seen]
    mean = np.where(n > 0, mean, (n * mean).sum(axis=0) / n.sum(axis=0))
    own = squares > 0
    variance = np.where(own, squares / np.maximum(n - 1, 1), _pooled(n, mean, squares))
    present = tuple(name for name, is_seen in zip(strata, seen, strict=True) if is_seen)
    pilot = Pilot(arms.names, present, n, mean, np.sqrt(variance), ~own, reading)
    if not pool and not n.all():
        raise InputError(
            f"{table.origin}: by {stratum}, there are no rows for {pilot.name_cells(n == 0)}; "
            "merge strata, or pass --pool to give an empty cell its arm's pooled mean and sd."
            + "".join(f" {note}" for note in reading.notes)
        )
    return pilot


def _moments(
    y: Floats, cell: NDArray[np.intp], copies: Floats, shape: tuple[int, int]
) -> tuple[NDArray[np.int64], Floats, Floats]:
    """Each cell's size, mean and sum of squared deviations."""
    size = shape[0] * shape[1]
    # Measured from one of its own values, a constant cell has a spread of exactly 0.
    origin = np.zeros(size)
    origin[cell] = y
    y = y - origin[cell]
    n = np.bincount(cell, copies, size)
    offset = np.bincount(cell, copies * y, size) / np.maximum(n, 1)
    squares = np.bincount(cell, copies * (y - offset[cell]) ** 2, size).astype(float)
    return (
        n.astype(np.int64).reshape(shape),
        (origin + offset).reshape(shape),
        squares.reshape(shape),
    )


def _pooled(n: NDArray[np.int64], mean: Floats, squares: Floats) -> Floats:
    """Each arm's variance in the strata where it varies; failing any, that of all the outcomes."""
    within = squares.sum(axis=0) / np.maximum(((n - 1) * (squares > 0)).sum(axis=0), 1)
    between = (n * (mean - np.average(mean, weights=n)) ** 2).sum()
    pooled: Floats = np.where(within > 0, within, (squares.sum() + between) / (n.sum() - 1))
    return pooled

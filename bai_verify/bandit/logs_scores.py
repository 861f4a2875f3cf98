"""Sequential AIPW scores and their intervals, in time and memory linear in a log's rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Log:
    """Rows in time order."""

    arm: Indices
    outcome: Floats
    propensity: Floats
    stratum: Indices | None
    batch: Indices | None  # for each row, the position at which its batch starts


class Scorer:
    """φ_t(a) = m_t(a) + 1[A_t = a] (Y_t − m_t(a)) / p_t, where m_t uses earlier batches only.

    m_t(a) is the arm's running mean in the row's stratum; before it has one there, its running
    mean over all strata; and before it has any, 0. Scores come grouped by stratum.
    """

    def __init__(self, log: Log) -> None:
        self._log = log
        self._grouped = log
        if log.stratum is not None:
            order = np.argsort(log.stratum, kind="stable")
            self._stratum_start = run_starts(log.stratum[order])
            self._pooled_until = order if log.batch is None else log.batch[order]
            batch = None
            if log.batch is not None:
                batch = np.maximum(run_starts(self._pooled_until), self._stratum_start)
            self._grouped = Log(
                log.arm[order], log.outcome[order], log.propensity[order], None, batch
            )

    def scores(self, arm: int) -> Floats:
        log = self._grouped
        drawn = log.arm == arm
        outcomes = log.outcome[drawn]
        pooled = self._log.outcome[self._log.arm == arm]
        running = np.append(0.0, np.cumsum(pooled) / np.arange(1, len(pooled) + 1))
        before = _count_before(drawn)
        known = before if log.batch is None else before[log.batch]
        if self._log.stratum is None:
            scores: Floats = running[known]
        else:
            scores = running[_count_before(self._log.arm == arm)[self._pooled_until]]
            first = before[self._stratum_start]
            # Centred, so that a difference of two long sums loses few digits.
            sums = np.append(0.0, np.cumsum(outcomes - running[-1]))
            local = running[-1] + (sums[known] - sums[first]) / np.maximum(known - first, 1)
            np.copyto(scores, local, where=known > first)
        scores[drawn] += (outcomes - scores[drawn]) / log.propensity[drawn]
        return scores


def run_starts(values: NDArray[np.generic]) -> Indices:
    """For each position, where its run of equal values starts."""
    starts = np.arange(len(values))
    starts[1:][values[1:] == values[:-1]] = 0
    return np.maximum.accumulate(starts)


def _count_before(marked: NDArray[np.bool_]) -> Indices:
    counts = np.cumsum(marked, dtype=np.intp)
    counts -= marked
    return counts


def unseen_reach(
    mean: Floats, size: Floats, span: tuple[float, float], tail: float
) -> tuple[Floats, Floats]:
    """How far below and above `mean` the truth could lie through outcomes not drawn yet.

    An outcome of probability 1 − tail^(1/n) is missed by n draws with probability `tail`. A
    standard error knows nothing of it, so an interval must reach at least this far towards each
    end of the outcomes' span. For an arm with no events this is the Clopper–Pearson limit.
    """
    missed = -np.expm1(np.log(tail) / size)
    return missed * (mean - span[0]), missed * (span[1] - mean)


def event_share(log: Log, arms: int) -> Floats:
    """Each arm's share of outcomes away from its lowest or its highest, whichever is commoner."""
    low, high = np.full(arms, np.inf), np.full(arms, -np.inf)
    np.minimum.at(low, log.arm, log.outcome)
    np.maximum.at(high, log.arm, log.outcome)
    away = [np.bincount(log.arm, log.outcome != end[log.arm], arms) for end in (low, high)]
    share: Floats = np.min(away, axis=0) / np.bincount(log.arm, minlength=arms)
    return share


def outcome_span(outcome: Floats) -> tuple[float, float]:
    low, high = float(outcome.min()), float(outcome.max())
    if low < high:
        return low, high
    return (0.0, 1.0) if low in (0, 1) else (-np.inf, np.inf)

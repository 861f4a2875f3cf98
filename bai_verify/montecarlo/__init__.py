"""Seed streams, fixed blocks, executors and intervals: what every simulation is made of."""

from bai_verify.montecarlo.executors import Executor, checkpoint, open_executor
from bai_verify.montecarlo.intervals import (
    FALSE_ALARM,
    clopper_pearson,
    log_binomial_cdf,
    log_binomial_sf,
    normal_threshold,
)
from bai_verify.montecarlo.streams import MAX_RUNS, Block, Progress, blocks, check_count

__all__ = [
    "FALSE_ALARM",
    "MAX_RUNS",
    "Block",
    "Executor",
    "Progress",
    "blocks",
    "check_count",
    "checkpoint",
    "clopper_pearson",
    "log_binomial_cdf",
    "log_binomial_sf",
    "normal_threshold",
    "open_executor",
]

"""Recommendations as instruments: 2SLS and its radii, incentives, and the two algorithms."""

from bai_verify.instrument.agents import Behaviour, behaviour
from bai_verify.instrument.batches import Batch, draw_batch
from bai_verify.instrument.design import IncentiveDesign, Prior, World
from bai_verify.instrument.estimator import TwoStage, printed_radius, sharp_radius, two_stage
from bai_verify.instrument.incentives import (
    Belief,
    LeastRho,
    belief,
    exploit_chance,
    exploit_threshold,
    h_corrected,
    h_printed,
    least_rho,
    racing_delta_limit,
    radius_limit,
    rho_corrected,
    rho_exact,
    rho_printed,
    sampling_delta_limit,
    stake,
)
from bai_verify.instrument.paths import Paths, draw_paths
from bai_verify.instrument.simulation import IncentiveResult, StageSummary, simulate_incentive
from bai_verify.instrument.stepwise import play_paths
from bai_verify.instrument.widths import (
    denominator_bound,
    printed_width,
    racing_width,
    sampling_width,
    sharp_width,
)

__all__ = [
    "Batch",
    "Behaviour",
    "Belief",
    "IncentiveDesign",
    "IncentiveResult",
    "LeastRho",
    "Paths",
    "Prior",
    "StageSummary",
    "TwoStage",
    "World",
    "behaviour",
    "belief",
    "denominator_bound",
    "draw_batch",
    "draw_paths",
    "exploit_chance",
    "exploit_threshold",
    "h_corrected",
    "h_printed",
    "least_rho",
    "play_paths",
    "printed_radius",
    "printed_width",
    "racing_delta_limit",
    "racing_width",
    "radius_limit",
    "rho_corrected",
    "rho_exact",
    "rho_printed",
    "sampling_delta_limit",
    "sampling_width",
    "sharp_radius",
    "sharp_width",
    "simulate_incentive",
    "stake",
    "two_stage",
]

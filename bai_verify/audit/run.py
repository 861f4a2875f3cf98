"""Auditing a design of either kind."""

from pathlib import Path

from bai_verify.audit.incentive import audit_incentive
from bai_verify.audit.rules import Audit
from bai_verify.bandit.design import BestArmDesign
from bai_verify.designs import load_design
from bai_verify.instrument.design import IncentiveDesign


def audit_design(
    design: BestArmDesign | IncentiveDesign | str | Path,
    *,
    seed: int = 0,
    target_error: float = 0.05,
) -> Audit:
    """Check a design, or the design file at a path, against the results that it relies on.

    The seed and the target error serve a best-arm audit; an incentive audit uses neither.
    """
    if isinstance(design, str | Path):
        design = load_design(design)
    if isinstance(design, IncentiveDesign):
        return audit_incentive(design)
    from bai_verify.audit.best_arm import audit_best_arm  # only this kind needs Numba

    return audit_best_arm(design, seed=seed, target_error=target_error)

"""Check theorems, keep proofs under test and audit parameter choices.

Names load on first use, so that importing the package costs no SymPy, CVXPY or Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bai_verify.allocation import allocate as allocate
    from bai_verify.allocation.plan import allocate_pilot as allocate_pilot
    from bai_verify.audit.run import audit_design as audit_design
    from bai_verify.bandit.design import BestArmDesign as BestArmDesign
    from bai_verify.bandit.logs import aipw as aipw
    from bai_verify.bandit.rs_aipw import RSAIPW as RSAIPW
    from bai_verify.claims.analysis import Limit as Limit
    from bai_verify.claims.analysis import Minimum as Minimum
    from bai_verify.claims.analysis import Series as Series
    from bai_verify.claims.base import Open as Open
    from bai_verify.claims.comparisons import Comparison as Comparison
    from bai_verify.claims.comparisons import Curve as Curve
    from bai_verify.claims.comparisons import compare as compare
    from bai_verify.claims.comparisons import compare_mean as compare_mean
    from bai_verify.claims.comparisons import compare_rate as compare_rate
    from bai_verify.claims.formal import Cited as Cited
    from bai_verify.claims.formal import Use as Use
    from bai_verify.claims.numeric import Measured as Measured
    from bai_verify.claims.numeric import Property as Property
    from bai_verify.claims.numeric import Run as Run
    from bai_verify.claims.numeric import Tail as Tail
    from bai_verify.claims.outcome import Outcome as Outcome
    from bai_verify.claims.prove import prove as prove
    from bai_verify.claims.relation import Claim as Claim
    from bai_verify.claims.relation import Step as Step
    from bai_verify.claims.runner import check as check
    from bai_verify.claims.sharpen import sharpen as sharpen
    from bai_verify.errors import InputError as InputError
    from bai_verify.instrument.analysis import iv as iv
    from bai_verify.prover.derive import differentiate as differentiate
    from bai_verify.prover.derive import solve as solve
    from bai_verify.prover.derive import taylor as taylor
    from bai_verify.prover.problem import Verdict as Verdict
    from bai_verify.simulation import check_strategy as check_strategy
    from bai_verify.simulation import simulate as simulate
    from bai_verify.simulation import simulate_runs as simulate_runs

_HOMES = {
    "Cited": "claims.formal",
    "Claim": "claims.relation",
    "Comparison": "claims.comparisons",
    "Curve": "claims.comparisons",
    "Limit": "claims.analysis",
    "Measured": "claims.numeric",
    "Minimum": "claims.analysis",
    "Open": "claims.base",
    "Outcome": "claims.outcome",
    "Property": "claims.numeric",
    "Run": "claims.numeric",
    "Series": "claims.analysis",
    "Step": "claims.relation",
    "Tail": "claims.numeric",
    "Use": "claims.formal",
    "Verdict": "prover.problem",
    "check": "claims.runner",
    "compare": "claims.comparisons",
    "compare_mean": "claims.comparisons",
    "compare_rate": "claims.comparisons",
    "differentiate": "prover.derive",
    "prove": "claims.prove",
    "sharpen": "claims.sharpen",
    "solve": "prover.derive",
    "taylor": "prover.derive",
    "InputError": "errors",
    "BestArmDesign": "bandit.design",
    "RSAIPW": "bandit.rs_aipw",
    "check_strategy": "simulation",
    "simulate": "simulation",
    "simulate_runs": "simulation",
    "aipw": "bandit.logs",
    "allocate": "allocation",
    "allocate_pilot": "allocation.plan",
    "audit_design": "audit.run",
    "iv": "instrument.analysis",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

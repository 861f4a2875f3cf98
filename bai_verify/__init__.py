"""Check theorems, keep proofs under test and audit parameter choices.

Names load on first use, so that importing the package costs no SymPy, CVXPY or Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bai_verify.allocation import allocate as allocate
    from bai_verify.allocation.plan import allocate_pilot as allocate_pilot
    from bai_verify.audit.run import audit_design as audit_design
    from bai_verify.bandit.logs import aipw as aipw
    from bai_verify.errors import InputError as InputError
    from bai_verify.instrument.analysis import iv as iv

_HOMES = {
    "InputError": "errors",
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

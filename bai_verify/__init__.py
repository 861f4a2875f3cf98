"""Check theorems, keep proofs under test and audit parameter choices.

Names load on first use, so that importing the package costs no SymPy, CVXPY or Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bai_verify.allocation import allocate as allocate
    from bai_verify.errors import InputError as InputError

_HOMES = {
    "InputError": "errors",
    "allocate": "allocation",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

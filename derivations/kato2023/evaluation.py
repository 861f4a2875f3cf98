"""Derived formulas as numbers, so that a cross-check tests the very text that was proved."""

from collections.abc import Callable
from functools import cache
from typing import Any


@cache
def _compiled(formula: str, names: tuple[str, ...]) -> Callable[..., Any]:
    import sympy

    symbols = {name: sympy.Symbol(name) for name in names}
    expression = sympy.parse_expr(formula.replace("^", "**"), symbols)
    function: Callable[..., Any] = sympy.lambdify(list(symbols.values()), expression, "numpy")
    return function


def evaluate(formula: str, **values: Any) -> Any:
    """The formula at these numbers or arrays."""
    return _compiled(formula, tuple(values))(*values.values())

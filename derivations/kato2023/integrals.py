"""An integral is checked through its antiderivative, by the limit of a difference quotient."""

from .setting import Fields

CALCULUS = "kato2023/integral-calculus"


def slope_of(antiderivative: str) -> Fields:
    """The fields of a limit that is the derivative at y of a formula in `{y}`."""
    ahead, here = antiderivative.format(y="(y + h)"), antiderivative.format(y="y")
    return {"term": f"({ahead} - ({here}))/h", "var": "h", "to": 0}

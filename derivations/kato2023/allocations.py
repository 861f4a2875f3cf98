"""The optimal allocations and the nearest alternatives, as SymPy derives them.

Each formula is text that solves first-order conditions. None is trusted until a claim proves that
it is the global optimum. `s` is an arm's standard deviation and `w` its share of the draws.
"""

import re

from bai_verify import differentiate, solve

_NAMES = dict.fromkeys(
    ["s", "w", "v", "u", "d", "price", "total", "rest", "pool", "R", "gap", "omega"], "positive"
)


def put(formula: str, **terms: str) -> str:
    """The formula with a term in place of each named symbol."""
    return re.sub(r"\w+", lambda m: f"({terms[m[0]]})" if m[0] in terms else m[0], formula)


def _stationary(lagrangian: str, name: str) -> str:
    return f"{differentiate(lagrangian, name, vars=_NAMES)} == 0"


# Minimise Σ v²s²/w subject to Σw = 1, with total = Σ v·s. Each share is linear in v·s, so their
# sum is the share at v·s = total, and that fixes the multiplier.
_AT_PRICE = solve([_stationary("v^2*s^2/w + price*w", "w")], ["w"], vars=_NAMES)["w"]
SHARE = solve(
    [f"w == {_AT_PRICE}", f"{put(_AT_PRICE, v='1', s='total')} == 1"], ["w", "price"], vars=_NAMES
)["w"]

# Let every pair's variance equal R, so that s²/w = R/2, with total = Σ s². The multipliers of an
# arm's pairs add up to u. Stationarity times w, summed over the arms, shows that the price is R.
_ALL_BIND = solve(
    [_stationary("u*s^2/w + R*w", "w"), "s^2/w == R/2", "total/(R/2) == 1"],
    ["w", "u", "R"],
    vars=_NAMES,
)
PROPORTIONAL_SHARE, PROPORTIONAL_VARIANCE = _ALL_BIND["w"], _ALL_BIND["R"]
PROPORTIONAL_MULTIPLIER = _ALL_BIND["u"]  # a multiplier of the pairs only while it is at most 1


def neyman_share(own: str, other: str) -> str:
    return put(SHARE, v="1", s=own, total=f"{own} + {other}")


def neyman_variance(first: str, second: str) -> str:
    return f"({first}^2/{neyman_share(first, second)} + {second}^2/{neyman_share(second, first)})"


# If only one arm's pairs count and all of them bind, its rivals have a common s²/w. They then act
# as a single arm whose variance rest² is the sum of theirs, and whose share is `pool`.
_RIVAL_SHARE = solve(["s^2/w == rest^2/pool"], ["w"], vars=_NAMES)["w"]


def rival_share(own: str, best: str, rest: str) -> str:
    return put(_RIVAL_SHARE, s=own, rest=rest, pool=neyman_share(rest, best))


# Move Gaussian means by d, at a cost of w·d²/(2s²) each, until a gap closes. Each move is linear
# in s²/w, so their total is the move at s²/w = omega, and that fixes the multiplier.
_MOVE = solve([_stationary("w*d^2/(2*s^2) - price*d", "d")], ["d"], vars=_NAMES)["d"]
SHIFT = solve(
    [f"d == {_MOVE}", f"{put(_MOVE, s='1', w='1/omega')} == gap"], ["d", "price"], vars=_NAMES
)["d"]

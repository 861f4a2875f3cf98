"""The `incentive` design file: a world of two agent types and the planner's parameters."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from bai_verify.files import Section, validate

MAX_ROUNDS = 10**12  # counts, and the waiting times drawn for them, stay within 64 bits
MAX_ATOMS = 2001


def _no_booleans(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"{str(value).lower()} should be a whole number")
    return value


def _clear_of_the_ends(margin: float) -> AfterValidator:
    def check(value: float) -> float:
        if not margin <= value <= 1 - margin:
            raise ValueError(f"{value} should be at least {margin} away from 0 and from 1")
        return value

    return AfterValidator(check)


Real = Annotated[float, Field(strict=True)]
Effect = Annotated[Real, Field(ge=-1, le=1)]
Proportion = Annotated[Real, Field(gt=0, lt=1)]
Shift = Annotated[Real, Field(ge=-1e6, le=1e6)]
Rounds = Annotated[int, Field(ge=1, le=MAX_ROUNDS), BeforeValidator(_no_booleans)]
RadiusKind = Literal["printed", "sharp"]


class Prior(Section):
    """A belief about the effect θ: atoms, or a normal law truncated to [-1, 1]."""

    family: Literal["discrete", "truncated-normal"] = "discrete"
    support: Annotated[tuple[Effect, ...], Field(max_length=MAX_ATOMS)] = ()
    probs: tuple[Annotated[Real, Field(ge=0, le=1)], ...] = ()
    mean: Effect = 0.0  # like `sd`, of the normal law before truncation
    sd: Annotated[Real, Field(ge=1e-6, le=1e6)] = 1.0

    @model_validator(mode="after")
    def _fits_family(self) -> Self:
        keys = {"support", "probs"} if self.family == "discrete" else {"mean", "sd"}
        if stray := self.model_fields_set - keys - {"family"}:
            other = "truncated-normal" if self.family == "discrete" else "discrete"
            raise ValueError(f'{min(stray)} needs family = "{other}", not "{self.family}"')
        if missing := keys - self.model_fields_set:
            raise ValueError(f"{min(missing)} is missing")
        if len(self.support) != len(self.probs):
            raise ValueError(
                f"probs has {len(self.probs)} entries: should have {len(self.support)}, "
                "one for each point of support"
            )
        if self.family == "discrete" and abs(math.fsum(self.probs) - 1) > 1e-9:
            raise ValueError(f"probs sum to {math.fsum(self.probs):.10g}: should sum to 1")
        return self


class Priors(Section):
    type0: Prior
    type1: Prior


class World(Section):
    """The reward is y = θx + g(type) + noise, and treatment has a private cost."""

    type0_share: Annotated[Proportion, _clear_of_the_ends(1e-6)]
    noise_sd: Annotated[Shift, Field(ge=0)]
    confounding: tuple[Shift, Shift]
    cost_bound: Annotated[Real, Field(ge=0, le=1)]
    costs: tuple[Real, Real] | None = None
    effect: Effect | None = None  # left out, each run draws it from the type 0 prior
    agents: Literal["certified", "exact"] = "certified"

    @model_validator(mode="after")
    def _costs_within_bound(self) -> Self:
        if self.costs and max(map(abs, self.costs)) > self.cost_bound:
            raise ValueError(
                f"costs is {list(self.costs)}: each should be within cost_bound = "
                f"{self.cost_bound} of 0"
            )
        return self

    @property
    def upsilon(self) -> float:
        """Υ, the bound on the confounding."""
        return max(map(abs, self.confounding))

    @property
    def shares(self) -> tuple[float, float]:
        return self.type0_share, 1 - self.type0_share

    @property
    def type_costs(self) -> tuple[float, float]:
        """Each type's cost of treatment; by default the one that makes it hardest to persuade."""
        return self.costs or (self.cost_bound, -self.cost_bound)


class Algorithm(Section):
    """The parameters of the sampling stage (rho, l0, l1) and of the race (h, tau)."""

    rho: Annotated[Real, Field(ge=1, le=MAX_ROUNDS)]
    l0: Rounds
    l1: Rounds
    h: Rounds
    tau: Proportion
    delta: Annotated[Proportion, _clear_of_the_ends(1e-100)]
    radius: RadiusKind = "printed"

    @property
    def sampling_rounds(self) -> int:
        """L = ρ·ℓ1, rounded up so that at most one round in ρ explores."""
        return math.ceil(round(self.rho * self.l1, 6))


class IncentiveDesign(Section):
    """Recommendations as instruments: a sampling stage, then a race between two arms."""

    kind: Literal["incentive"] = "incentive"
    horizon: Rounds
    world: World
    prior: Priors
    algorithm: Algorithm

    @property
    def priors(self) -> tuple[Prior, Prior]:
        return self.prior.type0, self.prior.type1

    def changed(self, changes: Mapping[str, Any]) -> "IncentiveDesign":
        """A validated copy with other values: `design.changed({"algorithm.rho": 5})`."""
        data = self.model_dump(exclude_unset=True)
        for key, value in changes.items():
            *sections, name = key.split(".")
            table = data
            for section in sections:
                table = table.setdefault(section, {})
            table[name] = value
        return validate(IncentiveDesign, data, "design")

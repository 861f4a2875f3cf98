"""The report of `bai-verify simulate` for an incentive design."""

import math
from functools import partial
from typing import TYPE_CHECKING, Any

from bai_verify.instrument.simulation import IncentiveResult, StageSummary
from bai_verify.report.document import (
    INTERRUPTED,
    Block,
    Facts,
    Heading,
    Plot,
    Report,
    Table,
    Text,
    number,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def incentive_report(result: IncentiveResult) -> Report:
    design = result.design
    effect = design.world.effect
    title = "Simulation of an incentive design"
    setting = (
        f"{result.runs:,} runs of {design.horizon:,} rounds, seed {result.seed}; "
        f"{design.world.agents} agents, {design.algorithm.radius} radius, "
        + ("θ drawn from the type 0 prior." if effect is None else f"θ = {number(effect)}.")
    )
    notes = _notes(result)
    blocks: list[Block] = [
        Heading(title),
        Text(setting),
        Facts(_outcome(result)),
        *(Text(note, "warn") for note in notes),
        Heading("When each stage ends (mean round)"),
        Facts(_milestones(result)),
        Table(
            ["stage", "ends", "decided", "comply 0", "comply 1", "2SLS error", "radius", "LS bias"],
            [_stage_row(stage) for stage in _eventful(result)],
        ),
        Text(
            "Comply: the share of each type's recommendations that were followed. The mean "
            "absolute error of 2SLS, its radius and the bias of least squares (LS) are over the "
            "runs that were still racing.",
            "faint",
        ),
        Plot("Regret", partial(_draw_regret, result)),
        Plot("Compliance, and runs decided", partial(_draw_compliance, result)),
    ]
    if any(stage.estimated for stage in result.stages):
        blocks.append(Plot("2SLS error beside its radius", partial(_draw_errors, result)))
    data = {
        "kind": design.kind,
        "agents": design.world.agents,
        "radius": design.algorithm.radius,
        "seed": result.seed,
        "partial": result.partial,
        "results": [_result_data(result)],
        "notes": notes,
    }
    return Report(title, blocks, data, INTERRUPTED if result.partial else 0)


def _result_data(result: IncentiveResult) -> dict[str, Any]:
    keys = ["error", "interval", "runs", "shares", "regret", "regret_interval", "regret_by_type"]
    keys += ["undecided", "exploited", "radius_missed", "stages"]
    return {
        "budget": result.design.horizon,
        "method": "plain",
        "reliable": True,  # the interval is exact for any number of runs
        "follows_after": [result.follows_after(agent_type) for agent_type in (0, 1)],
    } | {key: getattr(result, key) for key in keys}


def _percent(share: float) -> str:
    return "-" if math.isnan(share) else f"{number(100 * share, 3)}%"


def _outcome(result: IncentiveResult) -> list[tuple[str, str | Text]]:
    horizon, delta = result.design.horizon, result.design.algorithm.delta
    low, high = result.interval
    wrong = f"{_percent(result.error)} (95% interval {_percent(low)} to {_percent(high)})"
    least, most = map(number, result.regret_interval)
    spread = "" if least == most else f" (95% interval {least} to {most})"
    return [
        ("wrong arm", Text(wrong, "bad" if low > delta else "plain")),
        ("undecided", _percent(result.undecided)),
        ("ξ₀, so no estimate", _percent(result.exploited)),
        ("any radius missed", f"{_percent(result.radius_missed)} (δ = {_percent(delta)})"),
        ("regret", number(result.regret) + spread),
        ("of types 0 and 1", " and ".join(map(number, result.regret_by_type))),
        ("regret / √(T ln T)", number(result.regret / _rate(horizon) if horizon > 1 else None)),
    ]


def _rate(rounds: float) -> float:
    return math.sqrt(rounds * math.log(rounds))


def _end(stage: StageSummary | None) -> str:
    if stage is None or not stage.finished:
        return "not within the horizon"
    if stage.finished < 1:
        return f"within the horizon in {_percent(stage.finished)} of runs"
    return number(round(stage.end))


def _milestones(result: IncentiveResult) -> list[tuple[str, str]]:
    def first_with(decided: float) -> StageSummary | None:
        return next((stage for stage in result.stages if stage.decided >= decided), None)

    def before(phase: int | None) -> StageSummary | None:
        return None if phase is None else result.stages[phase]

    return [
        *((stage.name, _end(stage)) for stage in result.stages[:2]),
        *((f"type {k} follows after", _end(before(result.agents.follows_from(k)))) for k in (0, 1)),
        ("half the runs decided", _end(first_with(0.5))),
        ("all runs decided", _end(first_with(1))),
    ]


def _eventful(result: IncentiveResult) -> list[StageSummary]:
    """The stages in which some run plays, less those after the last decision that repeat it."""
    stages, kept = result.stages, [result.stages[0]]
    responses = (None, *result.agents.responses)
    for row, stage in enumerate(stages[1:], 1):
        changes = stages[row - 1].decided < 1 or responses[row] != responses[row - 1]
        if changes and stages[row - 1].finished:
            kept.append(stage)
    return kept


def _stage_row(stage: StageSummary) -> list[str]:
    shares = map(_percent, (stage.decided, *stage.compliance))
    errors = (number(value, 3) for value in (stage.error, stage.radius, stage.naive_bias))
    return [stage.name, _end(stage) if stage.finished == 1 else "-", *shares, *errors]


def _notes(result: IncentiveResult) -> list[str]:
    notes = []
    if result.partial:
        notes.append(f"Interrupted: these results are partial, from {result.runs:,} runs.")
    if result.undecided:
        notes.append(
            f"No arm had won by the horizon in {_percent(result.undecided)} of the runs; they do "
            "not count as choosing the wrong arm."
        )
    ignoring = [f"type {k}" for k in (0, 1) if result.follows_after(k) is None]
    if ignoring:
        who = " or ".join(ignoring)
        notes.append(
            f"No lemma certifies {who} within the horizon, so such agents keep their own arm. "
            'Run `bai-verify audit` to see why, or set agents = "exact" under [world].'
            if result.design.world.agents == "certified"
            else f"Following is not yet the best response of {who} at the horizon."
        )
    if result.agents.close_calls:
        phases = ", ".join(map(str, result.agents.close_calls))
        notes.append(
            "An agent is so nearly indifferent that the computed best response may be the wrong "
            f"one in these phases: {phases}."
        )
    return notes


def _draw_regret(result: IncentiveResult, axes: "Axes") -> None:
    ends = [0.0, *(stage.end for stage in result.stages)]
    by_type = [[0.0, *(stage.regret[k] for stage in result.stages)] for k in (0, 1)]
    for k in (0, 1):
        axes.plot(ends, by_type[k], marker=".", label=f"type {k}")
    axes.plot(ends, list(map(sum, zip(*by_type, strict=True))), "k.-", label="total")
    axes.set(xlabel="round", ylabel="mean regret so far")
    axes.legend(frameon=False)


def _draw_compliance(result: IncentiveResult, axes: "Axes") -> None:
    ends = [stage.end for stage in result.stages]
    for k in (0, 1):
        followed = [stage.compliance[k] for stage in result.stages[1:]]
        axes.stairs(followed, ends, baseline=None, linewidth=1.5, label=f"type {k} follows")
    decided = [stage.decided for stage in result.stages]
    axes.step(ends, decided, "k--", where="post", label="runs decided")
    axes.set(xlabel="round", ylabel="share", xscale="log", ylim=(-0.03, 1.03))
    axes.legend(frameon=False)


def _draw_errors(result: IncentiveResult, axes: "Axes") -> None:
    # The sampling stage is far longer than the first phases, so rounds would crowd them together.
    shown = [(phase, stage) for phase, stage in enumerate(result.stages[1:]) if stage.estimated]
    phases = [phase for phase, _ in shown]
    axes.plot(phases, [stage.radius for _, stage in shown], ".-", label="radius")
    axes.plot(phases, [stage.error for _, stage in shown], ".-", label="mean 2SLS error")
    bias = [abs(stage.naive_bias) for _, stage in shown]
    axes.plot(phases, bias, ".-", label="bias of least squares")
    axes.set(xlabel="phase (0 is the sampling stage)", ylabel="size")
    axes.locator_params(axis="x", integer=True)
    if all(stage.radius > 0 for _, stage in shown):
        axes.set_yscale("log")
    axes.legend(frameon=False)

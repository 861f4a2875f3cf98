"""Options that the commands on claims share."""

import argparse
from typing import Any

from bai_verify.errors import InputError


def add_statement_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--var",
        action="append",
        default=[],
        metavar="NAME:DOMAIN",
        help="real (the default), positive, nonnegative, integer or positive_integer; "
        "x,y:positive declares two",
    )
    parser.add_argument("--assume", action="append", default=[], metavar="RELATION")
    parser.add_argument(
        "--case", action="append", default=[], metavar="RELATION", help="hint: split on this case"
    )
    parser.add_argument(
        "--substitute", action="append", default=[], metavar="X=TERM", help="hint: as in x=exp(t)"
    )
    parser.add_argument(
        "--step", action="append", default=[], metavar="RELATION", help="hint: a step of a proof"
    )
    parser.add_argument("--timeout", type=float, default=5, metavar="SECONDS", help="default 5")


def statement_fields(args: argparse.Namespace) -> dict[str, Any]:
    vars: dict[str, str] = {}
    for entry in args.var:
        names, _, domain = entry.partition(":")
        for name in map(str.strip, names.split(",")):
            if name in vars:
                raise InputError(f"--var: {name!r} is declared twice")
            vars[name] = domain.strip() or "real"
    if bare := [entry for entry in args.substitute if "=" not in entry]:
        raise InputError(f"--substitute is {bare[0]!r}: write it as x=exp(t)")
    changes = {name.strip(): term for name, _, term in (e.partition("=") for e in args.substitute)}
    hints = {"cases": args.case, "substitute": changes, "steps": args.step}
    return {"vars": vars, "assume": args.assume, **hints}


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout", type=float, metavar="SECONDS", help="limit for each claim, in place of its own"
    )
    parser.add_argument("--thorough", action="store_true", help="run the longer simulations")
    parser.add_argument("--workers", type=int, metavar="N", help="default: one for each core")


def run_options(args: argparse.Namespace) -> dict[str, Any]:
    return {"timeout": args.timeout, "thorough": args.thorough, "workers": args.workers}

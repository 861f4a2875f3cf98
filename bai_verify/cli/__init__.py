"""Arguments in, exit code out.

Each command is a module with a docstring (its summary), `EXAMPLE`, `add_arguments(parser)` and
`run(args) -> Report`. It imports the mathematics inside `run`, which keeps `--help` quick.
"""

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from bai_verify.errors import InputError
from bai_verify.report.document import INTERRUPTED

COMMANDS: tuple[str, ...] = (
    "check",
    "show",
    "prove",
    "sharpen",
    "init",
    "allocate",
    "simulate",
    "audit",
    "aipw",
    "iv",
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="bai-verify",
        description="Check theorems, keep proofs under test and audit parameter choices.",
        epilog='example:\n  bai-verify prove "log(x) <= x - 1" --var x:positive',
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"{__name__}.{name}")
        command = commands.add_parser(
            name,
            help=module.__doc__,
            description=module.__doc__,
            epilog=f"example:\n  {module.EXAMPLE}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.add_argument("--json", action="store_true", help="write one JSON document")
        command.set_defaults(run=module.run)
        # Every option but -h has two dashes, so "-x<1" and "-1,2" are values.
        command._negative_number_matcher = re.compile("-[^-]")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    from bai_verify.report.strict_json import to_json
    from bai_verify.report.terminal import printable, show

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe may not take Greek letters
    try:
        args = build_parser().parse_args(argv)
        report = args.run(args)
        if args.json:
            print(to_json(report.data))
        else:
            show(report.blocks)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, as after `| head`; stop the flush at exit from complaining too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"bai-verify: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("bai-verify: interrupted", file=sys.stderr)
        return INTERRUPTED
    return int(report.exit_code)

"""The `--html` option."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from bai_verify.errors import InputError
from bai_verify.report.document import Report


def add_html_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write one offline page")


def check_page(
    args: argparse.Namespace, inputs: Iterable[str | Path], other_output: str | Path | None = None
) -> None:
    """Refuse, before any work is done, a page that would replace an input or another output."""
    from bai_verify.files import check_output

    if args.html:
        check_output(args.html, inputs)
        if other_output and Path(other_output).resolve() == args.html.resolve():
            raise InputError(f"{args.html}: two outputs have this name; give each its own")


def write_page(args: argparse.Namespace, report: Report) -> Report:
    if args.html:
        from bai_verify.report.page import report_page

        args.html.write_text(report_page(report), encoding="utf-8")
    return report

"""Options of every command that reads a table."""

import argparse
from typing import Any

FILE_HELP = "a CSV, TSV, xlsx, Parquet or Stata file"


def add_table_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("only for an ambiguous file")
    group.add_argument(
        "--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,"
    )
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")


def table_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments that `read_table` takes from these options."""
    return {"decimal": args.decimal, "sheet": args.sheet}


def add_outcome_options(parser: argparse._ActionsContainer, *, required: bool) -> None:
    """The columns that a pilot and a log have in common."""
    parser.add_argument("--arm", required=required, metavar="COLUMN", help="the arm drawn")
    parser.add_argument("--outcome", required=required, metavar="COLUMN", help="its outcome")
    parser.add_argument("--stratum", metavar="COLUMN", help="the stratum, or context")
    parser.add_argument("--minimize", action="store_true", help="a lower outcome is better")
    parser.add_argument(
        "--success", metavar="VALUE", help="count this outcome as 1 and every other as 0"
    )

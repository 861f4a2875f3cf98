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

"""The `--html` option."""

import argparse
from pathlib import Path


def add_html_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write one offline page")

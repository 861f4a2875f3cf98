"""Reading the named columns of a user's file or data frame."""

from bai_verify.tables.columns import Decimal, Label, Labels
from bai_verify.tables.sources import Source
from bai_verify.tables.table import Columns, Reading, read_table, require_distinct

__all__ = [
    "Columns",
    "Decimal",
    "Label",
    "Labels",
    "Reading",
    "Source",
    "read_table",
    "require_distinct",
]

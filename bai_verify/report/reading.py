"""What became of a table's rows, for every command that reads one."""

from typing import Any

from bai_verify.report.document import Text
from bai_verify.tables import Reading


def reading_blocks(reading: Reading) -> list[Text]:
    summary = f"{reading.rows_used:,} rows used"
    if reading.blanks:
        counted = ", ".join(f"{name} {count:,}" for name, count in reading.blanks.items())
        dropped = reading.rows_read - reading.rows_used
        summary += f" of {reading.rows_read:,}; {dropped:,} dropped for blanks ({counted})"
    return [Text(f"{summary}."), *(Text(note, "warn") for note in reading.notes)]


def reading_data(reading: Reading) -> dict[str, Any]:
    return {
        "rows_read": reading.rows_read,
        "rows_used": reading.rows_used,
        "blanks": reading.blanks,
        "label_notes": reading.notes,
    }

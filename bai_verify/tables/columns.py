"""Reading one column's cells as numbers, times or labels."""

import math
import reprlib
import unicodedata
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bai_verify.errors import InputError

Label = int | str
Decimal = Literal[".", ","]

# What R, NumPy, Stata and SAS write for a missing number. In a column of labels they are labels.
MISSING = ["", "NA", "NaN", "nan", "."]
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_LARGEST = 1e100  # squares and their sums must stay finite


class BadCell(Exception):
    """A cell that cannot be read; the caller knows the column's name and where the row is."""

    def __init__(self, cells: pa.ChunkedArray, position: int, limit: str) -> None:
        super().__init__(f"is {reprlib.repr(cells[position].as_py())}: {limit}")
        self.position = position


@dataclass(frozen=True, eq=False)
class Labels:
    """A column of labels: the distinct ones, in order, and each row's index among them."""

    names: tuple[Label, ...]  # as typed; integers if every one is written as a plain integer
    codes: NDArray[np.intp]

    def index(self, option: str, label: Label) -> int:
        """The position of a label that the user named in `option`."""
        texts = [str(name) for name in self.names]
        text = unicodedata.normalize("NFC", str(label)).strip()
        if text not in texts:
            raise InputError(f"{option} is {label!r}: should be one of {reprlib.repr(texts)}")
        return texts.index(text)

    def times(self) -> NDArray[np.float64] | None:
        """Each row's label as a time, if every label is a number or an ISO date."""
        try:
            times = as_times(pa.chunked_array([[str(name) for name in self.names]]))
        except BadCell:
            return None
        return None if np.isnan(times).any() else times[self.codes]


def as_numbers(
    cells: pa.ChunkedArray, decimal: Decimal | None = None, separator: str | None = None
) -> NDArray[np.float64]:
    """Finite numbers, with NaN for a blank."""
    kind = cells.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        parsed = cells.cast(pa.float64(), safe=False)
    else:
        parsed = _parse(_blanked(cells), decimal, separator)
    values: NDArray[np.float64] = parsed.to_numpy()
    too_large = np.flatnonzero(np.abs(values) > _LARGEST)
    if too_large.size:
        raise BadCell(cells, int(too_large[0]), f"should be finite, and within ±{_LARGEST:g}")
    return values


def as_times(
    cells: pa.ChunkedArray, decimal: Decimal | None = None, separator: str | None = None
) -> NDArray[np.float64]:
    """Numbers that sort as the times do, with NaN for a blank."""
    try:
        return as_numbers(cells, decimal, separator)
    except BadCell as not_a_number:
        text = _blanked(cells)
        # Chunk by chunk, since pandas makes a Python string of every cell.
        times = pd.concat(
            pd.to_datetime(chunk.to_pandas(), format="ISO8601", utc=True, errors="coerce")
            for chunk in text.chunks
        )
        unread = np.flatnonzero(times.isna() & text.is_valid().to_numpy())
        if unread.size:
            # The cell to blame is the first that differs in kind from those above it.
            position = max(int(unread[0]), not_a_number.position)
            limit = "should be a number, or a date with the year first like 2024-01-31 09:30"
            raise BadCell(cells, position, limit) from None
        return np.asarray((times - times.min()) / pd.Timedelta(seconds=1), dtype=float)


def as_labels(cells: pa.ChunkedArray) -> tuple[list[str], NDArray[np.intp]]:
    """The distinct texts and each row's index among them, which is -1 for a blank."""
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    encoded = pc.dictionary_encode(_trimmed(cells).fill_null("").combine_chunks())
    # An accent may be stored with its letter or after it; the two look the same.
    texts = [unicodedata.normalize("NFC", text) for text in encoded.dictionary.to_pylist()]
    distinct = sorted(set(texts) - {""})
    index = {text: i for i, text in enumerate(distinct)}
    recode = np.array([index.get(text, -1) for text in texts], dtype=np.intp)
    return distinct, recode[encoded.indices.to_numpy()]


def used_labels(texts: list[str], codes: NDArray[np.intp]) -> Labels:
    """The labels that still have rows, sorted by value if all are numbers and else as text."""
    used = np.bincount(codes, minlength=len(texts)) > 0
    kept = [text for text, is_used in zip(texts, used, strict=True) if is_used]
    numbers = [number_in(text) for text in kept]
    order = np.arange(len(kept)) if np.isnan(numbers).any() else np.argsort(numbers, kind="stable")
    names = [kept[i] for i in order]
    whole = all(abs(n) < 2**53 and str(int(n)) == t for n, t in zip(numbers, kept, strict=True))
    recode = np.argsort(order)[np.cumsum(used) - 1]
    return Labels(tuple(map(int, names)) if whole else tuple(names), recode[codes])


def number_in(text: Label) -> float:
    """The number that a label spells, or NaN."""
    try:
        return float(text)
    except ValueError:
        return math.nan


def _trimmed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    try:
        return pc.utf8_trim_whitespace(cells.cast(pa.string()))
    except pa.ArrowException:
        raise BadCell(cells, 0, "should be a single number or text") from None


def _blanked(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    text = _trimmed(cells)
    return pc.if_else(pc.is_in(text, pa.array(MISSING)), None, text)


def _parse(
    text: pa.ChunkedArray, decimal: Decimal | None, separator: str | None
) -> pa.ChunkedArray:
    if decimal is None:
        decimal = _decimal_mark(text, separator)
    if decimal == ".":
        try:
            return text.cast(pa.float64())
        except pa.ArrowInvalid:
            pass
    plain = pc.replace_substring(pc.utf8_lower(text), "−", "-")
    if decimal == ",":
        # A point is then a thousands mark or a slip, and must not pass as a decimal mark.
        plain = pc.replace_substring(pc.replace_substring(plain, ".", "?"), ",", ".")
    for word, digit in (("true", "1"), ("false", "0")):
        plain = pc.if_else(pc.equal(plain, word), digit, plain)
    bad = pc.index(pc.match_substring_regex(plain, _NUMBER), False).as_py()
    if bad >= 0:
        limit = "should be a number or blank"
        if any(map(str.isdigit, text[bad].as_py())):
            limit = f"should be a plain number like -1234{decimal}5, with no units or grouping"
        raise BadCell(text, bad, limit)
    return plain.cast(pa.float64())


def _decimal_mark(text: pa.ChunkedArray, separator: str | None) -> Decimal:
    """The mark that the column uses, unless every use of it could as well group thousands."""
    commas = pc.filter(text, pc.match_substring(text, ","))
    if not len(commas) and separator != ";":
        return "."
    points = pc.filter(text, pc.match_substring(text, "."))
    comma_last = pc.any(pc.match_substring_regex(commas, r",[^.]*$")).as_py()
    point_last = pc.any(pc.match_substring_regex(commas, r"\.[^,]*$")).as_py()
    mostly_commas = len(commas) >= len(points) or separator == ";"
    mark: Decimal = "," if comma_last and mostly_commas and not point_last else "."
    marked = commas if mark == "," else points
    # Semicolons are the sign of a locale that groups with points; elsewhere a point is decimal.
    if (mark == "," or separator == ";") and len(marked):
        grouped = pc.match_substring_regex(marked, rf"^[-+−]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$")
        if pc.all(grouped).as_py():
            raise BadCell(
                text,
                pc.index(text, marked[0]).as_py(),
                f"{mark!r} could mark decimals or thousands; pass --decimal '{mark}' if it marks "
                "decimals, or save the file without thousands separators",
            )
    return mark

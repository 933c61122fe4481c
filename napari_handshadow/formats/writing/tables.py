"""CSV files that are safe to open in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence


def csv_file(header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([header, *([_cell(value) for value in row] for row in rows)])
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles other scripts


def _cell(value: str | float | None) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.6f}"
    if isinstance(value, int):
        return str(value)
    # A spreadsheet would run these as formulas, also where its locale splits cells at semicolons.
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+@-])", r"\1'", value or "")

"""The sheets of an Excel workbook, as Excel last showed them."""

import datetime
from bisect import bisect
from collections.abc import Iterator
from typing import IO, Any

from ..errors import InputError
from ..extras import require
from ..files import Source
from .office import damage
from .rows import UNCOMPUTED, Note, Sheet


def sheets(source: Source, data: IO[bytes], note: Note) -> dict[str, Sheet]:
    require("openpyxl", "documents", "reading .xlsx")
    import openpyxl

    found = {}
    with damage(source):
        # The library gives a cell's formula or its value, and never both.
        written = openpyxl.load_workbook(data, read_only=True)
        computed = None
        for sheet in written.worksheets:
            if sheet.sheet_state != "visible":
                note(f"{source.name}: the sheet {sheet.title!r} is left out, since it is hidden")
                continue
            rows = [{c["column"]: c for c in row if c["value"] is not None} for row in _rows(sheet)]
            if any(cell["data_type"] == "f" for row in rows for cell in row.values()):
                computed = computed or openpyxl.load_workbook(data, read_only=True, data_only=True)
                for row, values in zip(rows, _rows(computed[sheet.title])):
                    row.update((cell["column"], cell) for cell in values if cell["column"] in row)
            columns = sorted(set().union(*rows))
            widths = (bisect(columns, max(row, default=0)) for row in rows)
            cells = [[_value(row.get(c)) for c in columns[:n]] for row, n in zip(rows, widths)]
            found[sheet.title] = Sheet(cells, columns)
    if not found:
        raise InputError(source.name, None, "it has no sheet that is shown")
    return found


def _rows(sheet: Any) -> Iterator[list[dict[str, Any]]]:
    sheet.reset_dimensions()  # some programs write a wrong size, and rows would be lost
    sheet._get_row = lambda cells, *_: cells  # it would fill each row, perhaps to 16,384 cells
    return sheet.values


def _value(cell: dict[str, Any] | None) -> Any:
    from openpyxl.utils.escape import unescape

    if cell is None:
        return ""
    if (value := cell["value"]) is None:  # a formula's; only an empty string is stored as nothing
        return "" if cell["data_type"] == "str" else UNCOMPUTED
    if isinstance(value, (datetime.date, datetime.time, datetime.timedelta)):
        return str(value).removesuffix(" 00:00:00")
    return unescape(value) if isinstance(value, str) else value

"""A table that R, pandas and Excel all read: CSV, or a workbook."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from ..errors import DelimError
from ..extras import require
from .essays import Essay
from .exact_json import Number, json_line, plain

_FORMULA_STARTS = ("=", "+", "-", "@")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_576, 32_767


class Table:
    """Each row opens with where its essay came from, and with the essay's own other cells."""

    def __init__(self, columns: Sequence[str], *, by_essay: bool = False) -> None:
        self._columns = list(columns)
        self._kept: dict[str, None] = {"file": None} if by_essay else {}
        self._rows: list[tuple[dict[str, Any], list[Any]]] = []

    @classmethod
    def of(cls, columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> "Table":
        table = cls(columns)
        table.add(None, rows)
        return table

    def add(self, essay: Essay | None, rows: Iterable[dict[str, Any]]) -> None:
        """All of the rows, or if they fail, none."""
        own = [[_rounded(row.get(column)) for column in self._columns] for row in rows]
        kept: dict[str, Any] = {}
        if essay is not None:
            kept = {"file": essay.file} | ({} if essay.row is None else {"row": essay.row})
            for key, value in essay.fields.items():
                while key in ("file", "row") or key in self._columns or key in kept:
                    key = f"{key}_given"
                kept[key] = json_line(value) if isinstance(value, (dict, list, tuple)) else value
        self._kept |= dict.fromkeys(kept)
        self._rows += [(kept, cells) for cells in own]

    def rows(self) -> Iterator[list[Any]]:
        """With the header first."""
        yield [*self._kept, *self._columns]
        yield from ([*map(kept.get, self._kept), *cells] for kept, cells in self._rows)

    def write_csv(self, stream: IO[str]) -> None:
        csv.writer(stream).writerows(map(_csv_cell, row) for row in self.rows())

    def xlsx(self) -> bytes:
        require("openpyxl", "documents", "writing .xlsx")
        from openpyxl import Workbook
        from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

        rows, book, data = list(self.rows()), Workbook(), io.BytesIO()
        if len(rows) > _EXCEL_ROWS or any(len(str(c)) > _EXCEL_CHARACTERS for r in rows for c in r):
            raise DelimError("the table or one of its cells is too large for Excel; write CSV")
        sheet: Any = book.active
        for i, row in enumerate(rows, 1):
            for k, value in enumerate(map(plain, row), 1):
                if isinstance(value, str):
                    text = ILLEGAL_CHARACTERS_RE.sub(lambda m: ascii(m[0])[1:-1], _encodable(value))
                    sheet.cell(i, k, text).data_type = "s"  # never a formula
                else:
                    sheet.cell(i, k, value)
        sheet.freeze_panes = "A2"
        book.save(data)
        return data.getvalue()


def _rounded(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    return int(value) if (value := round(value, 4)).is_integer() else value


def _encodable(text: str) -> str:
    return text.replace("\0", "\\x00").encode("utf-8", "backslashreplace").decode()


def _csv_cell(value: Any) -> Any:
    if isinstance(value, Number) or not isinstance(value, str):
        return value
    # A spreadsheet would run such a cell as a formula.
    is_formula = value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
    return "'" * (is_formula and not _NUMBER.fullmatch(value)) + _encodable(value)

"""A table that R, pandas and Excel all read: CSV, TSV, a workbook, or JSON lines."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from ..errors import DelimError
from ..extras import require
from ..files import atomic_write
from ..inputs.essays import Essay
from ..inputs.exact_json import Number, json_line, plain

TABLE_FORMATS = ("csv", "tsv", "xlsx", "jsonl")
_FORMULA_STARTS = ("=", "+", "-", "@")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767
_EXCEL_EXACT = 10**15  # it rounds a longer number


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
                kept[key] = value
        self._kept |= dict.fromkeys(kept)
        self._rows += [(kept, cells) for cells in own]

    def _cells(self) -> Iterator[list[Any]]:
        yield [*self._kept, *self._columns]
        yield from ([*map(kept.get, self._kept), *cells] for kept, cells in self._rows)

    def rows(self) -> Iterator[list[Any]]:
        """With the header first, and a nested value as JSON."""
        for row in self._cells():
            yield [json_line(c) if isinstance(c, (dict, list, tuple)) else c for c in row]

    def write(self, path: str, format: str) -> None:
        with atomic_write(path, binary=format == "xlsx") as stream:
            if format == "xlsx":
                stream.write(self.xlsx())
            elif format == "jsonl":
                header = next(rows := self._cells())
                stream.writelines(f"{json_line(dict(zip(header, row)))}\n" for row in rows)
            else:
                self.write_csv(stream, "\t" if format == "tsv" else ",")

    def write_csv(self, stream: IO[str], delimiter: str = ",") -> None:
        csv.writer(stream, delimiter=delimiter).writerows(map(_csv_cell, r) for r in self.rows())

    def xlsx(self) -> bytes:
        require("xlsxwriter", "documents", "writing .xlsx")
        from xlsxwriter import Workbook

        rows, data = [list(map(_excel_cell, row)) for row in self.rows()], io.BytesIO()
        is_long = any(len(str(cell)) > _EXCEL_CHARACTERS for row in rows for cell in row)
        if is_long or len(rows) > _EXCEL_ROWS or len(rows[0]) > _EXCEL_COLUMNS:
            raise DelimError("the table or one of its cells is too large for Excel; write CSV")
        # The library would otherwise pass the essays through temporary files.
        with Workbook(data, {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            for i, row in enumerate(rows):
                for k, cell in enumerate(row):
                    # Text is never taken for a formula or a link.
                    (sheet.write_string if isinstance(cell, str) else sheet.write)(i, k, cell)
        return data.getvalue()


def _excel_cell(value: Any) -> Any:
    value = plain(value)
    if isinstance(value, str):
        return _encodable(value) or None
    return str(value) if isinstance(value, int) and abs(value) >= _EXCEL_EXACT else value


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

"""Files with one essay to a row: CSV, a workbook's sheets, and JSON lines."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from ..errors import InputError
from ..lines import MAX_LINE_CHARACTERS, checked_lines, decoding_fault
from . import exact_json
from .kinds import DELIMITERS

Note = Callable[[str], None]
_TITLE_ROWS = 20  # that may stand above a header
# Columns of which the tables that this package writes have at least one, after `file`.
_OUR_COLUMNS = {"MLS", "match", "sentence"}


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it, or the line of JSON
    fields: dict[str, Any]
    text_key: str


class Sheet(NamedTuple):
    rows: list[list[Any]]  # from the first, without the columns that are empty throughout
    columns: list[int]  # the numbers of the others


def json_rows(
    name: str, lines: Iterable[str], text_field: str, encoding: str | None
) -> Iterator[Row | InputError]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            if fault := decoding_fault(line, encoding):
                raise ValueError(fault)
            fields = exact_json.loads(line)
            if not isinstance(fields, dict) or not isinstance(fields.get(text_field), str):
                raise ValueError(f"expected an object with a string under {text_field!r}")
            exact_json.check_nesting({k: v for k, v in fields.items() if not holds_trees(k, v)})
            fields[text_field].encode()  # half a surrogate pair is no text
        except json.JSONDecodeError as error:
            yield InputError(name, number, f"not JSON: {error.msg}, column {error.colno}")
        except (ValueError, RecursionError) as error:
            yield InputError(name, number, str(error))
        else:
            yield Row(number, fields, text_field)


def holds_trees(key: str, value: Any) -> bool:
    """Whether `parse` or `corpus` wrote this field."""
    if key.lstrip("_") == "sentences" and isinstance(value, list):
        return all(isinstance(item, dict) and {"tree", "brackets"} <= item.keys() for item in value)
    return key == "tree" and isinstance(value, dict) and {"label", "start_char"} <= value.keys()


def csv_rows(
    name: str,
    head: Sequence[str],
    lines: Iterable[str],
    text_field: str,
    encoding: str | None,
    note: Note,
) -> Iterator[Row | InputError]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)

    def fit(delimiter: str) -> tuple[bool, int, int]:
        """The right delimiter finds the column, then the most columns, then the fewest cells."""
        rows = list(csv.reader((f"{line}\n" for line in head), delimiter=delimiter))
        found = [row for row in rows[:_TITLE_ROWS] if _text_columns(row, text_field)]
        return bool(found), len((found or rows or [[]])[0]), -sum(map(len, rows))

    def cells() -> Iterator[list[str]]:
        ended = (f"{line}\n" for line in checked_lines(lines, name, encoding))
        delimiter, start = max(DELIMITERS, key=fit), 1
        spaced = any(0 < line.count(delimiter) == line.count(f"{delimiter} ") for line in head[:1])
        reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=spaced, strict=True)
        try:
            for row in reader:
                if start > 1 or not "".join(row).startswith("sep="):  # a line that Excel hides
                    yield row
                start = reader.line_num + 1
        except csv.Error as error:
            cause = f"a quote in this row is not closed or doubled as CSV needs ({error})"
            raise InputError(name, start, cause) from None

    return table_rows(name, cells(), text_field, note)


def sheet_rows(
    name: str, sheets: dict[str, Sheet], text_field: str, note: Note
) -> Iterator[Row | InputError]:
    """Of every sheet that has the column. If there are several, each row says which is its own."""
    filled = {title: s.rows for title, s in sheets.items() if any(map(_is_filled, s.rows))}
    wanted = [
        t
        for t, rows in filled.items()
        if any(_text_columns(r, text_field) for r in rows[:_TITLE_ROWS])
    ]
    for title in filled.keys() - wanted if wanted else ():
        note(f"{name}: the sheet {title!r} is left out, since it has no column {text_field!r}")
    for title in wanted or list(filled or sheets)[:1]:
        for row in table_rows(
            name, iter(sheets[title].rows), text_field, note, sheets[title].columns
        ):
            if len(wanted) > 1 and isinstance(row, Row):
                row = row._replace(fields=with_field(row.fields, "sheet", title))
            yield row


def with_field(fields: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    return {**fields, _free_key(fields, key): value}


def _free_key(fields: dict[str, Any], key: str) -> str:
    while key in fields:  # a record's own field is never overwritten
        key = f"_{key}"
    return key


def _is_filled(row: Sequence[Any]) -> bool:
    return any(str(cell).strip() for cell in row)


def _text_columns(row: Sequence[Any], text_field: str) -> list[int]:
    exact = [i for i, cell in enumerate(row) if cell == text_field]
    return exact or [i for i, c in enumerate(row) if str(c).strip().lower() == text_field.lower()]


def _header(
    name: str, rows: Iterator[tuple[int, list[Any]]], text_field: str, note: Note
) -> tuple[list[str], int]:
    above: list[Any] = []
    for number, row in islice(rows, _TITLE_ROWS):
        names = [str(cell).strip() for cell in row]
        if names[0] == "file" and _OUR_COLUMNS.intersection(names) and not above:
            raise InputError(
                name, None, "it is a table that spacy-delim wrote, and holds no essays"
            )
        if columns := _text_columns(row, text_field):
            if len(columns) > 1:
                raise InputError(name, number, f"two columns are called {text_field!r}")
            for title in above:
                note(f"{name}: {' '.join(title).strip()[:60]!r}, above the header, is passed over")
            return names, columns[0]
        above.append(names)
    known = ", ".join(repr(cell[:30]) for cell in max(above[:3], key=len, default=[])[:12])
    cause = f"it is a table with no column {text_field!r}; name one with --text-field: {known}"
    raise InputError(name, None, cause if above else "the file is empty")


def table_rows(
    name: str, cells: Iterator[list[Any]], text_field: str, note: Note, columns: Sequence[int] = ()
) -> Iterator[Row | InputError]:
    rows = ((number, row) for number, row in enumerate(cells, 1) if _is_filled(row))
    header, text_column = _header(name, rows, text_field, note)
    is_empty = True
    for number, row in rows:
        is_empty = False
        if _is_filled(row[len(header) :]):
            cause = f"row {number} has {len(row)} cells, and the header {len(header)}"
            yield InputError(name, None, f"{cause}; a cell that holds a delimiter needs quotes")
            continue
        fields: dict[str, Any] = {}
        for i, (key, cell) in enumerate(zip(header, chain(row, repeat("")))):
            if key or cell != "":
                key = _free_key(fields, key or f"column_{columns[i] if columns else i + 1}")
                fields[key] = str(cell) if i == text_column else cell
        yield Row(number, fields, header[text_column])
    if is_empty:
        raise InputError(name, None, "the table has a header but no rows")

"""Files with one essay to a row: CSV, a workbook's sheets, and JSON lines."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from ..errors import InputError, OwnOutputError
from ..lines import decoding_fault
from . import exact_json

Note = Callable[[str], None]
_TITLE_ROWS = 20  # that may stand above a header
Top = Sequence[tuple[int, list[Any]]]  # the first rows that are filled, with their numbers
UNCOMPUTED = "a formula with no stored value; open the file in a spreadsheet, and save it again"
# Each table that this package writes has one of these sets of columns, after `file`.
_OUR_COLUMNS = [
    {"MLS", "MLT"},
    {"left", "match", "right"},
    {"sentence", "label", "text"},
    {"sentence", "brackets"},
    {"matches", "per_1000_words"},
    {"parent", "children", "count"},
]
_CODEBOOK = re.compile(r"(?i)code ?book|read ?me|legend|dictionary|variables")
_DATUM = re.compile(r"(?s)[-\d.,:/ ]+|.*[.!]")
_ERROR_VALUE = re.compile(r"#(N/A|(NAME|BLOCKED)\?|[A-Z/0_]{3,12}!)|Err:\d{3}")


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


def sheet_rows(
    name: str, sheets: dict[str, Sheet], text_field: str, note: Note
) -> Iterator[Row | InputError]:
    """Of every sheet that has the column. If there are several, each row says which is its own."""
    tops = {t: list(islice(_filled(s.rows), _TITLE_ROWS)) for t, s in sheets.items()}
    tops = {title: top for title, top in tops.items() if top}
    having = [title for title, top in tops.items() if _header_among(top, text_field) is not None]
    wanted = [title for title in having if not _CODEBOOK.search(title)] or having
    if not wanted and len(tops) > 1:
        known = "; ".join(f"{title!r} has {_names_in(top)}" for title, top in tops.items())
        cause = f"no sheet has a column {text_field!r}; name one with --text-field: {known}"
        raise InputError(name, None, cause)
    for title in (title for title in tops if wanted and title not in wanted):
        why = "it describes the data" if title in having else f"it has no column {text_field!r}"
        note(f"{name}: the sheet {title!r} is left out, since {why}")
    for title in wanted or list(tops or sheets)[:1]:
        rows, columns = sheets[title]
        for row in table_rows(name, rows, text_field, note, columns):
            if len(wanted) > 1 and isinstance(row, Row):
                row = row._replace(fields=with_field(row.fields, "sheet", title))
            elif len(wanted) > 1 and isinstance(row, InputError):
                row = InputError(name, None, f"sheet {title!r}, {row.cause}")
            yield row


def with_field(fields: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    return {**fields, _free_key(fields, key): value}


def _free_key(fields: dict[str, Any], key: str) -> str:
    while key in fields:  # a record's own field is never overwritten
        key = f"_{key}"
    return key


def _filled(rows: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    numbered = enumerate(rows, 1)
    return ((n, row) for n, row in numbered if isinstance(row, InputError) or any(_names(row)))


def _names(row: Sequence[Any]) -> list[str]:
    return [str(cell).strip() for cell in row]


def _names_in(top: Top) -> str:
    widest = max((_names(row) for _, row in top[:3]), key=lambda row: sum(map(bool, row)))
    return ", ".join(repr(cell[:30]) for cell in widest[:12])


def _text_columns(row: Sequence[Any], text_field: str) -> list[int]:
    exact = [i for i, cell in enumerate(row) if cell == text_field]
    return exact or [i for i, cell in enumerate(_names(row)) if cell.lower() == text_field.lower()]


def _header_among(top: Top, text_field: str) -> int | None:
    """The first row that names the column, unless a row above it has named that column already."""
    at = next((i for i, (_, row) in enumerate(top) if _text_columns(row, text_field)), None)
    if at is None:
        return None
    number, row = top[at]
    column, names = _text_columns(row, text_field)[0], [*filter(None, _names(row))]
    has_data = any(map(_DATUM.fullmatch, names))
    for i, (above_number, above) in enumerate(top[:at]):
        cells = _names(above)
        is_header = any(cells[column:][:1]) and sum(map(bool, cells)) >= max(len(names) - 1, 2)
        is_set_apart = number - above_number > at - i  # by an empty row, as an export's details are
        if is_header and (has_data or not is_set_apart):
            return None
    return at


def _header(name: str, top: Top, text_field: str, note: Note) -> int:
    if not top:
        raise InputError(name, None, "the file is empty")
    if any(_names(top[0][1])[0] == "file" and own <= {*top[0][1]} for own in _OUR_COLUMNS):
        raise OwnOutputError(name, None, "it is a table that spacy-delim wrote")
    if (at := _header_among(top, text_field)) is None:
        cause = f"it is a table with no column {text_field!r}; name one with --text-field"
        raise InputError(name, None, f"{cause}: {_names_in(top)}")
    if len(_text_columns(top[at][1], text_field)) > 1:
        raise InputError(name, top[at][0], f"two columns are called {text_field!r}")
    for _, title in top[:at]:
        note(f"{name}: {' '.join(_names(title)).strip()[:60]!r}, above the header, is passed over")
    return at


def table_rows(
    name: str,
    cells: Iterable[list[Any] | InputError],
    text_field: str,
    note: Note,
    columns: Sequence[int] = (),
) -> Iterator[Row | InputError]:
    rows = _filled(cells)
    start = list(islice(rows, _TITLE_ROWS))
    top = [(number, row) for number, row in start if not isinstance(row, InputError)]
    header_number, header = top[_header(name, top, text_field, note)]
    [text_column], header = _text_columns(header, text_field), _names(header)
    is_empty = True
    for number, row in chain(((n, row) for n, row in start if n > header_number), rows):
        if not isinstance(row, InputError) and _folded(row) == _folded(header):
            note(f"{name}: row {number} repeats the header, and is passed over")
            continue
        is_empty = False
        if isinstance(row, InputError):
            yield row
        elif fault := _fault_of(row, header, text_column):
            yield InputError(name, None, f"row {number} {fault}")
        else:
            fields: dict[str, Any] = {}
            for i, (key, cell) in enumerate(zip(header, chain(row, repeat("")))):
                if cell is UNCOMPUTED:
                    note(f"{name}: row {number} has, under {key!r}, {UNCOMPUTED}")
                    cell = ""
                if key or cell != "":
                    key = _free_key(fields, key or f"column_{columns[i] if columns else i + 1}")
                    fields[key] = str(cell) if i == text_column else cell
            yield Row(number, fields, header[text_column])
    if is_empty:
        raise InputError(name, None, "the table has a header but no rows")


def _folded(row: Sequence[Any]) -> list[str]:
    return sorted(name.lower() for name in _names(row) if name)


def _fault_of(row: list[Any], header: list[str], text_column: int) -> str | None:
    if any(_names(row[len(header) :])):
        sizes = f"has {len(row)} cells, and the header {len(header)}"
        return f"{sizes}; a cell that holds a delimiter needs quotes"
    essay = row[text_column] if text_column < len(row) else ""
    if essay is UNCOMPUTED:
        return f"has, for its essay, {UNCOMPUTED}"
    if _ERROR_VALUE.fullmatch(str(essay).strip()):
        return f"has the spreadsheet's error {essay} for its essay"
    return None

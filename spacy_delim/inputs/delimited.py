"""CSV and TSV as rows of cells. A stray quote costs its own row at most."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..errors import InputError
from ..lines import MAX_LINE_CHARACTERS

DELIMITERS = ",;\t|"
_ONE_COLUMN = "\x1f"  # a delimiter that no text has
_TITLE_LINES = 20
_NO_ROW = re.compile(r"sep=.|```\w*")  # a line that Excel hides, and the fence of a chat's code
_NUMBER = re.compile(r"\d+")


class Dialect(NamedTuple):
    delimiter: str
    spaced: bool  # a space follows each delimiter
    width: int  # the header's cells
    has_column: bool

    def cells(self, lines: Iterable[str]) -> list[str]:
        """The first row of these lines. No more of them are read than it needs."""
        ended = (f"{line}\n" for line in lines)
        options = {"delimiter": self.delimiter, "skipinitialspace": self.spaced, "strict": True}
        return next(csv.reader(ended, **options), [])  # type: ignore[arg-type]

    def is_row(self, line: str) -> bool:
        """Whether the line, with its quotes taken as text, is a row rather than a line of prose."""
        first, *others = line.split(self.delimiter)
        is_tight = self.spaced or self.delimiter == "\t" or not any(c[:1] == " " for c in others)
        return bool(first) and 1 + len(others) == self.width and is_tight


def dialect_of(head: Sequence[str], text_field: str) -> Dialect:
    """It is told from the header alone, since essays are full of commas and quotes."""
    edge = f"[{DELIMITERS}]"
    column = re.compile(rf'(?i)(^|{edge}) *"?{re.escape(text_field)} *"? *({edge}|$)')
    lines = [line for line in head if line.strip() and not line.startswith("sep=")][:_TITLE_LINES]
    named = next(filter(None, map(column.search, lines)), None)
    header = named.string if named else max(lines[:3], key=_n_delimiters, default="")
    try:
        found = csv.Sniffer().sniff(header[:1000], named[1] + named[2] if named else DELIMITERS)
        delimiter, spaced = found.delimiter, bool(found.skipinitialspace)
    except csv.Error:
        delimiter, spaced = _ONE_COLUMN, False
    width = len(next(csv.reader([header], delimiter=delimiter, skipinitialspace=spaced), []))
    return Dialect(delimiter, spaced, width, named is not None and header == lines[0])


def _n_delimiters(line: str) -> int:
    return len(re.findall(rf"[{DELIMITERS}](?! )", line))


def csv_cells(
    name: str, lines: Iterable[str], dialect: Dialect
) -> Iterator[list[str] | InputError]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    source, ahead = iter(lines), deque[str]()
    taken: list[str] = []

    def take() -> Iterator[str]:
        while (line := ahead.popleft() if ahead else next(source, None)) is not None:
            taken.append(line)
            yield line

    number, broken = 1, 0  # this line, and the first of a row that cannot be read
    while True:
        taken.clear()
        try:
            row: list[str] | None = dialect.cells(take())
        except csv.Error:
            row = None
        if not taken:
            break
        if row is None or _swallows_rows(row, taken, dialect):
            ahead.extendleft(reversed(taken[1:]))
            del taken[1:]
            # Plain TSV has no quoting, and a line of a lone column needs none.
            is_plain = dialect.delimiter in ("\t", _ONE_COLUMN)
            row = taken[0].split(dialect.delimiter) if is_plain else None
        if row is None:
            broken = broken or number
        elif not broken or _starts_row(row, dialect):
            if broken:
                yield _stray_quote(name, broken, number - 1)
                broken = 0
            if not _NO_ROW.fullmatch(taken[0]):
                yield row
        number += len(taken)
    if broken:
        yield _stray_quote(name, broken, number - 1)


def _swallows_rows(row: list[str], lines: list[str], dialect: Dialect) -> bool:
    """Whether two quotes that are text pass for those around a cell."""
    if dialect.width < 2 or len(lines) == 1 and len(row) == dialect.width:
        return False
    filled = [*filter(str.strip, lines)]
    if not filled or not all(map(dialect.is_row, filled)):
        return False
    # Prose has commas too, so rows of CSV must also open alike, as numbered ones do.
    openings = {_NUMBER.sub("0", line.split(dialect.delimiter)[0]) for line in filled}
    return dialect.delimiter == "\t" or len(filled) > 2 and len(openings) == 1


def _starts_row(row: list[str], dialect: Dialect) -> bool:
    """As opposed to being the rest of a broken cell of several lines."""
    return len(row) == dialect.width and not row[min(1, len(row) - 1)].startswith(" ")


def _stray_quote(name: str, first: int, last: int) -> InputError:
    cause = "a quote in this row is not closed or doubled as CSV needs"
    return InputError(name, first, cause + f"; it is left out, to line {last}" * (last > first))

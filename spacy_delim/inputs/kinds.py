"""What a file is. It is a kind that is read, or else it is refused by name."""

import re
from collections.abc import Sequence
from enum import Enum
from itertools import islice

from ..errors import InputError, OwnOutputError
from ..files import Source
from ..trees.brackets import share_of_trees
from ..trees.other_formats import other_format
from ..trees.reader import TREE_SUFFIXES
from .delimited import Dialect, csv_cells, dialect_of
from .markup import HTML, SUFFIXES, markup_of, read_markup
from .prose import is_prose


class Kind(Enum):
    TEXT = "text"
    TREES = "trees"
    DOCBIN = "a .spacy corpus"
    OFFICE = "a .docx or .xlsx file"
    TABLE = "a table"
    JSON_LINES = "JSON lines"


_AS_TEXT = "; to parse it as it stands, give --input text"
_SIGNATURES = {
    rb"%PDF-": "a PDF file; save it as .docx or .txt",
    rb"\{\\rtf": "an RTF file; save it as .docx or .txt",
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Word or Excel file; save it as .docx or .xlsx",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "a picture",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "an archive; unpack it",
    rb"(?s:.{257})ustar[\0 ]": "a tar archive; unpack it",
    rb"PAR1\x15|ARROW1": "a Parquet or Arrow file; save it as CSV or JSONL",
}
_CONTROL = re.compile("[\0-\x08\x0e-\x19\x1c-\x1f]")
_OPENINGS = {
    r"(?is)(<!--((?!-->).)*-->\s*)*<(\?xml|!doctype|svg|tei|doc)\b[^>]*>": "XML or SVG",
    r"(?s).*\\(documentclass|usepackage|begin|(sub)*section|chapter|title|cite[pt]?|emph|textbf"
    r"|textit|ref|label|footnote)\*?[{\[]": "LaTeX",
    r'\{\s*"[^"\n]*"\s*:|\[\s*(\{\s*"|\[|"[^"\n]*"\s*[,\]])': "JSON, but not one object to a line",
}
_OUR_OUTPUTS = {
    r"[^\t\n]*(\.\w+|>)(:\d+)+\t|[^\t\n]+:\d+\t\(": "the output of `search`",
    r"# .+:\d+\n +1  ": "the output of `trace`",
    r"=== Summary ===": "the output of `score`",
    r'<!doctype html>\n.*href="data:,"><title>': "a page of `draw` or `trace`",
}
_COLUMN_NAME = re.compile(r"[^.!?:]{1,30}")


def binary_kind(source: Source, start: bytes) -> Kind | None:
    """None, unless the first bytes show that this is no text."""
    for signature, name in _SIGNATURES.items():
        if re.match(signature, start):
            raise InputError(source.name, None, f"it is {name}")
    if start.startswith((b"PK\3\4", b"PK\5\6")):
        return Kind.OFFICE
    if source.suffix == ".spacy" or start.startswith(b"x\x9c"):
        return Kind.DOCBIN
    if source.suffix in (".docx", ".xlsx", ".pdf", ".doc", ".xls", ".odt"):
        raise InputError(source.name, None, f"it is empty, damaged, or no {source.suffix} file")
    return None


def text_kind(source: Source, head: Sequence[str], form: str | None, text_field: str) -> Kind:
    """`head` holds the first lines. A `form` from the user says how to take any plain file."""
    start = "\n".join(head).lstrip()
    if len(_CONTROL.findall(start.replace("\0\n", "").rstrip("\0"))) > len(start) / 50:
        raise InputError(source.name, None, "it is a binary file, not text")
    if source.suffix in (".csv", ".tsv"):
        return Kind.TABLE
    if source.suffix in (".jsonl", ".ndjson"):
        if re.match(r"\[\s*\{", start):
            raise InputError(source.name, None, "it is a JSON array; write one object to a line")
        return Kind.JSON_LINES
    if form is not None:
        return Kind.TREES if form == "trees" else Kind.TEXT
    for opening, name in _OUR_OUTPUTS.items():
        if re.match(opening, start) and source.suffix not in TREE_SUFFIXES:
            raise OwnOutputError(source.name, None, f"it is {name}")
    if source.suffix in SUFFIXES or markup_of(start) == HTML:
        return Kind.TEXT
    share = share_of_trees(head)
    if source.suffix in TREE_SUFFIXES or share >= 0.5:
        return Kind.TREES
    if re.match(r'\{\s*"[^\n]*(\}\s*(\n|$)|$)', start):
        return Kind.JSON_LINES
    dialect = dialect_of(head, text_field)
    if (
        dialect.has_column
        and dialect.width > 1
        and (not dialect.spaced or _is_table(head, dialect))
    ):
        return Kind.TABLE
    names = (name for opening, name in _OPENINGS.items() if re.match(opening, start))
    if other := "LaTeX" if source.suffix == ".tex" else next(names, None) or other_format(head):
        raise InputError(source.name, None, f"it is {other}, which is not read{_AS_TEXT}")
    if not dialect.spaced and _is_table(head, dialect):
        return Kind.TABLE
    if share > 0.25:
        raise InputError(source.name, None, "it mixes trees and text; give --input trees or text")
    markup = markup_of(start)
    if not is_prose(read_markup(start, markup).prose if markup else start):
        cause = "it is neither prose nor Penn brackets such as (NP (DT a) (NN dog))"
        raise InputError(source.name, None, cause + _AS_TEXT)
    return Kind.TEXT


def _is_table(head: Sequence[str], dialect: Dialect) -> bool:
    """Names, and under them rows of as many cells. The last of many may be cut off."""
    rows = csv_cells("", filter(str.strip, head), dialect)
    header, *others = [row for row in islice(rows, 20) if isinstance(row, list)] or [[]]
    has_names = len(header) > 1 and all(map(_COLUMN_NAME.fullmatch, header))
    whole = [row for row in others if len(row) == len(header) and _is_tight(row)]
    return has_names and len(whole) >= max(len(others) - (len(others) > 10), 2)


def _is_tight(row: list[str]) -> bool:
    """Unlike an indented paragraph, or a sentence with a comma."""
    return bool(row[0]) and not any(cell.startswith(" ") for cell in row)

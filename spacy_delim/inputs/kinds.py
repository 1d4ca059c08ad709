"""What a file is. It is a kind that is read, or else it is refused by name."""

import csv
import re
from collections.abc import Sequence
from enum import Enum

from ..errors import InputError
from ..files import Source
from ..trees.brackets import share_of_trees
from ..trees.other_formats import other_format
from ..trees.reader import TREE_SUFFIXES


class Kind(Enum):
    TEXT = "text"
    TREES = "trees"
    DOCBIN = "a .spacy corpus"
    OFFICE = "a .docx or .xlsx file"
    TABLE = "a table"
    JSON_LINES = "JSON lines"


DELIMITERS = ",;\t|"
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
    r"(?i)<(\?xml|!doctype|svg|html|head|body|p|div|h1|tei|doc)\b[^>]*>": "HTML, XML or SVG",
    r"\\(begin\{|documentclass)": "LaTeX",
    r"[^\t\n]+:\d+\t": "the output of `search`",
    r"# .+:\d+\n +1  ": "the output of `trace`",
    r"=== Summary ===": "the output of `score`",
    r"\|.*\|\n\|[-:| ]+\n": "a Markdown table",
    r'\{\s*"[^"\n]*"\s*:|\[\s*(\{\s*"|\[|"[^"\n]*"\s*[,\]])': "JSON, but not one object to a line",
}
_COLUMN_NAME = re.compile(r"[^.!?]{0,30}")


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
    if len(_CONTROL.findall(start)) > len(start) / 50:
        raise InputError(source.name, None, "it is a binary file, not text")
    if source.suffix in (".csv", ".tsv"):
        return Kind.TABLE
    if source.suffix in (".jsonl", ".ndjson"):
        return Kind.JSON_LINES
    if form is not None:
        return Kind.TREES if form == "trees" else Kind.TEXT
    share = share_of_trees(head)
    if source.suffix in TREE_SUFFIXES or share >= 0.5 and not re.match(r"[^\t\n]+:\d+\t", start):
        return Kind.TREES
    if re.match(r'\{\s*"[^\n]*(\}\s*(\n|$)|$)', start):
        return Kind.JSON_LINES
    for opening, name in _OPENINGS.items():
        if re.match(opening, start):
            raise InputError(source.name, None, f"it is {name}{_AS_TEXT}")
    if _has_header(start, text_field):
        return Kind.TABLE
    if format_name := other_format(head):
        raise InputError(source.name, None, f"it is {format_name}, which is not read{_AS_TEXT}")
    if _has_columns(start):
        return Kind.TABLE
    if share > 0.25:
        raise InputError(source.name, None, "it mixes trees and text; give --input trees or text")
    return Kind.TEXT


def _has_header(start: str, text_field: str) -> bool:
    first = start.partition("\n")[0]
    cells = (next(csv.reader([first], delimiter=delimiter), []) for delimiter in DELIMITERS)
    return any(len(row) > 1 and text_field in row and _are_names(row) for row in cells)


def _are_names(row: list[str]) -> bool:
    return all(_COLUMN_NAME.fullmatch(cell) and not cell.startswith(" ") for cell in row)


def _has_columns(start: str) -> bool:
    """Names, and under them rows of as many cells."""
    for delimiter in DELIMITERS:
        header, *rows = [*filter(None, csv.reader(start.splitlines(True), delimiter=delimiter))][
            :20
        ] or [[]]
        has_names = len(header) > 1 and all(header) and _are_names(header)
        if has_names and rows and all(len(row) == len(header) for row in rows[:-1] or rows):
            return True
    return False

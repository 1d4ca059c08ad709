"""Word documents and Excel workbooks."""

import datetime
import io
import warnings
import zipfile
from bisect import bisect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from ..errors import DelimError, InputError
from ..extras import require
from ..files import Source
from .rows import Sheet

MAX_UNPACKED = 100_000_000  # bytes of XML
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Text that was moved away, and the second copy that Word keeps of a text box.
_NOT_SHOWN = (
    f"{_WORD}moveFrom",
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)


@contextmanager
def _damage(source: Source) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions, which play no part
            yield
    except (DelimError, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib and three XML readers each have their own
        raise InputError(source.name, None, f"the file is damaged: {error}") from None


def open_office(source: Source, stream: IO[bytes]) -> tuple[str, IO[bytes]]:
    """ "docx" or "xlsx", and the file in memory. Its size is checked before it is unpacked."""
    limit = min(source.limit, 4 * MAX_UNPACKED)
    data = io.BytesIO(stream.read(limit + 1) if source.data is None else source.data)
    with _damage(source), zipfile.ZipFile(data) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
    xml = sum(size for name, size in sizes.items() if name.endswith((".xml", ".rels")))
    if xml > MAX_UNPACKED or sum(sizes.values()) > limit:
        most = MAX_UNPACKED if xml > MAX_UNPACKED else limit
        raise InputError(source.name, None, f"it unpacks to more than {most:,} bytes")
    for kind, folder in (("docx", "word/"), ("xlsx", "xl/")):
        if any(name.startswith(folder) for name in sizes):
            return kind, data
    name = "an OpenDocument or EPUB file; save it as .docx" if "mimetype" in sizes else None
    name = "a PowerPoint file" if "ppt/presentation.xml" in sizes else name
    raise InputError(source.name, None, f"it is {name or 'a zip archive; unpack it'}")


def paragraphs(source: Source, data: IO[bytes]) -> list[str]:
    """The body as Word shows it with all changes accepted, tables and text boxes too."""
    require("docx", "documents", "reading .docx")
    import docx

    with _damage(source):
        body = docx.Document(data).element.body
        for hidden in list(body.iter(*_NOT_SHOWN)):
            hidden.getparent().remove(hidden)
        texts: dict[Any, list[str]] = {paragraph: [] for paragraph in body.iter(f"{_WORD}p")}
        for run in body.iter(f"{_WORD}r"):
            own = texts.get(next(run.iterancestors(f"{_WORD}p"), None), [])
            for part in run:
                name = str(part.tag).removeprefix(_WORD)
                own.append(part.text or "" if name == "t" else _CHARACTERS.get(name, ""))
    return ["".join(parts) for parts in texts.values()]


def sheets(source: Source, data: IO[bytes]) -> dict[str, Sheet]:
    """With the values that Excel last showed."""
    require("openpyxl", "documents", "reading .xlsx")
    import openpyxl

    found = {}
    with _damage(source):
        for sheet in openpyxl.load_workbook(data, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs write a wrong size, and rows would be lost
            # It would fill each row up to its last cell, which may be the 16,384th.
            sheet._get_row = lambda cells, *_: [c for c in cells if c["value"] is not None]
            rows = [{cell["column"]: cell["value"] for cell in row} for row in sheet.values]
            columns = sorted(set().union(*rows))
            widths = (bisect(columns, max(row, default=0)) for row in rows)
            cells = [[_value(row.get(c)) for c in columns[:n]] for row, n in zip(rows, widths)]
            found[sheet.title] = Sheet(cells, columns)
    return found


def _value(cell: Any) -> Any:
    from openpyxl.utils.escape import unescape

    if isinstance(cell, (datetime.date, datetime.time, datetime.timedelta)):
        return str(cell).removesuffix(" 00:00:00")
    return unescape(cell) if isinstance(cell, str) else "" if cell is None else cell

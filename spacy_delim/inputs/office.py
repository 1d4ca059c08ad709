"""The zip archive that a Word document or an Excel workbook is."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from ..errors import DelimError, InputError
from ..files import Source

MAX_UNPACKED = 100_000_000  # bytes of XML
_XML = (".xml", ".rels")
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


@contextmanager
def damage(source: Source) -> Iterator[None]:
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
    with damage(source), zipfile.ZipFile(data) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
        xml = sum(size for name, size in sizes.items() if name.endswith(_XML))
        if xml > MAX_UNPACKED or sum(sizes.values()) > limit:
            most = MAX_UNPACKED if xml > MAX_UNPACKED else limit
            raise InputError(source.name, None, f"it unpacks to more than {most:,} bytes")
        for kind, folder in (("docx", "word/"), ("xlsx", "xl/")):
            if any(name.startswith(folder) for name in sizes):
                is_strict = _STRICT.search(archive.read("_rels/.rels"))
                return kind, _transitional(archive) if is_strict else data
    name = "an OpenDocument or EPUB file; save it as .docx" if "mimetype" in sizes else None
    name = "a PowerPoint file" if "ppt/presentation.xml" in sizes else name
    raise InputError(source.name, None, f"it is {name or 'a zip archive; unpack it'}")


def _transitional(archive: zipfile.ZipFile) -> IO[bytes]:
    """Strict OOXML differs, for text, only in its namespaces, which the libraries do not know."""
    with zipfile.ZipFile(data := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            part = archive.read(name)
            if name.endswith(_XML):
                part = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", part)
            copy.writestr(name, part)
    return data

"""The credits and the licence text that go wherever the bundled weights may."""

from importlib.metadata import files
from pathlib import Path

from ..files import atomic_write

NOTICES = ("NOTICE.md", "LICENSE-APACHE")


def write_notices(folder: Path) -> None:
    for file in files("spacy-delim") or ():
        if file.name in NOTICES:
            with atomic_write(folder / file.name, binary=True) as stream:
                stream.write(file.read_binary())

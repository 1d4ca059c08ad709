"""The small files that go wherever a model's weights go: its segmenters, credits and licences."""

from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from ..files import atomic_write
from .bundled import SENTENCES_FILE, TOKENS_FILE

NOTICE = "NOTICE.md"
NOTICES = (NOTICE, "LICENSE", "LICENSE-APACHE")
COMPANIONS = (TOKENS_FILE, SENTENCES_FILE, *NOTICES)


def read_companions(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in COMPANIONS if (folder / name).is_file()}


def write_companions(folder: Path, files: Mapping[str, bytes]) -> None:
    """A model without credits of its own gets those of the English ones, which it may stem from."""
    ours = () if NOTICE in files else metadata.files("spacy-delim") or ()
    default = {file.name: file.read_binary() for file in ours if file.name in (NOTICE, NOTICES[2])}
    for name, data in (default | dict(files)).items():
        with atomic_write(folder / name, binary=True) as stream:
            stream.write(data)

"""Saving a component's parts, which it lists once, as bytes or in a folder."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from spacy import util

from ..files import atomic_write
from ..ml.companions import COMPANIONS, read_companions, write_companions
from ..ml.network import Network

Self = TypeVar("Self", bound="Saved")


class Part(NamedTuple):
    write: Callable[[], bytes]
    read: Callable[[bytes, str], Any]  # takes the data, and a name for it in errors


class Saved:
    vocab: Any
    _network: Network

    def _parts(self) -> dict[str, Part]:
        raise NotImplementedError

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        writers: dict[str, Any] = {name: part.write for name, part in self._parts().items()}
        writers["vocab"] = lambda: self.vocab.to_bytes(exclude=exclude)
        writers |= {
            name: partial(bytes, data) for name, data in self._network.described().files.items()
        }
        return util.to_bytes(writers, exclude)

    def from_bytes(self: Self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        readers: dict[str, Any] = {
            name: lambda data, part=part: part.read(data, "<bytes>")
            for name, part in self._parts().items()
        }
        readers["vocab"] = lambda data: self.vocab.from_bytes(data, exclude=exclude)
        files: dict[str, bytes] = {}
        readers |= {name: partial(files.__setitem__, name) for name in COMPANIONS}
        util.from_bytes(bytes_data, readers, exclude)
        self._network.files = files
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        writers: dict[str, Any] = {
            name: lambda file, part=part: _write_file(file, part.write())
            for name, part in self._parts().items()
        }
        writers["vocab"] = lambda folder: self.vocab.to_disk(folder, exclude=exclude)
        write_companions(util.to_disk(path, writers, exclude), self._network.described().files)

    def from_disk(self: Self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        readers: dict[str, Any] = {
            name: lambda file, part=part: part.read(file.read_bytes(), str(file))
            for name, part in self._parts().items()
        }
        readers["vocab"] = lambda folder: self.vocab.from_disk(folder, exclude=exclude)
        self._network.files = read_companions(util.from_disk(path, readers, exclude))
        return self


def _write_file(path: Path, data: bytes) -> None:
    with atomic_write(path, binary=True) as stream:
        stream.write(data)

"""The output folder. A shard is done once its file is there, so nothing else records progress."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import Source, atomic_write

FORMAT_VERSION = 1
MANIFEST, _LOCK = ".manifest.json", ".lock"


def digest_of(source: Source) -> str:
    digest = hashlib.sha256()
    try:
        with open(source.path, "rb") as stream:
            for block in iter(lambda: stream.read(1 << 20), b""):
                digest.update(block)
    except OSError:
        return "unreadable"  # it is logged when its turn comes
    return digest.hexdigest()


class OutputFolder:
    def __init__(self, path: Path, suffix: str) -> None:
        self.path, self._suffix = path, suffix

    @contextmanager
    def claimed(self, settings: dict[str, Any], sources: Iterable[Source]) -> Iterator[None]:
        """Hold the folder for one run, which must be a new one or the one that was there."""
        from filelock import FileLock, Timeout

        manifest = {
            "version": FORMAT_VERSION,
            "settings": settings,
            "input": {s.name: digest_of(s) for s in sources},
        }
        self.path.mkdir(parents=True, exist_ok=True)
        is_new = not (self.path / MANIFEST).exists()
        if is_new and any(not file.name.startswith(".") for file in self.path.iterdir()):
            raise self._refusal("the folder holds other files")
        try:
            with FileLock(self.path / _LOCK, timeout=0):
                for draft in self.path.glob(".*.part"):
                    draft.unlink()
                if (self.path / MANIFEST).exists():
                    self._check(manifest)
                else:
                    with atomic_write(self.path / MANIFEST) as stream:
                        json.dump(manifest, stream, indent=1)
                yield
        except Timeout:
            raise InputError(str(self.path), None, "another run is writing to it") from None

    def _refusal(self, cause: str) -> InputError:
        return InputError(str(self.path), None, f"{cause}; give a new output folder")

    def _check(self, manifest: dict[str, Any]) -> None:
        try:
            former = json.loads((self.path / MANIFEST).read_bytes())
            if former["version"] > FORMAT_VERSION:
                raise self._refusal("a newer release of spacy-delim began this run")
            parts = [({**former[part]}, manifest[part]) for part in ("settings", "input")]
        except (json.JSONDecodeError, UnicodeError, KeyError, TypeError, RecursionError):
            raise self._refusal(f"{MANIFEST} is damaged") from None
        for (old, new), cause in zip(
            parts, ("it began with another {}", "the input {} has changed")
        ):
            for key in sorted(old.keys() | new.keys()):
                if old.get(key) != new.get(key):
                    raise self._refusal(f"cannot resume: {cause.format(key)}")

    def _file(self, number: int, suffix: str) -> Path:
        return self.path / f"{number:06d}{suffix}"

    def is_done(self, number: int) -> bool:
        return self._file(number, self._suffix).exists()

    def write(self, number: int, files: dict[str, bytes], faults: list[str]) -> None:
        log = "".join(f"{fault}\n" for fault in faults).encode("utf-8", "backslashreplace")
        files = {".errors.log": log, **files} if log else files
        for suffix, content in files.items():
            self._write(self._file(number, suffix), content)

    def _write(self, path: Path, content: bytes) -> None:
        try:
            with atomic_write(path, binary=True) as stream:
                stream.write(content)
        except OSError as error:
            cause = f"{error.strerror}; run the same command again to go on"
            raise InputError(str(path), None, cause) from None

    def count_faults(self) -> int:
        return sum(log.read_bytes().count(b"\n") for log in self.path.glob("*.errors.log"))

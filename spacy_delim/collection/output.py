"""The output folder. A shard is done once its file is there, and a run once the manifest says."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import Source, atomic_write
from ..manifests import ERROR_LOG, FORMAT_VERSION, MANIFEST, read_manifest, shard_name

_LOCK = ".lock"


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
        self._manifest: dict[str, Any] = {}

    @contextmanager
    def claimed(self, settings: dict[str, Any], sources: Iterable[Source]) -> Iterator[None]:
        """Hold the folder for one run, which must be a new one or the one that was there."""
        from filelock import FileLock, Timeout

        self._manifest = {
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
                    self._check()
                else:
                    self._write_manifest()
                yield
        except Timeout:
            raise InputError(str(self.path), None, "another run is writing to it") from None

    def _refusal(self, cause: str) -> InputError:
        return InputError(str(self.path), None, f"{cause}; give a new output folder")

    def _check(self) -> None:
        if (former := read_manifest(self.path)) is None:
            raise self._refusal(f"{MANIFEST} is damaged")
        if former["version"] != FORMAT_VERSION:  # its shards would differ from ours
            raise self._refusal("another release of spacy-delim began this run")
        causes = {"settings": "it began with another {}", "input": "the input {} has changed"}
        for part, cause in causes.items():
            old, new = former[part], self._manifest[part]
            for key in sorted(old.keys() | new.keys()):
                if old.get(key) != new.get(key):
                    raise self._refusal(f"cannot resume: {cause.format(key)}")

    def _write_manifest(self, **more: Any) -> None:
        self._write(self.path / MANIFEST, json.dumps(self._manifest | more, indent=1).encode())

    def finish(self, n_shards: int) -> None:
        self._write_manifest(shards=n_shards)

    def _file(self, number: int, suffix: str) -> Path:
        return self.path / shard_name(number, suffix)

    def is_done(self, number: int) -> bool:
        return self._file(number, self._suffix).exists()

    def write(self, number: int, files: dict[str, bytes], faults: list[str]) -> None:
        lines = (" ".join(fault.splitlines()) for fault in faults)
        log = "".join(f"{fault}\n" for fault in lines).encode("utf-8", "backslashreplace")
        files = {ERROR_LOG: log, **files} if log else files
        for suffix, content in files.items():
            self._write(self._file(number, suffix), content)

    def _write(self, path: Path, content: bytes) -> None:
        try:
            with atomic_write(path, binary=True) as stream:
                stream.write(content)
        except OSError as error:
            cause = f"{error.strerror}; run the same command again to go on"
            raise InputError(str(path), None, cause) from None

    def faults(self) -> Iterator[str]:
        """Those of earlier, interrupted runs too."""
        for log in sorted(self.path.glob(f"*{ERROR_LOG}")):
            yield from log.read_text("utf-8").splitlines()

"""The manifest of a folder that `corpus` writes. Whatever reads files asks it if they are whole."""

import json
import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from .errors import InputError

FORMAT_VERSION = 3
MANIFEST, ERROR_LOG = ".manifest.json", ".errors.log"
SUFFIXES = {"jsonl": ".jsonl", "brackets": ".mrg", "docbin": ".spacy"}  # of each format's shards


def shard_name(number: int, suffix: str) -> str:
    return f"{number:06d}{suffix}"


def read_manifest(folder: str | Path) -> dict[str, Any] | None:
    """None for any other folder. It has `shards`, their number, once the run has finished."""
    path = os.path.join(folder, MANIFEST)
    if not os.path.isfile(path):
        return None
    status = os.stat(path)
    return _read(os.path.abspath(path), status.st_ino, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=8)  # it lists every input file, and is asked for at each shard
def _read(path: str, *state: int) -> dict[str, Any] | None:
    try:
        manifest = json.loads(Path(path).read_bytes())
        is_ours = manifest["settings"]["format"] and isinstance(manifest["input"], dict)
        return manifest if is_ours and isinstance(manifest["version"], int) else None
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def refuse_unfinished(folder: str, note: Callable[[str], None]) -> None:
    if (manifest := read_manifest(folder)) is None:
        return
    name, again = folder or os.curdir, "run the same `spacy-delim corpus` command again"
    if manifest["version"] > FORMAT_VERSION:
        raise InputError(name, None, "a later release wrote it; upgrade spacy-delim")
    if manifest["version"] == 1:
        note(f"{name}: the release that wrote it did not record whether its run finished")
        return
    if "shards" not in manifest:
        raise InputError(name, None, f"the run that writes it has not finished; wait, or {again}")
    for number in range(manifest["shards"]):
        shard = shard_name(number, SUFFIXES[manifest["settings"]["format"]])
        if not os.path.exists(os.path.join(folder, shard)):
            raise InputError(name, None, f"its shard {shard} is missing; {again}")

"""A training run's weights, optimizer state and step, saved together or not at all."""

import glob
import hashlib
import json
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language
from thinc.api import Optimizer, get_current_ops, to_numpy

from ..errors import InputError
from ..files import atomic_path

FORMAT_VERSION = 1
_FOLDER = "checkpoint"
_TABLES = ("mom1", "mom2", "averages", "nr_update")


def trainable(nlp: Language, frozen: Iterable[str] = ()) -> Iterator[tuple[str, Any]]:
    for name, component in nlp.pipeline:
        if name not in frozen and getattr(component, "is_trainable", False):
            yield name, component


def identity_of(settings: str, paths: Iterable[Any]) -> str:
    """A digest of a run's settings and of the corpora that it reads."""
    digest = hashlib.sha256(settings.encode())
    patterns = [path for path in paths if isinstance(path, str)]
    for path in (Path(found) for p in patterns for found in sorted(glob.glob(p)) or [p]):
        for file in sorted(path.rglob("*.spacy")) if path.is_dir() else [path]:
            digest.update(file.read_bytes() if file.is_file() else b"")
    return digest.hexdigest()


def _owners(nlp: Language) -> list[int]:
    """The ids under which the optimizer knows layers. They differ in every process."""
    nodes = [node for _, component in trainable(nlp) for node in component.model.walk()]
    return [owner.id for node in nodes for owner in (node, *node.shims)]


def save(output: Path, nlp: Language, optimizer: Optimizer, identity: str, step: int) -> None:
    place = {owner: i for i, owner in enumerate(_owners(nlp))}
    arrays = {
        f"{table} {place[owner]} {name}": to_numpy(value)
        for table in _TABLES
        for (owner, name), value in (getattr(optimizer, table) or {}).items()
    }
    with atomic_path(output / _FOLDER) as draft:
        draft.mkdir()
        nlp.to_disk(draft / "pipeline")
        numpy.savez(draft / "optimizer.npz", allow_pickle=False, **arrays)
        state = {"format": FORMAT_VERSION, "identity": identity, "step": step}
        (draft / "state.json").write_text(json.dumps(state))


def restore(output: Path, nlp: Language, optimizer: Optimizer, identity: str) -> int:
    """Load the checkpoint, if there is one, and return the number of steps behind it."""
    folder = output / _FOLDER
    if not folder.exists():
        return 0
    try:
        state = json.loads((folder / "state.json").read_text())
        with numpy.load(folder / "optimizer.npz", allow_pickle=False) as archive:
            arrays = dict(archive)
    except (OSError, EOFError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(str(folder), None, f"the checkpoint is damaged: {error}") from None
    if (state.get("format"), state.get("identity")) != (FORMAT_VERSION, identity):
        cause = "the checkpoint is from another config, corpus or release; delete it to start anew"
        raise InputError(str(folder), None, cause)
    for name, component in trainable(nlp):
        component.from_disk(folder / "pipeline" / name, exclude=["vocab"])
    owners, ops = _owners(nlp), get_current_ops()
    for key, value in arrays.items():
        table, place, name = key.split(" ", 2)
        restored = ops.asarray(value) if value.ndim else value.item()
        getattr(optimizer, table)[owners[int(place)], name] = restored
    return state["step"]


def remove(output: Path) -> None:
    shutil.rmtree(output / _FOLDER, ignore_errors=True)

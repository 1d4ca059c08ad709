"""A training run's weights, optimizer state and position, saved together or not at all."""

import glob
import hashlib
import json
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy
from spacy.language import Language
from thinc.api import Optimizer, get_current_ops, to_numpy

from ..errors import InputError
from ..files import atomic_path

FORMAT_VERSION = 2
FOLDER = "checkpoint"
_TABLES = ("mom1", "mom2", "averages", "nr_update", "starts")


class Position(NamedTuple):
    step: int = 0
    epoch: int = 0
    batch: int = 0  # how many of the epoch's batches have been used


def trainable(nlp: Language, frozen: Iterable[str] = ()) -> Iterator[tuple[str, Any]]:
    for name, component in nlp.pipeline:
        if name not in frozen and getattr(component, "is_trainable", False):
            yield name, component


def identity_of(settings: str, paths: Iterable[Any]) -> str:
    """A digest of a run's settings and of the corpora that it reads."""
    digest = hashlib.sha256(settings.encode())
    patterns = [path for path in paths if isinstance(path, str)]
    for path in (Path(found) for p in patterns for found in sorted(glob.glob(p)) or [p]):
        for file in sorted(path.rglob("*.spacy")) or sorted(path.rglob("*")) or [path]:
            digest.update(file.read_bytes() if file.is_file() else b"")
    return digest.hexdigest()


def _keys(nlp: Language) -> list[tuple[int, str]]:
    """The keys under which the optimizer knows the weights. Their ids differ in every process."""
    keys = []
    for node in (node for _, component in trainable(nlp) for node in component.model.walk()):
        keys += [(node.id, name) for name in sorted(node.param_names)]
        keys += [(s.id, name) for s in node.shims for name, _ in s._model.named_parameters()]
    return keys


def save(
    output: Path, nlp: Language, optimizer: Optimizer, identity: str, position: Position
) -> None:
    place = {key: i for i, key in enumerate(_keys(nlp))}
    arrays = {
        f"{table} {place[key]}": to_numpy(value)
        for table in _TABLES
        for key, value in (getattr(optimizer, table, None) or {}).items()
    }
    with atomic_path(output / FOLDER) as draft:
        draft.mkdir()
        nlp.to_disk(draft / "pipeline")
        numpy.savez(draft / "optimizer.npz", **arrays)  # type: ignore[arg-type]
        state = {"format": FORMAT_VERSION, "identity": identity, **position._asdict()}
        (draft / "state.json").write_text(json.dumps(state))


def restore(output: Path, nlp: Language, optimizer: Optimizer, identity: str) -> Position:
    """Load the checkpoint, if there is one, and return how far the run had come."""
    folder = output / FOLDER
    if not folder.exists():
        return Position()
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
    keys, ops = _keys(nlp), get_current_ops()
    for key, value in arrays.items():
        table, place = key.split()
        restored = ops.asarray(value) if value.ndim else value.item()
        getattr(optimizer, table)[keys[int(place)]] = restored
    return Position(*(state[field] for field in Position._fields))


def remove(output: Path) -> None:
    shutil.rmtree(output / FOLDER, ignore_errors=True)

"""What a student needs of a teacher: its top layer, and its word vectors for each sentence.

From those two, the teacher's opinion of any state costs next to nothing, so its encoder runs once.
A folder holds `teacher.npz`, and at any depth the vectors for NAME.spacy in NAME.npy.
"""

import json
import zipfile
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy
from numpy import ndarray
from thinc.api import Model, noop, to_numpy

from ..errors import DelimError, InputError
from ..files import atomic_write
from ..ml.inventory import Inventory
from ..ml.network import Network
from ..ml.products import round_rows

FORMAT_VERSION = 1
FILE = "teacher.npz"
TEACHER = (
    "spacy_delim.teacher"  # the key in `doc.user_data` of that file; `doc.tensor` has the rest
)
_DESCRIPTION = "description"


class Teacher(NamedTuple):
    top: Model  # with the parameters of `ml.parser`, and no encoder
    inventory: Inventory
    digest: str


def save_teacher(network: Network, folder: Path) -> None:
    """Begin a folder, or make sure that this teacher began it."""
    path, digest, core = folder / FILE, network.digest().hex(), network.core
    if path.exists():
        if load_teacher(str(path)).digest != digest:
            raise InputError(str(folder), None, "another teacher began it; give a new folder")
        return
    described = {"format": FORMAT_VERSION, "digest": digest, **network.inventory.to_json()}
    arrays = {n: to_numpy(core.get_param(n)) for n in filter(core.has_param, core.param_names)}
    arrays[_DESCRIPTION] = numpy.frombuffer(json.dumps(described).encode(), "uint8")
    with atomic_write(path, binary=True) as stream:
        numpy.savez(stream, **arrays)  # type: ignore[arg-type]


def load_teacher(path: str) -> Teacher:
    return _load(path, Path(path).stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _load(path: str, changed: int) -> Teacher:
    try:
        with open(path, "rb") as stream, numpy.load(stream, allow_pickle=False) as archive:
            arrays = dict(archive)
        described = json.loads(arrays.pop(_DESCRIPTION).tobytes())
    except (EOFError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(path, None, f"the teacher is damaged or cut short: {error}") from None
    if described["format"] > FORMAT_VERSION:
        raise InputError(path, None, "a later release wrote it; upgrade spacy-delim")
    top = noop()
    for name, value in arrays.items():
        top.set_param(name, top.ops.asarray(value))
    return Teacher(top, Inventory.from_json(described), described["digest"])


def teacher_for(path: str, student: Inventory) -> Model:
    teacher = load_teacher(path)
    theirs, ours = teacher.inventory.to_json(), student.to_json()
    for part in ("system", "tags", "labels", "moves", "functions"):
        if theirs[part] != ours[part]:
            raise DelimError(
                f"{path}: the teacher and the student differ in their {part}. Give them one "
                "system, and read the student's labels with spacy-delim.labels.v1."
            )
    return teacher.top


def write_vectors(vectors: ndarray, corpus: Path) -> None:
    """A row for each word of the corpus, in eight bits."""
    levels, scales = round_rows(vectors, 127)
    rows = numpy.empty(len(vectors), [("scale", "<f4", 1), ("levels", "i1", vectors.shape[1])])
    rows["scale"], rows["levels"] = scales, levels
    with atomic_write(corpus.with_suffix(".npy"), binary=True) as stream:
        numpy.save(stream, rows)


class StoredVectors(NamedTuple):
    teacher: str
    rows: ndarray

    def between(self, start: int, end: int) -> ndarray:
        rows = self.rows[start:end]
        return rows["levels"] * rows["scale"]


def find_teacher(corpus: Path) -> Path | None:
    """The file of the teacher that has left vectors beside this corpus file, if one has."""
    places = (folder / FILE for folder in corpus.resolve().parents)
    return next(filter(Path.exists, places), None) if corpus.with_suffix(".npy").exists() else None


def open_vectors(corpus: Path, n_words: int) -> StoredVectors | None:
    path = corpus.with_suffix(".npy")
    if (teacher := find_teacher(corpus)) is None:
        return None
    try:
        rows = numpy.load(path, mmap_mode="r", allow_pickle=False)
    except (EOFError, ValueError) as error:
        raise InputError(str(path), None, f"damaged or cut short: {error}") from None
    if len(rows) != n_words:
        cause = f"it has {len(rows):,} vectors, but {corpus.name} has {n_words:,} words"
        raise InputError(str(path), None, cause)
    return StoredVectors(str(teacher), numpy.asarray(rows))

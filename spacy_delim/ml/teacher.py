"""What a student needs of a teacher: its top layer, and its word vectors for each sentence.

From those two, the teacher's opinion of any state costs next to nothing, so its encoder runs once.
A folder holds `teacher.npz`, and at any depth the vectors for the corpus NAME in NAME.npy.
"""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy
from numpy import ndarray
from thinc.api import Model, Ops, noop

from ..errors import DelimError, InputError
from ..files import atomic_write
from ..transitions.state import N_WORD_SLOTS
from .flat import Words
from .form import Layer, tape_of
from .inventory import Inventory
from .packing import read_archive, write_archive
from .parser import Top, build_parser
from .phrase_kernels import N_PHRASE_WORDS
from .rounding import floats_of, round_rows
from .traces import Traces

FORMAT_VERSION = 1
FILE = "teacher.npz"
# The key in `doc.user_data` of that file. `doc.tensor` has the vectors.
TEACHER = "spacy_delim.teacher"


class Teacher(NamedTuple):
    params: dict[str, ndarray]  # of `ml.parser`'s layer
    inventory: Inventory
    digest: str


def _side_by_side(model: Model, words: Words, is_train: bool) -> tuple[Any, Callable]:
    return model.ops.xp.hstack([member.predict(words) for member in model.layers]), lambda d: []


def joined(members: Sequence[Layer]) -> Layer:
    """One parser over the members' vectors side by side, whose logits are the mean of theirs."""
    if len(members) == 1:
        return members[0]

    def diagonal(blocks: Sequence[ndarray]) -> ndarray:
        return numpy.block(
            [[a if a is b else numpy.zeros((len(a), b.shape[1])) for b in blocks] for a in blocks]
        )

    encoder = Model("side_by_side", _side_by_side, layers=members, attrs={"reads_words": True})
    layer = build_parser(encoder, hidden_width=0)
    names = set(filter(members[0].has_param, members[0].param_names))
    for name in names - {"imitation", "span_ends", *Traces.PARAMS}:
        each = [floats_of(member, name) for member in members]
        if name in ("slots", "function_words"):  # each has a matrix for each of several words
            axis, n_words = (0, N_WORD_SLOTS) if name == "slots" else (1, N_PHRASE_WORDS)
            by_word = zip(*(numpy.split(own, n_words, axis) for own in each))
            value = numpy.concatenate(list(map(diagonal, by_word)), axis)
        elif name.endswith("bias"):
            value = numpy.mean(each, axis=0)
        else:
            value = numpy.concatenate(each, -1) / (len(each) if name.endswith("weights") else 1)
        layer.set_param(name, layer.ops.asarray(value, dtype="float32"))
    return layer


def save_teacher(top: Layer, inventory: Inventory, digest: str, folder: Path) -> None:
    """Begin a folder, or make sure that this teacher began it."""
    if not (path := folder / FILE).exists():
        params = {name: floats_of(top, name) for name in filter(top.has_param, top.param_names)}
        described = {"format": FORMAT_VERSION, "digest": digest, **inventory.to_json()}
        write_archive(path, params, json.dumps(described).encode())
    elif load_teacher(str(path)).digest != digest:
        raise InputError(str(folder), None, "another teacher began it; give a new folder")


def load_teacher(path: str) -> Teacher:
    return _load(path, Path(path).stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _load(path: str, changed: int) -> Teacher:
    params, described = read_archive(Path(path), json.loads)
    if described["format"] > FORMAT_VERSION:
        raise InputError(path, None, "a later release wrote it; upgrade spacy-delim")
    return Teacher(params, Inventory.from_json(described), described["digest"])


def teacher_for(path: str | Top, student: Inventory, ops: Ops) -> Top:
    """Its top layer, in the form that a student's loss can use."""
    if isinstance(path, Top):
        return path
    teacher = load_teacher(path)
    if part := teacher.inventory.first_difference(student):
        raise DelimError(
            f"{path}: the teacher and the student differ in their {part}. Give them one "
            "system, and read the student's labels with spacy-delim.labels.v1."
        )
    return _top(path, teacher.digest, ops)


@lru_cache(maxsize=4)
def _top(path: str, digest: str, ops: Ops) -> Top:
    layer = build_parser(noop(), hidden_width=0)
    layer.ops = ops
    for name, value in load_teacher(path).params.items():
        layer.set_param(name, ops.asarray(value))
    return Top(layer, tape_of(layer, learns=False))


def as_stored(vectors: ndarray) -> ndarray:
    levels, scales = round_rows(vectors, 127)
    rows = numpy.empty(len(vectors), [("scale", "<f4", 1), ("levels", "i1", vectors.shape[1])])
    rows["scale"], rows["levels"] = scales, levels
    return rows


def levels_and_scales(rows: ndarray) -> tuple[ndarray, ndarray]:
    """From rows of `open_vectors`."""
    return rows[:, 4:].copy(), rows[:, :4].copy().view("<f4")


def write_vectors(rows: ndarray, corpus: Path) -> None:
    """One of `as_stored` for each word of the corpus."""
    with atomic_write(corpus.with_suffix(".npy"), binary=True) as stream:
        numpy.save(stream, rows)


def find_teacher(corpus: Path) -> Path | None:
    """The file of the teacher that has left vectors beside this corpus file, if one has."""
    places = (folder / FILE for folder in corpus.resolve().parents)
    return next(filter(Path.exists, places), None) if corpus.with_suffix(".npy").exists() else None


def open_vectors(corpus: Path, n_words: int) -> ndarray:
    """The bytes of each row, which stay on disk. They join far sooner than named fields."""
    path = corpus.with_suffix(".npy")
    try:
        rows = numpy.load(path, mmap_mode="r", allow_pickle=False)
    except (EOFError, ValueError) as error:
        raise InputError(str(path), None, f"damaged or cut short: {error}") from None
    if len(rows) != n_words:
        cause = f"it has {len(rows):,} vectors, but {corpus.name} has {n_words:,} words"
        raise InputError(str(path), None, cause)
    return numpy.asarray(rows).view("int8").reshape(n_words, rows.itemsize)

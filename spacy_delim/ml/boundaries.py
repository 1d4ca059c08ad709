"""A small convolutional model of where sentences start. It reads a paragraph at a time."""

import io
import struct
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Any, NamedTuple
from zlib import crc32

import numpy
from numpy import ndarray

from ..errors import DelimError
from .bundled import MODELS
from .packing import read_arrays
from .word_features import normalize, remembered, shape_of

N_ROWS = 1 << 14
N_SPELLING_FEATURES = 4
DILATIONS = (1, 2, 4, 1)  # together they see eight words on either side
PADDING = max(DILATIONS)
UNKNOWN = -1  # in training, the label of a place that may or may not be a start
_WINDOW = 1024  # places at a time, so that their vectors stay in the processor's cache

# The first rows of the table describe a word's place, and the others its spelling.
_TOUCHING, _SPACE, _SPACES, _NEW_LINE, _FIRST, _LAST = range(6)
_LINE_BEFORE, _FULLNESS, _SINCE_STOP, _UNTIL_STOP, _ENCLOSED, _SPELLING = range(8, 200, 32)
_LINE_LENGTHS = (8, 15, 25, 35, 45, 55, 65, 75, 85, 100, 130)
_FULLNESSES = (0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1.0, 1.3)
_DISTANCES = (1, 2, 3, 4, 6, 9, 14, 22, 35)
_STOPS, _OPENING, _CLOSING = 1, 2, 3
_PAIRED_WITHIN = 40  # words. A bracket that stays open for longer is taken for a stray one.
_DIGITS = str.maketrans("123456789", "0" * 9)
_PACK = struct.Struct(f"{N_SPELLING_FEATURES + 1}h").pack


class Paragraph(NamedTuple):
    words: Sequence[str]
    gaps: Sequence[str]  # the whitespace before each word


def _described(word: str) -> bytes:
    """The rows of a word's spelling, and then its kind of mark."""
    form = normalize(word)
    if not form.isalpha():
        form = form.translate(_DIGITS)
    mark = _OPENING if word in "([" else _CLOSING if word in ")]" else int(not word.strip(".!?…"))
    return _PACK(
        _row(f"w{form.lower()}"),
        _row(f"s{shape_of(form)}"),
        _row(f"e{form[-3:].lower()}"),
        _edges_row(form[0], form[-1]),
        mark,
    )


_describe = remembered(_described)


def _row(feature: str) -> int:
    return _SPELLING + crc32(feature.encode("utf-8", "replace")) % (N_ROWS - _SPELLING)


@lru_cache(maxsize=1 << 12)
def _edges_row(first: str, last: str) -> int:
    return _row(f"c{unicodedata.category(first)}{unicodedata.category(last)}{last == '.'}")


def describe(paragraphs: Sequence[Paragraph]) -> tuple[ndarray, ndarray]:
    """(words, features) rows of the table, and each word's place among padded paragraphs."""
    words, gaps = (list(chain.from_iterable(column)) for column in zip(*paragraphs))
    sizes = numpy.array([len(paragraph.words) for paragraph in paragraphs])
    owner, here = numpy.repeat(numpy.arange(len(sizes)), sizes), numpy.arange(len(words))
    last = (numpy.cumsum(sizes) - 1)[owner]
    first = last - sizes[owner] + 1
    lengths = numpy.fromiter(map(len, words), int, len(words))
    spelling = numpy.frombuffer(b"".join(map(_describe, words)), "int16")
    spelling, marks = numpy.hsplit(spelling.reshape(len(words), -1), [N_SPELLING_FEATURES])
    kinds = {gap: _NEW_LINE if has_line_end(gap) else min(len(gap), _SPACES) for gap in set(gaps)}
    gap = numpy.where(here == first, _FIRST, numpy.fromiter(map(kinds.get, gaps), int))
    is_stop = marks[:, 0] == _STOPS
    before = numpy.maximum.accumulate(numpy.where(numpy.roll(is_stop, 1), here, first))
    after = numpy.minimum.accumulate(numpy.where(is_stop, here, last)[::-1])[::-1]
    features = [
        gap,
        _LAST + (here == last),
        # Titles stand before a paragraph's first stop, and signatures after its last.
        _SINCE_STOP + 2 * numpy.digitize(here - before, _DISTANCES) + (before == first),
        _UNTIL_STOP + 2 * numpy.digitize(after - here, _DISTANCES) + is_stop[after],
        _ENCLOSED + _enclosed(marks[:, 0], first),
        *_line_features(lengths, gap),
    ]
    return numpy.column_stack([spelling, *features]), here + PADDING * (owner + 1)


def has_line_end(gap: str) -> bool:
    return "\n" in gap or "\r" in gap


def _line_features(lengths: ndarray, gap: ndarray) -> tuple[ndarray, ndarray]:
    """At a line's start: how long the line before is, and how full beside the lines around it.

    A line that had room for the next word was ended on purpose, and not by wrapping.
    """
    starts = numpy.flatnonzero(gap >= _NEW_LINE)
    widths = numpy.add.reduceat(lengths + (gap != _TOUCHING), starts)
    continues = gap[starts] == _NEW_LINE
    before = numpy.roll(widths, 1)
    around = numpy.maximum(widths, numpy.roll(before * continues, 1))
    fullness = (before + lengths[starts] + 1) / around
    features = numpy.zeros((2, len(gap)), int)
    features[0, starts] = (1 + numpy.digitize(before, _LINE_LENGTHS)) * continues
    features[1, starts] = (1 + numpy.digitize(fullness, _FULLNESSES)) * continues
    return _LINE_BEFORE + features[0], _FULLNESS + features[1]


def _enclosed(marks: ndarray, first: ndarray) -> ndarray:
    """1 inside brackets that stand in the middle of a sentence, 2 inside others, and else 0."""
    enclosed, opened = numpy.zeros(len(marks), int), []
    for i in numpy.flatnonzero(marks >= _OPENING).tolist():
        if marks[i] == _OPENING:
            opened.append(i)
        elif opened and (start := opened.pop()) >= max(first[i], i - _PAIRED_WITHIN):
            enclosed[start + 1 : i + 1] = 1 + (start == first[i] or marks[start - 1] == _STOPS)
    return enclosed


def convolve(weights: Mapping[str, Any], x: Any, mask: Any) -> Any:
    """(places,) logits from (places, width) vectors, in NumPy or PyTorch. Padding is zero."""
    half = mask / 2
    for layer, reach in enumerate(DILATIONS):
        left, middle, right = weights[f"window{layer}"]
        change = x @ middle
        change += weights[f"bias{layer}"]
        change[reach:] += x[:-reach] @ left
        change[:-reach] += x[reach:] @ right
        active = abs(change)
        active += change  # twice the ReLU, and faster than NumPy's `clip`
        active *= half
        active += x
        x = active
    return x @ weights["output"] + weights["output_bias"]


def write_weights(weights: Mapping[str, ndarray]) -> bytes:
    table = numpy.round(weights["table"] * 256) / 256  # so that it compresses
    arrays = {**weights, "table": table}
    arrays |= {k: v.astype("float16") for k, v in arrays.items() if v.dtype == "float32"}
    numpy.savez_compressed(stream := io.BytesIO(), **arrays)  # type: ignore[arg-type]
    return stream.getvalue()


@lru_cache(maxsize=8)
def read_weights(data: bytes, source: str) -> dict[str, ndarray]:
    arrays = read_arrays(io.BytesIO(data), source)
    return {k: v.astype("float32") if v.dtype == "float16" else v for k, v in arrays.items()}


@cache
def bundled_weights(name: str) -> dict[str, ndarray]:
    if name not in (known := [path.stem for path in MODELS.glob("*.npz")]):
        raise DelimError(f"no sentence model {name!r}; choose from {', '.join(known)}")
    path = MODELS / f"{name}.npz"
    return read_weights(path.read_bytes(), str(path))


def score_starts(weights: Mapping[str, ndarray], paragraphs: Sequence[Paragraph]) -> ndarray:
    """For each word of the paragraphs, the logit that it starts a sentence."""
    return score_places(weights, *describe(paragraphs))


def score_places(weights: Mapping[str, ndarray], features: ndarray, places: ndarray) -> ndarray:
    size, margin = places[-1] + 1 + PADDING, sum(DILATIONS)
    rows, mask = numpy.zeros((features.shape[1], size), int), numpy.zeros((size, 1), "float32")
    rows[:, places], mask[places] = features.T, 1
    logits = []
    for start in range(0, size, _WINDOW):
        seen = slice(max(0, start - margin), start + _WINDOW + margin)
        x = weights["table"].take(rows[0, seen], 0)
        for own in rows[1:, seen]:
            x += weights["table"].take(own, 0)
        kept = mask[seen].repeat(x.shape[1], 1)  # cheaper than to broadcast it in every layer
        x *= kept
        logits.append(convolve(weights, x, kept)[start - seen.start :][:_WINDOW])
    return numpy.concatenate(logits)[places]

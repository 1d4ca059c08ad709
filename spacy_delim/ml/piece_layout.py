"""Cutting sentences into a transformer's word pieces, and those into windows."""

import struct
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy
from numpy import ndarray

from .flat import spread, starts_of
from .word_features import normalize, piece_splitter, remembered

# A longer sentence is cut into windows, each with some words of context on either side.
_WINDOW, _MARGIN = 100, 12
_MAX_PIECES = 3  # of one word: its first two and its last
_PACK = struct.Struct(f"{_MAX_PIECES}i").pack


class Layout(NamedTuple):
    """Windows lie end to end."""

    sizes: ndarray  # (windows,) in pieces
    ids: ndarray  # (pieces,)
    positions: ndarray  # (pieces,) within the window
    pieces: ndarray  # (words, _MAX_PIECES) those that each word's vector is the mean of
    shares: ndarray  # (words, _MAX_PIECES) their weights in that mean


@lru_cache(maxsize=4)
def splitter(tokenizer_json: str, space: str, unknown: int) -> Callable[[str], bytes]:
    """A word's pieces, filled up with -1."""
    pieces_of = piece_splitter(tokenizer_json)

    def split(word: str) -> bytes:
        ids = pieces_of(space + normalize(word))
        kept = (ids[:-1][: _MAX_PIECES - 1] + ids[-1:]) or [unknown]
        return _PACK(*kept, *[-1] * (_MAX_PIECES - len(kept)))

    return remembered(split)


def lay_out(pieces: ndarray, lengths: ndarray, opening: int, closing: int) -> Layout:
    """From each word's (words, _MAX_PIECES) pieces, and the two that stand around a window."""
    strides = numpy.where(lengths > _WINDOW + 2 * _MARGIN, _WINDOW, lengths)
    n_windows = -(-lengths // strides)
    first, length, stride = (a.repeat(n_windows) for a in (starts_of(lengths), lengths, strides))
    # Each window gives vectors to the words from `own` on, and sees those from `start` to `end`.
    own = spread(n_windows * 0, n_windows) * stride
    start, end = numpy.maximum(own - _MARGIN, 0), numpy.minimum(own + stride + _MARGIN, length)
    seen, window = spread(first + start, end - start), numpy.arange(len(own)).repeat(end - start)
    counts = (pieces >= 0).sum(axis=1)[seen]
    places = starts_of(counts) + 2 * window + 1  # of each seen word's first piece
    sizes = numpy.add.reduceat(counts, starts_of(end - start)) + 2
    ids = numpy.full(sizes.sum(), closing)
    ids[starts_of(sizes)], ids[spread(places, counts)] = opening, pieces[seen][pieces[seen] >= 0]
    is_own = (seen >= (first + own)[window]) & (seen < (first + own + stride)[window])
    places, counts, rank = places[is_own, None], counts[is_own, None], numpy.arange(_MAX_PIECES)
    shares = ((rank < counts) / counts).astype("float32")
    positions = spread(sizes * 0, sizes)
    return Layout(sizes, ids, positions, places + numpy.minimum(rank, counts - 1), shares)

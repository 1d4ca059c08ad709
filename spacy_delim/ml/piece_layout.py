"""Cutting sentences into a transformer's word pieces, and those into windows."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy
from numpy import ndarray

from .word_features import clip, normalize

# A longer sentence is cut into windows, each with some words of context on either side.
_WINDOW, _MARGIN = 100, 12
_MAX_PIECES = 3  # of one word: its first two and its last


class Layout(NamedTuple):
    """Windows lie end to end, shortest first, so that those of one size are adjacent."""

    sizes: ndarray  # (windows,) in pieces
    ids: ndarray  # (pieces,)
    positions: ndarray  # (pieces,) within the window
    pieces: ndarray  # (words, _MAX_PIECES) those that each word's vector is the mean of
    shares: ndarray  # (words, _MAX_PIECES) their weights in that mean


@lru_cache(maxsize=4)
def _splitter(tokenizer_json: str, space: str, unknown: int) -> Callable[[str], list[int]]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(tokenizer_json)
    tokenizer.no_padding()
    tokenizer.no_truncation()

    @lru_cache(maxsize=1 << 15)
    def split(word: str) -> list[int]:
        ids = tokenizer.encode(space + normalize(word), add_special_tokens=False).ids
        return (ids[:-1][: _MAX_PIECES - 1] + ids[-1:]) or [unknown]

    return split


def _windows(n_words: int) -> Iterator[tuple[range, range]]:
    """The words that each window sees, and those that it gives vectors to."""
    size = _WINDOW if n_words > _WINDOW + 2 * _MARGIN else max(n_words, 1)
    for start in range(0, n_words, size):
        seen = range(max(start - _MARGIN, 0), min(start + size + _MARGIN, n_words))
        yield seen, range(start, start + size)


def lay_out(
    tokenizer_json: str, shape: dict[str, Any], sentences: Sequence[Sequence[str]]
) -> Layout:
    split = _splitter(tokenizer_json, shape["space"], shape["unknown"])
    windows, n_words = [], 0  # each one's pieces, and the word, start and length of its own words
    for words in sentences:
        for seen, own in _windows(len(words)):
            ids, places = [shape["opening"]], []
            for i in seen:
                pieces = split(clip(words[i]))
                if i in own:
                    places.append((n_words + i, len(ids), len(pieces)))
                ids += pieces
            windows.append(([*ids, shape["closing"]], places))
        n_words += len(words)
    windows.sort(key=lambda window: len(window[0]))
    sizes = numpy.array([len(ids) for ids, _ in windows])
    offsets = numpy.cumsum(sizes) - sizes
    word, start, length = numpy.array([place for _, places in windows for place in places]).T
    start += numpy.repeat(offsets, [len(places) for _, places in windows])
    start, length = start[word.argsort(), None], length[word.argsort(), None]
    rank = numpy.arange(_MAX_PIECES)
    return Layout(
        sizes,
        numpy.array([piece for ids, _ in windows for piece in ids]),
        numpy.arange(sizes.sum()) - numpy.repeat(offsets, sizes),
        start + numpy.minimum(rank, length - 1),
        ((rank < length) / length).astype("float32"),
    )

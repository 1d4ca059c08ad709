"""What Sudachi's dictionary says of Japanese, as features for the model of where words start."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import Any
from zlib import crc32

import numpy
from numpy import ndarray

from ..errors import DelimError

REQUIREMENTS = ("sudachipy>=0.7,<0.8", "sudachidict-small>=20261015")
_KINDS = 256  # parts of speech are hashed, since their numbers change with the dictionary
N_ROWS = 3 * _KINDS
_LONGEST = 1000  # characters at a time. Sudachi refuses 64 kB, counted after it has normalized them


@cache
def _dictionary() -> tuple[Any, ndarray]:
    """And for each part of speech, its row at a morpheme's start, further on, and at its end."""
    try:
        from sudachipy import Dictionary

        dictionary = Dictionary(dict="small")
    except ImportError:
        raise DelimError("this tokenizer needs: pip install sudachipy sudachidict-small") from None
    rows: list[tuple[int, ...]] = []
    while pos := dictionary.pos_of(len(rows)):
        kind, form = (
            crc32(" ".join(own).encode()) % _KINDS for own in (pos[:3], pos[:2] + pos[5:])
        )
        rows.append((kind, _KINDS + kind, 2 * _KINDS + form))
    return dictionary, numpy.array(rows)


def describe(runs: Sequence[Sequence[str]]) -> ndarray:
    """(units, 2) rows from 0 to N_ROWS, or -1 for none."""
    dictionary, rows = _dictionary()
    tokenize = dictionary.tokenizer(fields={"pos"}).tokenize  # one may not serve two threads
    found, size, firsts = [], 0, list[int]()
    for units in runs:
        text = "".join(units)
        firsts += accumulate(map(len, units[:-1]), initial=size)
        for start in range(0, len(text), _LONGEST):
            part = text[start : start + _LONGEST]
            found += [(size + m.end(), m.part_of_speech_id()) for m in tokenize(part)]
            size += len(part)
    ends, kinds = numpy.array(found).T
    sizes = numpy.diff(ends, prepend=0)
    ends, kinds, sizes = ends[sizes > 0], kinds[sizes > 0], sizes[sizes > 0]
    features = numpy.full((size, 2), -1)
    features[:, 0] = rows[kinds, 1].repeat(sizes)
    features[ends - sizes, 0], features[ends - 1, 1] = rows[kinds, 0], rows[kinds, 2]
    return features[firsts]

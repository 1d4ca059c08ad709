"""What Sudachi's dictionary says of Japanese, as features for the model of where words start."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import Any
from zlib import crc32

import numpy
from numpy import ndarray

from ..errors import DelimError

REQUIREMENTS = ("sudachipy>=0.7,<0.8", "sudachidict-core>=20261015")
N_ROWS = 768  # that a stored table keeps for these
_KINDS = 250  # parts of speech are hashed, since their numbers change with the dictionary
_CUT, _SIZES = 3 * _KINDS, 8
_LONGEST = 1000  # characters at a time. Sudachi refuses 64 kB, counted after it has normalized them


@cache
def _dictionary() -> tuple[Any, ndarray]:
    """And for each part of speech, its row at a morpheme's start, further on, and at its end."""
    try:
        from sudachipy import Dictionary

        dictionary = Dictionary(dict="core")
    except ImportError:
        raise DelimError("this tokenizer needs: pip install sudachipy sudachidict-core") from None
    rows: list[tuple[int, ...]] = []
    while pos := dictionary.pos_of(len(rows)):
        kind, form = (
            crc32(" ".join(own).encode()) % _KINDS for own in (pos[:3], pos[:2] + pos[5:])
        )
        rows.append((kind, _KINDS + kind, 2 * _KINDS + form))
    return dictionary, numpy.array(rows)


def describe(runs: Sequence[Sequence[str]]) -> ndarray:
    """(units, 4) rows from 0 to N_ROWS, or -1 for none."""
    dictionary, rows = _dictionary()
    # Its longest and its shortest morphemes. A tokenizer may not serve two threads.
    long, short = (dictionary.tokenizer(mode=mode, fields={"pos"}).tokenize for mode in "CA")
    found, cuts, size, firsts = [], [], 0, list[int]()
    for units in runs:
        if not isinstance(units, str):  # it does not compose a kana and its voicing mark
            units = [unicodedata.normalize("NFC", unit) for unit in units]
        text = "".join(units)
        firsts += accumulate(map(len, units[:-1]), initial=size)
        for start in range(0, len(text), _LONGEST):
            part = text[start : start + _LONGEST]
            found += [(size + m.end(), m.part_of_speech_id(), m.is_oov()) for m in long(part)]
            cuts += [size + m.begin() for m in short(part)]
            size += len(part)
    sizes = numpy.diff([0, *(end for end, _, _ in found)])
    (ends, kinds, is_new), sizes = numpy.array(found)[sizes > 0].T, sizes[sizes > 0]
    features = numpy.full((size + 1, 4), -1)
    features[:-1, 0] = rows[kinds, 1].repeat(sizes)
    features[ends - sizes, 0], features[ends - 1, 1] = rows[kinds, 0], rows[kinds, 2]
    features[cuts, 2] = _CUT
    features[:-1, 3] = (_CUT + sizes.clip(max=_SIZES) + _SIZES * is_new).repeat(sizes)
    return features[firsts]

"""A model of where words start, which reads a run of characters between spaces.

It is the convolution of `boundaries`, over the n-grams that training saw.
"""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import accumulate, chain, pairwise

import numpy
import regex
from numpy import ndarray

from . import sudachi
from .boundaries import PADDING, score_places

LONGEST_GRAM = 3
# The table's first row is for what is unknown. Then come classes, Sudachi's rows, and n-grams.
_SUDACHI = 16
FIRST_GRAM = _SUDACHI + sudachi.N_ROWS
_SCRIPTS = ("Han", "Hiragana", "Katakana", "Latin")
_KINDS = (r"\p{Lu}", *(rf"\p{{{s}}}" for s in _SCRIPTS), r"\p{L}", r"\p{N}", r"\p{P}", ".")
_KIND = regex.compile("|".join(f"({kind})" for kind in _KINDS), regex.DOTALL)
_BEHIND = numpy.arange(LONGEST_GRAM)[:, None]
_CODE_BITS = 21
_ALIKE = {'"': "“”„«»", "'": "‘’`´", "-": "‐‑−", "(": "[{", ")": "]}", ".": "!?", "0": "123456789"}
_PLAIN = {other: plain for plain, others in _ALIKE.items() for other in others}
# Accents, marks that do not show, and the parts of an emoji make one unit with their neighbour.
_ATTACHED = r"\p{M}\p{Cf}\p{Emoji_Modifier}\uff9e\uff9f"
_IS_COMPOSITE = regex.compile(rf"[{_ATTACHED}\p{{RI}}]")
_UNIT = regex.compile(rf"\p{{RI}}{{2}}|\p{{Cf}}*.(?:\u200d\p{{So}}|[{_ATTACHED}])*", regex.DOTALL)
# A treebank shows too few of these to be trusted on them.
_APART = r"""[()\[\]{}"“”„«»—–…!?;]"""
_SURE_CUT = regex.compile(
    rf"(?<=\w)(?={_APART})|(?<={_APART})(?=\w)|(?<=[^\u200d])(?=\p{{Emoji_Presentation}})"
    r"|(?<=\p{Emoji_Presentation})(?=\w)"
)
_ADDRESS = regex.compile(
    r"(?a)(https?://|www\.)[!#-'*-;=?-Z_a-z~]*[\w/]|(?<![\w.+-])[\w.+-]+@[\w-]+(\.[\w-]+)+"
)
_WHOLE = regex.compile(r"[0-9]{2,}|(?<![\w.])(\p{Latin}{1,3}\.){2,}(?!\w)")  # as in "o.s.frv."
_DOTTED = regex.compile(r"(?<!\w)\w+\.(?!\.)")


class _Codes(dict):
    """A unit's plain character, times 16, and its class."""

    def __missing__(self, unit: str) -> int:
        shown = (c for c in unicodedata.normalize("NFKC", unit) if unicodedata.category(c) != "Cf")
        first = next(shown, unit[0])
        kind = _KIND.match(first).lastindex  # type: ignore[union-attr]
        code = 16 * ord(_PLAIN.get(first) or first.lower()[0]) + kind
        if len(unit) == 1:  # others are without number
            self[unit] = code
        return code


_CODES = _Codes()


def units_of(run: str) -> Sequence[str]:
    return _UNIT.findall(run) if not run.isascii() and _IS_COMPOSITE.search(run) else run


def grams_of(runs: Sequence[Sequence[str]]) -> tuple[ndarray, ndarray, ndarray]:
    """Each unit's class, its place among padded runs, and the (n, units) n-grams that end at it."""
    codes = numpy.fromiter(map(_CODES.__getitem__, chain.from_iterable(runs)), "int64")
    owners = numpy.arange(1, len(runs) + 1).repeat(list(map(len, runs)))
    places = numpy.arange(len(codes)) + PADDING * owners
    padded = numpy.full(places[-1] + 1, ord(" "))
    padded[places] = codes >> 4
    return codes & 15, places, (padded[places - _BEHIND] << _CODE_BITS * _BEHIND).cumsum(axis=0)


def describe(model: Mapping[str, ndarray], runs: Sequence[Sequence[str]]) -> tuple[ndarray, ...]:
    """(units, features) rows of the table, and each unit's place. Its `grams` are sorted."""
    kinds, places, grams = grams_of(runs)
    at = model["grams"][:-1].searchsorted(grams)
    features = [*(FIRST_GRAM + at) * (model["grams"][at] == grams), kinds]
    if model["sudachi"]:
        features += [*(_SUDACHI + sudachi.describe(runs)).T]
    return numpy.column_stack(features), places


def split_runs(weights: Mapping[str, ndarray], runs: Sequence[str]) -> list[list[str]]:
    """The words of each."""
    units = list(map(units_of, runs))
    starts = (score_places(weights, *describe(weights, units)) > 0).tolist()
    bounds = list(accumulate(map(len, units), initial=0))
    words = partial(_words, abbreviations=str(weights["abbreviations"]).split())
    return list(map(words, runs, units, (starts[a:b] for a, b in pairwise(bounds))))


def _words(
    run: str, units: Sequence[str], starts: list[bool], abbreviations: list[str]
) -> list[str]:
    offsets = range(len(run)) if units is run else list(accumulate(map(len, units), initial=0))
    cuts = {offset for offset, is_start in zip(offsets, starts) if is_start}
    if not run.isalpha():
        cuts.update(found.start() for found in _SURE_CUT.finditer(run))
        dotted = (found for found in _DOTTED.finditer(run) if found[0].lower() in abbreviations)
        for found in (*_WHOLE.finditer(run), *dotted):
            cuts.difference_update(range(found.start() + 1, found.end()))
        for found in _ADDRESS.finditer(run) if "@" in run or "." in run else ():
            cuts.difference_update(range(*found.span()))
            cuts.update(found.span())
        if units is not run:
            cuts.intersection_update(offsets)
    edges = sorted(cuts | {0, len(run)})
    return list(map(run.__getitem__, map(slice, edges, edges[1:])))

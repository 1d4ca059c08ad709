"""Undoing what a page did to running prose: wrapped lines, broken words, page breaks."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from ..pieces import pieces
from ..trees.text import UNSPACED
from .blocks import HEADING, LIST, TABLE, Block, ends_sentence
from .hyphens import Spelling

TITLE = "title?"  # a heading, unless it turns out to be a sentence that lacks its stop

_LINE = re.compile(r"\S(?:[^\r\n\f\u2028\u2029]*\S)?")
_LINE_END = re.compile(r"\r{0,2}\n|[\r\u2028]")
# Ligatures, a terminal's colours, and characters that show nothing.
_DEBRIS = re.compile(r"[ﬀ-ﬆ]|\x1b\[[\d;]*[a-zA-Z]|[\0\x1a]+|\xad(?![\r\n\f])")
_MARKER = re.compile(r"([-–—*•·▪◦]|\(?(\d{1,2}|[a-z]|[ivx]{2,4})[.)])\s")
_PAGE_NUMBER = re.compile(r"(?i)[-–— ]*(\w{1,20}\.? )?\d{1,4}( ?(/|[a-z]{2,3}) ?\d{1,4})?[-–— ]*")
_INNER_STOP = re.compile(r"[!?] [a-z]|[a-z]{3}\. ")
_TABS = re.compile(r"(?<! ) *\t\s*")
_NARROWEST, _WIDEST = 25, 200  # of wrapped lines
_FULL, _OVERFULL = 0.85, 1.35  # of the usual width. Letters differ in width, so lines do too.
_HANGING = 4  # columns. A mark may hang past the margin, or take a character to the next line.
_HEADING_LENGTH, _HEADING_WORDS, _HEADINGS_IN_A_ROW = 100, 12, 6

Edit = tuple[int, int, str]


class Passage(NamedTuple):
    """Text to parse, and how it lay in its source."""

    text: str
    blocks: Sequence[Block] = ()
    source: str | None = None  # if that differs
    edits: Sequence[tuple[int, int, int, int]] = ()  # each one's extent here, and in the source

    def in_source(self, offset: int, *, is_end: bool = False) -> int:
        at = bisect_left(self.edits, offset + (not is_end), key=lambda edit: edit[0]) - 1
        if at < 0:
            return offset
        _, end, first, last = self.edits[at]
        return last + offset - end if offset >= end else last if is_end else first


class _Line(NamedTuple):
    start: int
    end: int
    text: str
    block: Block | None


def cut(parts: Iterable[str], blocks: Sequence[Block]) -> Iterator[tuple[str, list[Block]]]:
    """Pieces of bounded size, each with its own blocks."""
    end = 0
    for text in pieces(parts):
        start, end = end, end + len(text)
        first = bisect_right(blocks, start, key=lambda block: block.end)
        own = blocks[first : bisect_left(blocks, end, key=lambda block: block.start)]
        yield text, [Block(max(a - start, 0), min(b, end) - start, kind) for a, b, kind in own]


def lay_out(text: str, blocks: Sequence[Block], lang: str, line_ends: bool = False) -> Passage:
    """`blocks` are those that markup gave. The others are told from the lines."""
    edits = [(*m.span(), _plain(m[0])) for m in _DEBRIS.finditer(text)]
    lines = _with_blocks([_Line(*m.span(), m[0], None) for m in _LINE.finditer(text)], blocks)
    lines = list(_without_page_numbers(text, lines, edits))
    if len(lines) > 1:
        cells = list(_tabbed_rows(lines))
        lines = _with_blocks(lines, cells)
        edits += [(*m.span(), "\n\n") for a, b, _ in cells for m in _TABS.finditer(text, a, b)]
        edits += [(b, b, "\n") for _, b, _ in cells]
        gaps = [text[a.end : b.start] for a, b in pairwise(lines)]
        joins = {} if line_ends else dict(_joins(lines, gaps, Spelling(text, lang)))
        joins |= {} if line_ends else dict(_unspaced_joins(lines, gaps))
        edits += joins.values()
        blocks = sorted([*blocks, *cells, *_headings(lines, gaps, joins)])
    return _edited(text, blocks, sorted(edits, key=lambda edit: (edit[0], -edit[1])))


def _plain(debris: str) -> str:
    return unicodedata.normalize("NFKC", debris) if debris.isalpha() else " " * ("\0" in debris)


def _with_blocks(lines: list[_Line], blocks: Sequence[Block]) -> list[_Line]:
    for block in blocks:
        first, last = (bisect_left(lines, at, key=lambda line: line.start) for at in block[:2])
        lines[first:last] = [line._replace(block=block) for line in lines[first:last]]
    return lines


def _without_page_numbers(text: str, lines: list[_Line], edits: list[Edit]) -> Iterator[_Line]:
    """Beside a form feed, a number or a line that recurs there is the page's, not the essay's."""
    if "\f" not in text:
        yield from lines
        return
    ends, starts = [0, *(line.end for line in lines)], [*(line.start for line in lines), len(text)]
    breaks = ["\f" in text[a:b] for a, b in zip(ends, starts)]
    beside = {i: re.sub(r"\d+", "0", x.text) for i, x in enumerate(lines) if any(breaks[i : i + 2])}
    counts = Counter(beside.values())
    for i, line in enumerate(lines):
        is_loose = i in beside and not ends_sentence(line.text)
        if is_loose and (counts[beside[i]] > 1 or _PAGE_NUMBER.fullmatch(line.text)):
            edits.append((line.start, line.end, ""))
        else:
            yield line


def _tabbed_rows(lines: list[_Line]) -> Iterator[Block]:
    """Lines in a row with as many tabs. One tab may just follow a number or a speaker's name."""

    def n_tabs(line: _Line) -> int:
        return len(_TABS.findall(line.text)) if "\t" in line.text and line.block is None else 0

    for n, group in groupby(lines, n_tabs):
        rows = list(group) if n > 1 else []
        if len(rows) > 1 and not all(ends_sentence(row.text) for row in rows):
            yield from (Block(row.start, row.end, TABLE) for row in rows)


def _is_open(line: _Line, following: _Line) -> bool:
    """Whether a sentence plainly goes on from one to the other."""
    is_continued = following.text[0].islower() and not _MARKER.match(following.text)
    return is_continued and not ends_sentence(line.text)


def _reach(line: _Line, following: _Line) -> int:
    """How long the line would be with one more word."""
    return len(line.text) + 1 + len(following.text[:40].split()[0])


def _wrapping(lines: list[_Line], spacings: list[int]) -> tuple[int, float] | None:
    """If lines are wrapped: how many line ends part them, and their usual width."""
    pairs = zip(lines, lines[1:], spacings)
    found = [(a, b, n) for a, b, n in pairs if a.block is b.block is None and _is_open(a, b)]
    if not found:
        return None
    [(spacing, _)] = Counter(n for _, _, n in found).most_common(1)
    wrapped = [(a, b) for a, b, n in found if n == spacing]
    width = median(len(a.text) for a, _ in wrapped)
    n_full = sum(
        _reach(a, b) >= _FULL * width >= _FULL * len(a.text) / _OVERFULL for a, b in wrapped
    )
    plain = [line.text for line in lines if line.block is None]
    n_overfull = sum(len(text) > _OVERFULL * width for text in plain)
    is_even = n_full >= 0.8 * len(wrapped) and n_overfull <= 0.1 * len(plain)
    # Blank lines may also part messages, in lower case and without stops.
    n_stops = sum(ends_sentence(text) or ". " in text for text in plain)
    is_running = spacing < 2 or len(wrapped) >= 0.1 * len(plain) <= n_stops
    return (spacing, width) if is_even and is_running and _NARROWEST <= width <= _WIDEST else None


def _joins(lines: list[_Line], gaps: list[str], spelling: Spelling) -> Iterator[tuple[int, Edit]]:
    """The gaps inside paragraphs. Where the layout does not tell, the sentence model will."""
    spacings = [len(_LINE_END.findall(gap)) for gap in gaps]
    spacing, width = _wrapping(lines, spacings) or (1, 0)
    for i, (line, following) in enumerate(pairwise(lines)):
        if line.block != following.block or line.block and line.block.kind != LIST:
            continue
        is_open, is_next = _is_open(line, following), spacings[i] <= spacing or "\f" in gaps[i]
        if (is_open or is_next) and (
            hyphen := spelling.mended(line.text, following.text)
        ) is not None:
            yield i, (line.end - 1, following.start, hyphen)
            continue
        is_full = 0 < _FULL * width <= _reach(line, following)
        if is_open:
            is_joined = is_full or "\f" in gaps[i] or 1 < spacings[i] == spacing
        elif not is_next or _MARKER.match(following.text):
            is_joined = False
        elif not ends_sentence(line.text):
            is_joined = is_full or "\f" in gaps[i] and not _is_heading(line)
        else:
            is_indented = _indent(gaps[i]) > (_indent(gaps[i - 1]) if i else 0)
            is_short = len(following.text) < _FULL * width and _is_heading(following)
            is_joined = 0 < width < _reach(line, following) and not (is_indented or is_short)
        if is_joined:
            yield i, (line.end, following.start, " ")


def _unspaced_joins(lines: list[_Line], gaps: list[str]) -> Iterator[tuple[int, Edit]]:
    """Japanese and Chinese are wrapped at a fixed width, even in the middle of a word."""
    widths = {
        i: _columns(line.text) + _columns(gaps[i - 1].rpartition("\n")[2] if i else "")
        for i, (line, following) in enumerate(pairwise(lines))
        if UNSPACED.match(line.text[-1]) and line.block is following.block is None
        if len(_LINE_END.findall(gaps[i])) == 1 and not ends_sentence(line.text)
    }
    widest = sorted(widths.values())[-2:]
    if len(widest) == 2 and _NARROWEST <= widest[0] <= _WIDEST:
        full = [i for i, width in widths.items() if abs(width - widest[0]) <= _HANGING]
        if len(full) > max(1, len(widths) / 2):
            yield from ((i, (lines[i].end, lines[i + 1].start, "")) for i in full)


def _columns(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(c) in "WF" for c in text)


def _indent(gap: str) -> int:
    return len(gap) - len(gap.rstrip(" \t"))


def _is_heading(line: _Line) -> bool:
    text = line.text
    if line.block is not None or len(text) > _HEADING_LENGTH or len(text.split()) > _HEADING_WORDS:
        return False
    is_bare = text.rstrip(')”"')[-1:].isalnum()
    return is_bare and not _INNER_STOP.search(text) and text[0].isalnum() and not text[0].islower()


def _headings(lines: list[_Line], gaps: list[str], joins: dict[int, Edit]) -> Iterator[Block]:
    """A few short lines without stops, between the end of a sentence and a longer paragraph."""
    runs: list[list[int]] = []  # of lines that go on from each other
    for i, line in enumerate(lines):
        if i and (i - 1 in joins or _is_open(lines[i - 1], line)):
            runs[-1].append(i)
        else:
            runs.append([i])
    # Where sentences often lack their stops, that lack marks no heading.
    ends = [lines[run[-1]] for run in runs if len(run) > 1 or not _is_heading(lines[run[0]])]
    if sum(line.text[-1].isalpha() for line in ends if line.block is None) > len(ends) / 4:
        return
    held: list[_Line] | None = []  # None inside a sentence
    for run in runs:
        first, last = lines[run[0]], lines[run[-1]]
        if len(run) == 1 and _is_heading(first):
            held = None if held is None else [*held, first][: _HEADINGS_IN_A_ROW + 1]
            continue
        if held and first.block and first.block.kind == HEADING:
            continue
        has_stop, length = ends_sentence(last.text), last.end - first.start
        if held and len(held) <= _HEADINGS_IN_A_ROW and (has_stop or ". " in first.text):
            is_set_apart = len(_LINE_END.findall(gaps[run[0] - 1])) > 1
            longest = max(len(line.text) for line in held)
            if length >= min(2 * longest, 80) and (is_set_apart or length >= 80):
                yield from (Block(x.start, x.end, _heading_kind(x.text)) for x in held)
        held = [] if has_stop or last.block else None


def _heading_kind(text: str) -> str:
    words = text.split()  # in a title, only a few short ones go without a capital
    small = [word for word in words if word[0].islower()]
    is_title_case = 2 * len(small) < len(words) and all(len(word) < 4 for word in small)
    return HEADING if is_title_case else TITLE


def _edited(source: str, blocks: Sequence[Block], edits: list[Edit]) -> Passage:
    if not edits:
        return Passage(source, blocks)
    parts, done, size = [], 0, 0
    made: list[tuple[int, int, int, int]] = []
    for start, end, new in edits:
        if start >= done:  # or else it lies inside another
            parts += [source[done:start], new]
            size += start - done + len(new)
            made.append((size - len(new), size, start, end))
            done = end
    backwards = Passage(source, edits=[(*edit[2:], *edit[:2]) for edit in made])
    moved = [
        Block(backwards.in_source(a), backwards.in_source(b, is_end=True), kind)
        for a, b, kind in blocks
    ]
    return Passage("".join([*parts, source[done:]]), moved, source, made)

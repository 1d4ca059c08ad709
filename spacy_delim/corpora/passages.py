"""Texts with known sentence boundaries, and how well a pipeline finds them."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..evaluation.brackets import Counts
from ..trees.reader import TreeReader
from .prepare import unpacked
from .treebanks import LAYOUTS

_TEXTS = {"masc": "masc/MASC-3.0.1-working-copy/data/**/*.txt", "craft": "articles/txt/*.txt"}
_QUOTES = str.maketrans(dict.fromkeys("“”‘’`'\"", "'"))
_BLANK_LINE_BEFORE = re.compile(r"\n\s*\n\s*(?=\S)")
_MAX_SKIP = 200  # characters of markup between two sentences


class Passage(NamedTuple):
    text: str
    # Each sentence's first and last offset. Nothing is known of the text between sentences.
    sentences: list[tuple[int, int]]
    unsure: frozenset[int] = frozenset()  # offsets within them where another might start


def treebank_passages(folder: Path, name: str, split: str) -> Iterator[Passage]:
    """The texts as they were written, with those trees that can be found in them."""
    folder = unpacked(folder / name)
    texts = {file.stem: file for file in folder.glob(_TEXTS[name])}
    for file in LAYOUTS[name](folder)[split]:
        if file.stem in texts:
            text = texts[file.stem].read_text("utf-8", "replace")
            trees = TreeReader([file], skip_malformed=True)
            yield Passage(text, list(_find(text, ("".join(tree.words) for tree in trees))))


def _find(text: str, sentences: Iterable[str]) -> Iterator[tuple[int, int]]:
    offsets = [i for i, character in enumerate(text) if not character.isspace()]
    compact, cursor, slack = "".join(text.split()).translate(_QUOTES), 0, 2000
    for sentence in sentences:
        wanted = "".join(re.sub("``|''", '"', sentence).split()).translate(_QUOTES)
        found = compact.find(wanted, cursor, cursor + slack + len(wanted))
        if found < 0 or (found > cursor + _MAX_SKIP and len(wanted) < 20):
            slack += len(wanted) + _MAX_SKIP
        else:
            cursor, slack = found + len(wanted), _MAX_SKIP
            yield offsets[found], offsets[cursor - 1] + 1


def conllu_passages(path: Path) -> Iterator[Passage]:
    """Each paragraph, typed as its sentences joined by one space."""
    for part in re.split(r"^# new(?:par|doc).*", path.read_text("utf-8"), flags=re.MULTILINE):
        text, sentences = "", []
        for sentence in re.findall(r"^# text = (.*)", part, re.MULTILINE):
            sentences.append((len(text), len(text) + len(sentence)))
            text += sentence + " "
        if sentences:
            yield Passage(text[:-1], sentences)


def score_boundaries(passages: Iterable[Passage], find: Callable[[str], Iterable[int]]) -> Counts:
    """Inside paragraphs only. `find` gives the offsets at which a text's sentences start."""
    counts = Counts()
    for text, sentences, _ in passages:
        given = {
            len(text) - len(text.lstrip()),
            *(m.end() for m in _BLANK_LINE_BEFORE.finditer(text)),
        }
        known = {i for start, end in sentences for i in range(start, end)} - given
        gold, found = {start for start, _ in sentences} - given, known.intersection(find(text))
        counts.add(Counts(len(gold & found), len(gold), len(found)))
    return counts

"""Keeping a closing bracket in the phrase that holds its opening one: "(NSF)", and not "(NSF"."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from .escapes import unescape
from .parse import Parse
from .tree import Tree, assemble, leaves

Label = TypeVar("Label")
_OPENING = dict(zip(")]}）］｝", "([{（［｛"))
CLOSING_WORDS = frozenset([*_OPENING, "-RRB-", "-RSB-", "-RCB-"])


def _openings(words: Sequence[str]) -> dict[int, int]:
    """For each word that is a closing bracket, the word that holds its opening one."""
    unclosed: dict[str, list[int]] = {mark: [] for mark in _OPENING.values()}
    found = {}
    for i, word in enumerate(words):
        if word.isalnum():
            continue
        word = unescape(word)
        # A tokenizer may leave one inside a word, as in "poly(A". That of ":(" opens nothing.
        for mark in word if len(word) == 1 or any(map(str.isalnum, word)) else ():
            if mark in unclosed:
                unclosed[mark].append(i)
            elif mark in _OPENING and unclosed[_OPENING[mark]]:
                opening = unclosed[_OPENING[mark]].pop()
                if mark == word:
                    found[i] = opening
    return found


def enclose(
    words: Sequence[str],
    phrases: Sequence[tuple[Label, int, int]],
    fixed: Iterable[tuple[int, int]] = (),
) -> dict[int, tuple[Label, int, int]]:
    """The post-order phrases that remain, by their numbers, with their new extents.

    A bracket stays where it is if to move it would change one of the `fixed` extents.
    """
    openings = _openings(words)
    for start, end in fixed:
        if end - start > 1:
            openings.pop(start, None)
            if openings.get(end, -1) >= start:
                del openings[end]
    kept: dict[int, tuple[Label, int, int]] = {}
    moved: set[int] = set()
    last = 0
    for number, (label, start, end) in enumerate(phrases):
        while start in moved:
            start += 1
        if start >= end:  # it held nothing else
            continue
        while openings.get(end, -1) >= start:
            moved.add(end)
            end += 1
        if kept.get(last) == (label, start, end) and phrases[last][1:] != phrases[number][1:]:
            del kept[last]  # only the bracket told the two apart
        kept[last := number] = (label, start, end)
    return kept


def with_brackets_enclosed(tree: Tree) -> Tree:
    words = tree.words
    if CLOSING_WORDS.isdisjoint(words):
        return tree
    parse = Parse.of(tree)
    kept, functions = enclose(words, parse.brackets), parse.each_phrases_functions
    traces = []
    for number, (_, start, end) in kept.items():
        shift, marks = start - parse.brackets[number][1], parse.each_phrases_traces[number]
        traces.append(
            tuple((at if at < 1 else min(max(at - shift, 0), end - start), x) for at, x in marks)
        )
    return assemble(leaves(tree), kept.values(), [functions[number] for number in kept], traces)

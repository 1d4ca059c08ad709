"""Ways to search that need less of Tregex, or none: loose labels, constructions and plain words."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ..english.complexity import counted
from ..errors import DelimError
from ..query.nodes import composed
from ..query.pattern import Match
from ..query.targets import Target
from ..trees.cleaning import category, function_tags
from ..trees.tree import Tree, extents, leaves
from .patterns import StudyPattern

_BREAK = "\0"  # between tokens
_MAX_STARS = 3  # in a word, since each multiplies the ways to match it


class LoosePattern(StudyPattern):
    """A label finds its phrases whatever else they bear: NP and NP-SBJ both find NP-SBJ-1."""

    def _targets(self, item: Tree) -> Iterator[Target]:
        for target in super()._targets(item):
            nodes = target.nodes
            known = {label: list(places) for label, places in nodes.by_label.items()}
            for number, label in enumerate(nodes.labels if self.functions else ()):
                for shorter in _shorter_labels(label) if nodes.children[number] else ():
                    known.setdefault(shorter, []).append(number)
            nodes.by_label = known
            yield target


class DrawnPattern(LoosePattern):
    """It finds the nodes of the tree as that is drawn, and not as its file has it."""

    def view(self, tree: Tree) -> Tree:
        return tree


@lru_cache(maxsize=4096)
def _shorter_labels(label: str) -> frozenset[str]:
    own, tags = category(label), function_tags(label)
    return frozenset([own, "-".join([own, *tags]), *(f"{own}-{tag}" for tag in tags)]) - {label}


class _Plain:
    functions = False
    names: list[str] = []

    def view(self, tree: Tree) -> Tree:
        return tree

    def findall(self, item: Tree) -> list[Tree]:
        raise NotImplementedError

    def finditer(self, item: Tree) -> Iterator[Match]:
        return (Match(node, {}) for node in self.findall(item))


class Construction(_Plain):
    """The very nodes that one of `measure`'s counts stands for."""

    def __init__(self, name: str) -> None:
        self._name = name

    def findall(self, item: Tree) -> list[Tree]:
        return counted(item, self._name)


class Wording(_Plain):
    """Words in a row, in any case, however they were cut into tokens. * stands for any letters."""

    def __init__(self, text: str) -> None:
        words = [re.sub(r"\*+", "*", word) for word in _folded(text).split()]
        if not words:
            raise DelimError("Type a word to look for.")
        if any(word.count("*") > _MAX_STARS for word in words):
            raise DelimError(f"A word may have at most {_MAX_STARS} stars.")
        self._regex = re.compile(f"(?={_BREAK}({_BREAK.join(map(_word_regex, words))}){_BREAK})")

    def findall(self, item: Tree) -> list[Tree]:
        """The lowest node with just those words, or else a new one that has no label."""
        words = leaves(item)
        text = _BREAK.join(["", *(_folded(word.word or "") for word in words), ""])
        found: list[Tree] = []
        nodes: dict[tuple[int, int], Tree] = {}
        for match in self._regex.finditer(text):
            nodes = nodes or {(a, b): node for node, a, b in reversed(list(extents(item)))}
            start, end = (text.count(_BREAK, 0, place) for place in (match.start(), match.end(1)))
            found.append(nodes.get((start, end)) or Tree("", words[start:end]))
        return found


def _folded(text: str) -> str:
    return composed(text).casefold().replace(_BREAK, "")


def _word_regex(word: str) -> str:
    parts = (f"{_BREAK}?".join(map(re.escape, part)) for part in word.split("*"))
    return f"[^{_BREAK}]*".join(parts)

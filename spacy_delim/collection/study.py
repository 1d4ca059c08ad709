"""The rows of a study's tables. The commands and the local page both make them here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from ..english.complexity import COUNTS, FINE_MEASURES, MEASURES, count_words, counted, measure
from ..inputs.essays import Essay
from ..query.named import Named
from ..trees.cleaning import EMPTY
from ..trees.text import text_of
from ..trees.traces import expanded
from ..trees.tree import Tree, full_label, leaves
from .patterns import Finder

Row = dict[str, Any]
UNSURE = "unsure"
FOUND = "found node"  # in a row that lists a node: that node, which is no column
BUILT_IN_COUNTS = (*MEASURES, *COUNTS, UNSURE)
UNSURE_BELOW = 0.85  # the mean confidence of a sentence's phrases


def words_of(tree: Tree) -> list[Tree]:
    """Without empty ones, unless there are no others."""
    words = leaves(tree)
    return [word for word in words if word.label != EMPTY] or words


def as_written(tree: Tree) -> str:
    return " ".join(text_of(words_of(tree)).split())


def phrase_confidence(tree: Tree) -> float | None:
    """The share of a parsed sentence's phrases that can be expected to be right."""
    nodes = [node for node in tree.subtrees() if node.children] or [tree]
    known = [node.confidence for node in nodes if node.confidence is not None]
    return fmean(known) if known else None


def is_unsure(tree: Tree) -> bool:
    confidence = phrase_confidence(tree)
    return confidence is not None and confidence < UNSURE_BELOW


def with_trees(essay: Essay) -> Iterator[tuple[int, Tree]]:
    """Its sentences, of which there must be one."""
    number = 0
    for number, tree in ((s.number, s.tree) for s in essay.sentences if s.tree is not None):
        yield number, tree
    if not number:
        raise essay.fault("the file is empty" if essay.row is None else "the essay is empty")


@dataclass
class Measurer:
    words: str = "tokens"
    fine: bool = False
    named: Named | None = None

    def __post_init__(self) -> None:
        parts = (
            (part for ratio in self.named.ratios.values() for part in ratio) if self.named else ()
        )
        self.fine |= any(part in FINE_MEASURES for part in parts)

    @property
    def columns(self) -> list[str]:
        own = [name for part in self.named or () for name in part]
        return [*MEASURES, UNSURE, *FINE_MEASURES * self.fine, *own]

    def measures(self, trees: Iterable[Tree]) -> Row:
        own: Counter[str] = Counter()
        patterns, ratios = self.named or ({}, {})

        def watched() -> Iterator[Tree]:
            for tree in trees:
                own.update({name: len(p.findall(tree)) for name, p in patterns.items()})
                if (confidence := phrase_confidence(tree)) is not None:
                    own.update({"": 1, UNSURE: confidence < UNSURE_BELOW})
                yield tree

        row = measure(watched(), words=self.words, fine=self.fine)
        row[UNSURE] = own[UNSURE] / own[""] if own[""] else None
        row |= {name: own[name] for name in patterns}
        for name, parts in ratios.items():
            above, below = (row[part] for part in parts)
            row[name] = above / below if below and above is not None else None
        return row

    def per_essay(self, essay: Essay) -> Iterator[Row]:
        yield self.measures(tree for _, tree in with_trees(essay))

    def per_sentence(self, essay: Essay) -> Iterator[Row]:
        for number, tree in with_trees(essay):
            yield {"sentence": number, "text": as_written(tree), **self.measures([tree])}

    def behind(self, name: str, tree: Tree) -> list[Tree]:
        """The nodes behind a count."""
        if name == UNSURE:
            return [tree] * is_unsure(tree)
        if self.named and name in self.named.patterns:
            return self.named.patterns[name].findall(tree)
        return counted(tree, name)

    def listed(self, name: str, essay: Essay) -> Iterator[Row]:
        for number, tree in with_trees(essay):
            for node in self.behind(name, tree):
                row = {"sentence": number, "label": node.label, "text": as_written(node)}
                row[FOUND] = node
                yield row | {"confidence": phrase_confidence(tree)} if name == UNSURE else row


def _edges(node: Tree) -> tuple[Tree, Tree]:
    return (node.children[0], node.children[-1]) if node.children else (node, node)


class Context:
    """The text on either side of a tree's nodes."""

    def __init__(self, tree: Tree) -> None:
        self.words, self._extents = (links := expanded(tree).links).words, links.extents

    def extent(self, node: Tree) -> tuple[int, int]:
        """Also of a node that was put over some of the tree's, such as a ROOT."""
        first, last = (node, node) if id(node) in self._extents else _edges(node)
        whole = 0, len(self.words)
        return self._extents.get(id(first), whole)[0], self._extents.get(id(last), whole)[1]

    def around(self, node: Tree, size: int = 40) -> dict[str, str]:
        start, end = self.extent(node)
        parts = (
            self.words[max(start - size, 0) : start],
            self.words[start:end] or leaves(node),
            self.words[end : end + size],
        )
        return {
            side: " ".join(text_of(words).split())
            for side, words in zip(("left", "match", "right"), parts)
        }


def match_rows(essay: Essay, patterns: Mapping[str, Finder]) -> Iterator[Row]:
    """A row for each node that matches. A name that can be bound in several ways has them all."""
    for number, tree in with_trees(essay):
        for name, pattern in patterns.items():
            found: dict[int, tuple[Tree, dict[str, list[Tree]]]] = {}
            for node, named in pattern.finditer(tree):
                _, bound = found.setdefault(id(node), (node, {key: [] for key in pattern.names}))
                for key, other in named.items():
                    bound[key] += [other] * all(other is not known for known in bound[key])
            for node, bound in found.values():
                row: dict[str, Any] = {"pattern": name} if name else {}
                row |= {"sentence": number, FOUND: node, **Context(pattern.view(tree)).around(node)}
                row["label"] = full_label(node) if pattern.functions else node.label
                for key, nodes in bound.items():
                    row[f"{key}_node" if key in MATCH_COLUMNS else key] = " | ".join(
                        map(as_written, nodes)
                    )
                yield row


MATCH_COLUMNS = ("pattern", "sentence", "left", "match", "right", "label", "file", "row")


def match_columns(patterns: Mapping[str, Finder]) -> list[str]:
    names = (key for pattern in patterns.values() for key in pattern.names)
    own = MATCH_COLUMNS["" in patterns : 6]
    return [*own, *dict.fromkeys(f"{key}_node" if key in MATCH_COLUMNS else key for key in names)]


RATE_COLUMNS = ("pattern", "matches", "words", "per_1000_words")


def rate_rows(essay: Essay, patterns: Mapping[str, Finder], words: str) -> Iterator[Row]:
    counts: Counter[str] = Counter()
    n_words = 0
    for _, tree in with_trees(essay):
        counts.update({name: len(pattern.findall(tree)) for name, pattern in patterns.items()})
        n_words += count_words(tree, words)
    for name, count in counts.items():
        yield dict(
            zip(RATE_COLUMNS, (name, count, n_words, 1000 * count / n_words if n_words else None))
        )

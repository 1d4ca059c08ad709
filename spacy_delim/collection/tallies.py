"""Tables that count over all essays together."""

from collections import Counter
from collections.abc import Iterator, Mapping

from ..inputs.essays import Essay
from ..trees.tree import full_label
from .patterns import Finder
from .study import Row, as_written, with_trees


class Frequencies:
    """How often each wording matches, in any case, and in how many essays."""

    def __init__(self, patterns: Mapping[str, Finder]) -> None:
        self._patterns = patterns
        self._counts: Counter[tuple[str, str]] = Counter()
        self._essays: Counter[tuple[str, str]] = Counter()
        self.columns = ["pattern", "match", "count", "essays"]["" in patterns :]

    def add(self, essay: Essay) -> None:
        own = Counter(
            (name, as_written(node).lower())
            for _, tree in with_trees(essay)
            for name, pattern in self._patterns.items()
            for node in pattern.findall(tree)
        )
        self._counts.update(own)
        self._essays.update(own.keys())

    def rows(self) -> Iterator[Row]:
        for key, count in self._counts.most_common():
            yield {"pattern": key[0], "match": key[1], "count": count, "essays": self._essays[key]}


class Totals:
    """How many nodes each pattern matches."""

    def __init__(self, patterns: Mapping[str, Finder]) -> None:
        self._patterns = patterns
        self._counts: Counter[str] = Counter()
        self.columns = ["pattern", "count"]["" in patterns :]

    def add(self, essay: Essay) -> None:
        self._counts += Counter(
            name
            for _, tree in with_trees(essay)
            for name, pattern in self._patterns.items()
            for _ in pattern.findall(tree)
        )

    def rows(self) -> Iterator[Row]:
        return ({"pattern": name, "count": self._counts[name]} for name in self._patterns)


class Rules:
    """Grammar rules. A lexical one leads from a tag to a word."""

    columns = ["parent", "children", "count", "share_of_parent"]

    def __init__(self, functions: bool, lexical: bool) -> None:
        self._label = full_label if functions else lambda node: node.label
        self._lexical = lexical
        self._counts: Counter[tuple[str, str]] = Counter()

    def add(self, essay: Essay) -> "Rules":
        own = Counter(
            (self._label(node), node.word or " ".join(map(self._label, node.children)))
            for _, tree in with_trees(essay)
            for node in tree.subtrees()
            if node.children or self._lexical
        )
        self._counts.update(own)  # last, so that an essay that fails counts for nothing
        return self

    def rows(self) -> Iterator[Row]:
        parents: Counter[str] = Counter()
        for (parent, _), count in self._counts.items():
            parents[parent] += count
        for (parent, children), count in self._counts.most_common():
            yield dict(zip(self.columns, (parent, children, count, count / parents[parent])))

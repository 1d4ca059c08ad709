"""Patterns as the commands and the page run them: each sees as much of a tree as it asks for."""

from collections.abc import Iterator
from typing import Any, Protocol

from ..query.pattern import Match, Pattern, names_functions, names_traces
from ..query.targets import Target
from ..trees.heads import HeadRules
from ..trees.reader import as_in_file
from ..trees.tree import Tree


class Finder(Protocol):
    """What a study's tables ask of a pattern, or of any other way to find nodes."""

    functions: bool

    @property
    def names(self) -> list[str]: ...

    def view(self, tree: Tree) -> Tree: ...

    def findall(self, item: Any) -> list[Any]: ...

    def finditer(self, item: Any) -> Iterator[Match]: ...


class StudyPattern(Pattern):
    """With function tags or traces, it searches a treebank as that is written, as Tregex would."""

    def __init__(
        self,
        text: str,
        *,
        head_rules: HeadRules | str = "collins",
        functions: bool = False,
        traces: bool = False,
    ) -> None:
        self.traces = traces or bool(names_traces(text))
        self.functions = functions or self.traces or bool(names_functions(text))
        super().__init__(text, head_rules=head_rules, functions=self.functions, traces=self.traces)

    def view(self, tree: Tree) -> Tree:
        """The tree whose nodes it finds."""
        return as_in_file(tree) if self.functions else tree

    def _targets(self, item: Any) -> Iterator[Target]:
        return super()._targets(self.view(item))

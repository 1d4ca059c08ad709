"""One sentence's tree in flat form, which is cheap to make and to store."""

from collections.abc import Sequence
from typing import NamedTuple

from .tree import Bracket, Marks, Tree, assemble, post_order

CONFIDENCE_STEPS = (1 << 16) - 2  # a stored confidence is a multiple of one over this


class Confidence(NamedTuple):
    sentence: float
    tags: Sequence[float]
    phrases: Sequence[float]

    @classmethod
    def from_flat(cls, values: Sequence[float], n_words: int) -> "Confidence":
        return cls(values[0], values[1 : 1 + n_words], values[1 + n_words :])

    def flat(self) -> list[float]:
        return [self.sentence, *self.tags, *self.phrases]


class Parse(NamedTuple):
    """A sentence of whitespace has no tags."""

    n_tokens: int
    tags: Sequence[str] = ()
    brackets: Sequence[Bracket] = ()
    confidence: Confidence | None = None  # None for a gold tree
    functions: Sequence[tuple[str, ...]] = ()  # each bracket's; may be empty if none has any
    head_rules: str = ""  # as JSON, if the model has rules of its own
    traces: Sequence[Marks] = ()  # as for the functions

    @classmethod
    def of(cls, tree: Tree, n_tokens: int | None = None) -> "Parse":
        """A gold tree, over its own words unless the sentence has whitespace tokens too."""
        tags = tree.tags
        phrases = [node for node in post_order(tree) if node.children]
        functions, traces = [node.functions for node in phrases], [n._traces for n in phrases]
        functions, traces = functions * any(functions), traces * any(traces)
        return cls(n_tokens or len(tags), tags, tree.brackets(), None, functions, "", traces)

    @property
    def each_phrases_functions(self) -> Sequence[tuple[str, ...]]:
        return self.functions or [()] * len(self.brackets)

    @property
    def each_phrases_traces(self) -> Sequence[Marks]:
        return self.traces or [()] * len(self.brackets)

    def to_tree(self, words: Sequence[str]) -> Tree:
        tagged = [Tree(tag or "", word=word) for tag, word in zip(self.tags, words)]
        tree = assemble(tagged, self.brackets, self.functions, self.traces)
        if (sure := self.confidence) is not None:
            phrases = [node for node in post_order(tree) if node.children]
            for node, confidence in zip(tagged + phrases, [*sure.tags, *sure.phrases]):
                node.confidence = confidence
        return tree

"""What the conversion keeps of a phrase, and the arcs that it has drawn."""

from collections.abc import Sequence

from ..penn import NOUNS

BE = frozenset("be am is are was were been being 'm 're 's m re s ai".split())
GET = frozenset("get gets got gotten getting become becomes became becoming".split())
BEFORE_PREPOSITIONS = {"such": "amod", "instead": "advmod", "rather": "advmod"}  # whatever the tag
# Before these participles, as before one that has an object, 's stands for "has".
NEVER_PASSIVE = frozenset("been got gotten had gone come become happened".split())
# Their second noun phrase is said of the first.
NAMING = frozenset(
    stem + ending
    for stem in "call nam renam nicknam elect appoint dubb crown declar label term".split()
    for ending in ("", "e", "s", "es", "ed", "ing")
)
_NOTED_IN = {
    "auxpass": "passive",
    **dict.fromkeys(["nsubj", "csubj", "expl"], "with_subject"),
    **dict.fromkeys(["dobj", "attr", "acomp", "ccomp"], "with_object"),
}


class Node:
    __slots__ = ("label", "functions", "children", "head", "start", "end")

    def __init__(
        self,
        label: str,
        functions: tuple[str, ...],
        children: Sequence["Node"],
        head: int,
        start: int,
        end: int,
    ) -> None:
        self.label, self.functions, self.children = label, functions, children
        self.head, self.start, self.end = head, start, end

    def child(self, *labels: str) -> "Node | None":
        for child in self.children:
            if child.label in labels:
                return child
        return None


class Arcs:
    def __init__(self, words: list[str], tags: Sequence[str]) -> None:
        self.words, self.tags = words, tags  # the words are in lower case
        self.heads, self.labels = list(range(len(words))), ["ROOT"] * len(words)
        self.passive: set[int] = set()
        self.with_subject: set[int] = set()
        self.with_object: set[int] = set()

    def draw(self, dependent: int, head: int, label: str) -> None:
        self.heads[dependent], self.labels[dependent] = head, label
        if label in _NOTED_IN:
            getattr(self, _NOTED_IN[label]).add(head)

    def finish(self) -> None:
        """Settle the labels that depend on more than one phrase."""
        tags, labels, heads = self.tags, self.labels, self.heads
        before_noun = False
        for i in reversed(range(len(tags))):
            label = labels[i]
            if label in ("nsubj", "csubj") and heads[i] in self.passive:
                labels[i] += "pass"
            # A noun is part of a compound if only nouns and hyphens lie between it and the next.
            if tags[i] in NOUNS:
                if before_noun and label == "nmod" and heads[i] > i:
                    labels[i] = "compound"
                before_noun = labels[i] == "compound" or not (before_noun and heads[i] > i)
            elif tags[i] != "HYPH":
                before_noun = False

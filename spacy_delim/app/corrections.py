"""What a user can do to a tree. Each action gives a new draft, and later ones respect it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..errors import DelimError
from ..trees.cleaning import EMPTY, WRAPPERS, category, function_tags
from ..trees.glossary import explain
from ..trees.tree import INDEX, Bracket, Tree, leaves
from .flat import (
    Phrase,
    Span,
    built,
    chain_over,
    cross,
    node_at,
    phrases_of,
    retagged,
    with_confidence,
    within,
)
from .grafting import grafted

# The parser's best trees in which some spans are phrases, the best first.
Reparse = Callable[[Sequence[Span]], list[Tree]]
_LABEL = re.compile(r"[^\s()\x00-\x1f\ud800-\udfff]{1,40}")


@dataclass(frozen=True)
class Draft:
    """A tree, and what the user has decided of it."""

    tree: Tree
    made: tuple[Phrase, ...] = ()
    removed: frozenset[Bracket] = frozenset()

    @cached_property
    def sure(self) -> Tree:
        """The tree as it counts. Someone has looked at it, so it is in doubt no longer."""
        return with_confidence(self.tree, 1.0)

    def accepted(self) -> "Draft":
        return replace(self, tree=with_confidence(self.tree, None))

    def relabelled(self, span: Span, level: int, text: str, *, sees_functions: bool) -> "Draft":
        node, words = node_at(self.tree, span, level), leaves(self.tree)
        if node.is_word:
            words[span[0]] = retagged(node, _checked(text))
            return replace(self, tree=built(words, phrases_of(self.tree)))
        phrases, at = self._place(span, level)
        old, new = phrases[at], _named(text, span)
        if not sees_functions and not new.functions and new.label == old.label:
            new = new._replace(functions=old.functions)
        phrases[at] = new._replace(traces=old.traces)
        return self._deciding(built(words, phrases), made=new, removed=old)

    def without(self, span: Span, level: int) -> "Draft":
        """Its children take its place, and its parent takes its empty elements."""
        node = node_at(self.tree, span, level)
        if node.is_word:
            raise DelimError("A word keeps its tag. Choose a phrase to remove.")
        if node is self.tree and len(node.children) > 1:
            raise DelimError("The top phrase holds the tree together. Relabel it instead.")
        phrases, at = self._place(span, level)
        old = phrases.pop(at)
        for i, parent in enumerate(phrases[at:], at):
            if within(span, parent.span):
                shift = old.start - parent.start
                moved = [(place + shift, text) for place, text in old.traces if place != INDEX]
                phrases[i] = parent._replace(traces=(*parent.traces, *moved))
                break
        return self._deciding(built(leaves(self.tree), phrases), removed=old)

    def with_parent(self, span: Span, level: int, text: str) -> "Draft":
        phrases, at = self._place(span, level)
        phrases.insert(at + 1, new := _named(text, span))
        return self._deciding(built(leaves(self.tree), phrases), made=new)

    def with_phrase(self, span: Span, text: str, reparse: Reparse) -> "Draft":
        """The parser adapts what surrounds these words, and names them if `text` is empty."""
        if not 0 <= span[0] < span[1] <= len(self.tree.words):
            raise DelimError("Choose some words of the sentence.")
        if any(node.children for node in chain_over(self.tree, span)):
            return self.with_parent(span, int(span[1] - span[0] == 1), text)
        kept = [own for own in self.made if not cross(own.span, span)]
        removed = frozenset(bracket for bracket in self.removed if bracket[1:] != span)
        asked = [_named(text, span)] if text.strip() else []
        wishes = replace(self, made=(*kept, *asked), removed=removed)
        best = max(reparse([span, *(own.span for own in kept)]), key=wishes._granted)
        if not asked:
            own = [Phrase(p.label, *span, p.functions) for p in phrases_of(best) if p.span == span]
            wishes = replace(wishes, made=(*kept, own[-1] if own else Phrase("X", *span)))
        return replace(wishes, tree=wishes._enforced(grafted(self.tree, best, span)))

    def as_reading(self, reading: Tree) -> "Draft":
        """The words keep their tags, which the parser gives whatever the phrases are."""
        return Draft(built(leaves(self.tree), phrases_of(reading)))

    def _place(self, span: Span, level: int) -> tuple[list[Phrase], int]:
        """The phrases, and the number of that node among them. A tag stands just before them."""
        node_at(self.tree, span, level)
        phrases = phrases_of(self.tree)
        before = sum((own.end, -own.start) < (span[1], -span[0]) for own in phrases)
        return phrases, before + level - (span[1] - span[0] == 1)

    def _deciding(
        self, tree: Tree, made: Phrase | None = None, removed: Phrase | None = None
    ) -> "Draft":
        gone, new = ({own.bracket} if own else set() for own in (removed, made))
        kept = [own for own in self.made if own.bracket not in gone | new]
        refused = (self.removed | gone) - set(tree.brackets())
        return replace(self, tree=tree, made=(*kept, *filter(None, [made])), removed=refused)

    def _granted(self, tree: Tree) -> int:
        """How many of the user's decisions a tree follows."""
        brackets = set(tree.brackets())
        return sum(own.bracket in brackets for own in self.made) - len(self.removed & brackets)

    def _enforced(self, phrases: list[Phrase]) -> Tree:
        words = leaves(self.tree)
        whole, wanted = (0, len(words)), {own.bracket for own in self.made}
        phrases = [p for p in phrases if p.bracket not in self.removed or p.span == whole]
        for own in self.made:
            phrases = [other for other in phrases if not cross(other.span, own.span)]
            same = [i for i, other in enumerate(phrases) if other.bracket == own.bracket]
            free = [
                i for i, p in enumerate(phrases) if p.span == own.span and p.bracket not in wanted
            ]
            if same or free:
                old = phrases[at := (same or free)[-1]]
                functions = own.functions or old.functions * bool(same)
                phrases[at] = own._replace(functions=functions, traces=old.traces)
            else:
                phrases.append(own)
        return built(words, phrases)


def _checked(text: str) -> str:
    if not _LABEL.fullmatch(text := text.strip()):
        raise DelimError("Give a label such as NP: a short one, without spaces or brackets.")
    text = text.upper() if explain(text.upper()) else text
    if category(text) in (*WRAPPERS, EMPTY, "CODE"):
        raise DelimError(f"{text} has a meaning of its own in tree files. Give another label.")
    return text


def _named(text: str, span: Span) -> Phrase:
    label = _checked(text)
    return Phrase(category(label), *span, function_tags(label))


@dataclass
class History:
    """A sentence's drafts. With none done, it has the tree that it came with."""

    original: Tree
    done: list[Draft] = field(default_factory=list)
    undone: list[Draft] = field(default_factory=list)
    revision: int = 0  # of the study, when this last changed

    def do(self, draft: Draft) -> None:
        self.done.append(draft)
        self.undone.clear()

    def undo(self) -> None:
        self.undone += [self.done.pop()] if self.done else []

    def redo(self) -> None:
        self.done += [self.undone.pop()] if self.undone else []

    def discard(self) -> None:
        """Undo all, so that it can still be redone."""
        while self.done:
            self.undo()

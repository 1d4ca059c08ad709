"""A Doc's trees, decoded once and indexed for the extensions' lookups."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any
from weakref import WeakKeyDictionary

from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc, Span

from ..errors import NonConstituentError
from ..trees.parse import Parse
from ..trees.tree import Bracket, Tree, build_up, extents, leaves
from .storage import KEY, read_parses, sentence_starts

Extent = tuple[int, int]  # token offsets in the Doc, without whitespace at the edges


class Constituent:
    """All the nodes over one extent: a unary chain of phrases, or a word and its chain."""

    __slots__ = ("start", "end", "labels", "functions", "children", "parent", "confidence")

    def __init__(self, start: int, end: int, children: list["Constituent"]) -> None:
        self.start, self.end, self.children = start, end, children
        self.labels: tuple[str, ...] = ()
        self.functions: tuple[str, ...] = ()
        self.parent: Constituent | None = None
        self.confidence: float | None = None


class SentenceView:
    """Holds no reference to the Doc, so that the cache does not keep the Doc alive."""

    def __init__(
        self, parse: Parse, start: int, texts: list[str], offsets: list[int], spaced: bool
    ) -> None:
        self.parse, self.start, self.end = parse, start, start + parse.n_tokens
        self._texts, self._offsets, self._spaced = texts, offsets, spaced

    @cached_property
    def tokens(self) -> Sequence[int]:
        tokens = range(self.start, self.end)
        if len(tokens) == len(self.parse.tags):
            return tokens
        return [i for i in tokens if not self._texts[i].isspace()]

    @cached_property
    def tree(self) -> Tree | None:
        if not self.tokens:
            return None
        tree = self.parse.to_tree([self._texts[i] for i in self.tokens])
        previous = None
        for leaf, i in zip(leaves(tree), self.tokens):
            leaf._place = (i, self._offsets[i])
            if self._spaced and previous is not None:
                leaf._gap = self._between(previous, i)
            previous = i
        return tree

    def _between(self, first: int, last: int) -> str:
        """The whitespace between two tokens: any that are whitespace, and the spaces after each."""
        texts, offsets = self._texts, self._offsets
        gap = " " * (offsets[first + 1] - offsets[first] - len(texts[first]))
        for i in range(first + 1, last):
            gap += texts[i].ljust(offsets[i + 1] - offsets[i])
        return gap

    @cached_property
    def nodes(self) -> dict[Extent, Tree]:
        """The outermost node over each extent."""
        found = () if self.tree is None else extents(self.tree)
        return {(self.tokens[a], self.tokens[b - 1] + 1): node for node, a, b in found}

    @cached_property
    def constituents(self) -> dict[Extent, Constituent]:
        tokens, confidence = self.tokens, self.parse.confidence
        words = [Constituent(i, i + 1, []) for i in tokens]
        phrases = []

        def make(bracket: Bracket, children: list[Constituent]) -> Constituent:
            top = children[0]
            if len(children) > 1:
                top = Constituent(top.start, children[-1].end, children)
                for child in children:
                    child.parent = top
            top.labels = (bracket[0], *top.labels)
            phrases.append(top)
            return top

        build_up(words, self.parse.brackets, make)
        for constituent, functions in zip(phrases, self.parse.functions):
            outer = tuple(tag for tag in functions if tag not in constituent.functions)
            constituent.functions = outer + constituent.functions
        if confidence is not None:
            for constituent, value in zip(words + phrases, [*confidence.tags, *confidence.phrases]):
                constituent.confidence = value
            (phrases or words)[-1].confidence = confidence.sentence
        return {(c.start, c.end): c for c in words + phrases}


class DocView:
    def __init__(self, doc: Doc) -> None:
        parses = read_parses(doc)
        self._group = doc.spans.get(KEY)
        layout = _layout(doc)
        self._layout = layout.tobytes()
        self._starts = [0, *accumulate(p.n_tokens for p in parses[:-1])] if parses else []
        self._texts = [token.text for token in doc]
        self._offsets = layout[:, 0].tolist()
        # Constituents that have been handed out, by their Spans' token and character offsets.
        self.known: dict[tuple[int, int, int, int], Constituent] = {}
        self.sentences = [
            SentenceView(parse, start, self._texts, self._offsets, not doc.has_unknown_spaces)
            for parse, start in zip(parses, self._starts)
        ]

    def seems_current(self, doc: Doc) -> bool:
        """A check in constant time, which misses edits that keep the number of tokens."""
        group: Any = doc.spans.data.get(KEY)
        is_same = group is self._group and (not len(doc) or getattr(group, "is_untouched", False))
        return is_same and len(doc) == len(self._texts)

    def is_current(self, doc: Doc) -> bool:
        unchanged = self.seems_current(doc) and _layout(doc).tobytes() == self._layout
        return unchanged and sentence_starts(doc) == self._starts

    def is_unmoved(self, span: Span) -> bool:
        """Whether the span's edges lie where those tokens' edges lay when the view was made."""
        last = span.end - 1
        return last < span.start or (
            span.start_char == self._offsets[span.start]
            and span.end_char == self._offsets[last] + len(self._texts[last])
        )

    def trim(self, start: int, end: int) -> Extent:
        while start < end and self._texts[start].isspace():
            start += 1
        while start < end and self._texts[end - 1].isspace():
            end -= 1
        return start, end

    def sentence_at(self, token: int) -> SentenceView:
        return self.sentences[bisect_right(self._starts, token) - 1]

    def find(self, start: int, end: int) -> tuple[SentenceView, Constituent] | None:
        extent = self.trim(start, end)
        if extent[0] == extent[1]:
            return None
        sentence = self.sentence_at(extent[0])
        constituent = sentence.constituents.get(extent)
        return None if constituent is None else (sentence, constituent)


def _layout(doc: Doc) -> Any:
    return doc.to_array([IDX, LENGTH])


_VIEWS: WeakKeyDictionary[Doc, DocView] = WeakKeyDictionary()


def current_view(doc: Doc) -> DocView:
    """The view, after a full check that the Doc has not been edited."""
    view = _VIEWS.get(doc)
    if view is None or not view.is_current(doc):
        _VIEWS.pop(doc, None)
        view = _VIEWS[doc] = DocView(doc)
    return view


def view_around(span: Span, *, inside_too: bool = False) -> DocView:
    """The view, checked only as far as an answer about this span needs.

    A full check on every lookup would make a walk over a long Doc quadratic.
    """
    doc = span.doc
    view = _VIEWS.get(doc)
    if view is None or not view.seems_current(doc) or not view.is_unmoved(span):
        return current_view(doc)
    if inside_too and len(span):
        starts = [t.i for t in span if t.is_sent_start and t.i > span.start]
        sentence = view.sentence_at(span.start)
        if starts or [t.idx for t in span] != view._offsets[span.start : span.end]:
            return current_view(doc)
        if span.start == sentence.start > 0 and not doc[span.start].is_sent_start:
            return current_view(doc)
        if span.end == sentence.end < len(doc) and not doc[span.end].is_sent_start:
            return current_view(doc)
    return view


def look_up(span: Span, *, inside_too: bool = False) -> tuple[DocView, SentenceView, Constituent]:
    view = view_around(span, inside_too=inside_too)
    found = view.find(span.start, span.end)
    if found is None:
        current_view(span.doc)  # an edit is the better explanation, if there was one
        raise NonConstituentError(
            f"The span {span.text[:60]!r} is not a constituent. "
            "spacy_delim.covering(span) gives the smallest one around it."
        )
    return view, *found


def constituent_of(span: Span) -> Constituent:
    """As `look_up`, but quick for the Spans that a walk over a tree has yielded."""
    doc = span.doc
    view = _VIEWS.get(doc)
    if view is not None and view.seems_current(doc):
        known = view.known.get((span.start, span.end, span.start_char, span.end_char))
        if known is not None:
            return known
    return look_up(span)[2]


def spans_of(doc: Doc, constituents: Sequence[Constituent]) -> list[Span]:
    view = _VIEWS[doc]
    offsets, texts, spans = view._offsets, view._texts, []
    for constituent in constituents:
        start, end = constituent.start, constituent.end
        spans.append(span := Span(doc, start, end))
        first, last = offsets[start], offsets[end - 1] + len(texts[end - 1])
        if span.start_char != first or span.end_char != last:
            current_view(doc)  # raises
        view.known[start, end, first, last] = constituent
    return spans

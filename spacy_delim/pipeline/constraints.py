"""The spans of a Doc that the parser must make constituents."""

import warnings
from bisect import bisect
from collections.abc import Iterable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span

from ..doc.storage import KEY
from ..errors import DelimError
from ..ml.sentences import Sentence
from ..transitions.state import MAX_NESTING

ENTITIES = "ents"
_FEW = 500  # spans. A larger group is indexed anew only when it is replaced or its size changes.
_INDICES: WeakKeyDictionary[Doc, tuple[Any, int, list[tuple[int, int]]]] = WeakKeyDictionary()


def given_spans(text: Doc | Span, key: str) -> list[Span]:
    """Without whitespace at their edges, in the order of the text, and outer ones first."""
    doc = text.doc
    if key != ENTITIES and key not in doc.spans and len(doc):
        known = ", ".join(repr(name) for name in (ENTITIES, *doc.spans) if name != KEY)
        raise DelimError(
            f"constraints is {key!r}, but the Doc {doc[:8].text[:60]!r} has only {known}. "
            f"For a Doc with no such span, set doc.spans[{key!r}] = []."
        )
    extents = set()
    for span in _spans_in(text, key):
        if words := [token.i for token in span if not token.text.isspace()]:
            extents.add((words[0], words[-1] + 1))
    kept: list[Span] = []
    around: list[Span] = []
    for start, end in sorted(extents, key=lambda extent: (extent[0], -extent[1])):
        while around and around[-1].end <= start:
            around.pop()
        span = doc[start:end]
        if around and around[-1].end < end:
            _pass_over(span, f"it crosses {around[-1].text[:60]!r}")
        elif len(around) == MAX_NESTING:
            _pass_over(span, f"it lies within {MAX_NESTING} others")
        else:
            around.append(span)
            kept.append(span)
    return kept


def _spans_in(text: Doc | Span, key: str) -> Iterable[Span]:
    """Those that start there, without a pass over the Doc for each of its sentences."""
    doc = text.doc
    if isinstance(text, Doc):
        return doc.ents if key == ENTITIES else doc.spans.get(key, ())
    if key == ENTITIES:
        starts = [token.i for token in text if token.ent_iob_ == "B"]
        outside = ((i for i in range(a + 1, len(doc)) if doc[i].ent_iob_ != "I") for a in starts)
        return [doc[start : next(ends, len(doc))] for start, ends in zip(starts, outside)]
    group = doc.spans.get(key, ())
    known, size, index = _INDICES.get(doc, (None, 0, []))
    if known is not group or size != len(group) or size <= _FEW:
        index = sorted((span.start, i) for i, span in enumerate(group))
        _INDICES[doc] = group, len(group), index
    own = index[bisect(index, (text.start,)) : bisect(index, (text.end,))]
    return [group[i] for _, i in own]


def constrained(
    sentences: list[Sentence], spans: Sequence[Span], *, complain: bool = True
) -> list[Sentence]:
    """The same sentences, each with the spans that lie in it."""
    if not spans:
        return sentences
    places = {
        t: (s, i) for s, sentence in enumerate(sentences) for i, t in enumerate(sentence.tokens)
    }
    own: list[list[tuple[int, int]]] = [[] for _ in sentences]
    for span in spans:
        first, last = places.get(span.start), places.get(span.end - 1)
        if first and last and first[0] == last[0]:
            own[first[0]].append((first[1], last[1] + 1))
        elif complain:
            _pass_over(span, "it crosses a sentence boundary that was set before parsing")
    return [sentence._replace(constraints=extents) for sentence, extents in zip(sentences, own)]


def _pass_over(span: Span, cause: str) -> None:
    """A warning, since an error would cost the other Docs of the batch."""
    warnings.warn(
        f"The span {span.text[:60]!r}, at token {span.start} of the Doc "
        f"{span.doc[:8].text[:60]!r}, is not made a constituent: {cause}.",
        stacklevel=1,
    )

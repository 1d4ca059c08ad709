"""How trees are kept in a Doc. The layout is private; use the extensions.

Trees live in a span group, the one place that survives a default DocBin and `Doc.from_docs`. spaCy
does not update stored spans when tokens merge, and cannot save one that ends past the Doc. So
every span sits on the first token, and its `id` holds the real content:

    sentence header   label: marker and version   id: token count, checksum of the tokens
    one per word      label: tag
    one per phrase    label: phrase label         id: first word, one past the last word
                      kb_id: its function tags, if it has any

Phrases are in post-order. Every id also holds a confidence. Sentences follow one another without
gaps, so joining Docs joins their trees.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary
from zlib import crc32

import numpy
from spacy.attrs import ORTH, SENT_START
from spacy.tokens import Doc, Span, SpanGroup

from ..errors import DelimError, NotParsedError
from ..trees.tree import Bracket, Tree, assemble, post_order

KEY = "spacy_delim"
FORMAT_VERSION = 1
_MARKER = "spacy-delim:"
_SEPARATOR = "\x1f"  # between function tags

# An id is, from the top: kind (2 bits), two fields (23 bits each), confidence (16 bits).
_HEADER, _TAG, _PHRASE = 1, 2, 3
_KIND_SHIFT, _FIRST_SHIFT, _SECOND_SHIFT = 62, 39, 16
MAX_SENTENCE_TOKENS = _FIELD_MASK = (1 << 23) - 1
_CONFIDENCE_MASK = (1 << 16) - 1  # 0 means none; 1 to the mask is 0.0 to 1.0

_HOW_TO_PARSE = 'Add the parser with nlp.add_pipe("delimiter_parser") and call nlp(doc).'


class Parse(NamedTuple):
    """One sentence's tree in flat form. A sentence of whitespace has no tags."""

    n_tokens: int
    tags: Sequence[str] = ()
    brackets: Sequence[Bracket] = ()
    # The whole tree's, then each tag's, then each bracket's. None for a gold tree.
    confidence: Sequence[float] | None = None
    functions: Sequence[tuple[str, ...]] = ()  # each bracket's; or empty, if none has any

    @classmethod
    def of(cls, tree: Tree, n_tokens: int | None = None) -> "Parse":
        """A gold tree, over its own words unless the sentence has whitespace tokens too."""
        tags = tree.tags
        functions = [node.functions for node in post_order(tree) if node.children]
        return cls(n_tokens or len(tags), tags, tree.brackets(), None, functions * any(functions))

    def to_tree(self, words: Sequence[str]) -> Tree:
        tagged = [Tree(tag, word=word) for tag, word in zip(self.tags, words)]
        tree = assemble(tagged, self.brackets)
        phrases = [node for node in post_order(tree) if node.children]
        for node, functions in zip(phrases, self.functions):
            node.functions = functions
        if self.confidence is not None:
            for node, confidence in zip(tagged + phrases, self.confidence[1:]):
                node.confidence = confidence
        return tree


# What this process has written, so that it need not decode that again.
_WRITTEN: WeakKeyDictionary[Doc, tuple[SpanGroup, list[Parse], list[int]]] = WeakKeyDictionary()


def as_stored(confidence: numpy.ndarray) -> list[float]:
    """Rounded as storing rounds it, so that a saved Doc gives the very same figures."""
    return (numpy.rint(confidence * (_CONFIDENCE_MASK - 1)) / (_CONFIDENCE_MASK - 1)).tolist()


def changed_error(what: str) -> NotParsedError:
    return NotParsedError(
        f"The Doc's {what} no longer match its trees. Parse it again: "
        'doc = nlp.get_pipe("delimiter_parser")(doc).'
    )


def sentence_starts(doc: Doc) -> list[int]:
    """The first token of each sentence, as `doc.sents` has them."""
    if "sents" in doc.user_hooks:
        return [sentence.start for sentence in doc.sents]
    flags = doc.to_array(SENT_START).tolist()
    return [i for i, flag in enumerate(flags) if flag == 1 or i == 0]


def set_sentences(doc: Doc, lengths: Sequence[int]) -> None:
    if len(doc):
        flags = numpy.full(len(doc), -1, "int64")
        flags[numpy.cumsum(lengths) - lengths] = 1
        doc.from_array([SENT_START], flags.view("uint64"))


def _checksums(doc: Doc, lengths: Sequence[int]) -> Iterator[int]:
    spellings = doc.to_array(ORTH).astype("<u8")
    start = 0
    for length in lengths:
        yield crc32(spellings[start : start + length].tobytes()) & _FIELD_MASK
        start += length


def write_parses(doc: Doc, parses: Sequence[Parse]) -> None:
    """Store one Parse for each sentence, and set the boundaries if the Doc has none."""
    lengths = [parse.n_tokens for parse in parses]
    if max(lengths, default=0) > MAX_SENTENCE_TOKENS:
        raise DelimError(f"a sentence may have at most {MAX_SENTENCE_TOKENS:,} tokens")
    if not doc.has_annotation("SENT_START"):
        set_sentences(doc, lengths)
    labels: list[str] = []
    ids: list[int] = []
    functions: list[tuple[str, ...]] = []
    checksums = list(_checksums(doc, lengths))
    for parse, checksum in zip(parses, checksums):
        labels += [f"{_MARKER}{FORMAT_VERSION}", *parse.tags, *[b[0] for b in parse.brackets]]
        own = [_HEADER << _KIND_SHIFT | parse.n_tokens << _FIRST_SHIFT | checksum << _SECOND_SHIFT]
        own += [_TAG << _KIND_SHIFT] * len(parse.tags)
        own += [
            _PHRASE << _KIND_SHIFT | start << _FIRST_SHIFT | end << _SECOND_SHIFT
            for _, start, end in parse.brackets
        ]
        if parse.confidence is not None:
            own = [i | int(p * (_CONFIDENCE_MASK - 1) + 1.5) for i, p in zip(own, parse.confidence)]
        ids += own
        functions += [()] * (len(own) - len(parse.functions)) + list(parse.functions)
    keys = {label: doc.vocab.strings.add(label) for label in set(labels)}
    kb_ids = {tags: doc.vocab.strings.add(_SEPARATOR.join(tags)) for tags in set(functions)}
    group = SpanGroup(doc, name=KEY)
    if labels:
        span = Span(doc, 0, 1)  # the group copies it, which costs far less than a new Span
        rows = zip(map(keys.get, labels), ids, map(kb_ids.get, functions))
        for span.label, span.id, span.kb_id in rows:
            group.append(span)
    doc.spans[KEY] = group
    _WRITTEN[doc] = (group, list(parses), checksums)


def read_parses(doc: Doc) -> list[Parse]:
    """One Parse for each sentence, checked against the Doc's tokens and boundaries."""
    if not len(doc):
        return []
    if KEY not in doc.spans:
        raise NotParsedError(f"This Doc has no trees. {_HOW_TO_PARSE}")
    group, parses, checksums = _WRITTEN.get(doc) or (None, [], [])
    if group is not doc.spans[KEY]:
        parses, checksums = _read_group(doc.spans[KEY])
    lengths = [parse.n_tokens for parse in parses]
    if sum(lengths) != len(doc) or checksums != list(_checksums(doc, lengths)):
        raise changed_error("tokens")
    if sentence_starts(doc) != [0, *accumulate(lengths[:-1])]:
        raise changed_error("sentence boundaries")
    return parses


def _read_group(group: SpanGroup) -> tuple[list[Parse], list[int]]:
    try:
        rows = [(span.label_, span.id, span.kb_id_) for span in group]
    except IndexError:
        raise changed_error("tokens") from None
    headers = [i for i, (label, _, _) in enumerate(rows) if label.startswith(_MARKER)]
    for i in headers:
        if rows[i][0] != f"{_MARKER}{FORMAT_VERSION}":
            raise DelimError(
                f"The Doc's trees are in format {rows[i][0].removeprefix(_MARKER)}, and this "
                f"release reads format {FORMAT_VERSION}. Upgrade spacy-delim."
            )
    if headers[:1] != [0] or any(rows[i][1] >> _KIND_SHIFT != _HEADER for i in headers):
        raise NotParsedError(
            "This Doc's trees were lost in a step that drops span ids, such as Doc.to_json or "
            f"spaCy's lower-casing augmenter. {_HOW_TO_PARSE}"
        )
    parses = [_decode(rows[a:b]) for a, b in zip(headers, [*headers[1:], len(rows)])]
    return parses, [rows[i][1] >> _SECOND_SHIFT & _FIELD_MASK for i in headers]


def _decode(rows: list[tuple[str, int, str]]) -> Parse:
    header = rows[0][1]
    tags = [label for label, i, _ in rows if i >> _KIND_SHIFT == _TAG]
    brackets = [
        (label, i >> _FIRST_SHIFT & _FIELD_MASK, i >> _SECOND_SHIFT & _FIELD_MASK)
        for label, i, _ in rows[1 + len(tags) :]
    ]
    confidence = None
    if header & _CONFIDENCE_MASK:
        confidence = [((i & _CONFIDENCE_MASK) - 1) / (_CONFIDENCE_MASK - 1) for _, i, _ in rows]
    functions = [tuple(filter(None, row[2].split(_SEPARATOR))) for row in rows[1 + len(tags) :]]
    n_tokens = header >> _FIRST_SHIFT & _FIELD_MASK
    return Parse(n_tokens, tags, brackets, confidence, functions * any(functions))

"""How trees are kept in a Doc. The layout is private; use the extensions.

They live in a span group, the one place that survives a default DocBin and `Doc.from_docs`.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from zlib import crc32

import msgpack
import numpy
from spacy.attrs import ORTH, SENT_START
from spacy.tokens import Doc, Span, SpanGroup

from ..errors import DelimError, NotParsedError
from ..trees.parse import Parse
from ..trees.tree import assembles
from .layouts import (
    FIELD_MASK,
    FORMAT_VERSION,
    MARKER,
    Stored,
    open_spans,
    packed_ids,
    read_spans,
)

KEY = "spacy_delim"
MAX_SENTENCE_TOKENS = FIELD_MASK
_RECORD = numpy.dtype(
    [(name, ">u8") for name in ("id", "kb_id", "label")]
    + [(name, ">i4") for name in ("start", "end", "start_char", "end_char")]
)


class TreeGroup(SpanGroup):
    """A group that holds parses, and makes spans only when asked, for the Doc as it is then."""

    __slots__ = ("sentences",)

    def __init__(self, doc: Doc, sentences: Sequence[Stored]) -> None:
        super().__init__(doc, name=KEY)
        self.sentences = sentences

    @property
    def is_untouched(self) -> bool:
        return not super().__len__()

    def fits_tokens(self) -> bool:
        lengths = [parse.n_tokens for parse, _ in self.sentences]
        checksums = [checksum for _, checksum in self.sentences]
        return sum(lengths) == len(self.doc) and checksums == _checksums(self.doc, lengths)

    def __iter__(self) -> Iterator[Span]:
        if self.is_untouched and self.fits_tokens():
            return open_spans(self.doc, self.sentences)
        # A header with nothing under it, which no edit can push out of the Doc.
        return iter([Span(self.doc, 0, 1, f"{MARKER}{FORMAT_VERSION}")])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, i: int) -> Span:
        return list(self)[i]

    def copy(self, doc: Doc | None = None) -> SpanGroup:
        doc = self.doc if doc is None else doc
        return TreeGroup(doc, self.sentences if self.is_untouched else ())

    def to_bytes(self) -> bytes:
        """In spaCy's format. To make a Span for each record first would take twice as long."""
        records = numpy.zeros(0, _RECORD)
        if (header := next(iter(self), None)) is not None:
            ids = packed_ids(self.sentences if self.is_untouched else ())
            records = numpy.zeros(len(ids), _RECORD)
            records["id"], records["end"], records["end_char"] = ids, 1, len(self.doc[0])
            # spaCy saves the strings of the spans that it sees, and so those of this label.
            records["label"][0] = header.label
        spans = records.view(f"V{_RECORD.itemsize}").tolist()
        return msgpack.packb({"name": KEY, "attrs": {}, "spans": spans})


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
        flags[[0, *accumulate(lengths[:-1])]] = 1
        doc.from_array([SENT_START], flags.view("uint64"))


def _checksums(doc: Doc, lengths: Sequence[int]) -> list[int]:
    spellings = doc.to_array(ORTH).astype("<u8", copy=False).data
    ends = zip(accumulate(lengths), lengths)
    return [crc32(spellings[end - length : end]) & FIELD_MASK for end, length in ends]


def check_lengths(lengths: Sequence[int]) -> None:
    if max(lengths, default=0) > MAX_SENTENCE_TOKENS:
        raise DelimError(f"a sentence may have at most {MAX_SENTENCE_TOKENS:,} tokens")


def write_parses(doc: Doc, parses: Sequence[Parse]) -> None:
    """Store one Parse for each sentence, and settle any boundaries that are undecided."""
    lengths = [parse.n_tokens for parse in parses]
    check_lengths(lengths)
    if not doc.has_annotation("SENT_START", require_complete=True):
        set_sentences(doc, lengths)
    doc.spans[KEY] = TreeGroup(doc, list(map(Stored, parses, _checksums(doc, lengths))))


def read_parses(doc: Doc) -> list[Parse]:
    """One Parse for each sentence, checked against the Doc's tokens and boundaries."""
    if not len(doc):
        return []
    if KEY not in doc.spans:
        raise NotParsedError(
            'This Doc has no trees. Add the parser with nlp.add_pipe("delimiter_parser") and '
            "call nlp(doc)."
        )
    group = doc.spans[KEY]
    if not isinstance(group, TreeGroup):
        group = doc.spans[KEY] = _decode(doc, group)
    if not group.is_untouched:
        raise changed_error(f"spans in doc.spans[{KEY!r}]")
    if not group.fits_tokens():
        raise changed_error("tokens")
    parses = [parse for parse, _ in group.sentences]
    if sentence_starts(doc) != [0, *accumulate(parse.n_tokens for parse in parses[:-1])]:
        raise changed_error("sentence boundaries")
    return parses


def _decode(doc: Doc, group: SpanGroup) -> TreeGroup:
    damage = changed_error(f"tokens, or its spans in doc.spans[{KEY!r}],")
    try:
        sentences = read_spans(list(group))
    except (IndexError, TypeError, ValueError) as error:
        if isinstance(error, DelimError):  # a later format
            raise
        raise damage from None
    is_word = [not token.text.isspace() for token in doc]
    lengths = [parse.n_tokens for parse, _ in sentences]
    for (parse, _), end in zip(sentences, accumulate(lengths)):
        n_words = sum(is_word[end - parse.n_tokens : end])
        if len(parse.tags) != n_words or not assembles(parse.brackets, n_words):
            raise damage
    pairs = zip(sentences, _checksums(doc, lengths))
    return TreeGroup(doc, [Stored(p, now if then is None else then) for (p, then), now in pairs])

"""The three ways in which trees lie in a span group. Each run of spans opens with a header.

Open: what a program sees that looks at the group, as `Doc.to_json` and `Doc.from_docs` do.

    header, over a sentence   label: marker, version, number of nodes   kb_id: any head rules
                              id: checksums of the tokens and of the nodes
    one over each word        label: tag
    one over each phrase      label: phrase label                       kb_id: function tags, traces

Packed: what is saved. spaCy does not move stored spans when tokens merge, and cannot save one that
ends past the Doc. So these lie on the first token, and their ids hold a whole Doc's trees.

Format 2: without traces, and with the packed confidences among the rest.

Format 1: as open, but all on the first token, with each node's kind and extent in its id.

In open and format 1, the low 16 bits of each id are a confidence, and phrases are in post-order.
"""

import json
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import msgpack  # srsly's looks up its extensions at every call, which takes a millisecond
import numpy
from spacy.tokens import Doc, Span

from ..errors import DelimError
from ..trees.parse import CONFIDENCE_STEPS, Confidence, Parse
from ..trees.traces import checked_marks
from ..trees.tree import Marks

FORMAT_VERSION = 3
MARKER = "spacy-delim:"
FIELD_MASK = (1 << 23) - 1

_SEPARATOR, _BEFORE_TRACES = "\x1f", "\x1e"  # the first is between function tags
# An id is, from the top: kind (2 bits), two fields (23 bits each), confidence (16 bits).
_KIND_SHIFT, _FIRST_SHIFT, _SECOND_SHIFT = 62, 39, 16
_HEADER, _TAG, _PACKED = 1, 2, 3
_CONFIDENCE_MASK = (1 << 16) - 1  # 0 means none


class Stored(NamedTuple):
    parse: Parse
    checksum: int | None  # of the sentence's tokens; None once JSON has dropped it


class BrokenLayoutError(ValueError):
    """Spans have been removed, added, moved or changed."""


def open_spans(doc: Doc, sentences: Sequence[Stored]) -> Iterator[Span]:
    texts, start = [token.text for token in doc], 0
    for parse, checksum in sentences:
        end = start + parse.n_tokens
        tokens = [i for i in range(start, end) if not texts[i].isspace()]
        codes = iter(_confidence_codes(parse))
        label = f"{MARKER}{FORMAT_VERSION}:{len(parse.tags) + len(parse.brackets)}"
        sums = (checksum or 0) << _FIRST_SHIFT | _node_checksum(parse) << _SECOND_SHIFT
        header = _HEADER << _KIND_SHIFT | sums | next(codes, 0)
        yield Span(doc, start, end, label, kb_id=parse.head_rules, span_id=header)
        for i, tag in zip(tokens, parse.tags):
            yield Span(doc, i, i + 1, tag, span_id=next(codes, 0))
        notes = map(_note, parse.each_phrases_functions, parse.each_phrases_traces)
        for (label, a, b), kb_id in zip(parse.brackets, notes):
            yield Span(
                doc, tokens[a], tokens[b - 1] + 1, label, kb_id=kb_id, span_id=next(codes, 0)
            )
        start = end


@lru_cache(maxsize=4096)
def _note(functions: tuple[str, ...], marks: Marks) -> str:
    return _SEPARATOR.join(functions) + (_BEFORE_TRACES + json.dumps(marks) if marks else "")


def packed_ids(sentences: Sequence[Stored]) -> numpy.ndarray:
    """The header's id, and then those that hold the trees and, after them, the confidences."""
    rows, sure = [], list[float]()
    for p, checksum in sentences:
        traces = [(i, marks) for i, marks in enumerate(p.traces) if marks]
        nodes = p.tags, p.brackets, p.confidence is not None, p.functions, p.head_rules, traces
        rows.append((checksum, p.n_tokens, *nodes))
        sure += () if p.confidence is None else p.confidence.flat()
    codes = numpy.rint(numpy.array(sure) * CONFIDENCE_STEPS).astype("<u2").tobytes()
    data = zlib.compress(msgpack.packb(rows), 1) + codes
    ids = numpy.frombuffer(bytes(8) + data + bytes(-len(data) % 8), "<u8").copy()
    ids[0] = _PACKED << _KIND_SHIFT | zlib.crc32(ids[1:].data)
    return ids


def read_spans(spans: Sequence[Span]) -> list[Stored]:
    """Any mixture of the layouts, as `Doc.from_docs` may make."""
    labels = [span.label_ for span in spans]
    headers = [i for i, label in enumerate(labels) if label.startswith(MARKER)]
    if headers[:1] != [0]:
        raise BrokenLayoutError
    sentences = []
    for first, last in zip(headers, [*headers[1:], len(spans)]):
        version, _, count = labels[first].removeprefix(MARKER).partition(":")
        if version == "1":
            sentences.append(_read_format_1(spans[first:last]))
        elif version not in ("2", str(FORMAT_VERSION)):
            raise DelimError(
                f"The Doc's trees are in format {version}, and this release reads formats up to "
                f"{FORMAT_VERSION}. Upgrade spacy-delim."
            )
        elif spans[first].id >> _KIND_SHIFT == _PACKED:
            if any(labels[first + 1 : last]):
                raise BrokenLayoutError
            sentences += _read_packed([span.id for span in spans[first:last]], version)
        elif count == str(last - first - 1):
            sentences.append(_read_open(spans[first:last]))
        else:
            raise BrokenLayoutError
    return sentences


def _read_packed(ids: list[int], version: str) -> list[Stored]:
    data, stream = numpy.array(ids[1:], "<u8").tobytes(), zlib.decompressobj()
    check = len(ids) - 1 if version == "2" else zlib.crc32(data)
    if ids[0] != _PACKED << _KIND_SHIFT | check:
        raise BrokenLayoutError
    try:
        rows: Any = msgpack.unpackb(stream.decompress(data), use_list=False)
    except zlib.error:
        raise BrokenLayoutError from None
    rest = stream.unused_data
    values = iter((numpy.frombuffer(rest, "<u2", len(rest) // 2) / CONFIDENCE_STEPS).tolist())
    sentences = []
    for checksum, n_tokens, tags, brackets, codes, functions, rules, *more in rows:
        confidence: Confidence | None
        if codes is True:
            own = list(islice(values, 1 + len(tags) + len(brackets)))
            confidence = Confidence.from_flat(own, len(tags))
        else:
            confidence = _confidence(codes or (), len(tags))
        marks = dict(*more)
        traces = [marks.get(i, ()) for i in range(len(brackets))] if marks else ()
        parse = Parse(n_tokens, tags, brackets, confidence, functions, rules, traces)
        sentences.append(Stored(parse, checksum))
    return sentences


def _read_open(spans: Sequence[Span]) -> Stored:
    header, *nodes = spans
    tokens = [token.i for token in header if not token.text.isspace()]
    words, phrases = nodes[: len(tokens)], nodes[len(tokens) :]
    number = {token: i for i, token in enumerate(tokens)}
    on_words = all(span.start in number and span.end - 1 in number for span in phrases)
    if not on_words or [span.start for span in words] != tokens:
        raise BrokenLayoutError
    notes = [span.kb_id_.partition(_BEFORE_TRACES) for span in phrases]
    traces = [checked_marks(json.loads(marks)) if marks else () for _, _, marks in notes]
    parse = Parse(
        len(header),
        [span.label_ for span in words],
        [(span.label_, number[span.start], number[span.end - 1] + 1) for span in phrases],
        _confidence([span.id for span in spans], len(words)),
        [tuple(filter(None, tags.split(_SEPARATOR))) for tags, _, _ in notes],
        header.kb_id_,
        traces * any(traces),
    )
    if not header.id:
        return Stored(parse, None)
    if header.id >> _SECOND_SHIFT & FIELD_MASK != _node_checksum(parse):
        raise BrokenLayoutError
    return Stored(parse, header.id >> _FIRST_SHIFT & FIELD_MASK)


def _read_format_1(spans: Sequence[Span]) -> Stored:
    def fields(span: Span) -> tuple[int, int]:
        return span.id >> _FIRST_SHIFT & FIELD_MASK, span.id >> _SECOND_SHIFT & FIELD_MASK

    if spans[0].id >> _KIND_SHIFT != _HEADER:
        raise BrokenLayoutError
    tags = [span.label_ for span in spans if span.id >> _KIND_SHIFT == _TAG]
    brackets = [(span.label_, *fields(span)) for span in spans[1 + len(tags) :]]
    n_tokens, checksum = fields(spans[0])
    confidence = _confidence([span.id for span in spans], len(tags))
    return Stored(Parse(n_tokens, tags, brackets, confidence), checksum)


def _node_checksum(parse: Parse) -> int:
    traces = [parse.traces] * any(parse.traces)
    nodes = json.dumps([parse.tags, parse.brackets, parse.each_phrases_functions, *traces])
    return zlib.crc32(nodes.encode()) & FIELD_MASK


def _confidence_codes(parse: Parse) -> list[int]:
    flat = () if parse.confidence is None else parse.confidence.flat()
    return [int(value * CONFIDENCE_STEPS + 1.5) for value in flat]


def _confidence(codes: Sequence[int], n_words: int) -> Confidence | None:
    if not codes or not codes[0] & _CONFIDENCE_MASK:
        return None
    values = [((code & _CONFIDENCE_MASK) - 1) / CONFIDENCE_STEPS for code in codes]
    return Confidence.from_flat(values, n_words)

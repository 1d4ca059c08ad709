"""Getting one vector for each word of some sentences from any `tok2vec` layer."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from .flat import Words
from .word_features import clip, normalize

_COPIED_ATTRIBUTES: list[int | str] = ["NORM", "LEMMA", "TAG", "POS", "MORPH"]
_FEW = 12  # long sentences in a group, so that a recurrent step is still a matrix product


class Sentence(NamedTuple):
    """The words of a sentence: its tokens, less whitespace."""

    doc: Doc
    tokens: Sequence[int]
    words: Sequence[str]
    n_tokens: int = 0  # whitespace included
    constraints: Sequence[tuple[int, int]] = ()  # spans of words that must be constituents


def bare_sentences(sentences: Iterable[Sequence[str]]) -> list[Sentence]:
    """For an encoder that is no listener, and so needs no Doc."""
    doc = Doc(Vocab())
    return [Sentence(doc, range(len(words)), words, len(words)) for words in sentences]


def as_words(X: Sequence[Any]) -> Words:
    """From each Doc or list of words that has any."""
    return Words.of([[token.text for token in x] if isinstance(x, Doc) else x for x in X if len(x)])


def split_rows(rows: Any, X: Sequence[Sized]) -> list[Any]:
    bounds = [0, *accumulate(map(len, X))]
    return [rows[start:end] for start, end in pairwise(bounds)]


def is_listener(tok2vec: Model) -> bool:
    return any(hasattr(node, "upstream_name") for node in tok2vec.walk())


def chunk(tok2vec: Model, sentences: Sequence[Sentence], size: int) -> Iterator[list[int]]:
    """Group sentence numbers so that each group, padded, holds about `size` words."""
    order = list(range(len(sentences)))
    if not is_listener(tok2vec):  # a listener pads nothing, and is cheapest Doc by Doc
        order.sort(key=lambda i: len(sentences[i].words))
    group: list[int] = []
    longest = 0
    for i in order:
        longest = max(longest, len(sentences[i].words))
        if group and longest * (len(group) + 1) > max(size, min(longest * _FEW, size * _FEW)):
            yield group
            group, longest = [], len(sentences[i].words)
        group.append(i)
    if group:
        yield group


def encode_words(layer: Model, words: Words, is_train: bool) -> tuple[Any, Callable]:
    """(words, width) vectors, and their backprop callback. Another's layer is given Docs."""
    if layer.attrs.get("reads_words"):
        return layer(words, is_train)
    forms, vocab = [normalize(clip(word)) for word in words.words.tolist()], Vocab()
    bounds = [0, *words.lengths.cumsum().tolist()]
    docs = [Doc(vocab, forms[start:end]) for start, end in pairwise(bounds)]
    return _encode_docs(layer, docs, is_train)


def _encode_docs(layer: Model, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    outputs, backprop = layer(docs, is_train)
    return layer.ops.xp.concatenate(outputs), lambda d: backprop(split_rows(d, docs))


def encode_sentences(
    tok2vec: Model, docs: Sequence[Doc], sentences: Sequence[Sentence], is_train: bool
) -> tuple[Any, Callable[[Any], Any]]:
    """Return (words, width) vectors, sentence after sentence, and their backprop callback.

    Each sentence is encoded alone, so that its tree does not depend on its neighbours. A listener
    has no such choice: it gets whole Docs, and in training exactly those of the upstream batch.
    """
    xp = tok2vec.ops.xp
    words = [sentence.words for sentence in sentences]
    if tok2vec.attrs.get("reads_words"):
        return tok2vec(Words.of(words), is_train)
    if not is_listener(tok2vec):
        return _encode_docs(tok2vec, list(map(_own_doc, sentences)), is_train)

    if not is_train:
        docs = list(dict.fromkeys(sentence.doc for sentence in sentences))
    outputs, backprop = tok2vec(list(docs), is_train)
    number = {doc: i for i, doc in enumerate(docs)}
    places = [(number[s.doc], xp.asarray(s.tokens)) for s in sentences]

    def backprop_docs(d_vectors: Any) -> Any:
        d_outputs = [xp.zeros_like(output) for output in outputs]
        for (i, tokens), d_sentence in zip(places, split_rows(d_vectors, words)):
            d_outputs[i][tokens] = d_sentence
        return backprop(d_outputs)

    return xp.concatenate([outputs[i][tokens] for i, tokens in places]), backprop_docs


def _own_doc(sentence: Sentence) -> Doc:
    tokens: list[Any] = [sentence.doc[i] for i in sentence.tokens]
    values = [[t.norm, t.lemma, t.tag, t.pos, t.morph.key] for t in tokens]
    doc = Doc(sentence.doc.vocab, words=list(sentence.words))
    return doc.from_array(_COPIED_ATTRIBUTES, numpy.array(values, "uint64"))

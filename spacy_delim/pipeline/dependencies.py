"""The `delimiter_dependencies` component."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from operator import sub
from typing import Any

import numpy
from spacy.attrs import DEP, HEAD, MORPH, ORTH, POS, SENT_START, TAG
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.pipeline import Pipe
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example

from ..doc.storage import read_parses
from ..english.dependencies import analyse
from ..trees.parse import Parse

Row = tuple[str, str, str, str]  # a token's dependency label, part of speech, features and tag
_SPACE = ("dep", "SPACE", "", "_SP")


class DelimiterDependencies(Pipe):
    """Fills `head`, `dep_`, `pos_` and `morph` from a Doc's trees, and any `tag_` that is empty."""

    def __init__(self, name: str = "delimiter_dependencies") -> None:
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        if not len(doc):
            return doc
        before = doc.to_array([SENT_START, TAG, ORTH])
        strings: Any = doc.vocab.strings
        texts, start = [strings[orth] for orth in before[:, 2].tolist()], 0
        heads: list[int] = []
        rows: list[Row] = []
        for parse in read_parses(doc):
            own_heads, own_rows = _sentence(texts[start : start + parse.n_tokens], parse)
            heads += [start + head for head in own_heads] if start else own_heads
            rows += own_rows
            start += parse.n_tokens
        _annotate(doc, heads, rows, before[:, 0], before[:, 1])
        return doc

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return Scorer.score_deps(
            examples, "dep", getter=lambda token, attr: token.dep_.lower(), ignore_labels=("punct",)
        )


def _sentence(texts: list[str], parse: Parse) -> tuple[list[int], Iterable[Row]]:
    if len(texts) == len(parse.tags):
        found = analyse(texts, parse.tags, parse.brackets, parse.each_phrases_functions)
        return found.heads, zip(found.labels, found.pos, found.morph, parse.tags)
    # Whitespace hangs on the word before it, or else it would be a sentence of its own.
    heads, rows = [0, *range(len(texts) - 1)], [_SPACE] * len(texts)
    tokens = [i for i, text in enumerate(texts) if not text.isspace()]
    if not tokens:
        return heads, [("ROOT", *_SPACE[1:]), *rows[1:]]
    for i, head, row in zip(tokens, *_sentence([texts[i] for i in tokens], parse)):
        heads[i], rows[i] = tokens[head], row
    # Whitespace that opens a sentence hangs on the root, and so stays out of phrases.
    heads[: tokens[0]] = [next(i for i in tokens if heads[i] == i)] * tokens[0]
    return heads, rows


def _keys(values: Sequence[str], add: Callable[[str], int]) -> list[int]:
    keys = {value: add(value) for value in set(values)}
    return list(map(keys.__getitem__, values))


def _annotate(
    doc: Doc, heads: list[int], rows: list[Row], flags: numpy.ndarray, given_tags: numpy.ndarray
) -> None:
    strings, tag_keys = doc.vocab.strings, given_tags.tolist()
    labels, pos, morph, tags = zip(*rows)
    if not all(tag_keys):
        tag_keys = [given or strings.add(tag) for given, tag in zip(tag_keys, tags)]
    values = numpy.empty((5, len(doc)), "uint64")
    values[:4] = (
        _keys(labels, strings.add),
        list(map(POS_IDS.__getitem__, pos)),
        _keys(morph, doc.vocab.morphology.add),
        tag_keys,
    )
    values.view("int64")[4] = list(map(sub, heads, count()))
    doc.from_array([DEP, POS, MORPH, TAG, HEAD], values.T)
    if doc.to_array(SENT_START).tobytes() != flags.tobytes():  # spaCy infers them from the heads
        doc.from_array([SENT_START], flags.copy())

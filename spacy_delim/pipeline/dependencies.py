"""The `delimiter_dependencies` component."""

from collections.abc import Iterable
from typing import Any

import numpy
from spacy.attrs import DEP, HEAD, MORPH, POS, SENT_START, TAG
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.pipeline import Pipe
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example

from ..doc.storage import read_parses
from ..trees.dependencies import analyse

_SPACE = ("dep", "SPACE", "", "_SP")


class DelimiterDependencies(Pipe):
    """Fills `head`, `dep_`, `pos_` and `morph` from a Doc's trees, and any `tag_` that is empty."""

    def __init__(self, name: str = "delimiter_dependencies") -> None:
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        if not len(doc):
            return doc
        texts, start = [token.text for token in doc], 0
        heads: list[int] = []
        rows: list[tuple[str, str, str, str]] = []
        for parse in read_parses(doc):
            end = start + parse.n_tokens
            tokens = [i for i in range(start, end) if not texts[i].isspace()]
            # Whitespace hangs on the word before it, or else it would be a sentence of its own.
            heads += [max(i - 1, start) for i in range(start, end)]
            rows += [
                _SPACE if tokens or i > start else ("ROOT", *_SPACE[1:]) for i in range(start, end)
            ]
            if tokens:
                words = [texts[i] for i in tokens]
                found = analyse(words, parse.tags, parse.brackets, parse.each_phrases_functions)
                for i, head, row in zip(tokens, found.heads, zip(*found[1:], parse.tags)):
                    heads[i], rows[i] = tokens[head], row
                # Whitespace that opens a sentence hangs on the root, and so stays out of phrases.
                root = tokens[found.labels.index("ROOT")]
                heads[start : tokens[0]] = [root] * (tokens[0] - start)
            start = end
        _annotate(doc, heads, rows)
        return doc

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return Scorer.score_deps(
            examples, "dep", getter=lambda token, attr: token.dep_.lower(), ignore_labels=("punct",)
        )


def _annotate(doc: Doc, heads: list[int], rows: list[tuple[str, str, str, str]]) -> None:
    vocab, flags = doc.vocab, doc.to_array([SENT_START])
    keys = {
        row: (
            vocab.strings.add(row[0]),
            POS_IDS[row[1]],
            vocab.morphology.add(row[2]),
            vocab.strings.add(row[3]),
        )
        for row in set(rows)
    }
    values = numpy.array([keys[row] for row in rows], "uint64")
    tags = doc.to_array(TAG)
    values[:, -1] = numpy.where(tags, tags, values[:, -1])
    offsets = (numpy.array(heads, "int64") - numpy.arange(len(doc))).view("uint64")
    doc.from_array([DEP, POS, MORPH, TAG, HEAD], numpy.column_stack([values, offsets]))
    if (doc.to_array([SENT_START]) != flags).any():  # spaCy infers them anew from the heads
        doc.from_array([SENT_START], flags)

"""The bundled models' `tok2vec` layer: word-type vectors, an optional transformer, and BiLSTMs."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy
from numpy import ndarray
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from .learning import forward_of, learner
from .lstm import block_matrices, initial_block_params, random_matrix, run_blocks
from .products import dense, table_rows
from .sentences import split_rows, word_lists
from .word_features import N_FEATURES, PIECE_SCALE, clip, edge_pieces, normalize, spelling_hashes

_HASH_WIDTH = 96


class WordTypes(NamedTuple):
    """All that depends on the word alone is done once for each word type of a batch."""

    types: ndarray  # (words,) rows of the next two
    hashes: ndarray  # (types, N_FEATURES) rows of the table `hashed`
    pieces: ndarray  # (types, 2 * piece_width) the vectors of the first and the last piece


def build_encoder(
    *,
    width: int,
    hidden: int,
    depth: int,
    rows: int,
    pieces: str | None,
    piece_width: int,
    context: Model | None,
) -> Model:
    matrices = ["mix", "narrow", *block_matrices(depth)]
    return Model(
        "word_bilstm",
        forward_of(_predict, "encoder"),
        init=_initialize,
        dims={"nO": width},
        params=dict.fromkeys(["hashed", *matrices]),
        layers=[] if context is None else [context],
        attrs={
            "reads_words": True,  # a list of words may stand in for a Doc
            "dropout_rate": 0.0,
            "dense_matrices": matrices,
            "hidden": hidden,
            "depth": depth,
            "rows": rows,
            "pieces": pieces,
            "piece_width": piece_width if pieces else 0,
            "piece_vocabulary": "",
            "piece_table": None,
        },
    )


def _initialize(model: Model, X: Any = None, Y: Any = None) -> None:
    attrs, width = model.attrs, model.get_dim("nO")
    if attrs["pieces"]:
        loaded = learner("pretrained").load_pieces(attrs["pieces"], attrs["piece_width"])
        attrs["piece_vocabulary"], attrs["piece_table"] = loaded
    params = {"mix": random_matrix(width, _HASH_WIDTH + 2 * attrs["piece_width"])}
    for context in model.layers:
        context.initialize()
        found = context.predict(context_inputs(context, [["a"]]))[0].shape[1]
        if found != width:
            params["narrow"] = random_matrix(width, found)
        params["mix"] *= 0.1  # so that noise does not drown the pretrained vectors
    params["hashed"] = numpy.random.normal(0.0, 0.1, (attrs["rows"], _HASH_WIDTH))
    params |= initial_block_params(width=width, hidden=attrs["hidden"], depth=attrs["depth"])
    for name, value in params.items():
        model.set_param(name, model.ops.asarray(value, dtype="float32"))


def context_inputs(context: Model, sentences: Sequence[Sequence[str]]) -> Sequence[Any]:
    if context.attrs.get("reads_words"):
        return sentences
    vocab = Vocab()  # the caller's vocabulary need not learn these spellings
    return [Doc(vocab, words=[normalize(clip(word)) for word in words]) for words in sentences]


@lru_cache(maxsize=4)
def _describer(vocabulary: str) -> Callable[[str], bytes]:
    """A word's hashes and then its two pieces. Bytes take little room, and join quickly."""
    index = {piece: i for i, piece in enumerate(vocabulary.split("\n"))}

    @lru_cache(maxsize=1 << 15)
    def describe(word: str) -> bytes:
        form = normalize(word)
        return numpy.array([*spelling_hashes(form), *edge_pieces(form, index)], "uint32").tobytes()

    return describe


def word_types(model: Model, sentences: Sequence[Sequence[str]]) -> WordTypes:
    attrs, index = model.attrs, dict[str, int]()
    types = numpy.array([index.setdefault(w, len(index)) for words in sentences for w in words])
    described = b"".join(map(_describer(attrs["piece_vocabulary"]), map(clip, index)))
    rows = numpy.frombuffer(described, "uint32").reshape(len(index), -1).astype("int64")
    pieces = numpy.zeros((len(index), 0), "float32")
    if attrs["piece_table"] is not None:
        pieces = attrs["piece_table"][rows[:, N_FEATURES:]].reshape(len(index), -1)
        pieces = pieces * numpy.float32(PIECE_SCALE)
    return WordTypes(types, rows[:, :N_FEATURES] % attrs["rows"], pieces)


def _predict(model: Model, X: Sequence[Any]) -> list[ndarray]:
    """A (words, width) array for each Doc or list of words."""
    sentences = word_lists(X)
    if not sentences:
        return split_rows(model.ops.alloc2f(0, model.get_dim("nO")), X)
    types, hashes, pieces = word_types(model, sentences)
    spelling = table_rows(model, hashes).sum(axis=1)
    vectors = dense(model, numpy.hstack([spelling, pieces]), "mix")
    for layer in model.layers:
        context = numpy.vstack(layer.predict(context_inputs(layer, sentences)))
        context = dense(model, context, "narrow") if model.has_param("narrow") else context
        vectors, types = vectors[types] + context, numpy.arange(len(types))
    return split_rows(run_blocks(model, vectors, types, list(map(len, sentences))), X)

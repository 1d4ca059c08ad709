"""The bundled models' `tok2vec` layer: word-type vectors, an optional transformer, and BiLSTMs."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy
import torch
import torch.nn.functional as F
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from .autograd import Tape, reduced_precision
from .lstm import (
    block_matrices,
    block_params,
    initial_block_params,
    predict_blocks,
    random_matrix,
    train_blocks,
)
from .pieces import PIECE_SCALE, load_pieces
from .word_features import (
    N_FEATURES,
    N_IDENTITY_FEATURES,
    clip,
    edge_pieces,
    normalize,
    spelling_hashes,
)

_HASH_WIDTH = 96
_IDENTITY_DROPOUT = 0.3
_PIECE_DROPOUT = 0.05


def build_encoder(
    width: int,
    hidden: int,
    depth: int,
    rows: int,
    pieces: str | None,
    piece_width: int,
    context: Any,
) -> Model:
    return Model(
        "word_bilstm",
        _forward,
        init=_initialize,
        dims={"nO": width},
        params=dict.fromkeys(["hashed", "mix", "narrow", *block_params(depth)]),
        layers=[] if context is None else [context],
        attrs={
            "reads_words": True,  # a list of words may stand in for a Doc
            "dropout_rate": 0.0,
            "hidden_matrices": ["mix", *block_matrices(depth)],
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
        loaded = load_pieces(attrs["pieces"], attrs["piece_width"])
        attrs["piece_vocabulary"], attrs["piece_table"] = loaded
    mix = random_matrix(width, _HASH_WIDTH + 2 * attrs["piece_width"])
    params = {}
    for context in model.layers:
        context.initialize()
        found = context.predict(_as_docs([["a"]]))[0].shape[1]
        if found != width:
            params["narrow"] = random_matrix(width, found)
        mix *= 0.1  # so that noise does not drown the pretrained vectors
    params |= {
        "hashed": numpy.random.normal(0.0, 0.1, (attrs["rows"], _HASH_WIDTH)),
        "mix": mix,
        **initial_block_params(width, attrs["hidden"], attrs["depth"]),
    }
    for name, value in params.items():
        model.set_param(name, model.ops.asarray(value, dtype="float32"))


@lru_cache(maxsize=4)
def _piece_finder(vocabulary: str) -> Callable[[str], tuple[int, int]]:
    index = {piece: i for i, piece in enumerate(vocabulary.split("\n"))}
    return lru_cache(maxsize=1 << 16)(lambda word: edge_pieces(word, index))


def _as_docs(sentences: Sequence[Sequence[str]]) -> list[Doc]:
    vocab = Vocab()  # the caller's vocabulary need not learn these spellings
    return [Doc(vocab, words=[normalize(clip(word)) for word in words]) for words in sentences]


def _forward(model: Model, X: Sequence[Any], is_train: bool) -> tuple[list[Any], Callable]:
    ops, attrs = model.ops, model.attrs
    sentences = [[token.text for token in x] if isinstance(x, Doc) else x for x in X]
    bounds = numpy.cumsum([len(words) for words in sentences])[:-1].tolist()
    sentences = [words for words in sentences if words]
    if not sentences:
        return [ops.alloc2f(0, model.get_dim("nO")) for _ in X], lambda d_outputs: []
    lengths = [len(words) for words in sentences]

    # All that depends on the word alone is done once for each word type of the batch.
    index: dict[str, int] = {}
    types = numpy.array([index.setdefault(w, len(index)) for words in sentences for w in words])
    forms = [normalize(clip(word)) for word in index]
    hashes = numpy.array([spelling_hashes(form) for form in forms]) % attrs["rows"]
    pieces = numpy.zeros((len(forms), 0), "float32")
    if attrs["piece_table"] is not None:
        ids = list(map(_piece_finder(attrs["piece_vocabulary"]), forms))
        pieces = attrs["piece_table"][ids].reshape(len(forms), -1) * numpy.float32(PIECE_SCALE)
    context, backprop_context = _run_context(model, sentences, is_train)

    if not is_train:
        hashed = model.get_param("hashed")[ops.asarray(hashes)].sum(axis=1)
        vectors = ops.xp.hstack([hashed, ops.asarray(pieces)]) @ model.get_param("mix").T
        if context is not None:
            context = (
                context @ model.get_param("narrow").T if model.has_param("narrow") else context
            )
            vectors, types = vectors[ops.asarray(types)] + context, numpy.arange(len(types))
        output = predict_blocks(model, vectors, types, lengths, attrs["depth"])
        return ops.xp.split(output, bounds), lambda d_outputs: []

    tape, dropout = Tape(model), attrs["dropout_rate"]
    kept = numpy.ones((len(forms), N_FEATURES), "float32")
    if dropout:
        # Hiding a word teaches the model to cope with the ones that it has never seen.
        kept[numpy.random.random(len(forms)) < _IDENTITY_DROPOUT, :N_IDENTITY_FEATURES] = 0
        pieces[numpy.random.random(len(forms)) < _PIECE_DROPOUT] = 0
    bags = F.embedding_bag(
        tape.constant(hashes),
        tape.params["hashed"],
        mode="sum",
        per_sample_weights=tape.constant(kept),
    )
    with reduced_precision(model):
        x = F.linear(torch.cat([bags, tape.constant(pieces)], 1), tape.params["mix"]).float()
        x = x.index_select(0, tape.constant(types))
        if context is not None:
            context = tape.input(context)
            x = x + (
                F.linear(context, tape.params["narrow"]) if "narrow" in tape.params else context
            )
        x = train_blocks(tape, F.layer_norm(x, x.shape[1:]), lengths, attrs["depth"], dropout)
    [output], backprop_blocks = tape.finish(x)

    def backprop(d_outputs: list[Any]) -> list[Any]:
        for d_context in backprop_blocks([ops.xp.vstack(d_outputs)]):
            backprop_context(ops.xp.split(d_context, numpy.cumsum(lengths)[:-1].tolist()))
        return []

    return ops.xp.split(output, bounds), backprop


def _run_context(model: Model, sentences: list[Any], is_train: bool) -> tuple[Any, Any]:
    if not model.layers:
        return None, None
    context = model.layers[0]
    inputs = sentences if context.attrs.get("reads_words") else _as_docs(sentences)
    outputs, backprop = context(inputs, is_train)
    return model.ops.xp.vstack(outputs), backprop

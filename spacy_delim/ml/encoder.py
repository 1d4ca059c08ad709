"""The bundled models' `tok2vec` layer: word-type vectors, an optional transformer, and BiLSTMs."""

import struct
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy
from numpy import ndarray
from thinc.api import Model

from .flat import Words
from .form import Form, Layer, Rows, encode
from .rounding import SCALES
from .sentences import encode_words
from .word_features import (
    N_FEATURES,
    N_IDENTITY_FEATURES,
    PIECE_SCALE,
    edges_by,
    normalize,
    remembered,
    spelling_hashes,
)

_HASH_WIDTH = 96
_N_GATES = 4
_EPSILON = 1e-5
_HIDING = 0.3  # by default, where there is any dropout
_PACK = struct.Struct(f"{N_FEATURES + 2}i").pack


def build_encoder(
    *,
    width: int,
    hidden: int,
    depth: int,
    rows: int,
    pieces: str | None,
    piece_width: int,
    train_pieces: bool,
    hiding: float | None,
    context: Model | None,
) -> Layer:
    blocks = [f"{name}{n}" for n in range(depth) for name in ("input", "recurrent", "project")]
    return Layer(
        "word_bilstm",
        encode,
        build=Encoder,
        init=_initialize,
        dims={"nO": width},
        params=dict.fromkeys(["hashed", "pieces", "mix", "narrow", *blocks]),
        layers=[] if context is None else [context],
        attrs={
            "reads_words": True,  # Words may stand in for Docs
            "dropout_rate": 0.0,
            "hiding": hiding,
            "dense_matrices": ["mix", "narrow", *blocks],
            "train_pieces": train_pieces,
            "hidden": hidden,
            "depth": depth,
            "rows": rows,
            "pieces": pieces,
            "piece_width": piece_width if pieces else 0,
            "piece_vocabulary": "",
        },
    )


def random_matrix(*shape: int) -> ndarray:
    return numpy.random.normal(0.0, shape[-1] ** -0.5, shape)


def piece_scales(table: ndarray) -> ndarray:
    return numpy.full((len(table), 1), PIECE_SCALE, "float32")


def _initialize(layer: Layer, X: Any = None, Y: Any = None) -> None:
    attrs, width, hidden = layer.attrs, layer.get_dim("nO"), layer.attrs["hidden"]
    attrs[SCALES] = {}
    if attrs["pieces"]:
        from .pretrained import load_pieces

        attrs["piece_vocabulary"], table = load_pieces(attrs["pieces"], attrs["piece_width"])
        attrs[SCALES]["pieces"] = piece_scales(table)
        layer.set_param("pieces", layer.ops.asarray(table))
    params = {"mix": random_matrix(width, _HASH_WIDTH + 2 * attrs["piece_width"])}
    for context in layer.layers:
        context.initialize()
        is_known = context.has_dim("nO") and context.attrs.get("reads_words")
        sample = None if is_known else encode_words(context, Words.of([["a"]]), False)[0]
        if (found := context.get_dim("nO") if sample is None else sample.shape[1]) != width:
            params["narrow"] = random_matrix(width, found)
        params["mix"] *= 0.1  # so that noise does not drown the pretrained vectors
    params["hashed"] = numpy.random.normal(0.0, 0.1, (attrs["rows"], _HASH_WIDTH))
    for n in range(attrs["depth"]):
        gate_bias = numpy.zeros((2, _N_GATES, hidden))
        gate_bias[:, 1] = 1.0  # start by remembering
        params |= {
            f"input{n}": random_matrix(2, _N_GATES * hidden, width) * 0.6,
            f"recurrent{n}": random_matrix(2, _N_GATES * hidden, hidden) * 0.6,
            f"gate_bias{n}": gate_bias.reshape(2, -1),
            f"project{n}": random_matrix(width, 2 * hidden),
            f"gain{n}": numpy.ones(width),
            f"shift{n}": numpy.zeros(width),
        }
    for name, value in params.items():
        layer.set_param(name, layer.ops.asarray(value, dtype="float32"))


@lru_cache(maxsize=4)
def _describer(vocabulary: str, n_rows: int) -> Callable[[str], bytes]:
    """A word's rows of hashes and then of pieces. Bytes take little room, and join quickly."""
    edges = edges_by(vocabulary)

    def describe(word: str) -> bytes:
        form = normalize(word)
        return _PACK(*[code % n_rows for code in spelling_hashes(form)], *edges(form))

    return remembered(describe)


class _Block(NamedTuple):
    """x = LayerNorm(x + project(BiLSTM(x)))."""

    bilstm: Callable[[Rows, ndarray | None, ndarray], Rows]
    project: Callable[[Rows], Rows]
    norm: Callable[[Rows, Rows], Rows]


class Encoder:
    def __init__(self, layer: Layer, form: Form) -> None:
        attrs, width = layer.attrs, layer.get_dim("nO")
        self.form, self.context = form, layer.layers[0] if layer.layers else None
        self.describe = _describer(attrs["piece_vocabulary"], attrs["rows"])
        hiding = _HIDING * bool(form.dropout) if attrs["hiding"] is None else attrs["hiding"]
        self.hiding = hiding * form.learns
        self.hashed, self.mix = form.table("hashed"), form.dense("mix")
        self.pieces = form.table("pieces") if layer.has_param("pieces") else None
        self.narrow = form.dense("narrow") if layer.has_param("narrow") else None
        self.norm = form.norm(width, None, None, _EPSILON)
        self.blocks = tuple(
            _Block(
                form.bilstm(f"input{n}", f"recurrent{n}", f"gate_bias{n}"),
                form.dense(f"project{n}"),
                form.norm(width, f"gain{n}", f"shift{n}", _EPSILON),
            )
            for n in range(attrs["depth"])
        )

    def __call__(self, words: Words) -> Rows:
        form, types, rows = self.form, words.words, None
        if self.context is None and not form.learns:  # what depends on the word alone, once
            _, firsts, rows = numpy.unique(types.ids, return_index=True, return_inverse=True)
            types = types[firsts]
        x = self.mix(self._embed(types.described(self.describe)))
        if self.context is None:
            x = self.norm(x * 0, x)
        else:
            context = form.run(self.context, words)
            x = self.norm(x, self.narrow(form.drop(context)) if self.narrow else context)
        for bilstm, project, norm in self.blocks:
            states = bilstm(form.drop(x), rows, words.lengths)
            x, rows = x if rows is None else form.sum_rows(x, rows[:, None]), None
            x = norm(x, project(form.drop(states)))
        return x if rows is None else form.sum_rows(x, rows[:, None])

    def _embed(self, described: ndarray) -> Rows:
        hashes, edges = described[:, :N_FEATURES], described[:, N_FEATURES:].reshape(-1, 1)
        seen = pieces_seen = None
        if self.hiding:  # this teaches the model to cope with words that it has never met
            seen, draws = numpy.ones(hashes.shape, "float32"), numpy.random.random((2, len(hashes)))
            seen[draws[0] < self.hiding, :N_IDENTITY_FEATURES] = 0
            pieces_seen = (draws[1] >= self.hiding / 6).repeat(2)[:, None].astype("float32")
        spelling = self.hashed(hashes, seen)
        if self.pieces is None:
            return spelling
        return self.form.join([spelling, self.pieces(edges, pieces_seen).reshape(len(hashes), -1)])

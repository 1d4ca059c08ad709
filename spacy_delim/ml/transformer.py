"""A BERT or RoBERTa encoder (https://arxiv.org/abs/1810.04805) that spends nothing on padding."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy
from numpy import ndarray
from thinc.api import Model

from ..errors import DelimError
from .learning import forward_of, learner
from .piece_layout import Layout, lay_out
from .products import dense
from .row_kernels import add_and_normalize, gelu
from .sentences import split_rows, word_lists

NAME = "packed_bert"
_MATRICES = {
    "merge": "attention.output.dense",
    "expand": "intermediate.dense",
    "contract": "output.dense",
}
_NORMS = {"merge": "attention.output.LayerNorm", "contract": "output.LayerNorm"}
_TANH_GELUS = ("gelu_new", "gelu_fast", "gelu_pytorch_tanh")
_PIECES = 512  # at a time through a layer's wide middle, so that it stays in the processor's cache


def build_transformer(name: str, *, layers: int | None, frozen_layers: int) -> Model:
    return Model(
        NAME,
        forward_of(_predict, "transformer"),
        init=_initialize,
        dims={"nO": None},
        attrs={
            "reads_words": True,
            "pretrained": name,
            "layers": layers,
            "frozen_layers": frozen_layers,
            "dropout_rate": 0.0,
            # A few large numbers in each of its rows would leave no levels for the rest.
            "unrounded": ["positions"],
        },
    )


def _initialize(model: Model, X: Any = None, Y: Any = None) -> None:
    loaded = learner("pretrained").load_transformer(
        model.attrs["pretrained"], model.attrs["layers"]
    )
    attrs, params = from_hugging_face(*loaded)
    model.attrs.update(attrs)
    for name, value in params.items():
        model.set_param(name, model.ops.asarray(value))
    model.set_dim("nO", params["words"].shape[1])


def from_hugging_face(
    config: Mapping[str, Any], state: Mapping[str, ndarray], tokenizer: str, specials: list[int]
) -> tuple[dict[str, Any], dict[str, ndarray]]:
    """The layer's attributes and parameters. `specials` are the ids of CLS, SEP and UNK."""
    kind, activation = config["model_type"], config["hidden_act"]
    if kind not in ("bert", "roberta") or activation not in ("gelu", "relu", *_TANH_GELUS):
        raise DelimError(
            f"spacy-delim.PackedBert.v1 takes bert or roberta with GELU or ReLU, not {kind} with "
            f"{activation}; use spacy-transformers.Tok2VecTransformer.v3 for others"
        )
    # RoBERTa's pieces hold the space before a word, and its positions start after the padding's.
    space, first_position = (" ", config["pad_token_id"] + 1) if kind == "roberta" else ("", 0)
    positions = state["embeddings.position_embeddings.weight"][first_position:]
    params = {
        "words": state["embeddings.word_embeddings.weight"],
        "positions": positions + state["embeddings.token_type_embeddings.weight"][0],
        "gain": state["embeddings.LayerNorm.weight"],
        "shift": state["embeddings.LayerNorm.bias"],
    }
    depth = config["num_hidden_layers"]
    for n in range(depth):
        for ours, part in (("", "weight"), ("_bias", "bias")):
            heads = [f"attention.self.{role}.{part}" for role in ("query", "key", "value")]
            params[f"attend{ours}{n}"] = numpy.concatenate(
                [state[f"encoder.layer.{n}.{h}"] for h in heads]
            )
            for name, theirs in _MATRICES.items():
                params[f"{name}{ours}{n}"] = state[f"encoder.layer.{n}.{theirs}.{part}"]
        for name, theirs in _NORMS.items():
            params[f"{name}_gain{n}"] = state[f"encoder.layer.{n}.{theirs}.weight"]
            params[f"{name}_shift{n}"] = state[f"encoder.layer.{n}.{theirs}.bias"]
    shape = {
        "depth": depth,
        "heads": config["num_attention_heads"],
        "epsilon": config["layer_norm_eps"],
        "activation": "tanh" if activation in _TANH_GELUS else activation,
        "space": space,
        **dict(zip(("opening", "closing", "unknown"), specials)),
    }
    matrices = [f"{name}{n}" for n in range(depth) for name in ("attend", *_MATRICES)]
    attrs = {"shape": shape, "tokenizer": tokenizer, "dense_matrices": matrices}
    return attrs, {name: value.astype("float32", copy=False) for name, value in params.items()}


def _predict(model: Model, X: Sequence[Any]) -> list[ndarray]:
    """A (words, width) array for each Doc or list of words."""
    sentences, shape, get = word_lists(X), model.attrs["shape"], model.get_param
    if not sentences:
        return split_rows(model.ops.alloc2f(0, model.get_dim("nO")), X)
    layout = lay_out(model.attrs["tokenizer"], shape, sentences)
    x, epsilon = get("words")[layout.ids], shape["epsilon"]
    add_and_normalize(x, get("positions")[layout.positions], get("gain"), get("shift"), epsilon)

    def add(x: ndarray, source: ndarray, name: str, n: int) -> None:
        change = dense(model, source, f"{name}{n}", f"{name}_bias{n}")
        add_and_normalize(x, change, get(f"{name}_gain{n}"), get(f"{name}_shift{n}"), epsilon)

    for n in range(shape["depth"]):
        roles = dense(model, x, f"attend{n}", f"attend_bias{n}")
        add(x, _attend(roles, layout, shape["heads"]), "merge", n)
        for part in numpy.array_split(x, -(-len(x) // _PIECES)):
            wide = dense(model, part, f"expand{n}", f"expand_bias{n}")
            add(part, _activate(wide, shape["activation"]), "contract", n)
    return split_rows((x[layout.pieces] * layout.shares[..., None]).sum(axis=1), X)


def _attend(roles: ndarray, layout: Layout, n_heads: int) -> ndarray:
    """(pieces, width), from (pieces, 3 * width) queries, keys and values.

    Windows of one size go together, unpadded, so that each gets the very sums that it would alone.
    """
    width, start = roles.shape[1] // 3, 0
    attended = numpy.empty((len(roles), width), "float32")
    for size, count in zip(*numpy.unique(layout.sizes, return_counts=True)):
        rows = slice(start, start := start + size * count)
        query, key, value = (
            roles[rows].reshape(count, size, 3, n_heads, -1).transpose(2, 0, 3, 1, 4)
        )
        weights = key @ query.swapaxes(2, 3)  # keys first: NumPy reduces a last axis slowly
        weights -= weights.max(axis=2, keepdims=True)
        weights *= numpy.float32((width / n_heads) ** -0.5)
        numpy.exp(weights, out=weights)
        weights /= weights.sum(axis=2, keepdims=True)
        out = attended[rows].reshape(count, size, n_heads, -1).swapaxes(1, 2)
        numpy.matmul(weights.swapaxes(2, 3), value, out=out)
    return attended


def _activate(x: ndarray, kind: str) -> ndarray:
    if kind == "relu":
        return numpy.maximum(x, 0, out=x)
    if kind == "tanh":
        return x / 2 * (1 + numpy.tanh((2 / numpy.pi) ** 0.5 * (x + 0.044715 * x * x * x)))
    gelu(x)
    return x

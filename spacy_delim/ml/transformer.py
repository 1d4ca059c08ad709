"""A BERT or RoBERTa encoder (https://arxiv.org/abs/1810.04805) that spends nothing on padding."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy
from numpy import ndarray

from ..errors import DelimError
from .flat import Words
from .form import Form, Layer, Rows, encode
from .piece_layout import lay_out, splitter
from .rounding import SCALES

NAME = "packed_bert"
_MATRICES = {
    "merge": "attention.output.dense",
    "expand": "intermediate.dense",
    "contract": "output.dense",
}
_NORMS = {"merge": "attention.output.LayerNorm", "contract": "output.LayerNorm"}
_KINDS = ("bert", "roberta", "xlm-roberta")
_TANH_GELUS = ("gelu_new", "gelu_fast", "gelu_pytorch_tanh")


def build_transformer(name: str, *, layers: int | None, frozen_layers: int) -> Layer:
    return Layer(
        NAME,
        encode,
        build=Transformer,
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


def _initialize(model: Layer, X: Any = None, Y: Any = None) -> None:
    from .pretrained import load_transformer

    loaded = load_transformer(model.attrs["pretrained"], model.attrs["layers"])
    attrs, params = from_hugging_face(*loaded)
    model.attrs.update(attrs | {SCALES: {}})
    for name, value in params.items():
        model.set_param(name, model.ops.asarray(value))
    model.set_dim("nO", params["words"].shape[1])


def from_hugging_face(
    config: Mapping[str, Any], state: Mapping[str, ndarray], tokenizer: str, specials: list[int]
) -> tuple[dict[str, Any], dict[str, ndarray]]:
    """The layer's attributes and parameters. `specials` are the ids of CLS, SEP and UNK."""
    kind, activation = config["model_type"], config["hidden_act"]
    if kind not in _KINDS or activation not in ("gelu", "relu", *_TANH_GELUS):
        raise DelimError(
            f"spacy-delim.PackedBert.v1 takes {', '.join(_KINDS)} with GELU or ReLU, not {kind} "
            f"with {activation}; use spacy-transformers.Tok2VecTransformer.v3 for others"
        )
    # RoBERTa's pieces hold the space before a word, and its positions start after the padding's.
    space = " " if kind == "roberta" else ""
    first_position = 0 if kind == "bert" else config["pad_token_id"] + 1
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


class _Block(NamedTuple):
    attend: Callable[[Rows], Rows]
    merge: Callable[[Rows], Rows]
    expand: Callable[[Rows], Rows]
    contract: Callable[[Rows], Rows]
    merge_norm: Callable[[Rows, Rows], Rows]
    contract_norm: Callable[[Rows, Rows], Rows]


class Transformer:
    def __init__(self, layer: Layer, form: Form) -> None:
        self.form, self.shape = form, layer.attrs["shape"]
        self.split = splitter(layer.attrs["tokenizer"], self.shape["space"], self.shape["unknown"])
        width, epsilon = layer.get_dim("nO"), self.shape["epsilon"]
        self.words, self.positions = form.table("words"), form.table("positions")
        self.norm = form.norm(width, "gain", "shift", epsilon)
        self.blocks = tuple(
            _Block._make(
                [form.dense(f"{name}{n}", f"{name}_bias{n}") for name in ("attend", *_MATRICES)]
                + [form.norm(width, f"{k}_gain{n}", f"{k}_shift{n}", epsilon) for k in _NORMS]  # type: ignore[misc]
            )
            for n in range(self.shape["depth"])
        )

    def __call__(self, words: Words) -> Rows:
        form, shape, pieces = self.form, self.shape, words.words.described(self.split)
        layout = lay_out(pieces, words.lengths, shape["opening"], shape["closing"])
        x = self.words(layout.ids[:, None]), self.positions(layout.positions[:, None])
        x = form.drop(self.norm(*x))
        for block in self.blocks:
            attended = form.attend(block.attend(x), layout.sizes, shape["heads"])
            x = block.merge_norm(x, form.drop(block.merge(attended)))
            wide = form.activate(block.expand(x), shape["activation"])
            x = block.contract_norm(x, form.drop(block.contract(wide)))
        return form.sum_rows(x, layout.pieces, layout.shares)

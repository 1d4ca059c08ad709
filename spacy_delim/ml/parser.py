"""The layer above the encoder: it scores tags, moves and function tags from word vectors."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy
from numpy import ndarray
from spacy.tokens import Doc
from thinc.api import Model, to_numpy

from ..transitions.scorer import Weights
from ..transitions.state import FIRST_LABEL_VALUE, N_VALUE_SLOTS, N_WORD_SLOTS
from .inventory import Inventory
from .lstm import random_matrix
from .phrase_kernels import N_PHRASE_LABELS, N_PHRASE_WORDS, describe_phrases
from .products import dense, forget
from .sentences import Sentence, encode

SPAN_WIDTH = 64
_FUNCTION_WIDTH = 128


class Batch(NamedTuple):
    docs: Sequence[Doc]  # only a listener needs these
    sentences: Sequence[Sentence]


class Gradients(NamedTuple):
    vectors: Any  # (words, width)
    params: dict[str, Any]  # of this layer


def build_parser(tok2vec: Model, *, hidden_width: int) -> Model:
    """The model maps a Batch to (words, width) vectors, which the functions below then score."""
    return Model(
        "delimiter_parser",
        _forward,
        init=_initialize,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        params=dict.fromkeys(["slots", "function_words", "imitation"]),
        attrs={
            "hidden_width": hidden_width,
            "dropout_rate": 0.0,
            "dense_matrices": ["slots", "function_words"],
        },
    )


def _forward(model: Model, batch: Batch, is_train: bool) -> tuple[Any, Callable]:
    if is_train:
        forget(model)
    vectors, backprop_tok2vec = encode(model.get_ref("tok2vec"), *batch, is_train)

    def backprop(gradients: Gradients) -> Any:
        for name, gradient in gradients.params.items():
            model.inc_grad(name, gradient)
        return backprop_tok2vec(gradients.vectors)

    return vectors, backprop


def score_tags(model: Model, vectors: Any) -> ndarray:
    """(words, tags) logits."""
    return to_numpy(vectors @ model.get_param("tag_weights").T + model.get_param("tag_bias"))


def move_weights(model: Model, projected: Any) -> Weights:
    """What the search scores moves with, given `dense(model, vectors, "slots")`."""
    words = projected.reshape(len(projected), N_WORD_SLOTS, -1)
    rest = (model.get_param(name) for name in ("values", "move_weights", "move_bias"))
    # The step loop runs on the CPU, wherever the products above it ran.
    return Weights(*(numpy.require(to_numpy(a), "float32", ["C", "W"]) for a in (words, *rest)))


def score_functions(
    model: Model, vectors: Any, phrases: ndarray, bounds: ndarray, starts: ndarray
) -> ndarray:
    """(phrases, function tags) logits. The last three arguments are those of `describe_phrases`."""
    words, labels = map(model.ops.asarray, describe_phrases(phrases, bounds, starts))
    around = vectors[words].reshape(len(words), N_PHRASE_WORDS * vectors.shape[1])
    hidden = dense(model, around, "function_words")
    for slot in range(N_PHRASE_LABELS):
        hidden += model.get_param("function_labels")[labels[:, slot], slot]
    logits = model.ops.xp.maximum(hidden, 0) @ model.get_param("function_weights").T
    return to_numpy(logits + model.get_param("function_bias"))


def _initialize(model: Model, X: Any = None, Y: Any = None) -> None:
    tok2vec, hidden = model.get_ref("tok2vec"), model.attrs["hidden_width"]
    tok2vec.initialize(X=X)
    width = _output_width(tok2vec, X)
    _set_params(
        model,
        tag_weights=numpy.zeros((0, width)),
        tag_bias=numpy.zeros(0),
        slots=random_matrix(N_WORD_SLOTS * hidden, width) / N_WORD_SLOTS**0.5,
        values=numpy.zeros((FIRST_LABEL_VALUE, N_VALUE_SLOTS, hidden)),
        move_weights=numpy.zeros((0, hidden)),
        move_bias=numpy.zeros(0),
        span_ends=random_matrix(2 * SPAN_WIDTH, width),
    )


def _set_params(model: Model, **params: ndarray) -> None:
    for name, value in params.items():
        model.set_param(name, model.ops.asarray(value, dtype="float32"))


def _output_width(tok2vec: Model, sample: Any) -> int:
    for node in (tok2vec, *(n for n in tok2vec.walk() if hasattr(n, "upstream_name"))):
        if node.has_dim("nO"):
            return node.get_dim("nO")
    return tok2vec.predict(sample)[0].shape[1]


def resize(model: Model, inventory: Inventory) -> None:
    """Make room for all that the inventory holds, keeping what has been learned."""
    n_values = FIRST_LABEL_VALUE + len(inventory.labels)
    sizes = {
        "values": n_values,
        **dict.fromkeys(["tag_weights", "tag_bias"], len(inventory.tags)),
        **dict.fromkeys(["move_weights", "move_bias"], len(inventory.moves)),
    }
    if n_functions := len(inventory.functions):
        sizes |= dict.fromkeys(["function_weights", "function_bias"], n_functions)
        sizes["function_labels"] = n_values
        if not model.has_param("function_words"):
            width = N_PHRASE_WORDS * model.get_param("slots").shape[1]
            _set_params(
                model,
                function_words=random_matrix(_FUNCTION_WIDTH, width) * 0.5,
                function_labels=numpy.zeros((0, N_PHRASE_LABELS, _FUNCTION_WIDTH)),
                function_weights=numpy.zeros((0, _FUNCTION_WIDTH)),
                function_bias=numpy.full(n_functions, -4.0),  # most phrases have none
            )
    for name, size in sizes.items():
        old = model.get_param(name)
        if size > len(old):
            new = model.ops.alloc((size, *old.shape[1:]), dtype="float32")
            if name.endswith("bias") and old.any():
                new -= 10.0  # a new class must not change a trained model's output
            new[: len(old)] = old
            model.set_param(name, new)
            model.set_grad(name, model.ops.xp.zeros_like(new))

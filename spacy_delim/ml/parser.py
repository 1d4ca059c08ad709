"""The layer above the encoder: it scores moves, and each of the outputs, from word vectors."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy
from spacy.tokens import Doc
from thinc.api import Model, to_numpy

from ..compiling import aligned
from ..transitions.scorer import Weights
from ..transitions.state import FIRST_LABEL_VALUE, N_VALUE_SLOTS, N_WORD_SLOTS
from .encoder import random_matrix
from .flat import Words
from .form import Form, Layer, Rows
from .inventory import Inventory
from .outputs import Functions, Output, Tags, grow
from .sentences import Sentence, encode_sentences, encode_words
from .traces import Traces

SPAN_WIDTH = 64
OUTPUTS: dict[str, type[Output]] = {"tags": Tags, "functions": Functions, "traces": Traces}


class Batch(NamedTuple):
    docs: Sequence[Doc]  # only a listener needs these
    sentences: Sequence[Sentence]


class Gradients(NamedTuple):
    vectors: Any  # (words, width)
    params: dict[str, Any]  # of this layer


def build_parser(tok2vec: Model, *, hidden_width: int) -> Layer:
    """The model maps a Batch, or Words, to (words, width) vectors. Its engine then scores those."""
    return Layer(
        "delimiter_parser",
        _forward,
        build=Top,
        init=_initialize,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        params=dict.fromkeys(["slots", "function_words", "imitation"]),
        attrs={
            "hidden_width": hidden_width,
            "dropout_rate": 0.0,
            "dense_matrices": ["slots", "function_words", *Traces.MATRICES],
        },
    )


def _forward(layer: Layer, batch: Batch | Words, is_train: bool) -> tuple[Any, Callable]:
    tok2vec = layer.layers[0]
    vectors, backprop_tok2vec = (
        encode_words(tok2vec, batch, is_train)
        if isinstance(batch, Words)
        else encode_sentences(tok2vec, *batch, is_train)
    )

    def backprop(gradients: Gradients) -> Any:
        for name, gradient in gradients.params.items():
            layer.inc_grad(name, gradient)
        return backprop_tok2vec(gradients.vectors)

    return vectors, backprop


class Top:
    def __init__(self, layer: Layer, form: Form) -> None:
        self.form, self.project = form, form.dense("slots")
        self.outputs = {name: kind(form) for name, kind in OUTPUTS.items() if kind.is_in(layer)}
        # The step loop runs on the CPU, wherever the products above it run.
        given = [to_numpy(layer.get_param(n)) for n in ("values", "move_weights", "move_bias")]
        self._scorer = [numpy.positive(array, out=aligned(*array.shape)) for array in given]

    def move_weights(self, projected: Rows) -> Weights:
        """What the search scores moves with, given `project(x)`."""
        words = self.form.to_numpy(projected)
        return Weights(words.reshape(len(words), N_WORD_SLOTS, -1), *self._scorer)


def _initialize(layer: Layer, X: Any = None, Y: Any = None) -> None:
    tok2vec, hidden = layer.layers[0], layer.attrs["hidden_width"]
    tok2vec.initialize(X=X)
    width = _output_width(tok2vec, X)
    slots = random_matrix(N_WORD_SLOTS * hidden, width) / N_WORD_SLOTS**0.5
    for name, value in (("slots", slots), ("span_ends", random_matrix(2 * SPAN_WIDTH, width))):
        layer.set_param(name, layer.ops.asarray(value, dtype="float32"))


def _output_width(tok2vec: Model, sample: Any) -> int:
    for node in (tok2vec, *(n for n in tok2vec.walk() if hasattr(n, "upstream_name"))):
        if node.has_dim("nO"):
            return node.get_dim("nO")
    return tok2vec.predict(sample)[0].shape[1]


def resize(layer: Model, inventory: Inventory) -> None:
    """Make room for all that the inventory holds, keeping what has been learnt."""
    hidden = len(layer.get_param("slots")) // N_WORD_SLOTS
    grow(layer, "values", (FIRST_LABEL_VALUE + len(inventory.labels), N_VALUE_SLOTS, hidden))
    grow(layer, "move_weights", (len(inventory.moves), hidden))
    grow(layer, "move_bias", (len(inventory.moves),))
    for output in OUTPUTS.values():
        output.initialize(layer, inventory)

"""What a model says of a tree besides its shape. To add an output, add a class to OUTPUTS."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy
from numpy import ndarray
from thinc.api import Model

from ..transitions.state import FIRST_LABEL_VALUE
from .encoder import random_matrix
from .flat import FlatTrees
from .form import Form, Rows
from .inventory import Inventory
from .phrase_kernels import N_PHRASE_LABELS, N_PHRASE_WORDS, describe_phrases

_FUNCTION_WIDTH = 128


class Shapes(NamedTuple):
    """Trees in a model's numbers, gold or found. Several may share their words."""

    phrases: ndarray  # (phrases, 3) label, start and end, in post-order
    bounds: ndarray  # (trees + 1,) each tree's rows there
    starts: ndarray  # (trees,) each one's first word among the vectors


class Output(ABC):
    """A classifier over word vectors, for each word or each phrase, in either form."""

    per_phrase: bool

    @staticmethod
    @abstractmethod
    def initialize(layer: Model, inventory: Inventory) -> None:
        """Give the layer weights for all that the inventory holds, keeping what it has learnt."""

    @staticmethod
    @abstractmethod
    def is_in(layer: Model) -> bool: ...

    @abstractmethod
    def __init__(self, form: Form) -> None: ...

    @abstractmethod
    def logits(self, x: Rows, shapes: Shapes) -> Rows: ...

    @staticmethod
    @abstractmethod
    def targets(trees: FlatTrees, inventory: Inventory) -> ndarray:
        """(rows, classes) 1 or 0, and -1 where nothing is known."""

    @staticmethod
    @abstractmethod
    def probabilities(logits: Any) -> Any:
        """A teacher's tensor of logits, as targets."""

    @staticmethod
    @abstractmethod
    def loss(logits: Any, targets: Any) -> Any:
        """(rows,) from two tensors."""

    @staticmethod
    @abstractmethod
    def predict(logits: ndarray, inventory: Inventory) -> list[Any]:
        """What a Parse holds for each row."""


def grow(layer: Model, name: str, shape: tuple[int, ...], start: float = 0.0) -> None:
    """Give a parameter this many rows. A new class must not change a trained model's output."""
    old = layer.get_param(name) if layer.has_param(name) else layer.ops.alloc((0, *shape[1:]))
    if shape[0] > len(old):
        is_trained = name.endswith("bias") and old.any()
        new = layer.ops.alloc(shape) + numpy.float32(-10.0 if is_trained else start)
        new[: len(old)] = old
        layer.set_param(name, new)
        layer.set_grad(name, layer.ops.xp.zeros_like(new))


class Tags(Output):
    per_phrase = False

    @staticmethod
    def initialize(layer: Model, inventory: Inventory) -> None:
        grow(layer, "tag_weights", (len(inventory.tags), layer.get_param("slots").shape[1]))
        grow(layer, "tag_bias", (len(inventory.tags),))

    @staticmethod
    def is_in(layer: Model) -> bool:
        return True

    def __init__(self, form: Form) -> None:
        self._output = form.dense("tag_weights", "tag_bias")

    def logits(self, x: Rows, shapes: Shapes) -> Rows:
        return self._output(x)

    @staticmethod
    def targets(trees: FlatTrees, inventory: Inventory) -> ndarray:
        known = numpy.eye(len(inventory.tags), dtype="int8")
        return numpy.vstack([known, known[:1] * 0 - 1])[trees.tags.numbered(inventory.tags)]

    @staticmethod
    def probabilities(logits: Any) -> Any:
        return logits.softmax(1)

    @staticmethod
    def loss(logits: Any, targets: Any) -> Any:
        return -(logits.log_softmax(1) * targets.clamp(min=0)).sum(1)

    @staticmethod
    def predict(logits: ndarray, inventory: Inventory) -> list[str]:
        return numpy.array(list(inventory.tags), object)[logits.argmax(axis=1)].tolist()


class Functions(Output):
    """Predicted after the search, so that they do not multiply the moves."""

    per_phrase = True

    @staticmethod
    def initialize(layer: Model, inventory: Inventory) -> None:
        if not inventory.functions:
            return
        if not Functions.is_in(layer):
            width = N_PHRASE_WORDS * layer.get_param("slots").shape[1]
            weights = random_matrix(_FUNCTION_WIDTH, width) * 0.5
            layer.set_param("function_words", layer.ops.asarray(weights, dtype="float32"))
        n_values = FIRST_LABEL_VALUE + len(inventory.labels)
        grow(layer, "function_labels", (n_values, N_PHRASE_LABELS, _FUNCTION_WIDTH))
        grow(layer, "function_weights", (len(inventory.functions), _FUNCTION_WIDTH))
        grow(layer, "function_bias", (len(inventory.functions),), -4.0)  # most phrases have none

    @staticmethod
    def is_in(layer: Model) -> bool:
        return bool(layer.has_param("function_words"))

    def __init__(self, form: Form) -> None:
        self._form, self._words = form, form.dense("function_words")
        self._labels = form.table("function_labels")
        self._output = form.dense("function_weights", "function_bias")

    def logits(self, x: Rows, shapes: Shapes) -> Rows:
        words, labels = describe_phrases(*shapes)
        around = self._form.sum_rows(x, words.reshape(-1, 1))
        hidden = self._words(around.reshape(len(words), N_PHRASE_WORDS * x.shape[1]))
        hidden = hidden + self._labels(labels * N_PHRASE_LABELS + numpy.arange(N_PHRASE_LABELS))
        return self._output(self._form.activate(hidden, "relu"))

    @staticmethod
    def targets(trees: FlatTrees, inventory: Inventory) -> ndarray:
        has, is_marked = (
            numpy.array([[name in own for name in inventory.functions] for own in column.names])
            .reshape(-1, len(inventory.functions))
            .astype("int8")[column.ids]
            for column in (trees.functions, trees.annotated)
        )
        return numpy.where(has, has, is_marked.repeat(trees.n_phrases, 0) - 1)

    @staticmethod
    def probabilities(logits: Any) -> Any:
        return logits.sigmoid()

    @staticmethod
    def loss(logits: Any, targets: Any) -> Any:
        losses = logits.logaddexp(logits.new_zeros(())) - logits * targets
        return (losses * (targets >= 0)).sum(1)

    @staticmethod
    def predict(logits: ndarray, inventory: Inventory) -> list[tuple[str, ...]]:
        names, functions = list(inventory.functions), [tuple[str, ...]()] * len(logits)
        phrases, numbers = divmod(numpy.flatnonzero(logits > 0), len(names))
        for phrase, number in zip(phrases.tolist(), numbers.tolist()):
            functions[phrase] += (names[number],)
        return functions


OUTPUTS: dict[str, type[Output]] = {"tags": Tags, "functions": Functions}

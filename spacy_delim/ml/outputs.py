"""What a model says of a tree besides its shape. To add an output, add to `parser.OUTPUTS`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy
from numpy import ndarray
from thinc.api import Model

from ..transitions.state import FIRST_LABEL_VALUE
from .encoder import random_matrix
from .flat import FlatTrees
from .form import Form, Rows
from .inventory import Inventory
from .phrase_kernels import N_PHRASE_LABELS, N_PHRASE_WORDS, Surroundings, describe_phrases

_FUNCTION_WIDTH = 128


@dataclass(frozen=True)
class Shapes:
    """Trees in a model's numbers, gold or found. Several may share their words."""

    phrases: ndarray  # (phrases, 3) label, start and end, in post-order
    bounds: ndarray  # (trees + 1,) each tree's rows there
    starts: ndarray  # (trees,) each one's first word among the vectors

    @cached_property
    def surroundings(self) -> Surroundings:
        return describe_phrases(self.phrases, self.bounds, self.starts)


class Output(ABC):
    """A network over word vectors and a tree's shape, in either form."""

    @staticmethod
    @abstractmethod
    def initialize(layer: Model, inventory: Inventory) -> None:
        """Give the layer weights for all that the inventory holds, keeping what it has learnt."""

    @staticmethod
    @abstractmethod
    def is_in(layer: Model) -> bool: ...

    def __init__(self, form: Form) -> None:
        self._form: Any = form

    @staticmethod
    def can_learn_from(trees: FlatTrees) -> bool:
        return True

    @abstractmethod
    def lesson(self, x: Rows, shapes: Shapes, trees: FlatTrees, inventory: Inventory) -> "Lesson":
        """On gold trees."""

    @abstractmethod
    def predict(self, x: Rows, shapes: Shapes, inventory: Inventory) -> tuple[list[Any], Any]:
        """What a Parse holds for each word or phrase, and the logits behind it."""


@dataclass(frozen=True)
class Lesson:
    logits: Any  # (rows, classes)
    losses: Any  # (rows,)
    owners: ndarray  # (rows,) the sentence of each


class Classifier(Output):
    """An output with the same rows for any model, so that a teacher's logits can be targets."""

    per_phrase: bool

    def lesson(self, x: Rows, shapes: Shapes, trees: FlatTrees, inventory: Inventory) -> Lesson:
        logits, sizes = (
            self.logits(x, shapes),
            trees.n_phrases if self.per_phrase else trees.lengths,
        )
        losses = self.loss(logits, self._form.constant(self.targets(trees, inventory)))
        return Lesson(logits, losses, numpy.arange(len(sizes)).repeat(sizes))

    def predict(self, x: Rows, shapes: Shapes, inventory: Inventory) -> tuple[list[Any], ndarray]:
        logits = self._form.to_numpy(self.logits(x, shapes))
        return self.named(logits, inventory), logits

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
    def named(logits: ndarray, inventory: Inventory) -> list[Any]: ...


class Features:
    """A hidden layer over some words' vectors and some values, such as labels."""

    def __init__(self, form: Form, words: str, values: str) -> None:
        self._form, self._words, self._values = form, form.dense(words), form.table(values)

    def __call__(self, x: Rows, words: ndarray, values: ndarray) -> Rows:
        around = self._form.sum_rows(x, words.reshape(-1, 1))
        hidden = self._words(around.reshape(len(words), words.shape[1] * x.shape[1]))
        hidden += self._values(values * values.shape[1] + numpy.arange(values.shape[1]))
        return self._form.activate(hidden, "relu")

    @staticmethod
    def initialize(layer: Model, words: str, values: str, n_words: int, shape: tuple) -> None:
        """`shape` is (values, how many at a time, width)."""
        if not layer.has_param(words):
            weights = random_matrix(shape[-1], n_words * layer.get_param("slots").shape[1]) * 0.5
            layer.set_param(words, layer.ops.asarray(weights, dtype="float32"))
        grow(layer, values, shape)


def grow(layer: Model, name: str, shape: tuple[int, ...], start: float = 0.0) -> None:
    """Give a parameter this many rows. A new class must not change a trained model's output."""
    old = layer.get_param(name) if layer.has_param(name) else layer.ops.alloc((0, *shape[1:]))
    if shape[0] > len(old):
        is_trained = name.endswith("bias") and old.any()
        new = layer.ops.alloc(shape) + numpy.float32(-10.0 if is_trained else start)
        new[: len(old)] = old
        layer.set_param(name, new)
        layer.set_grad(name, layer.ops.xp.zeros_like(new))


class Tags(Classifier):
    per_phrase = False

    @staticmethod
    def initialize(layer: Model, inventory: Inventory) -> None:
        grow(layer, "tag_weights", (len(inventory.tags), layer.get_param("slots").shape[1]))
        grow(layer, "tag_bias", (len(inventory.tags),))

    @staticmethod
    def is_in(layer: Model) -> bool:
        return True

    def __init__(self, form: Form) -> None:
        super().__init__(form)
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
    def named(logits: ndarray, inventory: Inventory) -> list[str]:
        return numpy.array(list(inventory.tags), object)[logits.argmax(axis=1)].tolist()


class Functions(Classifier):
    """Predicted after the search, so that they do not multiply the moves."""

    per_phrase = True

    @staticmethod
    def initialize(layer: Model, inventory: Inventory) -> None:
        if not inventory.functions:
            return
        shape = FIRST_LABEL_VALUE + len(inventory.labels), N_PHRASE_LABELS, _FUNCTION_WIDTH
        Features.initialize(layer, "function_words", "function_labels", N_PHRASE_WORDS, shape)
        grow(layer, "function_weights", (len(inventory.functions), _FUNCTION_WIDTH))
        grow(layer, "function_bias", (len(inventory.functions),), -4.0)  # most phrases have none

    @staticmethod
    def is_in(layer: Model) -> bool:
        return bool(layer.has_param("function_words"))

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        self._hidden = Features(form, "function_words", "function_labels")
        self._output = form.dense("function_weights", "function_bias")

    def logits(self, x: Rows, shapes: Shapes) -> Rows:
        return self._output(self._hidden(x, *shapes.surroundings[:2]))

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
    def named(logits: ndarray, inventory: Inventory) -> list[tuple[str, ...]]:
        names, functions = list(inventory.functions), [tuple[str, ...]()] * len(logits)
        phrases, numbers = divmod(numpy.flatnonzero(logits > 0), len(names))
        for phrase, number in zip(phrases.tolist(), numbers.tolist()):
            functions[phrase] += (names[number],)
        return functions

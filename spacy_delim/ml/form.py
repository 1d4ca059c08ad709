"""Each layer is written once, over a Form. The engine predicts with it, and the tape learns."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Protocol

from numpy import ndarray
from thinc.api import Model

from ..extras import require
from .engine import Engine
from .flat import Words
from .rounding import expand
from .sentences import as_words, split_rows

Rows = Any  # (rows, width) in a form's own kind of array


class Form(Protocol):
    """A layer's weights by name, as functions; and the steps that have no weights.

    Numbers of rows, lengths and shares are NumPy's arrays. A step may overwrite its last input.
    """

    learns: bool
    dropout: float

    def dense(self, name: str, bias: str | None = None) -> Callable[[Rows], Rows]: ...

    def table(self, name: str) -> Callable[..., Rows]:
        """`sum_rows` of the parameter."""

    def norm(
        self, width: int, gain: str | None, shift: str | None, epsilon: float
    ) -> Callable[[Rows, Rows], Rows]:
        """LayerNorm of the sum of two inputs."""

    def bilstm(
        self, input: str, recurrent: str, bias: str
    ) -> Callable[[Rows, ndarray | None, ndarray], Rows]:
        """From vectors, each word's row among them or None, and the sentences' lengths."""

    def sum_rows(self, x: Rows, ids: ndarray, shares: ndarray | None = None) -> Rows:
        """For (n, k) numbers of rows, n sums of k rows, each times its share."""

    def attend(self, roles: Rows, sizes: ndarray, n_heads: int) -> Rows:
        """Within windows that lie end to end, from queries, keys and values side by side."""

    def activate(self, x: Rows, kind: str) -> Rows: ...

    def join(self, parts: Sequence[Rows]) -> Rows:
        """Side by side."""

    def run(self, layer: Model, words: Words) -> Rows:
        """Another `tok2vec` layer's vectors."""

    def drop(self, x: Rows) -> Rows: ...

    def tensor(self, array: Any) -> Rows:
        """From Thinc's kind of array. `array` leads back, and `to_numpy` to the CPU."""

    def array(self, x: Rows) -> Any: ...

    def to_numpy(self, x: Rows) -> ndarray: ...


def tape_of(layer: Model, *, learns: bool) -> Any:
    require("torch", *(("train", "training") if learns else ("gpu", "a GPU")))
    from .learning.tape import Tape

    if learns:
        expand(layer)
    return Tape(layer, learns=learns)


class Layer(Model):
    """A Thinc model with an engine. That is built at the first prediction with new weights.

    `build(layer, form)` gives what the layer computes, in that form.
    """

    def __init__(self, name: str, forward: Callable, *, build: Callable, **parts: Any) -> None:
        super().__init__(name, forward, **parts)
        self.build = build

    @cached_property
    def engine(self) -> Any:
        on_cpu = self.ops.device_type == "cpu"
        return self.build(self, Engine(self) if on_cpu else tape_of(self, learns=False))

    def set_param(self, name: str, value: Any) -> None:
        self.__dict__.pop("engine", None)
        super().set_param(name, value)

    def __getstate__(self) -> Any:
        return {"build": self.build}, {name: getattr(self, name) for name in Model.__slots__}

    def _copy(self, seen: Any = None) -> "Layer":
        """Thinc would make a plain Model."""
        plain, copied = super()._copy(seen), Layer(self.name, self._func, build=self.build)
        for name in Model.__slots__:
            setattr(copied, name, getattr(plain, name))
        return copied


def encode(layer: Layer, X: Any, is_train: bool) -> tuple[Any, Callable]:
    """The forward function of our `tok2vec` layers.

    Words give one (words, width) array. Docs or lists of words give a list with an array for each.
    """
    words = X if isinstance(X, Words) else as_words(X)
    if not len(words.lengths):
        return split_rows(layer.ops.alloc2f(0, layer.get_dim("nO")), X), lambda d_outputs: []
    network = layer.build(layer, tape_of(layer, learns=True)) if is_train else layer.engine
    vectors = network(words)

    def backprop(d_outputs: Any) -> list[Any]:
        if is_train:
            gradient = d_outputs if X is words else layer.ops.xp.concatenate(d_outputs)
            network.form.backward(vectors, gradient)
        return []

    outputs = network.form.array(vectors)
    return (outputs if X is words else split_rows(outputs, X)), backprop

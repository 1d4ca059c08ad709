"""The layer above the encoder: tags, the weights that score moves, and function tags."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy
import torch
import torch.nn.functional as F
from spacy.tokens import Doc
from thinc.api import Model, to_numpy

from ..transitions.rollout import Lesson
from ..transitions.scorer import Weights
from ..transitions.state import FIRST_LABEL_VALUE, N_VALUE_SLOTS, N_WORD_SLOTS
from .autograd import Tape, drop_out, reduced_precision
from .lstm import random_matrix
from .phrase_kernels import N_PHRASE_LABELS, N_PHRASE_WORDS, describe_phrases
from .sentences import Sentence, encode

_SPAN_WIDTH = 64
_FUNCTION_WIDTH = 128
# A model has these only if its treebank has function tags.
_FUNCTION_PARAMS = ("function_words", "function_labels", "function_weights", "function_bias")


class Batch(NamedTuple):
    docs: Sequence[Doc]
    sentences: Sequence[Sentence]
    # In training: picks the states to learn from, given the current weights.
    teach: Callable[[Weights], Lesson] | None = None
    phrases: Sequence[numpy.ndarray] = ()  # in training: each sentence's gold ones


class Scores(NamedTuple):
    tags: Any  # (words, tags) logits
    weights: Weights
    vectors: Any  # (words, width)
    # The rest is for training only.
    lesson: Lesson | None = None
    moves: Any = None  # (states, moves) logits
    spans: Any = None  # (sentences, first word, last word) logits of being a phrase
    functions: Any = None  # (gold phrases, function tags) logits


class Gradients(NamedTuple):
    tags: Any
    moves: Any
    spans: Any
    functions: Any


def build_parser_model(tok2vec: Model, hidden_width: int) -> Model:
    names = ("tag_weights", "tag_bias", "slots", "values", "move_weights", "move_bias", "span_ends")
    return Model(
        "delimiter_parser",
        _forward,
        init=_initialize,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        params=dict.fromkeys(names + _FUNCTION_PARAMS),
        attrs={
            "hidden_width": hidden_width,
            "dropout_rate": 0.0,
            "hidden_matrices": ["slots", "function_words"],
        },
    )


def _initialize(model: Model, X: Any = None, Y: Any = None) -> None:
    tok2vec, hidden = model.get_ref("tok2vec"), model.attrs["hidden_width"]
    tok2vec.initialize(X=X)
    width = _output_width(tok2vec, X)
    params = {
        "tag_weights": numpy.zeros((0, width)),
        "tag_bias": numpy.zeros(0),
        "slots": random_matrix(N_WORD_SLOTS * hidden, width) / N_WORD_SLOTS**0.5,
        "values": numpy.zeros((FIRST_LABEL_VALUE, N_VALUE_SLOTS, hidden)),
        "move_weights": numpy.zeros((0, hidden)),
        "move_bias": numpy.zeros(0),
        "span_ends": random_matrix(2 * _SPAN_WIDTH, width),
    }
    for name, value in params.items():
        model.set_param(name, model.ops.asarray(value, dtype="float32"))


def _output_width(tok2vec: Model, sample: Any) -> int:
    for node in (tok2vec, *(n for n in tok2vec.walk() if hasattr(n, "upstream_name"))):
        if node.has_dim("nO"):
            return node.get_dim("nO")
    return tok2vec.predict(sample)[0].shape[1]


def resize(model: Model, n_tags: int, n_labels: int, n_moves: int) -> None:
    """Make room for more tags, phrase labels and moves, keeping what has been learned."""
    sizes = {
        "tag_weights": n_tags,
        "tag_bias": n_tags,
        "values": FIRST_LABEL_VALUE + n_labels,
        "move_weights": n_moves,
        "move_bias": n_moves,
    }
    _grow(model, sizes)


def resize_functions(model: Model, n_labels: int, n_functions: int) -> None:
    if not model.has_param("function_words"):
        width = N_PHRASE_WORDS * model.get_param("slots").shape[1]
        params = {
            "function_words": random_matrix(_FUNCTION_WIDTH, width) * 0.5,
            "function_labels": numpy.zeros((0, N_PHRASE_LABELS, _FUNCTION_WIDTH)),
            "function_weights": numpy.zeros((0, _FUNCTION_WIDTH)),
            "function_bias": numpy.full(n_functions, -4.0),  # most phrases have none
        }
        for name, value in params.items():
            model.set_param(name, model.ops.asarray(value, dtype="float32"))
    sizes = dict.fromkeys(["function_weights", "function_bias"], n_functions)
    _grow(model, {"function_labels": FIRST_LABEL_VALUE + n_labels, **sizes})


def _grow(model: Model, sizes: dict[str, int]) -> None:
    for name, size in sizes.items():
        old = model.get_param(name)
        if size > len(old):
            new = model.ops.alloc((size, *old.shape[1:]), dtype="float32")
            if name.endswith("bias") and old.any():
                new -= 10.0  # a new class must not change a trained model's output
            new[: len(old)] = old
            model.set_param(name, new)
            model.set_grad(name, model.ops.xp.zeros_like(new))


def _weights(model: Model, projected: Any) -> Weights:
    words = projected.reshape(len(projected), N_WORD_SLOTS, -1)
    rest = (model.get_param(name) for name in ("values", "move_weights", "move_bias"))
    # The step loop runs on the CPU, wherever the products above it ran.
    return Weights(*(numpy.require(to_numpy(a), "float32", ["C", "W"]) for a in (words, *rest)))


def _forward(model: Model, batch: Batch, is_train: bool) -> tuple[Scores, Callable]:
    vectors, backprop_tok2vec = encode(
        model.get_ref("tok2vec"), batch.docs, batch.sentences, is_train
    )
    if batch.teach is None:
        tags = vectors @ model.get_param("tag_weights").T + model.get_param("tag_bias")
        weights = _weights(model, vectors @ model.get_param("slots").T)
        return Scores(tags, weights, vectors), lambda d: []

    tape, dropout = Tape(model), model.attrs["dropout_rate"]
    p = tape.params
    x = drop_out(tape.input(vectors), dropout)
    with reduced_precision(model):
        tags = F.linear(x, p["tag_weights"], p["tag_bias"])
        projected = F.linear(x, p["slots"]).float()
        ends = F.linear(x, p["span_ends"]).float()
    weights = _weights(model, tape.array(projected))
    lesson = batch.teach(weights)
    hidden = _sum_slots(tape, projected, lesson.slots[:, :N_WORD_SLOTS])
    hidden = hidden + _sum_slots(tape, p["values"], lesson.slots[:, N_WORD_SLOTS:])
    moves = F.linear(F.relu(hidden), p["move_weights"], p["move_bias"])
    lengths = [len(sentence.words) for sentence in batch.sentences]
    spans = _score_spans(tape, ends, lengths)
    functions = _train_functions(tape, x, batch.phrases, lengths)
    (tag_scores, *other_scores), backprop_head = tape.finish(tags, moves, spans, functions)

    def backprop(gradients: Gradients) -> Any:
        return backprop_tok2vec(*backprop_head(gradients))

    return Scores(tag_scores, weights, vectors, lesson, *other_scores), backprop


def score_functions(
    model: Model, vectors: Any, phrases: numpy.ndarray, bounds: numpy.ndarray, starts: numpy.ndarray
) -> numpy.ndarray:
    """(phrases, function tags) logits. The arguments are those of `describe_phrases`."""
    words, labels = map(model.ops.asarray, describe_phrases(phrases, bounds, starts))
    mix, table, weights, bias = map(model.get_param, _FUNCTION_PARAMS)
    hidden = vectors[words].reshape(len(words), mix.shape[1]) @ mix.T
    for slot in range(N_PHRASE_LABELS):
        hidden += table[labels[:, slot], slot]
    return to_numpy(model.ops.xp.maximum(hidden, 0) @ weights.T + bias)


def _train_functions(
    tape: Tape, x: torch.Tensor, phrases: Sequence[numpy.ndarray], lengths: list[int]
) -> torch.Tensor:
    bounds = numpy.cumsum([0, *map(len, phrases)])
    if "function_words" not in tape.params:
        return x[:1, :0].expand(bounds[-1], 0)
    starts = numpy.cumsum(lengths) - lengths
    words, labels = describe_phrases(numpy.vstack(phrases), bounds, starts)
    mix, table, weights, bias = (tape.params[name] for name in _FUNCTION_PARAMS)
    around = x.index_select(0, tape.constant(words.ravel())).view(len(words), mix.shape[1])
    return F.linear(F.relu(F.linear(around, mix) + _sum_slots(tape, table, labels)), weights, bias)


def _sum_slots(tape: Tape, table: torch.Tensor, rows: numpy.ndarray) -> torch.Tensor:
    """For each state, the sum over slots of table[row, slot]; a row of -1 adds nothing."""
    n_slots = rows.shape[1]
    cells = numpy.maximum(rows, 0).astype("int64") * n_slots + numpy.arange(n_slots)
    return F.embedding_bag(
        tape.constant(cells),
        table.reshape(len(table) * n_slots, -1),
        mode="sum",
        per_sample_weights=tape.constant((rows >= 0).astype("float32")),
    )


def _score_spans(tape: Tape, ends: torch.Tensor, lengths: list[int]) -> torch.Tensor:
    starts = numpy.cumsum(lengths) - lengths
    grid = numpy.minimum(starts[:, None] + numpy.arange(max(lengths)), len(ends) - 1)
    padded = ends.index_select(0, tape.constant(grid.ravel())).view(*grid.shape, -1)
    first, last = padded.split(_SPAN_WIDTH, 2)
    # Most spans are no phrase; the constant spares the weights from having to say so.
    return first @ last.transpose(1, 2) / _SPAN_WIDTH**0.5 - 3.0

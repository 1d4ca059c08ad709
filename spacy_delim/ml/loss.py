"""The training objective: tags, moves, function tags and, as an aid, which spans are phrases."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy
from thinc.api import Ops

from ..transitions.state import END, START
from .parser_model import Gradients, Scores

UNKNOWN_TAG = -1
UNANNOTATED = -1.0


class Gold(NamedTuple):
    """One sentence's tree, over the predicted Doc's words."""

    tags: list[int]
    phrases: numpy.ndarray  # (phrases, 3) label, start, end
    functions: numpy.ndarray  # (phrases, function tags) 1, 0 or UNANNOTATED


def loss_and_gradients(
    ops: Ops, scores: Scores, gold: Sequence[Gold], span_weight: float
) -> tuple[float, Gradients]:
    assert scores.lesson is not None
    tags = numpy.concatenate([sentence.tags for sentence in gold])[:, None]
    right_tags = (tags == numpy.arange(scores.tags.shape[1])) | (tags == UNKNOWN_TAG)
    tag_loss, d_tags = _set_cross_entropy(ops, scores.tags, ops.asarray(right_tags))
    legal_logits = ops.xp.where(ops.asarray(scores.lesson.legal), scores.moves, -numpy.inf)
    move_loss, d_moves = _set_cross_entropy(ops, legal_logits, ops.asarray(scores.lesson.optimal))
    span_loss, d_spans = _span_loss(ops, scores.spans, gold)
    functions = ops.asarray(numpy.vstack([sentence.functions for sentence in gold]))
    function_loss, d_functions = _logistic_loss(
        ops, scores.functions, functions, functions != UNANNOTATED
    )
    parts = (d_tags, d_moves, d_spans * span_weight, d_functions)
    loss = tag_loss + move_loss + span_weight * span_loss + function_loss
    return loss / len(tags), Gradients(*(part / len(tags) for part in parts))


def _set_cross_entropy(ops: Ops, logits: Any, right: Any) -> tuple[float, Any]:
    """Minus the log of the probability given to all right answers together, and its gradient."""
    xp = ops.xp

    def softmax(values: Any) -> tuple[Any, Any]:
        top = values.max(axis=1, keepdims=True)
        exponentials = xp.exp(values - top)
        total = exponentials.sum(axis=1, keepdims=True)
        return exponentials / total, top + xp.log(total)

    everything, log_everything = softmax(logits)
    target, log_right = softmax(xp.where(right, logits, -numpy.inf))
    return float((log_everything - log_right).sum()), everything - target


def _span_loss(ops: Ops, logits: Any, gold: Sequence[Gold]) -> tuple[float, Any]:
    is_phrase = numpy.zeros(logits.shape, "float32")
    for i, sentence in enumerate(gold):
        is_phrase[i, sentence.phrases[:, START], sentence.phrases[:, END] - 1] = 1.0
    word = numpy.arange(logits.shape[1])
    lengths = numpy.array([len(sentence.tags) for sentence in gold])
    is_span = ops.asarray((word[:, None] <= word) & (word < lengths[:, None, None]))
    return _logistic_loss(ops, logits, ops.asarray(is_phrase), is_span)


def _logistic_loss(ops: Ops, logits: Any, target: Any, counted: Any) -> tuple[float, Any]:
    loss = (ops.xp.logaddexp(0.0, logits) - target * logits)[counted].sum()
    return float(loss), (ops.xp.tanh(logits / 2) / 2 + 0.5 - target) * counted

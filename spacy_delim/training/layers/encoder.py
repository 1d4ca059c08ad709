from collections.abc import Callable, Sequence
from typing import Any

import numpy
import torch
import torch.nn.functional as F
from thinc.api import Model

from ...ml.encoder import context_inputs, word_types
from ...ml.sentences import split_rows, word_lists
from ...ml.word_features import N_IDENTITY_FEATURES
from .lstm import run_blocks
from .tape import Tape, reduced_precision

_IDENTITY_DROPOUT = 0.3
_PIECE_DROPOUT = 0.05


def forward(model: Model, X: Sequence[Any], is_train: bool) -> tuple[list[Any], Callable]:
    ops, sentences = model.ops, word_lists(X)
    if not sentences:
        return split_rows(ops.alloc2f(0, model.get_dim("nO")), X), lambda d_outputs: []
    tape = Tape(model, is_train)
    types, hashes, pieces = word_types(model, sentences)
    kept = numpy.ones(hashes.shape, "float32")
    if tape.dropout:
        # Hiding a word teaches the model to cope with the ones that it has never seen.
        kept[numpy.random.random(len(kept)) < _IDENTITY_DROPOUT, :N_IDENTITY_FEATURES] = 0
        pieces[numpy.random.random(len(kept)) < _PIECE_DROPOUT] = 0
    spelling = F.embedding_bag(
        tape.constant(hashes), tape["hashed"], mode="sum", per_sample_weights=tape.constant(kept)
    )
    contexts = [layer(context_inputs(layer, sentences), is_train) for layer in model.layers]
    with reduced_precision(model):
        x = F.linear(torch.cat([spelling, tape.constant(pieces)], 1), tape["mix"]).float()
        x = x.index_select(0, tape.constant(types))
        for outputs, _ in contexts:
            context = tape.input(ops.xp.concatenate(outputs))
            x = x + (F.linear(context, tape["narrow"]) if model.has_param("narrow") else context)
        x = run_blocks(tape, F.layer_norm(x, x.shape[1:]), list(map(len, sentences)))
    output, backprop_blocks = tape.finish(x)

    def backprop(d_outputs: list[Any]) -> list[Any]:
        for (_, backprop_context), d in zip(
            contexts, backprop_blocks(ops.xp.concatenate(d_outputs))
        ):
            backprop_context(split_rows(d, sentences))
        return []

    return split_rows(output, X), backprop

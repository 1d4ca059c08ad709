from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy
import torch
import torch.nn.functional as F
from thinc.api import Model

from ...ml.piece_layout import lay_out
from ...ml.sentences import split_rows, word_lists
from .tape import Tape, reduced_precision

_ACTIVATIONS = {"gelu": F.gelu, "tanh": partial(F.gelu, approximate="tanh"), "relu": F.relu}


def forward(model: Model, X: Sequence[Any], is_train: bool) -> tuple[list[Any], Callable]:
    ops, shape, sentences = model.ops, model.attrs["shape"], word_lists(X)
    if not sentences:
        return split_rows(ops.alloc2f(0, model.get_dim("nO")), X), lambda d_outputs: []
    tape, frozen = Tape(model, is_train), model.attrs["frozen_layers"]
    layout = lay_out(model.attrs["tokenizer"], shape, sentences)
    visible = numpy.arange(layout.sizes.max()) < layout.sizes[:, None]
    grid = tape.constant(numpy.flatnonzero(visible)), tape.constant(visible)
    with torch.set_grad_enabled(not frozen):
        x = F.embedding(tape.constant(layout.ids), tape["words"])
        x = x + F.embedding(tape.constant(layout.positions), tape["positions"])
        x = tape.drop(F.layer_norm(x, x.shape[1:], tape["gain"], tape["shift"], shape["epsilon"]))
    with reduced_precision(model):
        for n in range(shape["depth"]):
            with torch.set_grad_enabled(n >= frozen):
                x = _run_layer(tape, n, x, *grid)
    pieces, shares = tape.constant(layout.pieces), tape.constant(layout.shares)
    output, backprop = tape.finish(
        F.embedding_bag(pieces, x.float(), mode="sum", per_sample_weights=shares)
    )
    return split_rows(output, X), lambda d_outputs: backprop(ops.xp.concatenate(d_outputs))


def _run_layer(
    tape: Tape, n: int, x: torch.Tensor, cells: torch.Tensor, visible: torch.Tensor
) -> torch.Tensor:
    """Only attention is padded. `cells` has each piece's place in the (windows, positions) grid."""
    shape = tape.model.attrs["shape"]

    def dense(source: torch.Tensor, name: str) -> torch.Tensor:
        return F.linear(source, tape[f"{name}{n}"], tape[f"{name}_bias{n}"])

    def add(x: torch.Tensor, source: torch.Tensor, name: str) -> torch.Tensor:
        norm = (tape[f"{name}_gain{n}"], tape[f"{name}_shift{n}"], shape["epsilon"])
        return F.layer_norm(x + tape.drop(dense(source, name)), x.shape[1:], *norm)

    roles = dense(x, "attend")
    padded = roles.new_zeros(visible.numel(), roles.shape[1]).index_copy_(0, cells, roles)
    query, key, value = padded.view(*visible.shape, 3, shape["heads"], -1).permute(2, 0, 3, 1, 4)
    mask = visible[:, None, None]
    if x.is_cuda:
        attended = F.scaled_dot_product_attention(query, key, value, mask, tape.dropout)
    else:  # on a CPU and short windows, this takes half the time
        scores = (query @ key.mT / key.shape[-1] ** 0.5).where(mask, -torch.inf)
        attended = tape.drop(scores.softmax(-1)) @ value
    x = add(x, attended.transpose(1, 2).reshape(-1, x.shape[1]).index_select(0, cells), "merge")
    return add(x, _ACTIVATIONS[shape["activation"]](dense(x, "expand")), "contract")

from collections.abc import Sequence

import numpy
import torch
import torch.nn.functional as F

from ...ml.lstm import EPSILON
from .tape import Tape


def run_blocks(tape: Tape, x: torch.Tensor, lengths: Sequence[int]) -> torch.Tensor:
    """(words, width) to (words, width), by PyTorch's fused kernel on a padded batch."""
    sizes, width = numpy.asarray(lengths), x.shape[1]
    n_steps, n_sentences = int(sizes.max()), len(sizes)
    sentence = numpy.repeat(numpy.arange(n_sentences), sizes)
    position = numpy.arange(len(sentence)) - (numpy.cumsum(sizes) - sizes)[sentence]
    # Each word's cell in a (step, sentence) grid. Both directions start at step 0, padding last.
    cells = [
        tape.constant(step * n_sentences + sentence)
        for step in (position, sizes[sentence] - 1 - position)
    ]
    sentence_of_word = tape.constant(sentence)

    def drop(values: torch.Tensor) -> torch.Tensor:
        mask = tape.drop(values.new_ones(n_sentences, values.shape[1]))
        return values * mask.index_select(0, sentence_of_word)

    for block in range(tape.model.attrs["depth"]):
        dropped, outputs = drop(x), []
        parts = (
            tape[f"input{block}"],
            tape.drop(tape[f"recurrent{block}"]),
            tape[f"gate_bias{block}"],
        )
        for cell, inputs, recurrent, bias in zip(cells, *parts):
            grid = x.new_zeros(n_steps * n_sentences, width).index_copy(0, cell, dropped)
            weights = [inputs, recurrent, bias, torch.zeros_like(bias)]
            start = x.new_zeros(1, n_sentences, recurrent.shape[1])
            grid = grid.view(n_steps, n_sentences, width)
            states = torch.lstm(grid, (start, start), weights, True, 1, 0.0, True, False, False)[0]
            outputs.append(states.flatten(0, 1).index_select(0, cell))
        x = x + F.linear(drop(torch.cat(outputs, 1)), tape[f"project{block}"])
        x = F.layer_norm(x, (width,), tape[f"gain{block}"], tape[f"shift{block}"], EPSILON)
    return x

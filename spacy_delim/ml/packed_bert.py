"""A BERT-style transformer as a `tok2vec` layer that spends nothing on padding.

spacy-transformers loads, saves and updates the model and its tokenizer. The forward pass is here:
sentences lie end to end for the dense layers, and are padded for attention alone.
"""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy
import torch
import torch.nn.functional as F
from spacy.tokens import Doc
from spacy_transformers.layers import TransformerModel
from thinc.api import Model, torch2xp, xp2torch

from ..errors import DelimError
from .autograd import drop_out, reduced_precision
from .word_features import clip, normalize

# A longer sentence is cut into windows, each with some words of context on either side.
_WINDOW, _MARGIN = 100, 12
_MAX_PIECES = 3  # of one word: its first two and its last


class _Layout(NamedTuple):
    """Where a batch's word pieces lie. Each array but `visible` has one entry for each piece."""

    ids: Any
    positions: Any
    cells: Any  # in the (window, position) grid
    words: Any  # the word that the piece is averaged into
    weights: Any  # its share of that average: none for a margin or a special piece
    visible: Any  # (windows, positions)


def build_packed_bert(name: str, layers: int | None, frozen_layers: int) -> Model:
    config = {} if layers is None else {"num_hidden_layers": layers}
    holder = TransformerModel(name, _no_spans, {"use_fast": True}, config)
    return Model(
        "packed_bert",
        _forward,
        init=_initialize,
        layers=[holder],
        dims={"nO": None},
        attrs={"reads_words": True, "frozen_layers": frozen_layers, "dropout_rate": 0.0},
    )


def _no_spans(docs: Sequence[Doc]) -> list:
    return []


def _initialize(model: Model, X: Any = None, Y: Any = None) -> None:
    holder: Any = model.layers[0]
    holder.initialize()
    if (kind := holder.transformer.config.model_type) not in ("bert", "roberta"):
        raise DelimError(
            f"spacy-delim.PackedBert.v1 takes a model of type bert or roberta, not {kind}; "
            "use spacy-transformers.Tok2VecTransformer.v3 for others"
        )
    model.set_dim("nO", holder.get_dim("nO"))


def _windows(n_words: int) -> Iterator[tuple[range, range]]:
    """The words that each window sees, and those that it gives vectors to."""
    size = _WINDOW if n_words > _WINDOW + 2 * _MARGIN else max(n_words, 1)
    for start in range(0, n_words, size):
        seen = range(max(start - _MARGIN, 0), min(start + size + _MARGIN, n_words))
        yield seen, range(start, start + size)


def _lay_out(tokenizer: Any, config: Any, sentences: Sequence[Sequence[str]]) -> _Layout:
    # RoBERTa's pieces hold the space before a word, and its positions start after the padding's.
    space, first_position = (
        (" ", config.pad_token_id + 1) if config.model_type == "roberta" else ("", 0)
    )
    types = list(dict.fromkeys(chain.from_iterable(sentences)))
    encoded = tokenizer([space + normalize(clip(word)) for word in types], add_special_tokens=False)
    pieces = {
        word: (ids[:-1][: _MAX_PIECES - 1] + ids[-1:]) or [tokenizer.unk_token_id]
        for word, ids in zip(types, encoded["input_ids"])
    }
    opening, closing = (tokenizer.cls_token_id, 0, 0.0), (tokenizer.sep_token_id, 0, 0.0)
    rows, sizes, first = [], [], 0
    for words in sentences:
        for seen, own in _windows(len(words)):
            window = [
                (piece, first + i, (i in own) / len(pieces[words[i]]))
                for i in seen
                for piece in pieces[words[i]]
            ]
            rows += [opening, *window, closing]
            sizes.append(len(window) + 2)
        first += len(words)
    ids, owners, weights = map(numpy.array, zip(*rows))
    visible = numpy.arange(max(sizes)) < numpy.array(sizes)[:, None]
    cells = numpy.flatnonzero(visible)
    positions = first_position + cells % max(sizes)
    return _Layout(ids, positions, cells, owners, weights.astype("float32"), visible)


def _run_layer(layer: Any, x: torch.Tensor, layout: _Layout, dropout: float) -> torch.Tensor:
    heads, (n_windows, n_positions) = layer.attention.self, layout.visible.shape

    def padded(values: torch.Tensor) -> torch.Tensor:
        grid = values.new_zeros(n_windows * n_positions, values.shape[1])
        grid = grid.index_copy_(0, layout.cells, values)
        return grid.view(n_windows, n_positions, heads.num_attention_heads, -1).transpose(1, 2)

    parts = [padded(project(x)) for project in (heads.query, heads.key, heads.value)]
    attended = F.scaled_dot_product_attention(*parts, layout.visible[:, None, None], dropout)
    attended = attended.transpose(1, 2).reshape(-1, x.shape[1]).index_select(0, layout.cells)
    x = layer.attention.output.LayerNorm(
        x + drop_out(layer.attention.output.dense(attended), dropout)
    )
    return layer.output.LayerNorm(x + drop_out(layer.output.dense(layer.intermediate(x)), dropout))


def _forward(model: Model, X: Sequence[Any], is_train: bool) -> tuple[list[Any], Callable]:
    ops, frozen = model.ops, model.attrs["frozen_layers"]
    dropout = model.attrs["dropout_rate"] if is_train else 0.0
    holder: Any = model.layers[0]
    sentences = [[token.text for token in x] if isinstance(x, Doc) else x for x in X]
    bounds = numpy.cumsum([len(words) for words in sentences]).tolist()
    if not any(sentences):
        return [ops.alloc2f(0, model.get_dim("nO")) for _ in X], lambda d_outputs: []
    if multiprocessing.parent_process() is not None:
        # A forked worker hangs on the parent's thread pool, and would compete with its siblings.
        torch.set_num_threads(1)
    bert, tables = holder.transformer, holder.transformer.embeddings
    arrays = _lay_out(holder.tokenizer, bert.config, sentences)
    layout = _Layout(*(torch.as_tensor(array, device=bert.device) for array in arrays))
    with torch.set_grad_enabled(is_train and not frozen):
        x = tables.word_embeddings(layout.ids) + tables.position_embeddings(layout.positions)
        x = drop_out(tables.LayerNorm(x + tables.token_type_embeddings.weight[0]), dropout)
    with reduced_precision(model) if is_train else torch.autocast("cpu", enabled=False):
        for number, layer in enumerate(bert.encoder.layer):
            with torch.set_grad_enabled(is_train and number >= frozen):
                x = _run_layer(layer, x, layout, dropout)
    shares = x.float() * layout.weights[:, None]
    pooled = shares.new_zeros(bounds[-1], x.shape[1]).index_add(0, layout.words, shares)

    def backprop(d_outputs: list[Any]) -> list[Any]:
        if pooled.requires_grad:
            pooled.backward(xp2torch(ops.xp.vstack(d_outputs)))
        return []

    return ops.xp.split(torch2xp(pooled.detach(), ops=ops), bounds[:-1]), backprop

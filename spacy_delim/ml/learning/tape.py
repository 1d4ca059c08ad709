"""The form that learns, on a CPU or a GPU. It also predicts on a GPU.

Weights stay Thinc's arrays, so they are saved without pickle, averaged and moved to a GPU like any
other layer's. PyTorch sees them without a copy.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy
import torch
import torch.nn.functional as F
from numpy import ndarray
from thinc.api import Model, torch2xp
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from ..flat import Words, spread
from ..rounding import SCALES, is_frozen
from ..sentences import encode_words

_ACTIVATIONS = {"gelu": F.gelu, "tanh": partial(F.gelu, approximate="tanh"), "relu": F.relu}


@cache
def fast_dtype(device: str) -> torch.dtype:
    """bfloat16 where there are instructions for it. Elsewhere it would be emulated, slowly."""
    if device == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        checks = ("_is_avx512_bf16_supported", "_is_amx_tile_supported")
        is_native = any(getattr(torch.cpu, check, bool)() for check in checks)
    return torch.bfloat16 if is_native else torch.float32


def view_of(array: Any) -> Tensor:
    """The array's own memory. On Apple's MPS, Thinc's `xp2torch` would copy it to the GPU."""
    return torch.from_numpy(array) if isinstance(array, ndarray) else torch.from_dlpack(array)


class Tape:
    """One pass over a layer. See `form.Form`."""

    def __init__(self, layer: Model, *, learns: bool) -> None:
        self.layer, self.learns = layer, learns
        self.dropout = layer.attrs.get("dropout_rate", 0.0) * learns
        # Always named, since `spacy.prefer_gpu()` changes PyTorch's default.
        self.device = view_of(layer.ops.alloc1f(1)).device
        self._dtype = fast_dtype(self.device.type)
        self._params: dict[str, Tensor] = {}
        self._inputs: list[tuple[Tensor, Callable]] = []

    def __getitem__(self, name: str) -> Tensor:
        if name not in self._params:
            attrs, value = self.layer.attrs, view_of(self.layer.get_param(name))
            if name in attrs.get(SCALES, ()):
                value = value * self.constant(attrs[SCALES][name])
            learns = self.learns and not is_frozen(self.layer, name)
            self._params[name] = value.requires_grad_(learns)
        return self._params[name]

    def constant(self, array: ndarray) -> Tensor:
        array = numpy.require(array, requirements=["C", "W"])
        return torch.from_numpy(array).to(self.device, non_blocking=True)

    def dense(self, name: str, bias: str | None = None) -> Callable[[Tensor], Tensor]:
        # An output layer is small, and its logits are better exact.
        dtype = self._dtype if name in self.layer.attrs["dense_matrices"] else torch.float32
        weights, shift = self[name].to(dtype), self[bias].to(dtype) if bias else None
        return lambda x: F.linear(x.to(dtype), weights, shift)

    def table(self, name: str) -> Callable[..., Tensor]:
        if (scales := self.layer.attrs.get(SCALES, {}).get(name)) is None:
            return partial(self.sum_rows, self[name].flatten(0, -2))
        levels = view_of(self.layer.get_param(name))

        def look_up(ids: ndarray, shares: ndarray | None = None) -> Tensor:
            factors = scales[ids] if shares is None else scales[ids] * shares[..., None]
            return (levels[self.constant(ids)] * self.constant(factors)).sum(1)

        return look_up

    def norm(self, width: int, gain: str | None, shift: str | None, epsilon: float) -> Callable:
        weights = (self[gain], self[shift]) if gain and shift else (None, None)
        return lambda x, change: F.layer_norm(x.float() + change, (width,), *weights, epsilon)

    def bilstm(self, input: str, recurrent: str, bias: str) -> Callable:
        sides = []
        for parts in zip(
            self[input], self.drop(self[recurrent]), self[bias], self[bias].detach() * 0
        ):
            # cuDNN warns unless one direction's weights lie end to end.
            flat = torch.cat([part.flatten() for part in parts]).to(self._dtype)
            pieces = flat.split([part.numel() for part in parts])
            sides.append([piece.view_as(part) for piece, part in zip(pieces, parts)])
        return partial(self._run_lstm, sides)

    def _run_lstm(self, sides: list, x: Tensor, rows: ndarray | None, lengths: ndarray) -> Tensor:
        """On a (step, sentence) grid. Both directions start at step 0, with the padding last."""
        x = (x if rows is None else x[self.constant(rows)]).to(self._dtype)
        grid, position = (int(lengths.max()), len(lengths)), spread(lengths * 0, lengths)
        sentence, outputs = numpy.arange(len(lengths)).repeat(lengths), []
        for weights, step in zip(sides, (position, lengths[sentence] - 1 - position)):
            cells = self.constant(step * len(lengths) + sentence)
            padded = x.new_zeros(grid[0] * grid[1], x.shape[1]).index_copy_(0, cells, x)
            start = [x.new_zeros(1, len(lengths), weights[1].shape[1])] * 2
            options = (True, 1, 0.0, self.learns, False, False)
            states = torch.lstm(padded.view(*grid, -1), start, weights, *options)[0]
            outputs.append(states.flatten(0, 1).index_select(0, cells))
        return torch.cat(outputs, 1)

    def sum_rows(self, x: Tensor, ids: ndarray, shares: ndarray | None = None) -> Tensor:
        weights = None if shares is None else self.constant(shares)
        return F.embedding_bag(
            self.constant(ids), x.float(), mode="sum", per_sample_weights=weights
        )

    def attend(self, roles: Tensor, sizes: ndarray, n_heads: int) -> Tensor:
        visible = numpy.arange(sizes.max()) < sizes[:, None]
        cells, mask = (
            self.constant(numpy.flatnonzero(visible)),
            self.constant(visible[:, None, None]),
        )
        padded = roles.new_zeros(visible.size, roles.shape[1]).index_copy_(0, cells, roles)
        query, key, value = padded.view(*visible.shape, 3, n_heads, -1).permute(2, 0, 3, 1, 4)
        if roles.is_cuda:
            # cuDNN's would plan anew for every length.
            kernels = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
            with sdpa_kernel(kernels):
                attended = F.scaled_dot_product_attention(query, key, value, mask, self.dropout)
        else:  # on a CPU and short windows, this takes half the time
            scores = (query @ key.mT / key.shape[-1] ** 0.5).where(mask, -torch.inf)
            attended = self.drop(scores.softmax(-1)) @ value
        return attended.transpose(1, 2).flatten(2).flatten(0, 1).index_select(0, cells)

    def activate(self, x: Tensor, kind: str) -> Tensor:
        return _ACTIVATIONS[kind](x)

    def join(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts), 1)

    def run(self, layer: Model, words: Words) -> Tensor:
        vectors, backprop = encode_words(layer, words, self.learns)
        x = self.tensor(vectors)
        if self.learns:
            self._inputs.append((x, backprop))
        return x

    def drop(self, x: Tensor) -> Tensor:
        """On a CPU, with eight draws from each random number. PyTorch's own is slow there."""
        if not self.dropout or x.is_cuda:
            return torch.dropout(x, self.dropout, True) if self.dropout else x
        threshold = min(round(self.dropout * 256), 255)
        numbers = torch.empty(-(-x.numel() // 8), dtype=torch.int64, device=x.device)
        draws = numbers.random_(-(2**63), None).view(torch.uint8)[: x.numel()].view(x.shape)
        return x * (draws >= threshold).to(x.dtype).mul_(256 / (256 - threshold))

    def tensor(self, array: Any) -> Tensor:
        return view_of(array).requires_grad_(self.learns)

    def array(self, x: Tensor) -> Any:
        return torch2xp(x.detach().float().contiguous(), ops=self.layer.ops)

    def to_numpy(self, x: Tensor) -> ndarray:
        # To copy without blocking takes pinned memory, which is several times as fast.
        copied = x.detach().float().to("cpu", non_blocking=True)
        if x.is_cuda:
            torch.cuda.current_stream(x.device).synchronize()
        return copied.numpy()

    def gradients(self) -> dict[str, Any]:
        return {name: self.array(p.grad) for name, p in self._params.items() if p.grad is not None}

    def backward(self, output: Tensor, gradient: Any) -> None:
        if output.requires_grad:
            output.backward(view_of(gradient))
        for name, d_param in self.gradients().items():
            self.layer.inc_grad(name, d_param)
        for x, backprop in self._inputs:
            backprop(self.array(x.grad))

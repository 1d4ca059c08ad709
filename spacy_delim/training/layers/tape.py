"""Gradients for Thinc parameters, by way of PyTorch.

Weights stay Thinc's arrays, so they are saved without pickle, averaged and moved to a GPU like any
other layer's. PyTorch sees them without a copy, and only during training.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from thinc.api import Model, torch2xp, xp2torch


class Tape:
    """One pass over a layer. `tape[name]` is a parameter, as a tensor."""

    def __init__(self, model: Model, is_train: bool) -> None:
        self.model, self._is_train = model, is_train
        self.dropout = model.attrs["dropout_rate"] if is_train else 0.0
        self._params: dict[str, torch.Tensor] = {}
        self._inputs: list[torch.Tensor] = []

    def __getitem__(self, name: str) -> torch.Tensor:
        if name not in self._params:
            self._params[name] = xp2torch(self.model.get_param(name), self._is_train)
        return self._params[name]

    def constant(self, array: Any) -> torch.Tensor:
        return xp2torch(self.model.ops.asarray(array))

    def input(self, array: Any) -> torch.Tensor:
        self._inputs.append(xp2torch(array, self._is_train))
        return self._inputs[-1]

    def array(self, tensor: Any) -> Any:
        return torch2xp(tensor.detach().float().contiguous(), ops=self.model.ops)

    def drop(self, x: torch.Tensor) -> torch.Tensor:
        """Dropout with eight draws from each random number. PyTorch's own is slow on a CPU."""
        if not self.dropout:
            return x
        if x.is_cuda:
            return torch.dropout(x, self.dropout, True)
        threshold = min(round(self.dropout * 256), 255)
        numbers = torch.empty(-(-x.numel() // 8), dtype=torch.int64, device=x.device)
        draws = numbers.random_(-(2**63), None).view(torch.uint8)[: x.numel()].view(x.shape)
        return x * (draws >= threshold).to(x.dtype).mul_(256 / (256 - threshold))

    def input_gradients(self) -> list[Any]:
        return [self.array(tensor.grad) for tensor in self._inputs]

    def param_gradients(self) -> dict[str, Any]:
        return {name: self.array(p.grad) for name, p in self._params.items() if p.grad is not None}

    def finish(self, output: torch.Tensor) -> tuple[Any, Callable[[Any], list[Any]]]:
        """Return the output as an array, and a callback from its gradient to the inputs'."""
        output = output.float()

        def backprop(gradient: Any) -> list[Any]:
            if output.requires_grad:
                output.backward(xp2torch(gradient))
            for name, d_param in self.param_gradients().items():
                self.model.inc_grad(name, d_param)
            return self.input_gradients()

        return self.array(output), backprop


@cache
def fast_dtype(device: str) -> torch.dtype:
    """bfloat16 on a CPU that has instructions for it. Elsewhere it would be emulated, slowly."""
    checks = ("_is_avx512_bf16_supported", "_is_amx_tile_supported")
    native = device == "cpu" and any(getattr(torch.cpu, check, bool)() for check in checks)
    return torch.bfloat16 if native else torch.float32


def reduced_precision(model: Model) -> Any:
    """A context in which matrix products use `fast_dtype`."""
    enabled = fast_dtype(model.ops.device_type) == torch.bfloat16
    return torch.autocast("cpu", torch.bfloat16, enabled=enabled)

"""Gradients for Thinc parameters, by way of PyTorch.

Weights stay Thinc's arrays, so they are saved without pickle, averaged and moved to a GPU like any
other layer's. PyTorch sees them without a copy, and only during training.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import torch
from thinc.api import Model, torch2xp, xp2torch


class Tape:
    """One training pass over a model's parameters and some input arrays."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._inputs: list[torch.Tensor] = []
        self.params = {
            name: xp2torch(model.get_param(name), requires_grad=True)
            for name in model.param_names
            if model.has_param(name)
        }

    def constant(self, array: Any) -> torch.Tensor:
        return xp2torch(self._model.ops.asarray(array))

    def input(self, array: Any) -> torch.Tensor:
        self._inputs.append(xp2torch(array, requires_grad=True))
        return self._inputs[-1]

    def finish(self, *outputs: torch.Tensor) -> tuple[list[Any], Callable[[Sequence[Any]], Any]]:
        """Return the outputs as arrays, and a callback from their gradients to the inputs'."""
        outputs = tuple(output.float() for output in outputs)

        def backprop(gradients: Sequence[Any]) -> list[Any]:
            torch.autograd.backward(outputs, [xp2torch(gradient) for gradient in gradients])
            for name, tensor in self.params.items():
                if tensor.grad is not None:
                    self._model.inc_grad(name, self.array(tensor.grad))
            return [self.array(tensor.grad) for tensor in self._inputs]

        return [self.array(output) for output in outputs], backprop

    def array(self, tensor: Any) -> Any:
        return torch2xp(tensor.detach().float().contiguous(), ops=self._model.ops)


def drop_out(x: torch.Tensor, rate: float) -> torch.Tensor:
    """Dropout with eight draws from each random number. PyTorch's own is slow on a CPU."""
    if not rate:
        return x
    threshold = round(rate * 256)
    draws = torch.empty(-(-x.numel() // 8), dtype=torch.int64, device=x.device)
    kept = draws.random_(-(2**63), None).view(torch.uint8)[: x.numel()].view(x.shape) >= threshold
    return x * kept.to(x.dtype).mul_(256 / max(256 - threshold, 1))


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

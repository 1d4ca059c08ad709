"""Adam, with a rate of its own for a pretrained transformer, and Muon for hidden matrices."""

import gc
import sys
from collections.abc import Iterator
from typing import Any

import numpy
import torch
from thinc.api import Model, Optimizer, PyTorchShim, xp2torch
from torch.optim.adamw import adamw

from ..errors import DivergedError
from ..ml import transformer
from .layers.tape import fast_dtype

Key = tuple[int, str]  # the id of a layer or shim, and the name of one of its weights
_PLAIN, _HIDDEN, _PRETRAINED = range(3)
_DECAY = 0.75  # the share of the steps over which the learning rate falls
_MOMENTUM = 0.95
# Jordan et al.'s quintic, which pushes every singular value towards 1.
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def learning_rates(peak: float, warmup_steps: int, total_steps: int | str) -> Iterator[float]:
    """The rate rises over `warmup_steps`, holds, then falls in a line to zero at `total_steps`."""
    # nlp.resume_training() passes "${training.max_steps}" as it stands. Such a loop has no end.
    end = total_steps + 1 if isinstance(total_steps, int) else sys.maxsize
    for step in range(end):
        yield peak * min((step + 1) / (warmup_steps + 1), 1, (1 - step / end) / _DECAY)


class ParserOptimizer(Optimizer):
    __slots__ = ("transformer_scale", "muon", "_roles")

    def __init__(
        self,
        learn_rate: Any,
        *,
        transformer_scale: float,
        muon: bool,
        decay: float,
        averages: bool,
        clip: float,
    ) -> None:
        super().__init__(learn_rate, L2=decay, beta2=0.98, grad_clip=clip, use_averages=averages)
        self.transformer_scale, self.muon = transformer_scale, muon
        self._roles: dict[Key, int] = {}

    def __call__(
        self, key: Key, weights: Any, gradient: Any, *, lr_scale: float = 1.0
    ) -> tuple[Any, Any]:
        if key not in self._roles:
            self._roles = {key: _PLAIN, **self._roles, **_find_roles()}
        role = self._roles[key]
        rate = self.learn_rate * lr_scale * (self.transformer_scale if role == _PRETRAINED else 1)
        if key not in self.mom1:
            self.mom1[key], self.mom2[key] = weights * 0, weights * 0
        w, g, first, second = map(_view, (weights, gradient, self.mom1[key], self.mom2[key]))
        norm = float(torch.linalg.vector_norm(g))
        if not numpy.isfinite(norm):
            raise DivergedError(f"the gradient of {key[1]!r} is {norm}")
        if 0 < self.grad_clip < norm:
            g.mul_(self.grad_clip / norm)
        decay = self.L2 if w.dim() > 1 else 0.0
        if self.muon and role == _HIDDEN:
            first.lerp_(g, 1 - _MOMENTUM)
            step = _orthogonalize(g.lerp(first, _MOMENTUM))
            # The factor gives the step the size that Adam's would have.
            w.mul_(1 - rate * decay).sub_(step, alpha=rate * 0.2 * max(w.shape[-2:]) ** 0.5)
        else:
            count = torch.tensor(float(self.nr_update[key]), device=w.device)
            adamw(
                [w], [g], [first], [second], [], [count], fused=True, amsgrad=False, maximize=False,
                beta1=self.b1, beta2=self.b2, lr=rate, weight_decay=decay, eps=self.eps,
            )  # fmt: skip
        self.nr_update[key] += 1
        g.zero_()
        if self.averages is not None:
            average = self.averages.setdefault(key, weights * 0)
            _view(average).lerp_(w, min(1.0, 10 / self.nr_update[key]))
        return weights, gradient


def _view(array: Any) -> torch.Tensor:
    """The array's own memory. On Apple's MPS, `xp2torch` would copy it to the GPU."""
    return torch.from_numpy(array) if isinstance(array, numpy.ndarray) else xp2torch(array)


def _find_roles() -> dict[Key, int]:
    """What each weight is, by its owner's word. Tables and output layers do better with Adam.

    Thinc gives an optimizer only the owner's id, so the owners are sought among the live objects.
    """
    roles: dict[Any, Any] = {}
    for owner in gc.get_objects():
        if issubclass(type(owner), Model):
            roles |= {(owner.id, name): _role(owner, name) for name in owner.param_names}
        elif issubclass(type(owner), PyTorchShim) and owner._model is not None:
            role = _PRETRAINED if hasattr(owner._model, "from_pretrained") else _PLAIN
            roles |= {(owner.id, name): role for name, _ in owner._model.named_parameters()}
    return roles


def _role(layer: Model, name: str) -> int:
    if layer.name == transformer.NAME:
        return _PRETRAINED
    return _HIDDEN if name in layer.attrs.get("dense_matrices", ()) else _PLAIN


def _orthogonalize(matrices: torch.Tensor) -> torch.Tensor:
    tall = matrices.shape[-2] > matrices.shape[-1]
    x = matrices.mT if tall else matrices
    x = x / (x.norm(dim=(-2, -1), keepdim=True) + 1e-12)
    a, b, c = _NEWTON_SCHULZ
    x = x.to(fast_dtype(x.device.type)).contiguous()
    for _ in range(5):
        gram = x @ x.mT
        x = a * x + (b * gram + c * gram @ gram) @ x
    return x.mT if tall else x

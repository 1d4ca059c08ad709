"""Adam, with a rate of its own for a pretrained transformer, and Muon for hidden matrices."""

from typing import Any

import torch
from thinc.api import Optimizer, xp2torch
from torch.optim.adamw import adamw

from ..ml.autograd import fast_dtype

# The encoder's and the scorer's dense matrices. Tables and output layers do better with Adam.
_HIDDEN_MATRICES = ("input", "recurrent", "project", "mix", "slots")
_MOMENTUM = 0.95
# Jordan et al.'s quintic, which pushes every singular value towards 1.
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class ParserOptimizer(Optimizer):
    __slots__ = ("transformer_scale", "muon")

    def __init__(
        self, learn_rate: Any, *, transformer_scale: float, muon: bool, decay: float, averages: bool
    ) -> None:
        super().__init__(learn_rate, L2=decay, beta2=0.98, use_averages=averages)
        self.transformer_scale, self.muon = transformer_scale, muon

    def __call__(
        self, key: tuple[int, str], weights: Any, gradient: Any, *, lr_scale: float = 1.0
    ) -> tuple[Any, Any]:
        name = key[1]
        rate = self.learn_rate * lr_scale
        if "." in name:  # only a wrapped PyTorch module has dotted names
            rate *= self.transformer_scale
        if key not in self.mom1:
            self.mom1[key], self.mom2[key] = weights * 0, weights * 0
        w, g, first, second = map(xp2torch, (weights, gradient, self.mom1[key], self.mom2[key]))
        decay = self.L2 if w.dim() > 1 else 0.0
        if self.muon and name.rstrip("0123456789") in _HIDDEN_MATRICES:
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
            xp2torch(average).lerp_(w, min(1.0, 10 / self.nr_update[key]))
        return weights, gradient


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

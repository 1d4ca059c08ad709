"""Adam, with a rate of its own for a pretrained transformer, and Muon for hidden matrices."""

import gc
import operator
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy
import torch
from thinc.api import Model, Optimizer, PyTorchShim, xp2torch
from torch.optim.adamw import adamw

from ..errors import DelimError, DivergedError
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


def refuse_schedules(settings: dict[str, Any]) -> None:
    for key, value in settings.items():
        if callable(value) or (isinstance(value, Iterable) and not isinstance(value, str)):
            raise DelimError(
                f"training.optimizer.{key} must be a number: spacy-delim.optimizer.v1 has a "
                "schedule of its own. Adam.v1 takes any."
            )


class _State(NamedTuple):
    weights: torch.Tensor
    gradient: torch.Tensor
    first: torch.Tensor  # moment
    second: torch.Tensor


class ParserOptimizer(Optimizer):
    __slots__ = ("transformer_scale", "muon", "_roles", "_views")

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
        self._views: dict[Key, tuple[tuple[Any, ...], _State]] = {}

    def __call__(
        self, key: Key, weights: Any, gradient: Any, *, lr_scale: float = 1.0
    ) -> tuple[Any, Any]:
        self._update({key: self._state(key, weights, gradient)}, lr_scale)
        return weights, gradient

    def finish_update(self, model: Model) -> None:
        """As `model.finish_update(self)`, but all at once, so that a GPU is waited for once."""
        states = {}
        for node in model.walk():
            for shim in node.shims:
                shim.finish_update(self)
            for name in filter(node.has_grad, node.param_names):
                key = node.id, name
                states[key] = self._state(key, node.get_param(name), node.get_grad(name))
        if states:
            self._update(states, 1.0)

    def _state(self, key: Key, weights: Any, gradient: Any) -> _State:
        if key not in self._roles:
            self._roles = {key: _PLAIN, **self._roles, **_find_roles()}
        if key not in self.mom1:
            self.mom1[key], self.mom2[key] = weights * 0, weights * 0
        arrays = weights, gradient, self.mom1[key], self.mom2[key]
        if key not in self._views or not all(map(operator.is_, arrays, self._views[key][0])):
            self._views[key] = arrays, _State(*map(_view, arrays))
        return self._views[key][1]

    def _update(self, states: dict[Key, _State], lr_scale: float) -> None:
        gradients = [state.gradient for state in states.values()]
        for key, gradient, norm in zip(states, gradients, _norms(gradients)):
            if not numpy.isfinite(norm):
                raise DivergedError(f"the gradient of {key[1]!r} is {norm}")
            if 0 < self.grad_clip < norm:
                gradient.mul_(self.grad_clip / norm)
        alike: dict[tuple[float, float, int], list[_State]] = defaultdict(list)
        for key, state in states.items():
            role = self._roles[key]
            rate = self.learn_rate * lr_scale
            rate *= self.transformer_scale if role == _PRETRAINED else 1
            decay = self.L2 if state.weights.dim() > 1 else 0.0
            if self.muon and role == _HIDDEN:
                _muon(state, rate, decay)
            else:
                alike[rate, decay, self.nr_update[key]].append(state)
            self.nr_update[key] += 1
        for (rate, decay, count), group in alike.items():
            self._adam(group, rate, decay, count)
        torch._foreach_zero_(gradients)
        if self.averages is not None:
            for key, state in states.items():
                average = self.averages.setdefault(key, self.mom1[key] * 0)
                _view(average).lerp_(state.weights, min(1.0, 10 / self.nr_update[key]))

    def _adam(self, group: Sequence[_State], rate: float, decay: float, count: int) -> None:
        weights, gradients, first, second = map(list, zip(*group))
        counts = list(torch.full([len(group)], float(count), device=weights[0].device))
        adamw(
            weights, gradients, first, second, [], counts, fused=True, amsgrad=False,
            maximize=False, beta1=self.b1, beta2=self.b2, lr=rate, weight_decay=decay, eps=self.eps,
        )  # fmt: skip


def _norms(tensors: list[torch.Tensor]) -> list[float]:
    return torch.stack(torch._foreach_norm(tensors)).tolist()


def _muon(state: _State, rate: float, decay: float) -> None:
    weights, gradient, first, _ = state
    first.lerp_(gradient, 1 - _MOMENTUM)
    step = _orthogonalize(gradient.lerp(first, _MOMENTUM))
    # The factor gives the step the size that Adam's would have.
    weights.mul_(1 - rate * decay).sub_(step, alpha=rate * 0.2 * max(weights.shape[-2:]) ** 0.5)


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

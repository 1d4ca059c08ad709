"""Adam, with a rate of its own for a pretrained transformer, and Muon for hidden matrices."""

import operator
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy
import torch
from thinc.api import Model, Optimizer
from torch.optim.adamw import adamw

from ..errors import DelimError, DivergedError
from ..ml.learning.tape import fast_dtype, view_of

Key = tuple[int, str]  # the id of a layer or shim, and the name of one of its weights
# Thinc tells an optimizer nothing of a weight but its name. Tables and outputs do better with Adam.
_HIDDEN = re.compile(r"mix|narrow|slots|(function|gap|link)_words|(input|recurrent|project)\d+")
_PRETRAINED_HIDDEN = re.compile(r"(attend|merge|expand|contract)\d+")
# Those of our own transformer, and of those from the Hugging Face hub.
_PRETRAINED = re.compile(
    r"words|positions|gain|shift|(attend|merge|expand|contract)\w+"
    r"|(\w*embed\w*|encoder|decoder|transformer|layers?|pooler|h|w[pt]e|ln_f|\w*norm)\..*"
)
_OWN_ENCODER = re.compile(
    r"hashed|pieces|mix|narrow|(input|recurrent|gate_bias|project|gain|shift)\d+"
)
_MOMENTUM = 0.95
# Jordan et al.'s quintic, which pushes every singular value towards 1.
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def learning_rates(
    peak: float, warmup_steps: int, total_steps: int | str, falling: float = 0.75
) -> Iterator[float]:
    """The rate rises over `warmup_steps`, holds, and over a share of the steps falls to zero."""
    # nlp.resume_training() passes "${training.max_steps}" as it stands. Such a loop has no end.
    end = total_steps + 1 if isinstance(total_steps, int) else sys.maxsize
    for step in range(end):
        yield peak * min(
            (step + 1) / (warmup_steps + 1), 1, (1 - step / end) / (falling or 1 / end)
        )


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
    __slots__ = (
        "pull",
        "starts",
        "transformer_scale",
        "encoder_scale",
        "muon",
        "transformer_muon",
        "_views",
    )

    def __init__(
        self,
        learn_rate: Any,
        *,
        decay: float,
        transformer_scale: float = 1.0,
        encoder_scale: float = 1.0,
        muon: bool = True,
        transformer_muon: bool = False,
        averages: bool = False,
        clip: float = 1.0,
        pull: float = 0.0,
    ) -> None:
        super().__init__(learn_rate, L2=decay, beta2=0.98, grad_clip=clip, use_averages=averages)
        self.transformer_scale, self.muon = transformer_scale, muon
        self.transformer_muon, self.encoder_scale = transformer_muon, encoder_scale
        # A decay towards the weights that it began with (Li et al. 2018).
        self.pull, self.starts = pull, dict[Key, Any]()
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
                node.set_param(name, node.get_param(name))  # so the layer knows that it changes
        if states:
            self._update(states, 1.0)

    def _state(self, key: Key, weights: Any, gradient: Any) -> _State:
        if key not in self.mom1:
            self.mom1[key], self.mom2[key] = weights * 0, weights * 0
            self.starts |= {key: weights.copy()} if self.pull else {}
        arrays = weights, gradient, self.mom1[key], self.mom2[key]
        if key not in self._views or not all(map(operator.is_, arrays, self._views[key][0])):
            self._views[key] = arrays, _State(*map(view_of, arrays))
        return self._views[key][1]

    def _update(self, states: dict[Key, _State], lr_scale: float) -> None:
        gradients = [state.gradient for state in states.values()]
        for key, gradient, norm in zip(states, gradients, _norms(gradients)):
            if not numpy.isfinite(norm):
                raise DivergedError(f"the gradient of {key[1]!r} is {norm}")
            if 0 < self.grad_clip < norm:
                gradient.mul_(self.grad_clip / norm)
        alike: dict[tuple[Any, ...], list[_State]] = defaultdict(list)
        for key, state in states.items():
            name, rate = key[1], self.learn_rate * lr_scale
            rate *= self.transformer_scale if _PRETRAINED.fullmatch(name) else 1
            rate *= self.encoder_scale if _OWN_ENCODER.fullmatch(name) else 1
            if self.pull:
                start = view_of(self.starts[key])  # in which a new class has a row of zeros
                state.weights.lerp_(start, min(1.0, self.pull * rate) * start.any(-1, True))
            decay = self.L2 if state.weights.dim() > 1 and name != "pieces" else 0.0
            if (
                self.muon
                and _HIDDEN.fullmatch(name)
                or self.transformer_muon
                and _PRETRAINED_HIDDEN.fullmatch(name)
            ):
                alike[_muon, rate, decay, state.weights.shape].append(state)
            else:
                alike[self._adam, rate, decay, self.nr_update[key]].append(state)
            self.nr_update[key] += 1
        for (rule, *settings), group in alike.items():
            rule(group, *settings)
        torch._foreach_zero_(gradients)
        if self.averages is not None:
            for key, state in states.items():
                average = self.averages.setdefault(key, self.mom1[key] * 0)
                view_of(average).lerp_(state.weights, min(1.0, 10 / self.nr_update[key]))

    def _adam(self, group: Sequence[_State], rate: float, decay: float, count: int) -> None:
        weights, gradients, first, second = map(list, zip(*group))
        counts = list(torch.full([len(group)], float(count), device=weights[0].device))
        adamw(
            weights, gradients, first, second, [], counts, fused=True, amsgrad=False,
            maximize=False, beta1=self.b1, beta2=self.b2, lr=rate, weight_decay=decay, eps=self.eps,
        )  # fmt: skip


def _norms(tensors: list[torch.Tensor]) -> list[float]:
    return torch.stack(torch._foreach_norm(tensors)).tolist()


def _muon(group: Sequence[_State], rate: float, decay: float, shape: Sequence[int]) -> None:
    """Matrices of one shape go together, which saves a GPU many calls."""
    weights, gradients, first, _ = map(list, zip(*group))
    torch._foreach_lerp_(first, gradients, 1 - _MOMENTUM)
    torch._foreach_lerp_(gradients, first, _MOMENTUM)
    steps = _orthogonalize(torch.stack(gradients).flatten(0, -3)).float().contiguous()
    torch._foreach_mul_(weights, 1 - rate * decay)
    # The factor gives the step the size that Adam's would have.
    size = rate * 0.2 * max(shape[-2:]) ** 0.5
    torch._foreach_sub_(weights, list(steps.view(-1, *shape)), alpha=size)


def _orthogonalize(matrices: torch.Tensor) -> torch.Tensor:
    tall = matrices.shape[-2] > matrices.shape[-1]
    x = matrices.mT if tall else matrices
    x = x / (x.norm(dim=(-2, -1), keepdim=True) + 1e-12)
    a, b, c = _NEWTON_SCHULZ
    x = x.to(fast_dtype(x.device.type)).contiguous()
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.mT if tall else x

"""The one place where a layer reaches for PyTorch: to learn, or to run on a GPU."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from thinc.api import Model

from ..extras import require
from .products import expand_table, forget


def learner(module: str) -> Any:
    """A module of `training`, which is loaded only now."""
    require("torch", "train", "training, or a GPU,")
    return import_module(f"..training.{module}", __package__)


def forward_of(predict: Callable[[Model, Any], Any], layer: str) -> Callable:
    """A Thinc forward function that predicts here, and learns in `training/layers/LAYER.py`."""
    return partial(_forward, predict, layer)


def _forward(
    predict: Callable, layer: str, model: Model, X: Any, is_train: bool
) -> tuple[Any, Callable]:
    if is_train:
        forget(model)
    if is_train or model.ops.device_type != "cpu":
        expand_table(model)
        return learner(f"layers.{layer}").forward(model, X, is_train)
    return predict(model, X), lambda d_outputs: []

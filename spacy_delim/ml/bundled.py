"""Trained models that come with the package.

The Thinc model here is a shell. Its one child is built on first use, from the architecture that a
bundle or a saved pipeline describes.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.util import registry
from thinc.api import Model

from ..errors import DelimError

MODELS = Path(__file__).parent.parent / "models"
DESCRIPTION_FILE = "model.json"
WEIGHTS_FILE = "weights.npz"
_SHELL = "bundled_delimiter_parser"


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in MODELS.glob(f"*/{DESCRIPTION_FILE}"))


def find_bundle(name: str) -> Path:
    for folder in (MODELS / name, Path(name)):
        if (folder / DESCRIPTION_FILE).is_file():
            return folder
    raise DelimError(f"no bundled model {name!r}; choose from {', '.join(bundled_names())}")


def build_bundled(name: str) -> Model:
    return Model(_SHELL, _forward, attrs={"bundle": name})


def is_shell(model: Model) -> bool:
    return model.name == _SHELL


def _forward(model: Model, batch: Any, is_train: bool) -> tuple[Any, Callable]:
    return model.layers[0](batch, is_train)


def build_architecture(architecture: dict[str, Any]) -> Model:
    return registry.resolve({"model": architecture})["model"]

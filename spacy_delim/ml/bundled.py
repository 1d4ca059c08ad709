"""Trained models that are asked for by name.

The Thinc model here is a shell. Its one child is built on first use, from the architecture that a
bundle or a saved pipeline describes.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from spacy.util import load_config, registry
from thinc.api import Model

from ..errors import DelimError, InputError

MODELS = Path(__file__).parent.parent / "models"
DESCRIPTION_FILE = "model.json"
WEIGHTS_FILE = "weights.npz"
TRACES_FILE = "traces.npz"  # of a layer that was trained later, on the same encoder
_SHELL = "bundled_delimiter_parser"


class Source(NamedTuple):
    description: Path
    weights: Path
    # What a saved pipeline's config says, and its parser's own description may not.
    defaults: dict[str, Any]


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in MODELS.glob(f"*/{DESCRIPTION_FILE}"))


def find_source(name: str) -> Source:
    for folder in (MODELS / name, Path(name)):
        if (folder / DESCRIPTION_FILE).is_file():
            return Source(folder / DESCRIPTION_FILE, folder / WEIGHTS_FILE, {})
    if (folder / "config.cfg").is_file():
        return _in_pipeline(folder)
    raise DelimError(
        f"no model {name!r}; choose from {', '.join(bundled_names())}, or give the folder of a "
        "bundle or of a trained pipeline"
    )


def _in_pipeline(folder: Path) -> Source:
    config = load_config(folder / "config.cfg", interpolate=True)
    parsers = [n for n, c in config["components"].items() if c.get("factory") == "delimiter_parser"]
    if len(parsers) != 1:
        raise InputError(str(folder), None, f"the pipeline has {len(parsers)} delimiter parsers")
    component = config["components"][parsers[0]]
    if "Listener" in str(component["model"]):
        cause = "its parser listens to another component, so open it whole, with spacy.load"
        raise InputError(str(folder), None, cause)
    defaults = {"architecture": component["model"], "lang": config["nlp"]["lang"]}
    return Source(folder / parsers[0] / "cfg", folder / parsers[0] / "model", defaults)


def build_bundled(name: str) -> Model:
    return Model(_SHELL, _forward, attrs={"bundle": name})


def is_shell(model: Model) -> bool:
    return model.name == _SHELL


def _forward(model: Model, batch: Any, is_train: bool) -> tuple[Any, Callable]:
    return model.layers[0](batch, is_train)


def build_architecture(architecture: Any) -> Model:
    return registry.resolve({"model": architecture})["model"]

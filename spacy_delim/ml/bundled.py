"""Trained models that are asked for by name.

The Thinc model here is a shell. Its one child is built on first use, from the architecture that a
bundle or a saved pipeline describes.
"""

from collections.abc import Callable
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from spacy.util import load_config, registry
from thinc.api import Model

from ..errors import DelimError, InputError

MODELS = Path(__file__).parent.parent / "models"
DESCRIPTION_FILE = "model.json"
WEIGHTS_FILE = "weights.npz"
TRACES_FILE = "traces.npz"  # of a layer that was trained later, on the same encoder
TOKENS_FILE, SENTENCES_FILE = "tokens.npz", "sentences.npz"  # where they start, as in its treebank
ENTRY_POINTS = "spacy_delim_models"  # each names a package whose folder is a bundle
_PUBLISHED = ("id_accurate", "is_fast", "ja_fast")  # in the source's folder `models`
_SHELL = "bundled_delimiter_parser"


class Source(NamedTuple):
    description: Path
    weights: Path
    # What a saved pipeline's config says, and its parser's own description may not.
    defaults: dict[str, Any]


def named_models() -> dict[str, Path]:
    """The folders of those that come with the package, and of those that are installed."""
    own = {path.parent.name: path.parent for path in sorted(MODELS.glob(f"*/{DESCRIPTION_FILE}"))}
    specs = {point.name: find_spec(point.module) for point in entry_points(group=ENTRY_POINTS)}
    installed = {name: Path(s.origin).parent for name, s in sorted(specs.items()) if s and s.origin}
    return own | {name: folder for name, folder in installed.items() if name not in own}


def find_bundle(name: str) -> Path | None:
    # Ours first, since to look through all that is installed takes a while.
    if (MODELS / name / DESCRIPTION_FILE).is_file():
        return MODELS / name
    folder = named_models().get(name, Path(name))
    return folder if (folder / DESCRIPTION_FILE).is_file() else None


def find_source(name: str) -> Source:
    if folder := find_bundle(name):
        return Source(folder / DESCRIPTION_FILE, folder / WEIGHTS_FILE, {})
    if (Path(name) / "config.cfg").is_file():
        return _in_pipeline(Path(name))
    raise no_model(name)


def require_bundle(name: str) -> Path:
    if (weights := find_source(name).weights).name != WEIGHTS_FILE:
        raise DelimError(f"{name} is a pipeline; first make a bundle, with `spacy-delim bundle`")
    return weights.parent


def no_model(name: str) -> DelimError:
    if (known := name.replace("-", "_")) in _PUBLISHED and known not in named_models():
        return DelimError(
            f"the model {known!r} is not installed. In spacy-delim's source folder, run: "
            f"pip install ./models/{known}"
        )
    return DelimError(
        f"no model {name!r}; choose from {', '.join(named_models())}, or give the folder of a "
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

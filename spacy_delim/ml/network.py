"""A parser's learned state: its Thinc model and all that is needed to use or rebuild it."""

import hashlib
import json
import threading
from pathlib import Path
from typing import Any

from thinc.api import Model, to_numpy

from ..errors import DelimError, InputError
from .bundled import DESCRIPTION_FILE, WEIGHTS_FILE, build_architecture, find_bundle, is_shell
from .calibration import UNCALIBRATED, Calibration
from .inventory import Inventory
from .packing import pack, unpack
from .parser_model import resize, resize_functions

FORMAT_VERSION = 2
_LOADING = threading.Lock()


class Network:
    def __init__(self, model: Model, system: str) -> None:
        self.model = model
        self.inventory = Inventory(system)
        self.calibration: Calibration = UNCALIBRATED
        self.beam_width = 1  # the default for this model
        # Only a bundled model has this. Any other is described by the pipeline's own config.
        self.architecture: dict[str, Any] | None = None

    def described(self) -> "Network":
        """Read a bundled model's small description, unless one is there already."""
        if is_shell(self.model) and self.architecture is None:
            path = find_bundle(self.model.attrs["bundle"]) / DESCRIPTION_FILE
            self.restore_description(path.read_bytes(), str(path))
        return self

    def load(self) -> "Network":
        """Read a bundled model's weights, unless weights are there already."""
        if is_shell(self.model) and not self.model.layers:
            with _LOADING:
                if not self.model.layers:
                    core = build_architecture(self.described().architecture or {})
                    unpack(core, find_bundle(self.model.attrs["bundle"]) / WEIGHTS_FILE)
                    self.model.layers.append(core)
        return self

    @property
    def core(self) -> Model:
        return self.load().model.layers[0] if is_shell(self.model) else self.model

    @property
    def has_weights(self) -> bool:
        return bool(self.core.has_param("slots"))

    def fit_to_inventory(self) -> None:
        inventory = self.inventory
        resize(self.core, len(inventory.tags), len(inventory.labels), len(inventory.moves))
        if inventory.functions:
            resize_functions(self.core, len(inventory.labels), len(inventory.functions))

    def description(self) -> bytes:
        self.described()
        described = {
            "format": FORMAT_VERSION,
            "architecture": self.architecture,
            "beam_width": self.beam_width,
            "calibration": self.calibration,
            **self.inventory.to_json(),
        }
        lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in described.items())
        return ("{\n" + ",\n".join(lines) + "\n}\n").encode()

    def restore_description(self, data: bytes, source: str) -> None:
        try:
            described = json.loads(data)
            if described["format"] > FORMAT_VERSION:
                raise DelimError(
                    f"{source}: the model is in format {described['format']}, and this release "
                    f"reads format {FORMAT_VERSION}. Upgrade spacy-delim."
                )
            self.inventory = Inventory.from_json(described)
            self.architecture = described["architecture"]
            self.beam_width = described["beam_width"]
            self.calibration = described["calibration"]
        except (json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
            raise InputError(source, None, f"the model is damaged or cut short: {error}") from None

    def weights(self) -> bytes:
        return self.core.to_bytes()

    def digest(self) -> bytes:
        """The same for the same model, in any process. A transformer's bytes would not be."""
        digest = hashlib.sha256(self.description())
        for node in self.core.walk():
            arrays = [node.get_param(name) for name in node.param_names if node.has_param(name)]
            arrays += [p.detach().cpu().numpy() for s in node.shims for p in s._model.parameters()]
            for array in arrays:
                digest.update(to_numpy(array).tobytes())
        return digest.digest()

    def restore_weights(self, data: bytes, source: str) -> None:
        """Call after `restore_description`. The installed bundle plays no part."""
        core = self.model
        if is_shell(self.model):
            if self.architecture is None:
                raise DelimError(
                    f"{source}: these weights are not a bundled model's. Load the pipeline that "
                    "holds them with spacy.load, or configure the same architecture."
                )
            core = build_architecture(self.architecture)
        try:
            core.from_bytes(data)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"the weights are cut short, damaged or made for another architecture: {error}"
            raise InputError(source, None, cause) from None
        if is_shell(self.model):
            self.model.layers[:] = [core]

    def write_bundle(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        (folder / DESCRIPTION_FILE).write_bytes(self.description())
        pack(self.core, folder / WEIGHTS_FILE)

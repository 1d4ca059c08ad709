"""A parser's learned state: its Thinc model and all that is needed to use or rebuild it."""

import hashlib
import json
import threading
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from thinc.api import Model, to_numpy, use_ops

from ..english import FORMAT_1_LANGUAGE, defaults_for
from ..errors import DelimError, InputError
from ..trees.glossary import foreign_labels
from .boundaries import bundled_weights, read_weights
from .bundled import (
    DESCRIPTION_FILE,
    SENTENCES_FILE,
    TOKENS_FILE,
    TRACES_FILE,
    WEIGHTS_FILE,
    build_architecture,
    build_bundled,
    find_source,
    is_shell,
)
from .calibration import UNCALIBRATED, Calibration
from .companions import read_companions, write_companions
from .decoding import Decoder
from .inventory import Inventory
from .migration import upgrade
from .packing import pack, read_archive, unpack
from .rounding import SCALES
from .traces import Traces

FORMAT_VERSION = 3
LEARNT = "learnt"  # for a tokenizer or a sentence model that is among a model's own files
_CHECKED = b"spacy-delim crc32 "  # opens saved weights, from format 2 on
_LOADING = threading.Lock()


class Conventions(NamedTuple):
    """What a model's treebank takes for granted."""

    lang: str
    tokenizer: str | None = None  # "english", LEARNT, or spaCy's own for the language
    sentences: str | None = None  # a model of where they start, or else after each stop
    head_rules: dict[str, Any] | None = None  # or Collins's
    punctuation: list[str] | None = None  # the tags, or Penn's

    @classmethod
    def of(cls, lang: str) -> "Conventions":
        return cls(lang, **defaults_for(lang))  # type: ignore[arg-type]


def _with_traces(message: dict[str, Any], weights: Path) -> dict[str, Any]:
    if (path := weights.with_name(TRACES_FILE)).exists():
        arrays, attrs = read_archive(path, json.loads)[0], message["attrs"][0]
        message["params"][0] |= {name: array.astype("float32") for name, array in arrays.items()}
        matrices: Any = srsly.msgpack_loads(attrs["dense_matrices"])
        attrs["dense_matrices"] = srsly.msgpack_dumps(sorted({*matrices, *Traces.MATRICES}))
        scales: Any = srsly.msgpack_loads(attrs[SCALES])
        attrs[SCALES] = srsly.msgpack_dumps({k: scales[k] for k in scales.keys() - arrays.keys()})
    return message


class Network:
    def __init__(self, model: Model, system: str) -> None:
        self.model = model
        self.inventory = Inventory(system)
        self.calibration: Calibration = UNCALIBRATED
        self.conventions = Conventions.of(FORMAT_1_LANGUAGE)
        self.files: dict[str, bytes] = {}  # see `companions`
        self.beam_width = 1  # the default for this model
        # Only a bundled model has this. Any other is described by the pipeline's own config.
        self.architecture: dict[str, Any] | None = None

    @classmethod
    def named(cls, name: str | Path) -> "Network":
        """A bundled model, a bundle or a saved pipeline's parser, not yet read."""
        return cls(build_bundled(str(name)), "delimiter")  # its description names its own system

    def described(self) -> "Network":
        """Read a bundled model's small description, unless one is there already."""
        if is_shell(self.model) and self.architecture is None:
            path, _, defaults = find_source(self.model.attrs["bundle"])
            self.files = read_companions(path.parent)
            self.restore_description(path.read_bytes(), str(path), defaults)
        return self

    def load(self) -> "Network":
        """Read a bundled model's weights, unless weights are there already."""
        if is_shell(self.model) and not self.model.layers:
            with _LOADING:
                if not self.model.layers:
                    path = find_source(self.described().model.attrs["bundle"]).weights
                    if path.name == WEIGHTS_FILE:
                        self._restore(_with_traces(unpack(path), path), str(path))
                    else:
                        self.restore_weights(path.read_bytes(), str(path))
        return self

    @property
    def core(self) -> Any:
        return self.load().model.layers[0] if is_shell(self.model) else self.model

    def decoder(self, width: int, k: int = 1) -> Decoder:
        return Decoder(self.core, self.inventory, self.calibration, width, k)

    def sentence_weights(self) -> dict[str, Any] | None:
        if (name := self.described().conventions.sentences) != LEARNT:
            return bundled_weights(name) if name else None
        return read_weights(self.files.get(SENTENCES_FILE, b""), f"the model's {SENTENCES_FILE}")

    @property
    def has_weights(self) -> bool:
        return bool(self.core.has_param("slots"))

    def description(self, **more: Any) -> bytes:
        self.described()
        described = {
            "format": FORMAT_VERSION,
            "architecture": self.architecture,
            "beam_width": self.beam_width,
            "calibration": self.calibration,
            **self.conventions._asdict(),
            "scheme": "other" if foreign_labels(self.inventory.all_labels) else "penn",
            **self.inventory.to_json(),
            **more,
        }
        lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in described.items())
        return ("{\n" + ",\n".join(lines) + "\n}\n").encode()

    def restore_description(
        self, data: bytes, source: str, defaults: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        try:
            described = json.loads(data)
            if described["format"] > FORMAT_VERSION:
                raise DelimError(
                    f"{source}: the model is in format {described['format']}, and this release "
                    f"reads format {FORMAT_VERSION}. Upgrade spacy-delim."
                )
            described |= {k: v for k, v in (defaults or {}).items() if described.get(k) is None}
            self.inventory = Inventory.from_json(described)
            self.architecture = described["architecture"]
            self.beam_width = described["beam_width"]
            self.calibration = described["calibration"]
            given = {key: described[key] for key in Conventions._fields if key in described}
            lang = given.get("lang", self.conventions.lang)
            self.conventions = Conventions.of(lang)._replace(**given)
        except (json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
            raise InputError(source, None, f"the model is damaged or cut short: {error}") from None
        return described

    def weights(self) -> bytes:
        data = self.core.to_bytes()
        return _CHECKED + zlib.crc32(data).to_bytes(4, "big") + data

    def digest(self) -> bytes:
        """The same for the same model, in any process. A transformer's bytes would not be."""
        digest = hashlib.sha256(self.description())
        digest.update(b"".join(self.files.get(n, b"") for n in (TOKENS_FILE, SENTENCES_FILE)))
        for node in self.core.walk():
            arrays = [
                node.get_param(name) for name in sorted(node.param_names) if node.has_param(name)
            ]
            arrays += [p.detach().cpu().numpy() for s in node.shims for p in s._model.parameters()]
            for array in arrays:
                digest.update(to_numpy(array).tobytes())
        return digest.digest()

    def restore_weights(self, data: bytes, source: str) -> None:
        """Call after `restore_description`. The installed bundle plays no part."""
        try:
            if data.startswith(_CHECKED):
                checksum, data = data[len(_CHECKED) :][:4], data[len(_CHECKED) + 4 :]
                if zlib.crc32(data).to_bytes(4, "big") != checksum:
                    raise ValueError("their checksum is wrong")
            message: Any = srsly.msgpack_loads(data)
        except (ValueError, TypeError) as error:
            raise InputError(
                source, None, f"the weights are cut short or damaged: {error}"
            ) from None
        self._restore(message, source)

    def _restore(self, message: dict[str, Any], source: str) -> None:
        if is_shell(self.model) and self.architecture is None:
            raise DelimError(
                f"{source}: these weights are not a bundled model's. Load the pipeline that "
                "holds them with spacy.load, or configure the same architecture."
            )
        try:
            # `spacy.prefer_gpu()` may have been called since the component was made.
            with use_ops(self.model.ops.name):
                core = build_architecture(self.architecture) if is_shell(self.model) else self.model
                core.from_dict(upgrade(message))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"the weights are damaged or made for another architecture: {error}"
            raise InputError(source, None, cause) from None
        if is_shell(self.model):
            self.model.layers[:] = [core]

    def write_bundle(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        (folder / DESCRIPTION_FILE).write_bytes(self.description())
        pack(self.core, folder / WEIGHTS_FILE)
        write_companions(folder, self.files)

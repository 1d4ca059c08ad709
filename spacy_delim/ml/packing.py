"""The compact form of a bundled model's weights: int8 matrices in a NumPy archive, no pickle."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy
import srsly
from thinc.api import Model, to_numpy

from ..errors import InputError
from .products import INT8, LEVELS, TABLE, TABLE_SCALES, round_rows

_SMALL = 4096  # arrays under this size are not worth rounding
_OUTLINE = "outline"


def pack(model: Model, path: Path) -> None:
    """Write `model.to_dict()` with every weight moved into an array of its own."""
    message = model.to_dict()
    arrays: dict[str, numpy.ndarray] = {}

    def store(weights: dict[str, Any], attrs: dict[str, Any]) -> dict[str, str]:
        keys = {}
        for_int8 = attrs["dense_matrices"] if attrs.get(INT8) else ()
        for name, value in weights.items():
            if value is None:  # of a part that the model lacks, such as function tags
                continue
            key = keys[name] = str(len(arrays))
            value = arrays[key] = to_numpy(value)
            is_matrix = value.ndim > 1 and value.size >= _SMALL and value.dtype == "float32"
            if is_matrix and name not in attrs.get("unrounded", ()):
                levels = LEVELS if name in for_int8 else 127
                arrays[key], arrays[f"{key}.scale"] = round_rows(value, levels)
        return keys

    message["params"] = [
        store(params, node.attrs) for node, params in zip(model.walk(), message["params"])
    ]
    for shims in message["shims"]:
        for i, shim_bytes in enumerate(shims):
            from safetensors.numpy import load

            shim: Any = srsly.msgpack_loads(shim_bytes)
            shim["config"].pop("_name_or_path", None)  # a temporary folder of this machine
            shims[i] = {**shim, "state": store(load(shim["state"]), {})}
    arrays[_OUTLINE] = numpy.frombuffer(srsly.msgpack_dumps(message), "uint8")
    with path.open("wb") as stream:
        numpy.savez_compressed(stream, **arrays)  # type: ignore[arg-type]


def unpack(path: Path) -> dict[str, Any]:
    """What `model.to_dict()` gave."""
    try:
        with path.open("rb") as stream, numpy.load(stream, allow_pickle=False) as archive:
            arrays = dict(archive)
        message: Any = srsly.msgpack_loads(arrays[_OUTLINE].tobytes())
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            str(path), None, f"the weights are damaged or cut short: {error}"
        ) from None

    def restore(keys: dict[str, str]) -> dict[str, numpy.ndarray]:
        return {
            name: arrays[key] * arrays[f"{key}.scale"] if f"{key}.scale" in arrays else arrays[key]
            for name, key in keys.items()
        }

    for keys, attrs in zip(message["params"], message["attrs"]):
        if INT8 in attrs and (key := f"{keys.get(TABLE)}.scale") in arrays:
            attrs[TABLE_SCALES] = srsly.msgpack_dumps(arrays.pop(key))
    message["params"] = [restore(keys) for keys in message["params"]]
    for shims in message["shims"]:
        for i, shim in enumerate(shims):
            from safetensors.numpy import save

            shims[i] = srsly.msgpack_dumps({**shim, "state": save(restore(shim["state"]))})
    return message

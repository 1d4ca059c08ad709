"""The compact form of a bundled model's weights: int8 matrices in a NumPy archive, no pickle."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy
import srsly
from numpy import ndarray
from thinc.api import Model, to_numpy

from ..errors import InputError
from ..files import atomic_write
from .rounding import INT8, LEVELS, SCALES, TABLES, round_rows

_SMALL = 4096  # arrays under this size are not worth rounding


def write_archive(
    path: Path, arrays: dict[str, ndarray], about: bytes, key: str = "description"
) -> None:
    with atomic_write(path, binary=True) as stream:
        numpy.savez_compressed(stream, **arrays, **{key: numpy.frombuffer(about, "uint8")})  # type: ignore[arg-type]


@contextmanager
def _reading(source: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(source, None, f"it is damaged or cut short: {error}") from None


def read_arrays(stream: BinaryIO, source: str) -> dict[str, ndarray]:
    with _reading(source), numpy.load(stream, allow_pickle=False) as archive:
        return dict(archive)


def read_archive(
    path: Path, decode: Callable[[bytes], Any], key: str = "description"
) -> tuple[dict[str, ndarray], Any]:
    with _reading(str(path)), path.open("rb") as stream:
        arrays = read_arrays(stream, str(path))
        return arrays, decode(arrays.pop(key).tobytes())


def pack(model: Model, path: Path) -> None:
    """Write `model.to_dict()` with every weight moved into an array of its own."""
    message = model.to_dict()
    arrays: dict[str, ndarray] = {}

    def store(weights: dict[str, Any], attrs: dict[str, Any]) -> dict[str, str]:
        keys = {}
        for_int8 = attrs["dense_matrices"] if attrs.get(INT8) else ()
        for name, value in weights.items():
            if value is None or name == "imitation":  # a part that it lacks, or only learns with
                continue
            key = keys[name] = str(len(arrays))
            value = arrays[key] = to_numpy(value)
            is_matrix = value.ndim > 1 and value.size >= _SMALL
            if (scales := attrs.get(SCALES, {}).get(name)) is not None:
                arrays[key], arrays[f"{key}.scale"] = value.astype("int8"), scales
            elif is_matrix and value.dtype == "float32" and name not in attrs.get("unrounded", ()):
                levels = LEVELS if name in for_int8 else 127
                arrays[key], arrays[f"{key}.scale"] = round_rows(value, levels)
        return keys

    for i, node in enumerate(model.walk()):
        message["params"][i] = store(message["params"][i], node.attrs)
        message["attrs"][i].pop(SCALES, None)
    for shims in message["shims"]:
        for i, shim_bytes in enumerate(shims):
            from safetensors.numpy import load

            shim: Any = srsly.msgpack_loads(shim_bytes)
            shim["config"].pop("_name_or_path", None)  # a temporary folder of this machine
            shims[i] = {**shim, "state": store(load(shim["state"]), {})}
    write_archive(path, arrays, srsly.msgpack_dumps(message), "outline")


def unpack(path: Path) -> dict[str, Any]:
    """What `model.to_dict()` gave. Tables and int8 matrices stay rounded."""
    arrays, message = read_archive(path, srsly.msgpack_loads, "outline")

    def restore(keys: dict[str, str]) -> dict[str, ndarray]:
        return {
            name: arrays[key] * arrays[f"{key}.scale"] if f"{key}.scale" in arrays else arrays[key]
            for name, key in keys.items()
        }

    for keys, attrs in zip(message["params"], message["attrs"]):
        if "dense_matrices" in attrs:  # one of our layers
            is_int8 = INT8 in attrs and srsly.msgpack_loads(attrs[INT8])
            kept = [*TABLES, *(srsly.msgpack_loads(attrs["dense_matrices"]) if is_int8 else ())]  # type: ignore[misc]
            scales = {name: arrays.pop(f"{keys.get(name)}.scale", None) for name in kept}
            attrs[SCALES] = srsly.msgpack_dumps({k: v for k, v in scales.items() if v is not None})
    message["params"] = [restore(keys) for keys in message["params"]]
    for shims in message["shims"]:
        for i, shim in enumerate(shims):
            from safetensors.numpy import save

            shims[i] = srsly.msgpack_dumps({**shim, "state": save(restore(shim["state"]))})
    return message

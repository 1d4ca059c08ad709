"""Bringing the weights of an earlier format to the present layers."""

import json
from typing import Any

import numpy
import srsly

from . import transformer
from .encoder import piece_scales
from .rounding import SCALES


def upgrade(message: dict[str, Any]) -> dict[str, Any]:
    for attrs, params in zip(message["attrs"], message["params"]):
        if "piece_table" in attrs:
            _move_tables(attrs, params)
    return _unwrap_transformers(message)


def _move_tables(attrs: dict[str, bytes], params: dict[str, Any]) -> None:
    """Up to format 2, an encoder kept its pieces, and the scales of its hashes, in attributes."""
    scales: Any = srsly.msgpack_loads(attrs[SCALES]) if SCALES in attrs else {}
    table, hashed = (
        srsly.msgpack_loads(attrs.pop(name)) if name in attrs else None
        for name in ("piece_table", "hashed_scales")
    )
    if hashed is not None:
        scales["hashed"] = hashed
    if table is not None and numpy.size(table):
        params["pieces"], scales["pieces"] = table, piece_scales(table)
    attrs[SCALES] = srsly.msgpack_dumps(scales)


def _unwrap_transformers(message: dict[str, Any]) -> dict[str, Any]:
    """In format 1, a packed transformer kept its weights in a child from spacy-transformers."""
    nodes = message["nodes"]
    owners = [i for i, node in enumerate(nodes) if node["name"] == transformer.NAME]
    owners = [i for i in owners if not message["params"][i]]
    # The child had the weights in a shim of a child of its own.
    children = [i for i, node in enumerate(nodes) if node["name"] == "transformer"][: len(owners)]
    holders = [i for i, node in enumerate(nodes) if node["name"] == "hf-pytorch"][: len(owners)]
    for owner, holder in zip(owners, holders):
        attrs, message["params"][owner] = _read_shim(message["shims"][holder][0])
        message["attrs"][owner] |= {k: srsly.msgpack_dumps(v) for k, v in attrs.items()}
    kept = [i for i in range(len(nodes)) if i not in children + holders]
    for node in nodes:
        node["refs"] = {name: i if i is None else kept.index(i) for name, i in node["refs"].items()}
    return {part: [rows[i] for i in kept] for part, rows in message.items()}


def _read_shim(data: bytes) -> tuple[dict[str, Any], dict[str, Any]]:
    from safetensors.numpy import load
    from tokenizers import Tokenizer

    shim: Any = srsly.msgpack_loads(data)
    tokenizer = shim["tokenizer"]["tokenizer.json"].decode()
    settings = json.loads(shim["tokenizer"]["tokenizer_config.json"])
    names = (settings[f"{role}_token"] for role in ("cls", "sep", "unk"))
    specials = list(map(Tokenizer.from_str(tokenizer).token_to_id, names))
    return transformer.from_hugging_face(shim["config"], load(shim["state"]), tokenizer, specials)

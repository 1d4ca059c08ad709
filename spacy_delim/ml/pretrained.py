"""Pretrained weights, from a folder or the Hugging Face hub."""

import json
import warnings
from pathlib import Path
from typing import Any

import numpy

from ..errors import DelimError
from ..extras import require
from .word_features import NO_PIECE, PIECE_SCALE


def load_transformer(name: str, layers: int | None) -> tuple[Any, ...]:
    """The arguments of `ml.transformer.from_hugging_face`."""
    require("transformers", "transformers", "a pretrained transformer")
    from transformers import AutoTokenizer

    if layers is not None and layers < 0:
        raise DelimError(f"layers is how many of {name} to keep, or null for all, not {layers}")
    tokenizer: Any = AutoTokenizer.from_pretrained(name)
    model = load_model(name, {"num_hidden_layers": layers} if layers else {})
    state = {key: value.float().numpy().copy() for key, value in model.state_dict().items()}
    specials = [tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.unk_token_id]
    return model.config.to_dict(), state, tokenizer.backend_tokenizer.to_str(), specials


def load_model(name: str, settings: dict[str, Any]) -> Any:
    from transformers import AutoModel, logging

    # The library lists every layer and head that is left out on purpose, which buries a real lack.
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        model, report = AutoModel.from_pretrained(name, output_loading_info=True, **settings)
    finally:
        logging.set_verbosity(verbosity)
    if lacking := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        warnings.warn(
            f"{name} lacks {len(lacking)} of the encoder's weights, such as {lacking[0]}, so they "
            "start untrained. Is `layers` more than the model has?",
            stacklevel=1,
        )
    return model


def load_pieces(name: str, width: int) -> tuple[str, numpy.ndarray]:
    """The vocabulary and a (pieces, width) table.

    The vocabulary of an uncased BERT has a piece a line. Any other is its tokenizer's JSON.
    """
    from huggingface_hub import snapshot_download
    from safetensors import safe_open

    files = ["vocab.txt", "model.safetensors", "tokenizer.json"]
    folder = Path(name if Path(name).is_dir() else snapshot_download(name, allow_patterns=files))
    with safe_open(folder / files[1], "numpy") as weights:
        [key] = [key for key in weights.keys() if key.endswith("word_embeddings.weight")]  # noqa: SIM118
        vectors = weights.get_tensor(key).astype("float32")
    if (folder / files[0]).exists():
        pieces = (folder / files[0]).read_text("utf-8").removesuffix("\n").split("\n")
        kept = [i for i, p in enumerate(pieces) if i == NO_PIECE or not p.startswith("[unused")]
        vocabulary, vectors = "\n".join(pieces[i] for i in kept), vectors[kept]
    else:
        vocabulary = json.dumps(json.loads((folder / files[2]).read_bytes()), ensure_ascii=False)
    vectors /= numpy.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12
    vectors -= vectors.mean(axis=0)
    _, directions = numpy.linalg.eigh(vectors.T @ vectors)
    reduced = vectors @ directions[:, : -width - 1 : -1]
    # Half-whitening keeps the leading directions strongest without letting them swamp the rest.
    reduced /= numpy.sqrt(reduced.std(axis=0))
    table = numpy.clip(numpy.rint(reduced / reduced.std() / PIECE_SCALE), -127, 127).astype("int8")
    table[NO_PIECE] = 0
    return vocabulary, table

"""A frozen table of word-piece vectors, reduced from a pretrained uncased BERT-style model."""

from pathlib import Path

import numpy

from ..errors import DelimError
from .word_features import NO_PIECE

# The table holds int8. This scale keeps about four standard deviations of the widest dimension.
_LEVELS_PER_DEVIATION = 16.0
PIECE_SCALE = 1 / _LEVELS_PER_DEVIATION


def load_pieces(name: str, width: int) -> tuple[str, numpy.ndarray]:
    """The vocabulary (a piece a line) and the (pieces, width) table of a folder or hub model."""
    try:
        from huggingface_hub import snapshot_download
        from safetensors import safe_open
    except ImportError:
        raise DelimError(
            'pretrained word pieces need an extra: in the source folder, run pip install ".[train]"'
        ) from None
    files = ["vocab.txt", "model.safetensors"]
    folder = Path(name if Path(name).is_dir() else snapshot_download(name, allow_patterns=files))
    pieces = (folder / files[0]).read_text("utf-8").removesuffix("\n").split("\n")
    with safe_open(folder / files[1], "numpy") as weights:
        [key] = [key for key in weights.keys() if key.endswith("word_embeddings.weight")]  # noqa: SIM118
        vectors = weights.get_tensor(key).astype("float32")
    kept = [i for i, piece in enumerate(pieces) if i == NO_PIECE or not piece.startswith("[unused")]
    vectors = vectors[kept] / numpy.linalg.norm(vectors[kept], axis=1, keepdims=True)
    vectors -= vectors.mean(axis=0)
    _, directions = numpy.linalg.eigh(vectors.T @ vectors)
    reduced = vectors @ directions[:, : -width - 1 : -1]
    # Half-whitening keeps the leading directions strongest without letting them swamp the rest.
    reduced /= numpy.sqrt(reduced.std(axis=0))
    table = numpy.clip(numpy.rint(reduced / reduced.std() / PIECE_SCALE), -127, 127).astype("int8")
    table[NO_PIECE] = 0
    return "\n".join(pieces[i] for i in kept), table

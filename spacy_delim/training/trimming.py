"""Cutting a multilingual encoder's vocabulary down to one language."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy
import torch
from numpy import ndarray
from tokenizers import Tokenizer

from ..errors import DelimError
from ..files import atomic_path
from ..ml.pretrained import load_model
from ..ml.word_features import WORD_START, normalize
from ..trees.text import UNSPACED


def trim(name: str, words: Sequence[str], size: int, output: Path) -> int:
    """Write the encoder with about `size` pieces, as a folder that `transformers` reads.

    It keeps the pieces of the words, and then those that are most like them. Return how many.
    """
    from transformers import AutoTokenizer, PreTrainedTokenizerFast

    if output.exists() and not (output / "tokenizer.json").exists() and any(output.iterdir()):
        raise DelimError(f"{output} holds other files; give a new folder")
    name, _, commit = (name, "", "") if Path(name).is_dir() else name.partition("@")
    pinned = {"revision": commit or "main"}
    given: Any = AutoTokenizer.from_pretrained(name, **pinned)
    rules = json.loads(given.backend_tokenizer.to_str())
    if rules["model"]["type"] != "Unigram":
        raise DelimError(f"{name} has no SentencePiece vocabulary, as XLM-R and its students have")
    is_spaced = 2 * sum(bool(UNSPACED.match(word)) for word in words) < len(words)
    prepend = {"prepend_scheme": "always" if is_spaced else "never"}
    rules["pre_tokenizer"] = {"type": "Metaspace", "replacement": WORD_START, **prepend}
    rules["post_processor"] = rules["padding"] = rules["truncation"] = None
    split = Tokenizer.from_str(json.dumps(rules)).encode_batch(sorted(set(map(normalize, words))))
    model, vocabulary = load_model(name, pinned), rules["model"]["vocab"]
    vectors = model.get_input_embeddings().weight.detach()
    specials = {role: getattr(given, role) for role in ("cls_token", "pad_token", "sep_token")}
    specials["unk_token"] = given.unk_token
    first = given.convert_tokens_to_ids(list(specials.values()))
    used = [*first, *(i for word in split for i in word.ids)]
    kept = _choose(vocabulary, vectors.numpy()[: len(vocabulary)], used, size, is_spaced)
    # These come first in XLM-R, so their numbers stay as they are.
    rules["added_tokens"] = [token for token in rules["added_tokens"] if token["id"] in first]
    rules["model"]["vocab"] = [vocabulary[i] for i in kept]
    model.set_input_embeddings(torch.nn.Embedding.from_pretrained(vectors[kept]))
    model.config.vocab_size = len(kept)
    tokenizer = Tokenizer.from_str(json.dumps(rules))
    with atomic_path(output) as draft:
        model.save_pretrained(draft)
        PreTrainedTokenizerFast(tokenizer_object=tokenizer, **specials).save_pretrained(draft)
    return len(kept)


def _choose(
    vocabulary: list[tuple[str, float]],
    vectors: ndarray,
    used: list[int],
    size: int,
    is_spaced: bool,
) -> list[int]:
    """A piece's vector shows its language, so a regression tells which a longer text would use."""
    is_used = numpy.zeros(len(vocabulary), bool)
    is_used[used] = True
    # A letter must be there by itself, or a new word would have a piece that is unknown.
    letters = {c for i in set(used) for c in vocabulary[i][0]} | set(map(chr, range(33, 127)))
    is_needed = is_used | [piece in letters for piece, _ in vocabulary]
    x = numpy.column_stack([vectors, [(score, 1) for _, score in vocabulary]]).astype("float32")
    likeness = x @ numpy.linalg.lstsq(x.T @ x, x.T @ is_used, rcond=1e-9)[0]
    if not is_spaced:
        likeness[[piece.startswith(WORD_START) for piece, _ in vocabulary]] = -numpy.inf
    likeness[is_needed] = numpy.inf
    return sorted(numpy.argsort(-likeness)[: max(size, is_needed.sum())].tolist())

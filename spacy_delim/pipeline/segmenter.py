"""A tokenizer that has learnt a treebank's words."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..errors import DelimError
from ..files import atomic_write
from ..ml.boundaries import read_weights
from ..ml.bundled import TOKENS_FILE
from ..ml.characters import split_runs
from ..ml.network import Network

_RUN = re.compile(r"(\S+)( ?)|\s+")
_REMEMBERED, _LONGEST_REMEMBERED = 100_000, 30


class Segmenter:
    """Whitespace is kept as spaCy's tokenizer keeps it."""

    def __init__(self, vocab: Vocab, model: str, data: bytes | None = None) -> None:
        self.vocab, self.model, self._data = vocab, model, data
        self._words: dict[str, list[str]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Segmenter, (self.vocab, self.model, self.to_bytes())

    @cached_property
    def _weights(self) -> dict[str, Any]:
        return read_weights(self.to_bytes(), f"the tokenizer of {self.model}")

    def __call__(self, text: str) -> Doc:
        found, known = list(_RUN.finditer(text)), self._words
        if len(known) > _REMEMBERED:
            known = self._words = {}
        runs = list({m[1]: None for m in found if m[1] and m[1] not in known})
        new = dict(zip(runs, split_runs(self._weights, runs))) if runs else {}
        known.update((run, own) for run, own in new.items() if len(run) <= _LONGEST_REMEMBERED)
        words: list[str] = []
        spaces: list[bool] = []
        for match in found:
            run, space = match.groups()
            own = known.get(run) or new.get(run) or [match[0]]
            words += own
            spaces += [False] * (len(own) - 1)
            spaces.append(bool(space))
        return Doc(self.vocab, words, spaces)

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        # Read late: a saved pipeline brings its own, and the model that it began with may be gone.
        self._data = self._data or Network.named(self.model).described().files.get(TOKENS_FILE)
        if self._data is None:
            raise DelimError(f"{self.model} has no tokenizer of its own; see `bundle --segment`")
        return self._data

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Segmenter":
        return self._restore(data, "<bytes>")

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        with atomic_write(path, binary=True) as stream:
            stream.write(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Segmenter":
        return self._restore(Path(path).read_bytes(), str(path))

    def _restore(self, data: bytes, source: str) -> "Segmenter":
        self._weights, self._data, self._words = read_weights(data, source), data, {}
        return self

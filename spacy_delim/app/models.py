"""The models that the page offers, which take turns on one thread at a time."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from spacy.tokens import Doc

from ..collection.parsing import TextParser
from ..errors import DelimError
from ..ml.bundled import named_models
from ..pipeline.loading import parser_of
from ..trees.tree import Tree

_BATCH_CHARACTERS = 5000  # small, so that progress shows and cancelling is quick
_REQUIRED = "required"


class Models:
    def __init__(self, first: str, beam_width: int | None) -> None:
        self.first, self._beam_width = first, beam_width
        self.sources: dict[str, str] = {}  # what `load` takes, by the name that the page shows
        self.parsers: dict[str, TextParser] = {}
        self.tuned: dict[str, Path] = {}
        for name in dict.fromkeys([first, *named_models()]):
            self._add(name, name)
        self._lock, self._gate = threading.Lock(), threading.Lock()
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._numbers = count(1)

    def add_tuned(self, folder: Path) -> None:
        self.tuned[folder.name] = folder
        self._add(folder.name, str(folder))

    def _add(self, name: str, source: str) -> None:
        parser = TextParser(source, self._beam_width)
        parser.batch_characters = _BATCH_CHARACTERS
        self.sources[name], self.parsers[name] = source, parser

    def new_folder(self) -> Path:
        """For a tuned model. It does not exist yet, and it goes when the server stops."""
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="spacy-delim-")
        return Path(self._folder.name, f"tuned-{next(self._numbers)}")

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Neither a spaCy pipeline nor Matplotlib serves two threads at once."""
        with self._gate:  # whoever waits here goes next, so a long file holds up no request
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    def readings(
        self, name: str, words: list[str], k: int, required: Sequence[tuple[int, int]] = ()
    ) -> list[tuple[Tree, float]]:
        """The best trees, in which the `required` spans are phrases if the model can see to it."""
        with self.turn():
            nlp = self.parsers[name].nlp
            doc, parser = Doc(nlp.vocab, words), parser_of(nlp)
            doc.spans[_REQUIRED] = [doc[start:end] for start, end in required]
            usual = parser.cfg["constraints"]
            parser.cfg["constraints"] = _REQUIRED if required else None
            try:
                return parser.k_best(doc, k)
            except DelimError:  # its system takes no constraints
                parser.cfg["constraints"] = None
                return parser.k_best(doc, k)
            finally:
                parser.cfg["constraints"] = usual

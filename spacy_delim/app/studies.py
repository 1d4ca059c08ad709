"""All that a user has handed in and decided. Every result is derived from one revision of it."""

import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from ..errors import DelimError
from ..inputs.essays import Essay, Sentence
from ..trees.tree import Tree
from . import uploads
from .corrections import Draft, History
from .models import Models
from .tuning import Tuning
from .uploads import READ, READING, STOPPED, WAITING, Held, Note, Reading, Scope, Upload

MAX_HELD = 500_000_000  # bytes of files, which are kept so that they can be read again
_MAX_TYPED = 5000  # sentences


class StaleError(DelimError):
    """A request about a revision that has passed."""

    def __init__(self) -> None:
        super().__init__("This has changed meanwhile. Look at it again, and then try once more.")


class Studied(NamedTuple):
    """An essay as it counts now."""

    essay: Essay
    sentences: list[Sentence]  # the essay's
    held: Held
    version: tuple[Any, ...]  # the same for as long as its trees are


class Study:
    def __init__(self, models: Models) -> None:
        self.models, self.model, self.scope = models, models.first, Scope()
        self.files: dict[int, Upload] = {}
        self.histories: dict[str, History] = {}  # by a sentence's key
        self.tuning: Tuning | None = None
        self.view: dict[str, Any] = {}  # the page's own settings, for when it is loaded again
        self.revision = 0
        self.edition = 0  # the revision at which anything but a correction last changed
        self.lock = threading.RLock()
        self.results: dict[str, tuple[Any, Any]] = {}  # the latest of each kind, with its question
        self._typed: dict[tuple[str, str], Tree] = {}  # by model and key
        self._numbers = count()
        self._reader: threading.Thread | None = None

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self.lock:
            yield
            self.edition = self.revision = self.revision + 1
            self.results.clear()
            if not self._reader and self._next_file():
                self._reader = threading.Thread(target=self._read_files, daemon=True)
                self._reader.start()

    def add(self, upload: Upload) -> bool:
        """Whether the file adds anything. One that is here already never counts twice."""
        with self._changing():
            for known in self.files.values():
                if known.is_same_file(upload):
                    return known.again(upload)
            if sum(len(own.data) for own in (upload, *self.files.values())) > MAX_HELD:
                raise DelimError(f"{upload.name}: the page holds {MAX_HELD // 10**6} MB of files")
            namesakes = [own.copy for own in self.files.values() if own.path == upload.path]
            upload.copy = max(namesakes, default=0) + 1
            self.files[next(self._numbers)] = upload
            return True

    def remove(self, numbers: list[int]) -> None:
        with self._changing():
            for number in numbers:
                if upload := self.files.pop(number, None):
                    upload.reading = Reading(STOPPED)

    def read_as(self, number: int, form: str, text_field: str) -> None:
        with self._changing():
            if form not in uploads.FORMS or number not in self.files:
                raise StaleError
            upload = self.files[number]
            upload.form, upload.text_field, upload.reading = form, text_field, Reading()

    def set_waiting(self, is_waiting: bool) -> None:
        """Stop reading the files that are not yet whole, or go on with them."""
        with self._changing():
            for upload in self.files.values():
                if upload.reading.state in ([STOPPED] if is_waiting else [WAITING, READING]):
                    upload.reading = Reading(WAITING if is_waiting else STOPPED)

    def choose(self, model: str, scope: Scope) -> None:
        """Another model parses all text again, so that no table mixes two."""
        with self._changing():
            if model not in self.models.parsers:
                raise StaleError
            for upload in self.files.values() if model != self.model else ():
                if upload.reading.uses_model or upload.reading.state == READING:
                    upload.reading = Reading()
            self.model, self.scope = model, scope

    def _next_file(self) -> Upload | None:
        return next((own for own in self.files.values() if own.reading.state == WAITING), None)

    def _read_files(self) -> None:
        while True:
            with self.lock:
                if not (upload := self._next_file()):
                    self._reader = None
                    return
                room = uploads.MAX_WORDS - sum(own.reading.n_words for own in self.files.values())
                reading, upload.reading.state = upload.reading, READING
                steps = upload.read(reading, self.models.parsers[self.model], room)
            try:
                while upload.reading is reading and self._step(steps):
                    pass
            except Exception:  # or the page would wait for this file for ever
                traceback.print_exc()
                reading.essays.clear()
                reading.notes.append(Note(f"{upload.name}: spacy-delim failed on it", True))
            with self._changing():
                reading.state = READ

    def _step(self, steps: Iterator[None]) -> bool:
        with self.models.turn():
            return next(steps, False) is None

    def hold_typed(self, model: str, key: str, tree: Tree) -> None:
        with self.lock:
            self._typed.pop((model, key), None)
            self._typed[model, key] = tree
            if len(self._typed) > _MAX_TYPED:
                del self._typed[next(iter(self._typed))]

    def draft(self, key: str) -> Draft:
        """A sentence's tree as it now stands."""
        with self.lock:
            history = self.histories.get(key)
            if history and history.done:
                return history.done[-1]
            found = (own.reading.trees.get(key) for own in self.files.values())
            tree = self._typed.get((self.model, key)) or next(filter(None, found), None)
            if tree is None and history is None:
                raise DelimError("This sentence is no longer held.")
            return Draft(tree or self.histories[key].original)

    def revision_of(self, key: str) -> int:
        return self.histories[key].revision if key in self.histories else 0

    def correct(self, key: str, seen: int | None, change: Callable[[History], None]) -> None:
        """`seen` is the sentence's revision that the change was made for, if that matters."""
        with self.lock:
            if seen not in (None, self.revision_of(key)):
                raise StaleError
            history = self.histories.setdefault(key, History(self.draft(key).tree))
            change(history)
            history.revision = self.revision = self.revision + 1

    def corrected(self) -> dict[str, Draft]:
        with self.lock:
            return {key: own.done[-1] for key, own in self.histories.items() if own.done}

    def essays(self, revision: int) -> list[Studied]:
        with self.lock:
            if revision != self.revision:
                raise StaleError
            drafts, scope = self.corrected(), self.scope
            revisions = {key: self.revision_of(key) for key in drafts}
            readings = [own.reading for own in self.files.values() if own.reading.state == READ]
        found, columns = [], dict[str, str]()
        for held in (held for reading in readings for held in reading.essays):
            own = {n: key for n, key in held.keys.items() if key in drafts}
            sentences = [
                _corrected(s, drafts[own[s.number]]) if s.number in own else s
                for s in held.within(scope)
            ]
            if sentences:
                fields = _tidied(held.essay.fields, columns)
                essay = replace(held.essay, sentences=sentences, fields=fields)
                version = scope, *map(revisions.get, own.values())
                found.append(Studied(essay, sentences, held, version))
        return found


def _corrected(sentence: Sentence, draft: Draft) -> Sentence:
    was_parsed = sentence.tree is not None and sentence.tree.confidence is not None
    return sentence._replace(tree=draft.sure if was_parsed else draft.tree)


def _tidied(fields: dict[str, Any], columns: dict[str, str]) -> dict[str, Any]:
    """Without stray spaces, and under each column's first spelling, so that files agree."""
    tidy: dict[str, Any] = {}
    for key, value in fields.items():
        first = columns.setdefault(key.strip().casefold(), key.strip())
        is_taken = first != key and (first in fields or first in tidy)
        tidy[key if is_taken else first] = value.strip() if isinstance(value, str) else value
    return tidy

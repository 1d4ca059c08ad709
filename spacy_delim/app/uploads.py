"""A file that the page has handed in, and the essays that are read from it. All stays in memory."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from ..collection import study
from ..collection.parsing import TextParser
from ..collection.selection import Selection
from ..errors import DelimError, InputError
from ..files import Source
from ..inputs.blocks import ASIDE
from ..inputs.essays import Essay, EssayReader, Sentence
from ..trees.reader import TreeReader
from ..trees.tree import Tree
from .wording import for_page

MAX_UPLOAD = 25_000_000  # bytes
MAX_UNPACKED = 50_000_000
MAX_WORDS = 1_000_000  # in a study, whose trees then take about 700 MB
FORMS = ("", "text", "trees")  # "" leaves it to the reader
WAITING, READING, READ, STOPPED = "waiting", "reading", "read", "stopped"


class Scope(NamedTuple):
    """What of the essays is studied, beside their running prose in the model's language."""

    all_text: bool = False
    any_language: bool = False


class Note(NamedTuple):
    text: str
    is_error: bool = False
    unless: str = ""  # the part of the Scope that would take in what it tells of


def digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=10).hexdigest()


def key_of(tree: Tree, is_parsed: bool) -> str:
    """A sentence is known by its text, so that its correction outlasts its file and its model.

    A tree that was given is known by all of it, since two may analyse the same words.
    """
    known = [tree.words, tree.text.split()] if is_parsed else tree.to_string(traces=True)
    return digest(ascii(known).encode())


@dataclass(eq=False)
class Held:
    """An essay, whose sentences are a list and all have trees."""

    essay: Essay
    sentences: list[Sentence]
    keys: dict[int, str]  # by a sentence's number
    is_foreign: bool
    rows: dict[str, Any] = field(default_factory=dict)  # the latest of each kind of table

    def __post_init__(self) -> None:
        self.prose = [own for own in self.sentences if own.block not in ASIDE]
        self.n_words, self.n_in_prose = map(_n_words, (self.sentences, self.prose))

    def within(self, scope: Scope) -> list[Sentence]:
        if self.is_foreign and not scope.any_language:
            return []
        return self.sentences if scope.all_text else self.prose


def _n_words(sentences: list[Sentence]) -> int:
    return sum(len(own.tree.words) for own in sentences if own.tree)


@dataclass(eq=False)
class Reading:
    """One pass over a file. It counts only once it is whole, so no table has half a file."""

    state: str = WAITING
    essays: list[Held] = field(default_factory=list)
    trees: dict[str, Tree] = field(default_factory=dict)  # by key
    notes: list[Note] = field(default_factory=list)
    n_words: int = 0
    uses_model: bool = False
    is_cut_short: bool = False  # for want of room


class _FullError(InputError):
    """The study has no room for the essay."""


@dataclass(eq=False)
class Upload:
    path: str  # as far as the browser tells it
    data: bytes
    text_field: str = "text"
    form: str = ""
    reading: Reading = field(default_factory=Reading)
    copy: int = 1  # among different files that came with one path

    def __post_init__(self) -> None:
        self.digest = digest(self.data)

    @property
    def name(self) -> str:
        return self.path if self.copy == 1 else f"{self.path} ({self.copy})"

    def is_same_file(self, other: "Upload") -> bool:
        """Also if one came with more of its folders than the other."""
        short, long = sorted((f"/{self.path}", f"/{other.path}"), key=len)
        return self.digest == other.digest and long.endswith(short)

    def again(self, other: "Upload") -> bool:
        """The same file has come once more. Whether it had not been read to its end before."""
        reading, path = self.reading, max(self.path, other.path, key=len)
        is_unfinished = reading.state == STOPPED or reading.is_cut_short
        if reading.state == READ and not reading.essays:
            is_unfinished, self.text_field = True, other.text_field
        if is_unfinished or path != self.path:
            self.path, self.reading = path, Reading()
        return is_unfinished

    def read(self, reading: Reading, parser: TextParser, room: int) -> Iterator[None]:
        """Fill `reading`, a sentence to a step. `room` is in words."""
        told: list[str] = []
        trees = TreeReader([], functions=True, keep_written=True, skip_malformed=True)
        reader = EssayReader(told.append, self.form or None, None, self.text_field, trees)
        path = "file.txt" if self.form else self.path  # whose ending then decides nothing
        prose = Selection(lambda text: _tell(reading, text, unless="all_text"), False, True)
        try:
            for item in parser.parse(
                reader.read([Source(path, self.name, False, self.data, MAX_UNPACKED)])
            ):
                try:
                    if isinstance(item, InputError):
                        raise item
                    yield from _add_essay(reading, item, room)
                    list(prose.of(reading.essays[-1].essay, strict=False).sentences)
                except InputError as error:
                    _tell(reading, error, is_error=True)
                    if isinstance(error, _FullError):  # or each later row would be parsed in vain
                        reading.is_cut_short = True
                        break
        except (DelimError, MemoryError) as error:
            _tell(reading, f"{self.name}: {str(error) or 'out of memory'}", is_error=True)
        prose.report()
        for text in [*told, *trees.omissions()]:
            _tell(reading, text)
        reading.n_words = sum(held.n_words for held in reading.essays)


def _tell(reading: Reading, message: object, is_error: bool = False, unless: str = "") -> None:
    reading.notes.append(Note(for_page(message), is_error, unless))


def _add_essay(reading: Reading, essay: Essay, room: int) -> Iterator[None]:
    is_parsed, sentences, trees = essay.lines is not None, [], {}
    reading.uses_model |= is_parsed
    for sentence in essay.sentences:
        if sentence.tree is not None:
            sentences.append(sentence._replace(passage=None))
            trees[sentence.number] = key_of(sentence.tree, is_parsed), sentence.tree
            reading.n_words += len(sentence.tree.words)
        if reading.n_words > room:
            cause = f"the page holds at most {MAX_WORDS:,} words, so this and the rest of the file"
            raise _FullError(*essay.fault(f"{cause} are left out; use the commands").args)
        yield
    fields = _folders(essay.file) | essay.fields
    essay = Essay(essay.file, essay.row, fields, sentences=sentences)
    next(study.with_trees(essay))
    is_foreign = False
    try:
        list(Selection(lambda text: None, all_text=True).of(essay).sentences)
    except InputError as error:
        is_foreign = True
        _tell(reading, error, is_error=True, unless="any_language")
    keys = {number: key for number, (key, _) in trees.items()}
    reading.essays.append(Held(essay, sentences, keys, is_foreign))
    reading.trees.update(trees.values())


def _folders(name: str) -> dict[str, Any]:
    """The folder that a file is in, and those above it. Any may stand for a level or a task."""
    folders = PurePosixPath(name).parts[-2::-1]
    return {f"folder_{up}_up" if up else "folder": folder for up, folder in enumerate(folders)}

"""Reading treebank files."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from ..errors import EncodingError, InputError
from ..files import PathLike, Source, find_files
from ..lines import decoding_fault, read_lines
from .brackets import BracketError, parse_brackets, share_of_trees, split_records
from .cleaning import clean_tree, drop_id, drop_lemmas, unwrap
from .other_formats import other_format
from .tree import Tree

_WRITTEN = "written"
TREE_SUFFIXES = frozenset({".mrg", ".ptb", ".tree", ".trees", ".psd", ".fid", ".penn"})
_HEAD_LINES, _HEAD_CHARACTERS = 200, 20_000


class Entry(NamedTuple):
    """A tree and where it stands."""

    tree: Tree
    source: str
    line: int
    number: int  # in its file, from 1; a skipped tree keeps its number


def peek(lines: Iterable[str]) -> tuple[list[str], Iterator[str]]:
    """The start of the first lines, by which a file's kind is told; and all of the lines."""
    rest, head, size = iter(lines), [], 0
    for line in islice(rest, 50 * _HEAD_LINES):
        head.append(line)
        size += max(len(line), _HEAD_CHARACTERS // _HEAD_LINES) if line.strip() else 0
        if size >= _HEAD_CHARACTERS:
            break
    return [line[:_HEAD_CHARACTERS] for line in head], chain(head, rest)


def holds_trees(source: Source, encoding: str | None) -> bool:
    if source.suffix in TREE_SUFFIXES:
        return True
    try:
        return share_of_trees(peek(read_lines(source, encoding))[0]) >= 0.5
    except EncodingError:  # brackets show in any encoding, and trees are then refused for theirs
        return share_of_trees(peek(read_lines(source, "latin-1"))[0]) >= 0.5


class PassedOver:
    """A file's lines of text outside its trees."""

    count, first = 0, (0, "")

    def add(self, number: int, line: str) -> None:
        self.first = self.first if self.count else (number, line[:60])
        self.count += 1

    def __str__(self) -> str:
        more = f", with {self.count - 1:,} more such lines" * (self.count > 1)
        return f"line {self.first[0]}: {self.first[1]!r} is in no tree, and was passed over{more}"


class TreeReader(Iterator[Tree]):
    """A lazy iterator over trees that keeps account of all that it leaves out."""

    def __init__(
        self,
        sources: Iterable[PathLike],
        *,
        clean: bool = True,
        functions: bool = False,
        lemmas: bool = True,
        as_written: bool = False,
        keep_written: bool = False,
        skip_malformed: bool = False,
        encoding: str | None = None,
    ) -> None:
        self.malformed: list[InputError] = []
        self.empty = 0  # trees with no word left after cleaning
        self.ignored_files: list[str] = []  # files in a folder that hold no trees
        self.notes: list[str] = []  # of anything else that was left out
        self._sources = sources
        self._clean = clean
        self._functions = functions
        self._lemmas = lemmas
        self._as_written = as_written  # not cleaned, and still in its wrapper
        self._keep_written = keep_written  # beside the clean tree, for `as_in_file`
        self._skip_malformed = skip_malformed
        self._encoding = encoding
        self._entries = self._read_sources()

    def __next__(self) -> Tree:
        return next(self._entries).tree

    def entries(self) -> Iterator[Entry]:
        """The remaining trees, each with its file, line and number."""
        return self._entries

    def omissions(self) -> list[str]:
        """Messages that account for all that has been left out so far."""
        counts = {
            "Malformed trees skipped": len(self.malformed),
            "Trees of nothing but empty elements or markup": self.empty,
        }
        return [
            *(f"{path}: left out, since it holds no trees" for path in self.ignored_files),
            *self.notes,
            *map(str, self.malformed),
            *(f"{what}: {count:,}" for what, count in counts.items() if count),
        ]

    def _read_sources(self) -> Iterator[Entry]:
        for source in self._sources:
            files = find_files(source, self._note)
            ignored_before = len(self.ignored_files)
            for file in files:
                if file.in_folder and not holds_trees(file, self._encoding):
                    self.ignored_files.append(file.path)
                    continue
                try:
                    yield from self.read_file(file.name, read_lines(file, self._encoding))
                except EncodingError as error:
                    self._refuse(error)
            if len(self.ignored_files) - ignored_before == len(files):
                raise InputError(str(source), None, "no file in the folder holds bracketed trees")

    def read_file(self, source: str, lines: Iterable[str]) -> Iterator[Entry]:
        head, lines = peek(lines)
        if kind := other_format(head):
            raise InputError(source, None, f"it is {kind}, and only Penn brackets are read")
        number, passed_over = 0, PassedOver()
        for line, text in split_records(lines, passed_over.add):
            try:
                if fault := decoding_fault(text, self._encoding):
                    raise BracketError(fault)
                written = parse_brackets(text)
            except BracketError as error:
                number += 1
                self._refuse(InputError(source, line, str(error)))
                continue
            for tree in written:
                number += 1
                if (normal := self._normalize(tree)) is None:
                    self.empty += 1
                else:
                    yield Entry(normal, source, line, number)
        if number == 0:
            cause = "no trees found: expected Penn brackets, as in (NP (DT a) (NN dog))"
            if self._encoding is not None:
                cause += f"; check that the encoding is {self._encoding}"
            self._refuse(InputError(source, None, cause))
        elif passed_over.count:
            self._note(f"{source}, {passed_over}")

    def _note(self, message: str) -> None:
        self.notes.append(message)

    def _normalize(self, written: Tree) -> Tree | None:
        tree, had_id = drop_id(written)
        tree = tree if self._lemmas else drop_lemmas(tree)
        if self._as_written:
            return tree
        if not self._clean:
            return unwrap(tree)
        cleaned = clean_tree(tree, starred_is_empty=had_id, functions=self._functions)
        cleaned = cleaned and unwrap(cleaned)
        if cleaned and self._keep_written:
            cleaned._known = {_WRITTEN: str(unwrap(tree))}
        return cleaned

    def _refuse(self, error: InputError) -> None:
        if not self._skip_malformed:
            raise error from None
        self.malformed.append(error)


def as_in_file(tree: Tree) -> Tree:
    """The tree before it was cleaned, if its reader kept that; and else the tree itself."""
    if isinstance(written := (tree._known or {}).get(_WRITTEN, tree), str):
        written = tree._known[_WRITTEN] = parse_brackets(written)[0]
    return written


class _WarningReader(TreeReader):
    def _note(self, message: str) -> None:
        super()._note(message)
        warnings.warn(message, stacklevel=1)


def read_trees(
    path: PathLike,
    *,
    clean: bool = True,
    functions: bool = False,
    traces: bool = False,
    lemmas: bool = True,
    skip_malformed: bool = False,
    encoding: str | None = None,
) -> TreeReader:
    """Iterate lazily over the trees of a file, a folder or a glob.

    A malformed tree raises `InputError`. With `skip_malformed` the errors are collected in the
    result's `malformed` list instead.
    """
    return _WarningReader(
        [path],
        clean=clean,
        functions=functions or traces,
        lemmas=lemmas,
        skip_malformed=skip_malformed,
        encoding=encoding,
    )


def read_one_tree(text: str, *, clean: bool, functions: bool) -> Tree:
    try:
        written = parse_brackets(text.removeprefix("\ufeff"))
    except BracketError as error:
        raise InputError("<string>", None, str(error)) from None
    if len(written) != 1:
        raise InputError("<string>", None, f"expected one tree, found {len(written)}")
    tree = TreeReader([], clean=clean, functions=functions)._normalize(written[0])
    if tree is None:
        raise InputError("<string>", None, "the tree has only empty elements; try clean=False")
    return tree

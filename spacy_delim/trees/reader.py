"""Reading treebank files."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..files import PathLike, decoding_fault, display_name, find_files, read_lines
from .brackets import BracketError, parse_brackets, split_records
from .cleaning import clean_tree, drop_id, unwrap
from .tree import Tree

_TREE_SUFFIXES = frozenset({".mrg", ".ptb", ".tree", ".trees", ".psd", ".fid", ".penn"})
_TREE_LINE = re.compile(r"\s*\(\s*([^\s()]+\s*)?\(|\s*\(\s*[A-Z0-9-]*\s*$|\s*\([A-Z$]+ \S+\)\s*$")
_TAGGED_WORD = re.compile(r"\([^\sa-z()]+\s+[^\s()]+\s*\)")
SNIFF_LINES = 200


class Entry(NamedTuple):
    """A tree and where it stands."""

    tree: Tree
    source: str
    line: int
    number: int  # in its file, from 1; a skipped tree keeps its number


def has_tree_suffix(path: str) -> bool:
    return Path(path.lower().removesuffix(".gz")).suffix in _TREE_SUFFIXES


def looks_like_trees(head: Iterable[str]) -> bool:
    """Whether a file's first lines hold bracketed trees, not prose that has brackets."""
    lines = [line[:2000] for line in head]
    return any(map(_TREE_LINE.match, lines)) and any(map(_TAGGED_WORD.search, lines))


def holds_trees(path: str, encoding: str | None) -> bool:
    return has_tree_suffix(path) or looks_like_trees(
        islice(read_lines(path, encoding), SNIFF_LINES)
    )


class TreeReader(Iterator[Tree]):
    """A lazy iterator over trees that keeps account of all that it leaves out."""

    def __init__(
        self,
        sources: Iterable[PathLike],
        *,
        clean: bool = True,
        functions: bool = False,
        as_written: bool = False,
        skip_malformed: bool = False,
        encoding: str | None = None,
    ) -> None:
        self.malformed: list[InputError] = []
        self.empty = 0  # trees with no word left after cleaning
        self.ignored_files: list[str] = []  # files in a folder that hold no trees
        self._sources = sources
        self._clean = clean
        self._functions = functions
        self._as_written = as_written  # not cleaned, and still in its wrapper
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
            *map(str, self.malformed),
            *(f"{what}: {count:,}" for what, count in counts.items() if count),
        ]

    def _read_sources(self) -> Iterator[Entry]:
        for source in self._sources:
            files = find_files(source)
            ignored_before = len(self.ignored_files)
            for path, in_folder in files:
                if in_folder and not holds_trees(path, self._encoding):
                    self.ignored_files.append(path)
                else:
                    yield from self.read_file(display_name(path), read_lines(path, self._encoding))
            if len(self.ignored_files) - ignored_before == len(files):
                raise InputError(str(source), None, "no file in the folder holds bracketed trees")

    def read_file(self, source: str, lines: Iterable[str]) -> Iterator[Entry]:
        number = 0
        for line, text in split_records(lines):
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

    def _normalize(self, written: Tree) -> Tree | None:
        tree, had_id = drop_id(written)
        if self._as_written:
            return tree
        if not self._clean:
            return unwrap(tree)
        cleaned = clean_tree(tree, starred_is_empty=had_id, functions=self._functions)
        return None if cleaned is None else unwrap(cleaned)

    def _refuse(self, error: InputError) -> None:
        if not self._skip_malformed:
            raise error from None
        self.malformed.append(error)


def read_trees(
    path: PathLike,
    *,
    clean: bool = True,
    functions: bool = False,
    skip_malformed: bool = False,
    encoding: str | None = None,
) -> TreeReader:
    """Iterate lazily over the trees of a file, a folder or a glob.

    A malformed tree raises `InputError`. With `skip_malformed` the errors are collected in the
    result's `malformed` list instead.
    """
    return TreeReader(
        [path], clean=clean, functions=functions, skip_malformed=skip_malformed, encoding=encoding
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

"""The files that a command reads: trees as they are, and text by way of the parser."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any

from ..errors import InputError
from ..files import STDIN, checked_lines, display_name, find_files, read_lines
from ..trees.reader import SNIFF_LINES, TreeReader, has_tree_suffix, holds_trees, looks_like_trees
from ..trees.tree import Tree
from .console import add_encoding, add_model, add_skip_malformed, tell, tell_omissions

TEXT_FORMS = ["text", "lines", "tokens"]
TEXT_FORMS_HELP = (
    "text: running prose; lines: one sentence a line; tokens: the same, with spaces between tokens"
)


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="trees or text: a file, folder or glob, or -"
    )
    parser.add_argument(
        "--input",
        choices=["trees", *TEXT_FORMS],
        help=f"default: trees or text, by content. {TEXT_FORMS_HELP}",
    )
    add_model(parser)
    add_encoding(parser)
    add_skip_malformed(parser)


class Inputs:
    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._reader = TreeReader(
            [],
            clean=not getattr(args, "raw", False),
            skip_malformed=getattr(args, "skip_malformed", False),
            encoding=args.encoding,
        )

    @cached_property
    def _nlp(self) -> Any:
        from ..pipeline.loading import load_pipeline

        return load_pipeline(self._args.model, self._args.beam_width)

    def paths(self) -> Iterator[str]:
        for found in [find_files(source) for source in self._args.files]:
            treebank = set()
            if self._args.input in (None, "trees"):
                treebank = {
                    path for path, in_folder in found if in_folder and self._holds_trees(path)
                }
            for path, in_folder in found:
                # A treebank's folder has files such as a licence, which nobody means to parse.
                if (
                    treebank
                    and in_folder
                    and path not in treebank
                    and not path.lower().endswith(".txt")
                ):
                    tell(f"{path}: left out, since it holds no trees")
                else:
                    yield path

    def finish(self) -> None:
        tell_omissions(self._reader)

    def _holds_trees(self, path: str) -> bool:
        try:
            return path.endswith(".spacy") or holds_trees(path, self._args.encoding)
        except InputError:
            return False  # it is reported when its turn comes

    def parsed(self, path: str, lines: Iterable[str] | None = None) -> Iterator[Any]:
        from ..pipeline.streaming import parse_lines, parse_text

        form, encoding = self._args.input or "text", self._args.encoding
        lines = checked_lines(
            read_lines(path, encoding) if lines is None else lines, path, encoding
        )
        if form == "text":
            return parse_text(self._nlp, (f"{line}\n" for line in lines))
        typed = path == STDIN and sys.stdin.isatty()
        return parse_lines(
            self._nlp, lines, tokenized=form == "tokens", batch_size=1 if typed else 1000
        )

    def trees(self, path: str) -> Iterator[tuple[int, Tree]]:
        """A file's trees, each with its number."""
        if path.endswith(".spacy"):
            from ..training.corpus import read_corpus_trees

            return enumerate(read_corpus_trees(path), 1)
        lines: Iterator[str] = read_lines(path, self._args.encoding)
        head = list(islice(lines, SNIFF_LINES))
        lines, form = chain(head, lines), self._args.input
        if form == "trees" or (form is None and (has_tree_suffix(path) or looks_like_trees(head))):
            return ((e.number, e.tree) for e in self._reader.read_file(display_name(path), lines))
        return (
            (n, s.tree) for n, s in enumerate(self.parsed(path, lines), 1) if s.tree is not None
        )

    def all_trees(self) -> Iterator[tuple[str, Tree]]:
        """Every tree, with its place as FILE:NUMBER."""
        for path in self.paths():
            for number, tree in self.trees(path):
                yield f"{display_name(path)}:{number}", tree
        self.finish()

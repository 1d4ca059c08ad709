"""The options for input that the commands share, and what they make of them."""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ..collection.parsing import TextParser
from ..collection.selection import Selection
from ..collection.tables import TABLE_FORMATS, Table
from ..collection.tallies import Frequencies, Rules, Totals
from ..errors import DelimError, InputError, OwnOutputError
from ..files import STDIN, find_files, refuse_overwriting
from ..inputs.essays import Essay, EssayReader
from ..inputs.folders import files_to_read
from ..trees.heads import HeadRules
from ..trees.reader import TreeReader
from ..trees.tree import Tree
from .console import (
    add_encoding,
    add_model,
    add_text_options,
    add_tree_options,
    tell,
    tell_omissions,
)
from .formats import format_of

TEXT_FORMS = ["text", "lines", "tokens"]


def add_input_arguments(parser: argparse.ArgumentParser, *, trees: bool = True) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help=f"{'trees, ' * trees}text, .docx, Markdown, HTML, CSV, .xlsx or JSONL: "
        "a file, folder or glob, or -",
    )
    parser.add_argument(
        "--input",
        choices=["trees"] * trees + TEXT_FORMS,
        help="default: by content. text: prose with no markup; lines: one sentence a line; "
        "tokens: the same, with spaces between tokens",
    )
    add_model(parser)
    add_text_options(parser)
    add_encoding(parser)
    if trees:
        add_tree_options(parser)


def add_selection_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--all-text", action="store_true", help="take in headings, tables, code and notes"
    )
    parser.add_argument(
        "--any-language", action="store_true", help="take text that is not in the model's language"
    )


class Inputs:
    def __init__(self, args: argparse.Namespace, *, keep_written: bool = False) -> None:
        self._args = args
        trees = TreeReader(
            [],
            clean=not getattr(args, "raw", False),
            functions=True,
            keep_written=keep_written,
            lemmas=not getattr(args, "drop_lemmas", False),
            skip_malformed=getattr(args, "skip_malformed", False),
            encoding=args.encoding,
        )
        self._reader = EssayReader(tell, args.input, args.encoding, args.text_field, trees)
        form = args.input if args.input in TEXT_FORMS else "text"
        self.parser = TextParser(args.model, args.beam_width, form, args.line_ends)
        if STDIN in args.files and sys.stdin and sys.stdin.isatty():
            self.parser.batch_characters = 1  # answer each line as it is typed
        found = (find_files(name, tell) for name in args.files)
        self.sources = [source for own in found for source in files_to_read(own, self._reader)]
        self._selection = Selection(
            tell, getattr(args, "all_text", True), getattr(args, "any_language", False)
        )
        others = [getattr(args, key, None) or "" for key in ("patterns", "head_rules")]
        refuse_overwriting(getattr(args, "output", STDIN), [s.path for s in self.sources] + others)
        self.n_failed = self._n_done = 0

    def _items(self) -> Iterator[Essay | InputError]:
        in_folders, is_empty = {source.name for source in self.sources if source.in_folder}, True
        for item in self.parser.parse(self._reader.read(self.sources)):
            if isinstance(item, OwnOutputError) and item.source in in_folders:
                tell(f"{item.source}: left out, since {item.cause}")
            else:
                is_empty = False
                yield item
        self._selection.report()
        tell_omissions(self._reader.trees)
        if is_empty:
            raise DelimError(f"{', '.join(self._args.files)}: there is no essay to read")

    def essays(self) -> Iterator[Essay]:
        """The first fault is an error."""
        for item in self._items():
            if isinstance(item, InputError):
                raise item
            yield self._selection.of(item, strict=False)

    def trees(self) -> Iterator[tuple[str, Tree, Essay]]:
        """Every tree, with its place as FILE:NUMBER, or FILE:ROW:NUMBER."""
        for essay in self.essays():
            for number, tree, *_ in essay.sentences:
                if tree is not None:
                    yield f"{essay.place}:{number}", tree, essay

    def for_each(self, job: Callable[[Essay], Any]) -> None:
        """A fault is reported, and costs no other essay."""
        for item in self._items():
            try:
                if isinstance(item, InputError):
                    raise item
                with item.named_in_errors():
                    job(self._selection.of(item))
                self._n_done += 1
            except InputError as error:
                if isinstance(item, Essay) and error.source != item.file:  # the model is at fault
                    raise
                tell(f"error: {error}")
                self.n_failed += 1

    def tabulate(self, columns: Sequence[str], rows_of: Callable[[Essay], Iterable[Any]]) -> int:
        """Write the table, and return the command's status."""
        table, format = Table(columns, by_essay=True), self._table_format()
        self.for_each(lambda essay: table.add(essay, rows_of(essay)))
        return self._write(table, format)

    def tally(self, tally: Frequencies | Rules | Totals) -> int:
        format = self._table_format()
        self.for_each(tally.add)
        return self._write(Table.of(tally.columns, tally.rows()), format)

    def _table_format(self) -> str:
        return format_of(self._args.output, TABLE_FORMATS, "csv")

    def _write(self, table: Table, format: str) -> int:
        if self._n_done:  # a bare header must not take the place of a good table
            table.write(self._args.output, format)
        return 1 if self.n_failed else 0

    def head_rules(self) -> HeadRules | str:
        """Those that were asked for, or else the model's own."""
        if self._args.head_rules or self._args.model in ("en_fast", "en_accurate"):
            return self._args.head_rules or "collins"
        self.parser.nlp  # noqa: B018 (loads the model)
        rules = self.parser.conventions.head_rules
        return HeadRules(rules) if rules else "collins"

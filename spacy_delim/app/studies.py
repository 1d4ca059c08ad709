"""The essays that a page has handed in, held in memory only, and the tables made from them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ..collection import study
from ..collection.parsing import TextParser
from ..collection.tables import Table
from ..collection.tallies import Frequencies, Rules
from ..errors import DelimError, InputError
from ..files import Source
from ..inputs.essays import Essay, EssayReader
from ..query.named import read_named
from ..query.pattern import Pattern
from ..trees.reader import TreeReader

MAX_UPLOAD = 25_000_000  # bytes
MAX_UNPACKED = 50_000_000
MAX_WORDS = 1_000_000  # in a study, whose trees then take about 700 MB
_SENTENCES_PER_REPORT = 50


class _FullError(InputError):
    """The study has no room for the essay."""


class Study:
    def __init__(self) -> None:
        self.essays: list[Essay] = []
        self.n_words = 0

    def add(
        self, name: str, data: bytes, parser: TextParser, text_field: str
    ) -> Iterator[dict[str, Any]]:
        """Read and parse a file, and report on the way. To stop asking for reports cancels it."""
        notes: list[str] = []
        trees = TreeReader([], functions=True, skip_malformed=True)
        reader = EssayReader(notes.append, text_field=text_field, trees=trees)
        for item in parser.parse(reader.read([Source(name, name, False, data, MAX_UNPACKED)])):
            try:
                if isinstance(item, InputError):
                    raise item
                yield from self._add_essay(item)
            except InputError as error:
                yield {"error": str(error).replace("--text-field", "“Column with the essays”")}
                if isinstance(error, _FullError):  # or each later row would be parsed only to fail
                    break
        yield from ({"note": note} for note in [*notes, *trees.omissions()])

    def _add_essay(self, essay: Essay) -> Iterator[dict[str, Any]]:
        sentences, n_words = [], self.n_words
        for sentence in essay.sentences:
            sentences.append(sentence)
            n_words += len(sentence.tree.words) if sentence.tree else 0
            if n_words > MAX_WORDS:
                fault = essay.fault(
                    f"the page holds at most {MAX_WORDS:,} words, "
                    "so this and the rest of the file are left out; use the commands"
                )
                raise _FullError(*fault.args)
            if len(sentences) % _SENTENCES_PER_REPORT == 0:
                yield {"essays": len(self.essays), "words": n_words}
        essay = replace(essay, lines=None, docs=(), record=None, sentences=sentences)
        next(study.with_trees(essay))
        self.essays.append(essay)
        self.n_words = n_words
        yield {"essays": len(self.essays), "words": n_words}

    def table(self, kind: str, options: dict[str, Any]) -> Table:
        functions, words = bool(options.get("functions")), options.get("words", "tokens")
        if kind in ("measures", "behind"):
            return self._measures(kind, options, words)
        if kind == "rules":
            return self._tally(Rules(functions, lexical=False))
        patterns = {"": Pattern(options["pattern"], functions=functions)}
        if kind == "frequencies":
            return self._tally(Frequencies(patterns))
        if kind == "rates":
            rates = partial(study.rate_rows, patterns=patterns, words=words)
            return _tabulate(self.essays, study.RATE_COLUMNS[1:], rates)
        if kind == "matches":
            matches = partial(study.match_rows, patterns=patterns, functions=functions)
            return _tabulate(self.essays, study.match_columns(patterns), matches)
        raise DelimError(f"no table is called {kind!r}")

    def _measures(self, kind: str, options: dict[str, Any], words: str) -> Table:
        lines, named = options.get("patterns", "").splitlines(), None
        if any(map(str.strip, lines)):
            named = read_named(lines, "Your own counts", study.BUILT_IN_COUNTS, functions=True)
        measurer = study.Measurer(words, bool(options.get("fine")), named)
        if kind == "measures":
            return _tabulate(self.essays, measurer.columns, measurer.per_essay)
        listed = partial(measurer.listed, options["count"])
        return _tabulate([self.essays[options["essay"]]], ["sentence", "label", "text"], listed)

    def _tally(self, tally: Frequencies | Rules) -> Table:
        for essay in self.essays:
            tally.add(essay)
        return Table.of(tally.columns, tally.rows())


def _tabulate(essays: list[Essay], columns: Iterable[str], rows_of: Callable) -> Table:
    table = Table(list(columns), by_essay=True)
    for essay in essays:
        with essay.named_in_errors():
            table.add(essay, rows_of(essay))
    return table

"""The essays that a page has handed in, held in memory only, and the tables made from them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ..collection import study
from ..collection.parsing import TextParser
from ..collection.patterns import StudyPattern
from ..collection.selection import Selection
from ..collection.tables import Table
from ..collection.tallies import Frequencies, Rules
from ..errors import DelimError, InputError
from ..files import Source
from ..inputs.blocks import ASIDE
from ..inputs.essays import Essay, EssayReader
from ..query.named import read_named
from ..trees.reader import TreeReader

MAX_UPLOAD = 25_000_000  # bytes
MAX_UNPACKED = 50_000_000
MAX_WORDS = 1_000_000  # in a study, whose trees then take about 700 MB
_SENTENCES_PER_REPORT = 50
_ON_THE_PAGE = {
    "--text-field": "“Column with the essays”",
    "--all-text": "“Headings, tables and code”",
    "--any-language": "“Any language”",
    "; to parse it as it stands, give --input text": "",
}


class _FullError(InputError):
    """The study has no room for the essay."""


class Study:
    def __init__(self) -> None:
        self.essays: list[Essay] = []
        self.n_words = 0

    def add(
        self,
        name: str,
        data: bytes,
        parser: TextParser,
        text_field: str,
        *,
        any_language: bool = False,
    ) -> Iterator[dict[str, Any]]:
        """Read and parse a file, and report on the way. To stop asking for reports cancels it."""
        notes: list[str] = []
        trees = TreeReader([], functions=True, keep_written=True, skip_malformed=True)
        reader = EssayReader(notes.append, text_field=text_field, trees=trees)
        whole, prose = (
            Selection(notes.append, True, any_language),
            Selection(notes.append, False, True),
        )
        for item in parser.parse(reader.read([Source(name, name, False, data, MAX_UNPACKED)])):
            try:
                if isinstance(item, InputError):
                    raise item
                yield from self._add_essay(whole.of(item))
                list(
                    prose.of(self.essays[-1], strict=False).sentences
                )  # to tell what it leaves out
            except InputError as error:
                yield {"error": _for_page(str(error))}
                if isinstance(error, _FullError):  # or each later row would be parsed only to fail
                    break
        prose.report()
        yield from ({"note": _for_page(note)} for note in [*notes, *trees.omissions()])

    def _add_essay(self, essay: Essay) -> Iterator[dict[str, Any]]:
        sentences, n_words = [], self.n_words
        for sentence in essay.sentences:
            sentences.append(sentence._replace(passage=None))
            n_words += len(sentence.tree.words) if sentence.tree else 0
            if n_words > MAX_WORDS:
                fault = essay.fault(
                    f"the page holds at most {MAX_WORDS:,} words, "
                    "so this and the rest of the file are left out; use the commands"
                )
                raise _FullError(*fault.args)
            if len(sentences) % _SENTENCES_PER_REPORT == 0:
                yield {"essays": len(self.essays), "words": n_words}
        essay = replace(essay, lines=None, docs=(), record=None, blocks=(), sentences=sentences)
        next(study.with_trees(essay))
        self.essays.append(essay)
        self.n_words = n_words
        yield {"essays": len(self.essays), "words": n_words}

    def table(self, kind: str, options: dict[str, Any]) -> Table:
        functions, words = bool(options.get("functions")), options.get("words", "tokens")
        essays = (
            self.essays if options.get("all_text") else [*filter(None, map(_prose, self.essays))]
        )
        if kind in ("measures", "behind"):
            return _measures(essays, kind, options, words)
        if kind == "rules":
            return _tally(essays, Rules(functions, lexical=False))
        patterns = {"": StudyPattern(options["pattern"], functions=functions)}
        if kind == "frequencies":
            return _tally(essays, Frequencies(patterns))
        if kind == "rates":
            rates = partial(study.rate_rows, patterns=patterns, words=words)
            return _tabulate(essays, study.RATE_COLUMNS[1:], rates)
        if kind == "matches":
            matches = partial(study.match_rows, patterns=patterns)
            return _tabulate(essays, study.match_columns(patterns), matches)
        raise DelimError(f"no table is called {kind!r}")


def _for_page(message: str) -> str:
    for option, label in _ON_THE_PAGE.items():
        message = message.replace(option, label)
    return message


def _prose(essay: Essay) -> Essay | None:
    sentences = [s for s in essay.sentences if s.tree is not None and s.block not in ASIDE]
    return replace(essay, sentences=sentences) if sentences else None


def _measures(essays: list[Essay], kind: str, options: dict[str, Any], words: str) -> Table:
    lines, named = options.get("patterns", "").splitlines(), None
    if any(map(str.strip, lines)):
        named = read_named(lines, "Your own counts", study.BUILT_IN_COUNTS, StudyPattern)
    measurer = study.Measurer(words, bool(options.get("fine")), named)
    if kind == "measures":
        return _tabulate(essays, measurer.columns, measurer.per_essay)
    listed = partial(measurer.listed, options["count"])
    return _tabulate([essays[options["essay"]]], ["sentence", "label", "text"], listed)


def _tally(essays: list[Essay], tally: Frequencies | Rules) -> Table:
    for essay in essays:
        tally.add(essay)
    return Table.of(tally.columns, tally.rows())


def _tabulate(essays: list[Essay], columns: Iterable[str], rows_of: Callable) -> Table:
    table = Table(list(columns), by_essay=True)
    for essay in essays:
        with essay.named_in_errors():
            table.add(essay, rows_of(essay))
    return table

"""How every command takes its input: as essays, each of which is text or trees."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, islice, repeat
from typing import IO, Any, NamedTuple

from ..errors import CutShortError, DelimError, InputError, LabelSchemeError
from ..files import Source
from ..lines import checked_lines, lines_of, opened, read_lines, split_lines
from ..manifests import ERROR_LOG, read_manifest
from ..trees.reader import TreeReader, peek
from ..trees.tree import Tree
from . import delimited, office, rows, word, workbooks
from .blocks import PROSE, Block, Document
from .kinds import Kind, binary_kind, text_kind
from .layout import Passage
from .markup import MAX_CHARACTERS, SOME_MARKUP, SUFFIXES, markup_of, plain_lines, read_markup

ORIGIN = "spacy_delim.essay"  # in the `user_data` of a Doc that `parse` wrote: its file and row
# In a stored Doc or record: each sentence's `block` and `foreign`, unless all are plain prose.
MARKS = "spacy_delim.sentences"
# In a record of `corpus` whose text has markup: the text in which offsets count.
PLAIN_TEXT = "spacy_delim.text"
WRITTEN = "spacy_delim.field"  # in a Doc of `corpus`: the field with its text, if that was mended
_START = 20_000  # characters, by which a text's markup is told


class Sentence(NamedTuple):
    number: int  # in its essay, from 1; a skipped tree or a blank line keeps its number
    tree: Tree | None
    confidence: float | None = None
    block: str = PROSE  # or the heading, table or the like that it stands in
    foreign: str | None = None  # "German, not English", if the text around it is that
    passage: tuple[Passage, int] | None = None  # if that was mended: it, and its offset


@dataclass
class Essay:
    """Its lines or its sentences are read lazily, and before the next essay is asked for."""

    file: str
    row: int | None = None
    fields: dict[str, Any] = field(default_factory=dict)  # the row's other cells
    lines: Iterable[str] | None = None
    sentences: Iterable[Sentence] = ()
    docs: Iterable[Any] = ()  # of parsed text. The sentences use them up.
    record: dict[str, Any] | None = None  # all of the row
    blocks: Sequence[Block] = ()  # that its markup gave, as offsets in the lines read so far
    has_markup: bool = False  # a cell, whose lines then differ from its text

    def holding(self, document: Document) -> "Essay":
        lines = document.text.split("\n")
        return replace(self, lines=lines, blocks=document.blocks, has_markup=True)

    def with_text(self, text: str, *, as_it_stands: bool = False) -> "Essay":
        """For a cell, or for what is typed."""
        lines = split_lines(text)
        markup = None if as_it_stands else markup_of(text[:_START])
        if markup is None:
            return replace(self, lines=lines)
        return self.holding(read_markup("\n".join(lines), markup))

    @property
    def place(self) -> str:
        return self.file if self.row is None else f"{self.file}:{self.row}"

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except LabelSchemeError as error:
            raise self.fault(str(error)) from None

    def fault(self, cause: str) -> InputError:
        return InputError(
            self.file, None, cause if self.row is None else f"row {self.row}: {cause}"
        )


@dataclass
class EssayReader:
    note: Callable[[str], None]  # is told of all that is passed over
    form: str | None = None  # "trees", or a form of text, if the user has said
    encoding: str | None = None
    text_field: str = "text"
    trees: TreeReader = field(default_factory=lambda: TreeReader([], functions=True))
    # Whether the output of `parse` and `corpus` gives its trees, or else its text.
    keeps_trees: bool = True

    def read(self, sources: Iterable[Source]) -> Iterator[Essay | InputError]:
        """A fault in a file or a row takes the place of its essays, and costs no others."""
        return _rejoined(item for source in sources for item in self._read_or_refuse(source))

    def holds_trees(self, source: Source) -> bool:
        try:
            with opened(source) as stream:
                if kind := binary_kind(source, stream.peek(512)):
                    return kind == Kind.DOCBIN
                head, _ = peek(lines_of(stream, source, self.encoding))
            kind = self._kind(source, head)
        except InputError:
            return False  # it is reported when its turn comes
        # Records of `parse` or `corpus`, whose long first line may be cut off here.
        is_saved = is_shard(source) or any('"brackets": "' in line for line in head[:1])
        return kind == Kind.TREES or kind == Kind.JSON_LINES and is_saved

    def holds_docs(self, source: Source) -> bool:
        with opened(source) as stream:
            return binary_kind(source, stream.peek(512)) == Kind.DOCBIN

    def _kind(self, source: Source, head: list[str]) -> Kind:
        return text_kind(source, head, self.form, self.text_field)

    def _read_or_refuse(self, source: Source) -> Iterator[Essay | InputError]:
        try:
            with opened(source) as stream:
                yield from self._read(source, stream)
        except InputError as error:
            yield error

    def _read(self, source: Source, stream: Any) -> Iterator[Essay | InputError]:
        if source.path.endswith(ERROR_LOG) and is_shard(source):
            yield from self._losses(source, stream)
            return
        name, kind = source.name, binary_kind(source, stream.peek(512))
        if kind == Kind.DOCBIN:
            yield from _docbin_essays(source, stream)
            return
        if kind == Kind.OFFICE:
            yield from self._office_essays(source, stream)
            return
        lines = lines_of(stream, source, self.encoding)
        head, lines = ([], lines) if stream.isatty() else peek(lines)
        kind = self._kind(source, head)
        if kind == Kind.TEXT:
            yield self._text_essay(source, head, checked_lines(lines, name, self.encoding))
        elif kind == Kind.TREES:
            found = (Sentence(e.number, e.tree) for e in self.trees.read_file(name, lines))
            yield from self._indexed(source, found)
        elif kind == Kind.TABLE:
            dialect = delimited.dialect_of(head, self.text_field)
            cells = delimited.csv_cells(name, checked_lines(lines, name, self.encoding), dialect)
            table = rows.table_rows(name, cells, self.text_field, self.note)
            yield from self._essays_of(name, table)
        else:
            table = rows.json_rows(name, lines, self.text_field, self.encoding)
            if not (first := list(islice(table, 1))) and not is_shard(source):
                raise InputError(name, None, "the file is empty")
            yield from self._essays_of(name, chain(first, table))

    def _text_essay(self, source: Source, head: list[str], lines: Iterable[str]) -> Essay:
        markup = SUFFIXES.get(source.suffix) or markup_of("\n".join(head))
        if markup is None or self.form is not None:
            return Essay(source.name, lines=lines)
        if markup == SOME_MARKUP:
            blocks: list[Block] = []
            return Essay(source.name, lines=plain_lines(lines, blocks), blocks=blocks)
        held, size = [], 0
        for line in lines:
            held.append(line)
            if (size := size + len(line) + 1) > MAX_CHARACTERS:
                cause = f"{markup} may have at most {MAX_CHARACTERS:,} characters"
                raise InputError(source.name, None, f"{cause}; split it, or give --input text")
        return Essay(source.name).holding(read_markup("\n".join(held), markup))

    def _losses(self, log: Source, stream: IO[bytes]) -> Iterator[InputError]:
        """What a run of `corpus` left out is missing from all that is made of its folder."""
        faults = list(lines_of(stream, log, "utf-8"))
        self.note(f"{log.name}: bad records that were left out of this shard: {len(faults):,}")
        for number, fault in enumerate(faults, 1):
            if fault.endswith(CutShortError.ENDING):
                yield InputError(log.name, number, fault)

    def _office_essays(self, source: Source, stream: IO[bytes]) -> Iterator[Essay | InputError]:
        kind, data = office.open_office(source, stream)
        if kind == "xlsx":
            sheets = workbooks.sheets(source, data, self.note)
            table = rows.sheet_rows(source.name, sheets, self.text_field, self.note)
            yield from self._essays_of(source.name, table)
        else:
            separator = "\n" if self.form in ("lines", "tokens") else "\n\n"
            yield Essay(source.name).holding(word.read_word(source, data, separator))

    def _essays_of(
        self, name: str, table: Iterable[rows.Row | InputError]
    ) -> Iterator[Essay | InputError]:
        def origin(row: Any) -> Any:
            """`parse` writes a row for each sentence. Those of one essay go together again."""
            fields = row.fields if self.keeps_trees and isinstance(row, rows.Row) else {}
            is_sentence = {"file", "number", "brackets", "tree"} <= fields.keys()
            return (fields["file"], fields.get("row")) if is_sentence else None

        for key, group in groupby(_to_the_end(table), origin):
            if key is not None:
                records = (row.fields for row in group if isinstance(row, rows.Row))
                first = next(records)
                cells = first.get("fields", {})
                fields = rows.with_field(cells if isinstance(cells, dict) else {}, "source", key[0])
                yield Essay(name, key[1], fields, None, _sentences(name, chain([first], records)))
                continue
            yield from (r if isinstance(r, InputError) else self._essay_of(name, r) for r in group)

    def _essay_of(self, name: str, row: rows.Row) -> Essay:
        fields = {key: value for key, value in row.fields.items() if key != row.text_key}
        parsed = [key for key, value in fields.items() if rows.holds_trees(key, value)]
        if self.keeps_trees and parsed and isinstance(fields[parsed[-1]], list):
            fields.pop(PLAIN_TEXT, None)
            sentences = _sentences(name, fields.pop(parsed[-1]))
            return Essay(name, row.number, fields, None, sentences)
        essay = Essay(name, row.number, fields, record=row.fields)
        return essay.with_text(row.fields[row.text_key], as_it_stands=self.form is not None)

    def _indexed(
        self, source: Source, sentences: Iterator[Sentence]
    ) -> Iterator[Essay | InputError]:
        """A shard that `corpus` wrote has an index of its records' trees. Any other file is one."""
        index = Source.of(f"{os.path.splitext(source.path)[0]}.index")
        if not (is_shard(source) and os.path.isfile(index.path)):
            yield Essay(source.name, sentences=sentences)
            return
        has_confidence = (read_manifest(os.path.dirname(source.path)) or {})["version"] > 1
        for row in rows.json_rows(index.name, read_lines(index), self.text_field, None):
            if isinstance(row, InputError):
                raise row
            fields = {key: value for key, value in row.fields.items() if key != self.text_field}
            start, end = fields.popitem()[1]
            own = [Sentence(i, s.tree) for i, s in enumerate(islice(sentences, end - start), 1)]
            for sentence, sure in zip(own, fields.popitem()[1] if has_confidence else ()):
                for node, confidence in zip(
                    sentence.tree.subtrees() if sentence.tree else (), sure
                ):
                    node.confidence = confidence
            fields.pop(PLAIN_TEXT, None)
            own = [s._replace(**m) for s, m in zip(own, _marks(fields.pop(MARKS, None)))]
            yield Essay(source.name, row.number, fields, None, own)


def marks_of(sentences: Iterable[Sentence]) -> dict[str, Any]:
    """What to store beside trees, where they have no records of their own."""
    marks = [[s.block, s.foreign] for s in sentences if s.tree is not None]
    return {MARKS: marks} if any(mark != [PROSE, None] for mark in marks) else {}


def _marks(stored: Any) -> Iterator[dict[str, Any]]:
    yield from ({"block": block, "foreign": foreign} for block, foreign in stored or ())
    yield from repeat({})


def is_shard(source: Source) -> bool:
    return source.data is None and read_manifest(os.path.dirname(source.path)) is not None


def _to_the_end(table: Iterable[rows.Row | InputError]) -> Iterator[rows.Row | InputError]:
    """A table yields the fault of one row, and raises one that costs all the rest."""
    is_begun = False
    try:
        for row in table:
            is_begun = True
            yield row
    except InputError as error:
        raise CutShortError(*error.args) if is_begun or error.line else error from None


def _sentences(name: str, records: Iterable[dict[str, Any]]) -> Iterator[Sentence]:
    for number, record in enumerate(records, 1):
        try:
            tree = record["tree"] and Tree.from_dict(record["tree"])
        except DelimError as error:
            raise InputError(name, None, f"sentence {number}: {error}") from None
        block = record.get("block") or PROSE
        yield Sentence(number, tree, record.get("confidence"), block, record.get("foreign"))


def _docbin_essays(source: Source, stream: IO[bytes]) -> Iterator[Essay]:
    from spacy.vocab import Vocab

    from ..doc.reading import docs_with_trees, trees_of

    if source.data is not None:  # nothing says how large it is before it is unpacked
        raise InputError(source.name, None, "a .spacy file is read only by the commands")
    docs = (doc for doc, _ in docs_with_trees(stream.read(), source.name, Vocab()))
    if is_shard(source):
        groups: Iterable[tuple[Any, Iterable]] = (((None, i), [d]) for i, d in enumerate(docs, 1))
    else:
        groups = groupby(docs, lambda doc: doc.user_data.get(ORIGIN))
    for origin, group in groups:
        first = next(group := iter(group))
        marked = (zip(trees_of(d), _marks(d.user_data.get(MARKS))) for d in chain([first], group))
        numbered = enumerate(chain.from_iterable(marked), 1)
        essay = Essay(source.name, sentences=(Sentence(n, t, **m) for n, (t, m) in numbered))
        if origin is not None:
            file, row = origin
            fields = {k: v for k, v in first.user_data.items() if k not in (ORIGIN, MARKS)}
            if file is None:  # a record of `corpus` has its text among its fields
                text = fields.pop(WRITTEN, None)
                fields = {k: v for k, v in fields.items() if k != text and v != first.text}
            fields = fields if file is None else rows.with_field(fields, "source", file)
            essay = replace(essay, row=row, fields=fields)
        yield essay


def _rejoined(items: Iterable[Essay | InputError]) -> Iterator[Essay | InputError]:
    """`corpus` cuts a long file into records, each with its `id` and its `offset`."""
    held = None
    sentences: list[Sentence] = []  # those of `held`
    for item in items:
        fields = item.fields if isinstance(item, Essay) and item.lines is None else {}
        is_part = [*fields] == ["id", "offset"]
        if held and not (is_part and fields["offset"] and fields["id"] == held.fields["id"]):
            yield held
            held = None
        if not is_part or isinstance(item, InputError):
            yield item
            continue
        if held is None:
            sentences = []
            held = replace(item, fields={"id": item.fields["id"]}, sentences=sentences)
        before = len(sentences)
        sentences.extend(s._replace(number=before + s.number) for s in item.sentences)
    if held:
        yield held

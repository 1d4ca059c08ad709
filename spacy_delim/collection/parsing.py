"""Giving essays their trees, many short ones at a time, and long ones in flat memory."""

import gc
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from ..english.headings import is_clause
from ..errors import InputError
from ..inputs.blocks import HEADING, PROSE, Block, Document
from ..inputs.essays import Essay, Sentence, marks_of
from ..inputs.language import foreign
from ..inputs.layout import TITLE, Passage, cut, lay_out
from ..pieces import PIECE
from ..trees.tree import Tree, leaves

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_BATCH_CHARACTERS = 5 * PIECE
_MAX_STRINGS = 100_000  # past this, the pipeline is loaded anew, with an empty vocabulary


class Parsed(NamedTuple):
    doc: "Doc"
    passage: Passage


class TextParser:
    """A pipeline, which is loaded only once there is text to parse."""

    def __init__(
        self, model: str, beam_width: int | None = None, form: str = "text", line_ends: bool = False
    ) -> None:
        self._model, self._beam_width, self._line_ends = model, beam_width, line_ends
        self.form = form
        self.batch_characters = _BATCH_CHARACTERS
        self._nlp: Any = None
        self._first_strings = 0

    @property
    def nlp(self) -> "Language":
        from ..pipeline.loading import load, parser_of

        if (
            self._nlp is not None
            and len(self._nlp.vocab.strings) > self._first_strings + _MAX_STRINGS
        ):
            self._nlp = None  # spaCy never forgets a spelling
            gc.collect()
        if self._nlp is None:
            self._nlp = load(self._model, beam_width=self._beam_width, dependencies=False)
            self._first_strings = len(self._nlp.vocab.strings)
            parser_of(self._nlp).cfg["line_ends"] |= self._line_ends
        return self._nlp

    @property
    def conventions(self) -> Any:
        """The model's own head rules and punctuation, if it has parsed anything."""
        from ..pipeline.loading import parser_of

        return self._nlp and parser_of(self._nlp)._network.described().conventions

    def parse(self, essays: Iterable[Essay | InputError]) -> Iterator[Essay | InputError]:
        """The same essays in the same order, each with its sentences."""
        waiting: list[tuple[Essay, list[Passage]]] = []
        size = 0
        for essay in essays:
            if isinstance(essay, Essay) and essay.lines is not None:
                units = self._units(essay)
                try:
                    start, more = self._some(units)
                except InputError as error:
                    essay = error
                else:
                    if not more:
                        waiting.append((essay, start))
                        size += sum(len(passage.text) for passage in start) + 1
                        essay = None  # type: ignore[assignment]
                    else:
                        essay = self._with_docs(essay, self._stream(chain(start, units)))
            if essay is not None or size >= self.batch_characters:
                yield from self._parse_together(waiting)
                waiting, size = [], 0
            if essay is not None:
                yield essay
        yield from self._parse_together(waiting)

    def laid_out(self, text: str, blocks: Sequence[Block]) -> Passage:
        return lay_out(text, blocks, self.nlp.lang or "xx", self._line_ends)

    def passages(self, parts: Iterable[str], blocks: Sequence[Block]) -> Iterator[Passage]:
        return (self.laid_out(*piece) for piece in cut(parts, blocks))

    def _units(self, essay: Essay) -> Iterator[Passage]:
        """The texts that each become a Doc."""
        from ..doc.storage import MAX_SENTENCE_TOKENS

        if self.form == "text" and essay.row is not None:  # a cell has no line end of its own
            text = "\n".join(essay.lines or ())
            yield from self.passages([text], essay.blocks) if text else [Passage("")]
            return
        if self.form == "text":
            yield from self.passages((f"{line}\n" for line in essay.lines or ()), essay.blocks)
            return
        for number, line in enumerate(essay.lines or (), 1):
            if len(line) > MAX_SENTENCE_TOKENS:
                cause = f"a sentence may have at most {MAX_SENTENCE_TOKENS:,} characters"
                raise essay.fault(cause) if essay.row else InputError(essay.file, number, cause)
            yield Passage(line)

    def _some(self, units: Iterator[Passage]) -> tuple[list[Passage], bool]:
        """A batch, and whether it is full."""
        batch, size = [], 0
        for unit in units:
            batch.append(unit)
            if (size := size + len(unit.text) + 20) >= self.batch_characters:
                return batch, True
        return batch, False

    def _parse_together(self, waiting: list[tuple[Essay, list[Passage]]]) -> Iterator[Essay]:
        docs = self.docs([unit for _, units in waiting for unit in units])
        for essay, units in waiting:
            yield self._with_docs(essay, list(islice(docs, len(units))))

    def _with_docs(self, essay: Essay, docs: Iterable[Parsed]) -> Essay:
        return replace(essay, docs=map(self.marked, docs), sentences=self.sentences(docs))

    def _stream(self, units: Iterator[Passage]) -> Iterator[Parsed]:
        batches = iter(lambda: self._some(units)[0], [])
        return (doc for batch in batches for doc in self.docs(batch))

    def docs(self, passages: list[Passage]) -> Iterator[Parsed]:
        if not passages:
            return
        from spacy.tokens import Doc

        from ..doc.gold import one_sentence

        nlp = self.nlp
        docs = (
            Doc(nlp.vocab, p.text.split()) if self.form == "tokens" else nlp.make_doc(p.text)
            for p in passages
        )
        ready = (
            map(_with_headings, docs, passages) if self.form == "text" else map(one_sentence, docs)
        )
        yield from map(Parsed, nlp.pipe(ready), passages)

    def marked(self, parsed: Parsed) -> "Doc":
        """The Doc, with what is known of its sentences, to be stored."""
        parsed.doc.user_data.update(marks_of(self.sentences([parsed])))
        return parsed.doc

    def sentences(self, docs: Iterable[Parsed]) -> Iterator[Sentence]:
        """Offsets count from the start of running text, or else from the start of each line."""
        from ..doc.view import DocView

        number = n_tokens = n_characters = 0
        for doc, passage in docs:
            found = [view for view in DocView(doc).sentences if view.tree is not None]
            if not found and self.form != "text":
                yield Sentence(number := number + 1, None)
            language = foreign(Document(passage.text, passage.blocks).prose, doc.lang_)
            mended = None if passage.source is None else (passage, n_characters)
            for view in found:
                assert view.tree is not None
                block = _block_of(view.tree, doc[view.tokens[0]].idx, passage.blocks)
                for word in leaves(view.tree) if n_tokens else ():
                    token, character = word._place or (0, 0)
                    word._place = (n_tokens + token, n_characters + character)
                sure = view.parse.confidence and view.parse.confidence.sentence
                yield Sentence(number := number + 1, view.tree, sure, block, language, mended)
            if self.form == "text":
                n_tokens += len(doc)
                n_characters += len(passage.source or passage.text)


def _with_headings(doc: "Doc", passage: Passage) -> "Doc":
    """Each heading is one sentence, and each block starts and ends one."""
    if not (passage.blocks and len(doc)):
        return doc
    from spacy.attrs import IDX, SENT_START

    offsets, flags = doc.to_array(IDX).tolist(), doc.to_array(SENT_START).view("int64")
    for start, end, kind in passage.blocks:
        first, after = bisect_left(offsets, start), bisect_left(offsets, end)
        after += after < len(doc) and doc[after].is_space  # whitespace stays with what it follows
        if kind == HEADING:
            flags[first + 1 : after] = -1
        flags[first : first + 1] = flags[after : after + 1] = 1
    flags[:1] = 1
    if doc[0].is_space:
        flags[1:2] = -1
    return doc.from_array([SENT_START], flags.view("uint64"))


def _block_of(tree: Tree, offset: int, blocks: Sequence[Block]) -> str:
    at = bisect_right(blocks, offset, key=lambda block: block.end)
    kind = blocks[at].kind if at < len(blocks) and blocks[at].start <= offset else PROSE
    return kind if kind != TITLE else PROSE if is_clause(tree) else HEADING


def sentence_record(
    sentence: Sentence, functions: bool, traces: bool, spaced: bool = False
) -> dict[str, Any]:
    """`spaced` is for given tokens, whose text has a space between every two."""
    tree = sentence.tree
    record = {
        "text": "" if tree is None else " ".join(tree.words) if spaced else tree.text,
        "brackets": "" if tree is None else tree.to_string(functions=functions, traces=traces),
        "confidence": sentence.confidence and round(sentence.confidence, 4),
        "tree": tree and tree.to_dict(functions=True, traces=traces),
        "block": sentence.block,
        "foreign": sentence.foreign,
    }
    if sentence.passage is not None:
        record["text"] = _as_written(record["tree"], *sentence.passage)
    return record


def _as_written(root: Any, passage: Passage, offset: int) -> str:
    """Make a tree's offsets count in the text before it was mended, and return its text there."""
    pending = [root]
    while pending:
        pending += (node := pending.pop()).get("children", ())
        node["start_char"] = offset + passage.in_source(node["start_char"] - offset)
        node["end_char"] = offset + passage.in_source(node["end_char"] - offset, is_end=True)
    return (passage.source or "")[root["start_char"] - offset : root["end_char"] - offset]

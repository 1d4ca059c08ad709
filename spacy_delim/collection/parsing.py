"""Giving essays their trees, many short ones at a time, and long ones in flat memory."""

import gc
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..inputs.essays import Essay, Sentence
from ..pieces import PIECE, pieces
from ..trees.tree import leaves

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_BATCH_CHARACTERS = 5 * PIECE
_MAX_STRINGS = 100_000  # past this, the pipeline is loaded anew, with an empty vocabulary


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
        from ..pipeline.loading import load_pipeline, parser_of

        if (
            self._nlp is not None
            and len(self._nlp.vocab.strings) > self._first_strings + _MAX_STRINGS
        ):
            self._nlp = None  # spaCy never forgets a spelling
            gc.collect()
        if self._nlp is None:
            self._nlp = load_pipeline(self._model, self._beam_width)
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
        waiting: list[tuple[Essay, list[str]]] = []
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
                        size += sum(map(len, start)) + 1
                        essay = None  # type: ignore[assignment]
                    else:
                        essay = self._with_docs(essay, self._stream(chain(start, units)))
            if essay is not None or size >= self.batch_characters:
                yield from self._parse_together(waiting)
                waiting, size = [], 0
            if essay is not None:
                yield essay
        yield from self._parse_together(waiting)

    def _units(self, essay: Essay) -> Iterator[str]:
        """The texts that each become a Doc."""
        from ..doc.storage import MAX_SENTENCE_TOKENS

        if self.form == "text" and essay.row is not None:  # a cell has no line end of its own
            yield from list(pieces(["\n".join(essay.lines or ())])) or [""]
            return
        if self.form == "text":
            yield from pieces(f"{line}\n" for line in essay.lines or ())
            return
        for number, line in enumerate(essay.lines or (), 1):
            if len(line) > MAX_SENTENCE_TOKENS:
                cause = f"a sentence may have at most {MAX_SENTENCE_TOKENS:,} characters"
                raise essay.fault(cause) if essay.row else InputError(essay.file, number, cause)
            yield line

    def _some(self, units: Iterator[str]) -> tuple[list[str], bool]:
        """A batch, and whether it is full."""
        batch, size = [], 0
        for unit in units:
            batch.append(unit)
            if (size := size + len(unit) + 20) >= self.batch_characters:
                return batch, True
        return batch, False

    def _parse_together(self, waiting: list[tuple[Essay, list[str]]]) -> Iterator[Essay]:
        docs = self.docs([unit for _, units in waiting for unit in units])
        for essay, units in waiting:
            yield self._with_docs(essay, list(islice(docs, len(units))))

    def _with_docs(self, essay: Essay, docs: Iterable["Doc"]) -> Essay:
        return replace(essay, docs=docs, sentences=self.sentences(docs))

    def _stream(self, units: Iterator[str]) -> Iterator["Doc"]:
        batches = iter(lambda: self._some(units)[0], [])
        return (doc for batch in batches for doc in self.docs(batch))

    def docs(self, texts: list[str]) -> Iterator["Doc"]:
        if not texts:
            return
        from spacy.tokens import Doc

        from ..doc.gold import one_sentence
        from ..pipeline.tokenization import tokenize

        nlp = self.nlp
        docs = (
            Doc(nlp.vocab, t.split()) if self.form == "tokens" else tokenize(nlp, t) for t in texts
        )
        yield from nlp.pipe(docs if self.form == "text" else map(one_sentence, docs))

    def sentences(self, docs: Iterable["Doc"]) -> Iterator[Sentence]:
        """Offsets count from the start of running text, or else from the start of each line."""
        from ..doc.view import DocView

        number = n_tokens = n_characters = 0
        for doc in docs:
            found = [view for view in DocView(doc).sentences if view.tree is not None]
            if not found and self.form != "text":
                yield Sentence(number := number + 1, None)
            for view in found:
                for word in leaves(view.tree) if n_tokens and view.tree else ():
                    token, character = word._place or (0, 0)
                    word._place = (n_tokens + token, n_characters + character)
                sure = view.parse.confidence
                yield Sentence(number := number + 1, view.tree, sure and sure.sentence)
            if self.form == "text" and len(doc):
                n_tokens += len(doc)
                n_characters += doc[-1].idx + len(doc[-1].text_with_ws)


def sentence_record(sentence: Sentence, functions: bool, spaced: bool = False) -> dict[str, Any]:
    """`spaced` is for given tokens, whose text has a space between every two."""
    _, tree, confidence = sentence
    return {
        "text": "" if tree is None else " ".join(tree.words) if spaced else tree.text,
        "brackets": "" if tree is None else tree.to_string(functions=functions),
        "confidence": confidence and round(confidence, 4),
        "tree": tree and tree.to_dict(functions=True),
    }

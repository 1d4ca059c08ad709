"""Raw text as sentences for a teacher to read."""

import random
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language

from ..errors import InputError
from ..files import Source
from ..inputs.essays import EssayReader
from ..inputs.layout import lay_out
from ..pieces import pieces
from ..pipeline.alignment import sentences_of
from ..pipeline.loading import parser_of
from ..pipeline.segmentation import Text, sentence_lengths
from .roughening import is_prose, roughened
from .texts import read_genre

Document = tuple[str, Iterable[str]]  # its genre, and its text in parts

_MAX_WORDS = 100  # a longer run is seldom one sentence
_RUN = 10
_MOST_SHARED = 50  # runs. A document with more is taken to be one of those that are excluded.
_WORD = re.compile(r"[^\W\d_]+")


def open_documents(folder: Path, genres: Sequence[str]) -> Iterator[Document]:
    for genre in genres:
        for document in read_genre(folder, genre):
            yield genre, (f"{block.text}\n\n" for block in document)


def own_documents(sources: Iterable[Source], reader: EssayReader) -> Iterator[Document]:
    for essay in reader.read(sources):
        if isinstance(essay, InputError):
            raise essay
        if essay.lines is None:
            raise essay.fault("it holds trees; make them a corpus with `spacy-delim convert`")
        yield "text", (f"{line}\n" for line in essay.lines)


def runs_of(words: Sequence[str]) -> Iterator[int]:
    """A hash of each run of ten words, or of the whole sentence if it has five to nine."""
    plain = _WORD.findall(" ".join(words).lower())
    size = max(min(_RUN, len(plain)), _RUN // 2)
    return map(hash, zip(*(plain[i:] for i in range(size))))


def distinct_sentences(
    nlp: Language,
    documents: Iterable[Document],
    excluded: Iterable[Sequence[str]],
    roughen: bool,
    log: Callable[[str], None],
) -> Iterator[tuple[str, Sequence[str]]]:
    """Each one's genre and words. None shares a run with an excluded sentence."""
    banned, seen, n_banned = {run for words in excluded for run in runs_of(words)}, set(), 0
    for genre, parts in documents:
        sentences = [words for words in _sentences(nlp, parts) if 0 < len(words) <= _MAX_WORDS]
        shared = [len(banned.intersection(runs_of(words))) if banned else 0 for words in sentences]
        is_banned = sum(shared) >= _MOST_SHARED
        for words, n_shared in zip(sentences, shared):
            if is_banned or n_shared:
                n_banned += 1
            elif words not in seen and (not roughen or is_prose(words)):
                seen.add(words)
                # Seeded by the sentence, so that a run that goes on finds the same parts.
                yield genre, roughened(words, random.Random(" ".join(words))) if roughen else words
    if banned:
        log(f"{n_banned:,} sentences overlap the excluded corpora, and are left out")


def _sentences(nlp: Language, parts: Iterable[str]) -> Iterator[tuple[str, ...]]:
    for piece in pieces(parts):
        doc = nlp.make_doc(lay_out(piece, [], nlp.lang or "xx", False).text)
        tokens = [sys.intern(token.text) for token in doc]
        [lengths] = sentence_lengths([Text(doc, tokens)], parser_of(nlp)._network)
        yield from (tuple(sentence.words) for sentence in sentences_of(doc, lengths, tokens))

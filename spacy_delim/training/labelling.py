"""Model-labelled trees for a sample of raw text, from which a smaller model can learn."""

import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..doc.gold import one_sentence
from ..errors import InputError
from ..files import Source
from ..lines import checked_lines, read_lines
from ..pieces import pieces
from ..pipeline.alignment import sentences_of
from ..pipeline.segmentation import Text, sentence_lengths
from ..trees.tree import Tree
from .prepare import unpacked

_LENGTHS = range(3, 51)  # shorter ones are mostly headings, and longer ones are parsed less well


def sentences_in(nlp: Language, parts: Iterable[str]) -> Iterator[tuple[str, ...]]:
    """The words of each sentence of a text that comes in parts."""
    for doc in map(nlp.make_doc, pieces(parts)):
        words = [token.text for token in doc]
        [lengths] = sentence_lengths([Text(doc, words)], line_ends=False, english=nlp.lang == "en")
        yield from (tuple(sentence.words) for sentence in sentences_of(doc, lengths, words))


def _sentences(nlp: Language, path: Path, encoding: str | None) -> Iterator[tuple[str, ...]]:
    lines = checked_lines(read_lines(Source.of(path), encoding), str(path), encoding)
    return sentences_in(nlp, (f"{line}\n" for line in lines))


def sample_sentences(
    nlp: Language, folder: Path, n_words: int, exclude: Sequence[str], encoding: str | None
) -> Iterator[tuple[str, ...]]:
    """Distinct sentences of the folder's .txt files, drawn alike in every run."""
    files = sorted(unpacked(folder).rglob("*.txt"))
    files = [file for file in files if not file.name.startswith(tuple(exclude))]
    if not files:
        raise InputError(str(folder), None, "no .txt file to label")
    found = {
        s: None for file in files for s in _sentences(nlp, file, encoding) if len(s) in _LENGTHS
    }
    for words in random.Random(0).sample(list(found), len(found)):
        if n_words <= 0:
            return
        n_words -= len(words)
        yield words


def label(nlp: Language, sentences: Iterable[Sequence[str]]) -> Iterator[Tree]:
    docs = (one_sentence(Doc(nlp.vocab, list(words))) for words in sentences)
    return (doc._.trees[0] for doc in nlp.pipe(docs))

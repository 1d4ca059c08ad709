"""Fitting the model of sentence boundaries to the treebanks' texts and to composed passages."""

import random
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy
import spacy
from spacy.language import Language
from thinc.api import fix_random_seed

from ..corpora.composing import Composer, units_of_document, units_of_passage
from ..corpora.passages import Passage, treebank_passages
from ..corpora.texts import genres_in, read_genre, read_sampled
from ..files import atomic_write
from ..ml.boundaries import N_ROWS, UNKNOWN, write_weights
from ..pipeline.segmentation import Text, paragraphs_of
from ..pipeline.tokenization import language_tokenizer
from . import convolution
from .convolution import Example, paragraph_examples

# A sentence that is cut in two is worse than two that a writer has run together.
_UNMARKED_START = 0.2
_UNMARKED = re.compile(r"[\w,:;–—-] ?\Z")
_CHATS = ("chat", "requests", "questions", "recipes")
# How often each source is composed anew. A fraction is a sample of its documents.
_ROUNDS = {"masc": 12, "craft": 3, "chat": 2, "recipes": 2, "small-talk": 0.5, "meetings": 0.1}
_ROUNDS |= {"committees": 0.5, "fiction": 0.6, "guides": 1, "requests": 0.1, "speeches": 0.4}
_ROUNDS |= {"sampled": 0.5}


def _passages(treebanks: Path, texts: Path, sampled: Path) -> Iterator[Passage]:
    sources = {}
    for name in ("masc", "craft"):
        written = list(treebank_passages(treebanks, name, "train"))
        sources[name] = list(map(units_of_passage, written))
        yield from written
    genres = {genre: read_genre(texts, genre) for genre in genres_in(texts, None)}
    for genre, own in (genres | {"sampled": read_sampled(sampled)}).items():
        documents = (units_of_document(d, genre in _CHATS) for d in own)
        sources[genre] = [
            units[i : i + 200] for units in documents for i in range(0, len(units), 200)
        ]
    composer = Composer([document for source in sources.values() for document in source])
    for name, source in sources.items():
        whole, part = divmod(_ROUNDS.get(name, 1), 1)
        for document in source * int(whole) + random.sample(source, round(part * len(source))):
            yield from composer.passages(document)


def _examples(nlp: Language, passages: Iterable[Passage]) -> Iterator[Example]:
    for group in spacy.util.minibatch(passages, 200):
        paragraphs, labels = [], []
        for text, sentences, unsure in group:
            at = numpy.full(len(text) + 1, UNKNOWN, "float16")
            for start, end in sentences:
                at[start:end], at[start] = 0, 1
                if _UNMARKED.search(text, max(start - 2, 0), start):
                    at[start] = _UNMARKED_START
            at[list(unsure)] = UNKNOWN
            doc = nlp.make_doc(text)
            offsets = doc.to_array("IDX").astype("int64")
            for places, paragraph in paragraphs_of(Text(doc, [token.text for token in doc])):
                paragraphs.append(paragraph)
                labels.append(at[offsets[places]])
                labels[-1][0] = UNKNOWN
        yield from paragraph_examples(paragraphs, labels)


def fit(
    treebanks: Path,
    texts: Path,
    sampled: Path,
    output: Path,
    epochs: int,
    seed: int,
    log: Callable[[str], None],
) -> None:
    fix_random_seed(seed)
    nlp = spacy.blank("en")
    nlp.tokenizer = language_tokenizer(nlp)
    examples = list(_examples(nlp, _passages(treebanks, texts, sampled)))
    weights = convolution.fit(examples, N_ROWS, epochs, log)
    with atomic_write(output, binary=True) as stream:
        stream.write(write_weights(weights))

"""Reading corpora for training: as Examples, or as flat batches where nothing needs a Doc."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import compress, cycle
from pathlib import Path
from typing import Any, NamedTuple

import numpy
from numpy import ndarray
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..corpora.stored import corpus_files, example_with_gold_tokens, read_docs, read_sentences
from ..doc.gold import doc_from_parses
from ..errors import DelimError
from ..files import PathLike
from ..ml.flat import Column, FlatTrees
from ..ml.inventory import Inventory, collect_labels
from ..ml.targets import Gold
from ..ml.teacher import TEACHER, find_teacher, levels_and_scales, load_teacher, open_vectors
from ..pipeline.alignment import ANNOTATED
from ..trees.cleaning import EMPTY


def read_labels(path: PathLike) -> dict[str, Any]:
    """Every tag and phrase label of a corpus, in the form that `initialize` takes.

    If a teacher has read the corpus, they are the teacher's.
    """
    for teacher in filter(None, map(find_teacher, map(Path, corpus_files(path)))):
        return load_teacher(str(teacher)).inventory.label_data()
    return collect_labels(parse for _, parse in read_sentences(path, Vocab()))


@lru_cache(maxsize=1024)
def _flat_trees(file: Path, changed: int, size: int) -> FlatTrees:
    """Kept, since spaCy reads a corpus once to initialize and again to train."""
    return FlatTrees.of((*row, ()) for row in read_sentences(file, Vocab()))


class _File(NamedTuple):
    source: str
    numbers: range  # of its sentences, or its Docs, in the corpus
    teacher: str | None
    vectors: Any  # that teacher's


@dataclass
class TreeCorpus:
    """Examples with gold trees. The files are read once. Those of one name count as one source."""

    path: PathLike | None
    gold_tokens: bool = True
    split_sentences: bool = False
    shares: dict[str, float] = field(default_factory=dict)
    limit: int = 0
    shuffle: bool = False
    augmenter: Callable | None = None
    unannotated: dict[str, list[str]] = field(default_factory=dict)
    _vocab: Vocab | None = None

    def __post_init__(self) -> None:
        for source, share in self.shares.items():
            if not 0 <= share < math.inf:
                raise DelimError(f"the share of {source} is {share}; give a number from 0 upward")

    def __call__(self, nlp: Language) -> Iterator[Example]:
        for number in self._epoch(nlp.vocab):
            doc = self._reference(nlp.vocab, number)
            is_raw = not self.gold_tokens
            one = Example(nlp.make_doc(doc.text), doc) if is_raw else example_with_gold_tokens(doc)
            yield from self.augmenter(nlp, one) if self.augmenter else [one]

    @property
    def can_be_flat(self) -> bool:
        return self.split_sentences and self.gold_tokens and not self.augmenter

    def extents(self, nlp: Language) -> Iterator[range]:
        """In place of each Example, its words' places in the corpus. A batcher takes these too."""
        numbers = self._epoch(nlp.vocab)
        starts = self._trees.starts[0][numbers]
        return map(range, starts.tolist(), (starts + self._trees.lengths[numbers]).tolist())

    def gold(self, extents: Sequence[range], inventory: Inventory) -> Gold:
        numbers = self._trees.starts[0].searchsorted([extent.start for extent in extents])
        gold = Gold.of(self._trees.take(numbers), inventory)
        teacher, is_taught, rows = self._taught(numbers)
        return gold.taught_by(teacher, is_taught, *levels_and_scales(rows)) if teacher else gold

    def _epoch(self, vocab: Vocab) -> ndarray:
        if self._vocab is not vocab:
            self._load(vocab)
        chance, drawn = numpy.random.default_rng(random.getrandbits(64)), []
        for file in self._files:
            own = numpy.arange(file.numbers.start, file.numbers.stop)
            if 0 < self.limit < len(own):
                own = own[numpy.arange(self.limit) * len(own) // self.limit]
            whole, part = divmod(self.shares.get(file.source, 1.0), 1)
            drawn += [*[own] * int(whole), chance.choice(own, round(part * len(own)), False)]
        return (chance.permutation if self.shuffle else numpy.asarray)(numpy.concatenate(drawn))  # type: ignore[operator]

    def _load(self, vocab: Vocab) -> None:
        if self.path is None:
            raise DelimError("the corpus has no path; pass --paths.train and --paths.dev")
        self._files: list[_File] = []
        self._docs: list[Doc] = []
        parts, used, first = [], defaultdict[str, set[str]](set), 0
        for file in map(Path, corpus_files(self.path)):
            if self.split_sentences:
                parts.append(
                    _flat_trees(file.resolve(), file.stat().st_mtime_ns, file.stat().st_size)
                )
                functions, last = parts[-1].functions.names, first + len(parts[-1].lengths)
                has_traces = any(parts[-1].traces.names)
            else:
                docs = list(read_docs(str(file), vocab))
                self._docs += [doc for doc, _ in docs]
                functions = [own for _, parses in docs for p in parses for own in p.functions]
                has_traces = any(any(p.traces) for _, parses in docs for p in parses)
                last = len(self._docs)
            used[file.stem].update(*functions, [EMPTY] * has_traces)
            used[file.stem].difference_update(self.unannotated.get(file.stem, ()))
            teacher = self.split_sentences and self.gold_tokens and find_teacher(file)
            vectors = open_vectors(file, len(parts[-1].words.ids)) if teacher else None
            numbers, first = range(first, last), last
            self._files.append(
                _File(file.stem, numbers, str(teacher) if teacher else None, vectors)
            )
        sizes = [len(file.numbers) for file in self._files]
        self._owners = numpy.arange(len(sizes), dtype="int32").repeat(sizes)
        self._annotated = Column([sorted(used[f.source]) for f in self._files], self._owners)
        if parts:
            self._trees = replace(FlatTrees.join(parts), annotated=self._annotated)
        self._vocab = vocab

    def _taught(self, numbers: ndarray) -> tuple[str | None, ndarray, Any]:
        """The first teacher that has read any of the sentences, which it has, and its vectors."""
        files = [self._files[i] for i in self._owners[numbers].tolist()]
        teacher = next((file.teacher for file in files if file.teacher), None)
        is_taught = numpy.array([file.teacher == teacher for file in files])
        if teacher is None:
            return None, ~is_taught, None
        starts = self._trees.starts[0]
        firsts = starts[numbers] - starts[[file.numbers.start for file in files]]
        places = zip(files, firsts.tolist(), (firsts + self._trees.lengths[numbers]).tolist())
        rows = [file.vectors[start:end] for file, start, end in compress(places, is_taught)]
        return teacher, is_taught, numpy.concatenate(rows)

    def _reference(self, vocab: Vocab, number: int) -> Doc:
        if self.split_sentences:
            [(words, parse)] = self._trees.take(numpy.array([number]))
            doc = doc_from_parses(vocab, words, [parse])
            teacher, _, rows = self._taught(numpy.array([number]))
            if teacher:
                doc.user_data[TEACHER] = teacher
                doc.tensor = numpy.multiply(*levels_and_scales(rows))
        else:
            doc = self._docs[number]
        doc.user_data[ANNOTATED] = self._annotated.names[self._owners[number]]
        return doc


def batch_by_length(
    examples: Iterable[Any], *, size: float | Iterable[float], buffer: int
) -> Iterator[list[Any]]:
    """Batches of about `size` padded words and similar length, in random order.

    A schedule of sizes takes one step for each buffer, as in `spacy.batch_by_padded.v1`.
    """
    sizes = cycle(size if isinstance(size, Iterable) else [size])
    for pool, limit in zip(minibatch(examples, buffer), sizes):
        batches: list[list[Any]] = [[]]
        for example in sorted(pool, key=len):
            if batches[-1] and len(example) * (len(batches[-1]) + 1) > limit:
                batches.append([])
            batches[-1].append(example)
        random.shuffle(batches)
        yield from batches

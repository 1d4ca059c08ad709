"""`.spacy` corpora of gold trees."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import accumulate, cycle
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..doc.gold import doc_from_parses, doc_from_trees
from ..doc.parse import Parse
from ..doc.reading import docs_with_trees
from ..errors import DelimError, InputError
from ..files import PathLike, Source, atomic_write, find_files
from ..lines import opened
from ..ml.inventory import collect_labels
from ..pipeline.alignment import ANNOTATED, sentences_of
from ..trees.tree import Tree
from .teacher import TEACHER, StoredVectors, find_teacher, load_teacher, open_vectors

SENTENCES_PER_DOC = 100  # for large corpora: a DocBin of few, long Docs loads much faster


def write_corpus(trees: Iterable[Tree], path: PathLike, sentences_per_doc: int = 1) -> int:
    """Write the trees as gold Docs, and return how many trees there were."""
    vocab, docs = Vocab(), DocBin(attrs=["ORTH", "TAG", "SENT_START"])
    count = 0
    for group in minibatch(trees, sentences_per_doc):
        docs.add(doc_from_trees(vocab, group))
        count += len(group)
    with atomic_write(path, binary=True) as stream:
        stream.write(docs.to_bytes())
    return count


def corpus_files(path: PathLike) -> list[str]:
    files = [f.path for f in find_files(path) if not f.in_folder or f.suffix == ".spacy"]
    if not files:
        raise InputError(str(path), None, "no .spacy file in the folder")
    return files


def read_docs(path: str, vocab: Vocab) -> Iterator[tuple[Doc, list[Parse]]]:
    """The Docs of one file, each of which must have trees."""
    with opened(Source.of(path)) as stream:
        return docs_with_trees(stream.read(), path, vocab)


def read_sentences(path: PathLike, vocab: Vocab) -> Iterator[tuple[list[str], Parse]]:
    """The words and the tree of each sentence in a file or folder."""
    for file in corpus_files(path):
        for doc, parses in read_docs(file, vocab):
            texts = [token.text for token in doc]
            for sentence, parse in zip(
                sentences_of(doc, [p.n_tokens for p in parses], texts), parses
            ):
                if sentence.words:
                    yield sentence.words, parse._replace(n_tokens=len(sentence.words))


def read_corpus_trees(path: PathLike) -> list[Tree]:
    return [parse.to_tree(words) for words, parse in read_sentences(path, Vocab())]


def read_labels(path: PathLike) -> dict[str, Any]:
    """Every tag and phrase label of a corpus, in the form that `initialize` takes.

    If a teacher has read the corpus, they are the teacher's.
    """
    for teacher in filter(None, map(find_teacher, map(Path, corpus_files(path)))):
        return load_teacher(str(teacher)).inventory.label_data()
    return collect_labels(parse for _, parse in read_sentences(path, Vocab()))


def example_with_gold_tokens(reference: Doc) -> Example:
    predicted = Doc(
        reference.vocab,
        words=[token.text for token in reference],
        spaces=[bool(token.whitespace_) for token in reference],
    )
    if len(reference):
        predicted.from_array(["SENT_START"], reference.to_array(["SENT_START"]))
    return Example(predicted, reference)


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
    _files: dict[str, list[Callable[[], Example]]] = field(default_factory=dict)
    _functions: dict[str, set[str]] = field(default_factory=dict)  # that each source uses

    def __post_init__(self) -> None:
        for source, share in self.shares.items():
            if not 0 <= share < math.inf:
                raise DelimError(f"the share of {source} is {share}; give a number from 0 upward")

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if self.path is None:
            raise DelimError("the corpus has no path; pass --paths.train and --paths.dev")
        if self._vocab is not nlp.vocab:
            self._files = {file: self._load(nlp, Path(file)) for file in corpus_files(self.path)}
            self._vocab = nlp.vocab
        epoch: list[Callable[[], Example]] = []
        for file, makers in self._files.items():
            whole, part = divmod(self.shares.get(Path(file).stem, 1.0), 1)
            epoch += makers * int(whole) + random.sample(makers, round(part * len(makers)))
        if self.shuffle:
            random.shuffle(epoch)
        drawn = set()
        for make in epoch:
            # spacy-transformers cannot align a batch that holds one Doc twice.
            example = make().copy() if make in drawn else make()
            drawn.add(make)
            yield from self.augmenter(nlp, example) if self.augmenter else [example]

    def _load(self, nlp: Language, file: Path) -> list[Callable[[], Example]]:
        read = read_sentences if self.split_sentences else read_docs
        items: list[Any] = list(read(str(file), nlp.vocab))
        parses = [p for _, own in items for p in ([own] if self.split_sentences else own)]
        used = {tag for parse in parses for functions in parse.functions for tag in functions}
        used.difference_update(self.unannotated.get(file.stem, ()))
        self._functions.setdefault(file.stem, set()).update(used)
        makers = [partial(self._example, nlp, file.stem, *item) for item in items]
        bounds = [0, *accumulate(len(parse.tags) for parse in parses)]
        stored = self.split_sentences and self.gold_tokens and open_vectors(file, bounds[-1])
        if stored:  # such a corpus is far too large to keep its Examples
            makers = [partial(_taught, stored, *own) for own in zip(makers, bounds, bounds[1:])]
        if 0 < self.limit < len(makers):
            makers = [makers[i * len(makers) // self.limit] for i in range(self.limit)]
        return [make if stored else cache(make) for make in makers]

    def _example(self, nlp: Language, source: str, content: Any, parse: Any) -> Example:
        doc = doc_from_parses(nlp.vocab, content, [parse]) if self.split_sentences else content
        doc.user_data[ANNOTATED] = sorted(self._functions[source])
        return (
            example_with_gold_tokens(doc)
            if self.gold_tokens
            else Example(nlp.make_doc(doc.text), doc)
        )


def _taught(stored: StoredVectors, make: Callable[[], Example], start: int, end: int) -> Example:
    example = make()
    example.reference.user_data[TEACHER] = stored.teacher
    example.reference.tensor = stored.between(start, end)  # type: ignore[assignment]
    return example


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

"""`.spacy` corpora of gold trees."""

import random
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.vocab import Vocab

from ..errors import DelimError, InputError
from ..files import PathLike, atomic_write, find_files
from ..pipeline.gold import doc_from_trees
from ..pipeline.storage import read_parses
from ..pipeline.view import DocView
from ..trees.tree import Tree


def write_corpus(trees: Iterable[Tree], path: PathLike) -> int:
    """Write one Doc for each tree, and return their number."""
    vocab, docs = Vocab(), DocBin(attrs=["ORTH", "TAG", "SENT_START"])
    for tree in trees:
        docs.add(doc_from_trees(vocab, [tree]))
    with atomic_write(path, binary=True) as stream:
        stream.write(docs.to_bytes())
    return len(docs)


def corpus_files(path: PathLike) -> list[str]:
    files = [f for f, in_folder in find_files(path) if not in_folder or f.endswith(".spacy")]
    if not files:
        raise InputError(str(path), None, "no .spacy file in the folder")
    return files


def read_docs(path: str, vocab: Vocab) -> Iterator[Doc]:
    """The Docs of one file, each of which must have trees."""
    try:
        docs = DocBin().from_disk(path)
    except (ValueError, KeyError, TypeError, zlib.error):
        cause = "not a whole .spacy file; `spacy-delim convert` makes one from a treebank"
        raise InputError(path, None, cause) from None
    for number, doc in enumerate(docs.get_docs(vocab), 1):
        try:
            read_parses(doc)
        except DelimError as error:
            raise InputError(path, None, f"Doc {number}: {error}") from None
        yield doc


def trees_of(doc: Doc) -> list[Tree]:
    return [s.tree for s in DocView(doc).sentences if s.tree is not None]


def read_corpus_trees(path: PathLike) -> list[Tree]:
    vocab = Vocab()
    return [t for file in corpus_files(path) for doc in read_docs(file, vocab) for t in trees_of(doc)]


def example_with_gold_tokens(reference: Doc) -> Example:
    predicted = Doc(
        reference.vocab,
        words=[token.text for token in reference],
        spaces=[bool(token.whitespace_) for token in reference],
    )
    if len(reference):
        predicted.from_array(["SENT_START"], reference.to_array(["SENT_START"]))
    return Example(predicted, reference)


class TreeCorpus:
    """Examples with the gold sentences and tokens, read once and kept between epochs."""

    def __init__(
        self,
        path: PathLike | None,
        *,
        gold_tokens: bool = True,
        shares: dict[str, float] | None = None,
        limit: int = 0,
        shuffle: bool = False,
        augmenter: Callable | None = None,
    ) -> None:
        self._path, self._gold_tokens, self._shares = path, gold_tokens, shares or {}
        self._limit, self._shuffle, self._augmenter = limit, shuffle, augmenter
        self._loaded: tuple[Any, dict[str, list[Example]]] = (None, {})

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if self._loaded[0] is not nlp.vocab:
            self._loaded = (nlp.vocab, self._load(nlp))
        epoch: list[Example] = []
        for file, examples in self._loaded[1].items():
            whole, part = divmod(self._shares.get(Path(file).stem, 1.0), 1)
            epoch += examples * int(whole) + random.sample(examples, round(part * len(examples)))
        if self._shuffle:
            random.shuffle(epoch)
        for example in epoch:
            yield from self._augmenter(nlp, example) if self._augmenter else [example]

    def _load(self, nlp: Language) -> dict[str, list[Example]]:
        if self._path is None:
            raise DelimError("the corpus has no path; pass --paths.train and --paths.dev")
        loaded = {}
        for file in corpus_files(self._path):
            docs = list(read_docs(file, nlp.vocab))
            if 0 < self._limit < len(docs):
                docs = [docs[i * len(docs) // self._limit] for i in range(self._limit)]
            loaded[file] = [
                example_with_gold_tokens(doc)
                if self._gold_tokens
                else Example(nlp.make_doc(doc.text), doc)
                for doc in docs
            ]
        return loaded

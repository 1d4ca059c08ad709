"""Corpora of gold trees: `.spacy` files, which are also written here, or brackets."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..doc.gold import doc_from_parses
from ..doc.reading import docs_with_trees
from ..errors import InputError
from ..files import STDIN, PathLike, Source, atomic_write, find_files, suffix_of
from ..lines import opened
from ..pipeline.alignment import sentences_of
from ..trees.parse import Parse
from ..trees.reader import holds_trees, read_trees
from ..trees.tree import Tree, leaves

_DOCBIN = b"x\x9c"  # zlib's mark, with which it starts under any name
SENTENCES_PER_DOC = 100  # for large corpora: a DocBin of few, long Docs loads much faster


def write_corpus(trees: Iterable[Tree], path: PathLike, sentences_per_doc: int = 1) -> int:
    """Write the trees as gold Docs, and return how many trees there were."""
    rows = ((tree.words, Parse.of(tree), _spaces(tree)) for tree in trees)
    return write_sentences(rows, path, sentences_per_doc)


def _spaces(tree: Tree) -> list[bool]:
    return [word._gap != "" for word in leaves(tree)[1:]] + [True]


def write_sentences(
    sentences: Iterable[tuple[Any, ...]], path: PathLike, sentences_per_doc: int
) -> int:
    """Each is its words, its Parse and, if that is known, whether a space follows each word."""
    vocab, docs = Vocab(), DocBin(attrs=["ORTH", "TAG", "SENT_START"])
    count = 0
    for group in minibatch(sentences, sentences_per_doc):
        words, parses, *spaces = zip(*group)
        flat = [list(chain.from_iterable(column)) for column in (words, *spaces)]
        docs.add(doc_from_parses(vocab, flat[0], parses, *flat[1:]))
        count += len(group)
    with atomic_write(path, binary=True) as stream:
        stream.write(docs.to_bytes())
    return count


def corpus_files(path: PathLike) -> list[str]:
    """Of a folder, its `.spacy` files; or if it has none, those with trees."""
    found = find_files(path)
    files = [f.path for f in found if not f.in_folder or f.suffix == ".spacy"]
    if not (files := files or [f.path for f in found if holds_trees(f, None)]):
        raise InputError(str(path), None, "no .spacy file in the folder, and no file of trees")
    return files


def _holds_brackets(path: str) -> bool:
    if path == STDIN or suffix_of(path) == ".spacy":
        return False
    with opened(Source.of(path)) as stream:
        return stream.read(len(_DOCBIN)) != _DOCBIN


def read_docs(path: str, vocab: Vocab) -> Iterator[tuple[Doc, list[Parse]]]:
    """The Docs of one file, each of which must have trees."""
    if _holds_brackets(path):
        rows = read_sentences(path, vocab)
        return ((doc_from_parses(vocab, words, [parse]), [parse]) for words, parse in rows)
    with opened(Source.of(path)) as stream:
        return docs_with_trees(stream.read(), path, vocab)


def read_sentences(path: PathLike, vocab: Vocab) -> Iterator[tuple[list[str], Parse]]:
    """The words and the tree of each sentence in a file or folder."""
    return (row[:2] for file in corpus_files(path) for row in read_spaced(file, vocab))


def read_spaced(file: str, vocab: Vocab) -> Iterator[tuple[list[str], Parse, list[bool]]]:
    """And whether whitespace follows each word. Where a file does not say, it does."""
    if _holds_brackets(file):
        trees = read_trees(file, functions=True)
        yield from ((tree.words, Parse.of(tree), _spaces(tree)) for tree in trees)
        return
    for doc, parses in read_docs(file, vocab):
        texts = [token.text for token in doc]
        spaces = doc.to_array("SPACY").astype(bool) | [*map(str.isspace, texts[1:]), True]
        for sentence, parse in zip(sentences_of(doc, [p.n_tokens for p in parses], texts), parses):
            if words := list(sentence.words):
                yield words, parse._replace(n_tokens=len(words)), spaces[sentence.tokens].tolist()


def read_corpus_trees(path: PathLike) -> list[Tree]:
    trees, vocab = [], Vocab()
    for file in corpus_files(path):
        for words, parse, spaces in read_spaced(file, vocab):
            trees.append(parse.to_tree(words))
            # A corpus that does not know its spacing has a space after every word.
            for word, space in zip(leaves(trees[-1])[1:], () if all(spaces[:-1]) else spaces):
                word._gap = " " * space
    return trees


def example_with_gold_tokens(reference: Doc) -> Example:
    predicted = Doc(
        reference.vocab,
        words=[token.text for token in reference],
        spaces=[bool(token.whitespace_) for token in reference],
    )
    if len(reference):
        predicted.from_array(["SENT_START"], reference.to_array(["SENT_START"]))
    return Example(predicted, reference)

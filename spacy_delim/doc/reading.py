"""Docs with trees, from a `.spacy` file."""

import zlib
from collections.abc import Iterator

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..errors import DelimError, InputError
from ..trees.parse import Parse
from ..trees.tree import Tree
from .storage import read_parses
from .view import DocView


def docs_with_trees(data: bytes, name: str, vocab: Vocab) -> Iterator[tuple[Doc, list[Parse]]]:
    try:
        docs = DocBin().from_bytes(data)
    except (ValueError, KeyError, TypeError, zlib.error):
        cause = "not a whole .spacy file; `spacy-delim convert` makes one from a treebank"
        raise InputError(name, None, cause) from None
    for number, doc in enumerate(docs.get_docs(vocab), 1):
        try:
            parses = read_parses(doc)
        except DelimError as error:
            raise InputError(name, None, f"Doc {number}: {error}") from None
        yield doc, parses


def trees_of(doc: Doc) -> list[Tree]:
    return [sentence.tree for sentence in DocView(doc).sentences if sentence.tree is not None]

"""Putting given trees on a Doc."""

from collections.abc import Iterable, Sequence

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..errors import DelimError
from ..trees.escapes import escape, unescape
from ..trees.parse import Parse
from ..trees.tree import Tree
from .storage import sentence_starts, set_sentences, write_parses


def doc_from_parses(
    vocab: Vocab, words: list[str], parses: Sequence[Parse], spaces: list[bool] | None = None
) -> Doc:
    doc = Doc(vocab, words=words, spaces=spaces)
    for token, tag in zip(doc, [tag for parse in parses for tag in parse.tags]):
        token.tag_ = tag
    write_parses(doc, parses)
    return doc


def one_sentence(doc: Doc) -> Doc:
    set_sentences(doc, [len(doc)])
    return doc


def set_trees(doc: Doc, trees: Iterable[Tree | str | None]) -> None:
    """Give each sentence its tree. A Doc without sentence boundaries takes them from the trees."""
    if isinstance(trees, (Tree, str)):
        raise DelimError("doc._.trees takes a list, with one tree for each sentence")
    given = [
        Tree.from_string(tree, functions=True) if isinstance(tree, str) else tree for tree in trees
    ]
    words = [token.text for token in doc]
    starts = sentence_starts(doc) if doc.has_annotation("SENT_START") else _starts(words, given)
    if len(starts) != len(given):
        raise DelimError(f"the Doc has {len(starts)} sentences, but got {len(given)} trees")
    parses = []
    for number, (tree, start, end) in enumerate(zip(given, starts, [*starts[1:], len(doc)]), 1):
        found = [word for word in words[start:end] if not word.isspace()]
        expected = [] if tree is None else tree.words
        if found != expected and _as_written(found) != _as_written(expected):
            place = next((i for i, (a, b) in enumerate(zip(found, expected)) if a != b), None)
            detail = (
                f"the sentence has {len(found)} words and the tree {len(expected)}"
                if place is None
                else f"word {place + 1} is {found[place]!r} but the tree has {expected[place]!r}"
            )
            raise DelimError(f"tree {number} does not fit its sentence: {detail}")
        parses.append(Parse(end - start) if tree is None else Parse.of(tree, end - start))
    write_parses(doc, parses)


def _as_written(words: list[str]) -> list[str]:
    return [escape(unescape(word)) for word in words]


def _starts(words: list[str], trees: list[Tree | None]) -> list[int]:
    positions = [i for i, word in enumerate(words) if not word.isspace()]
    starts, used = [], 0
    for tree in trees:
        if tree is None and positions:
            raise DelimError("None stands for a sentence of whitespace; set the boundaries first")
        starts.append(positions[used] if 0 < used < len(positions) else 0)
        used += 0 if tree is None else len(tree.words)
    if used != len(positions):
        raise DelimError(f"the Doc has {len(positions)} words, but the trees have {used}")
    return starts or [0]

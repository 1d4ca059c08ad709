"""Trees to and from JSON-ready dicts and nltk.Tree."""

from collections.abc import Callable, Sequence
from typing import Any

from ..errors import DelimError
from .cleaning import unwrap
from .escapes import escape, unescape
from .traces import checked_marks
from .tree import Tree, fold, leaves
from .writers import node_from_parts

_OFFSETS = ("start", "end", "start_char", "end_char")


def word_places(tree: Tree) -> list[tuple[int, int]]:
    """Each word's token index and character offset: in its Doc, or else among spaced words."""
    places, offset = [], 0
    for i, leaf in enumerate(leaves(tree)):
        places.append(leaf._place or (i, offset))
        offset += len(leaf.word or "") + 1
    return places


def to_dict(tree: Tree, functions: bool, traces: bool) -> dict[str, Any]:
    places = iter(word_places(tree))

    def convert(node: Tree, children: list[dict[str, Any]]) -> dict[str, Any]:
        if node.word is None:
            first, last = children[0], children[-1]
            offsets = (first["start"], last["end"], first["start_char"], last["end_char"])
        else:
            token, character = next(places)
            offsets = (token, token + 1, character, character + len(node.word))
        data: dict[str, Any] = {"label": node.label, **dict(zip(_OFFSETS, offsets))}
        if functions and children:
            data["functions"] = list(node.functions)
        if traces and node._traces:
            data["traces"] = [{"place": at, "text": text} for at, text in node._traces]
        if node.confidence is not None:
            data["confidence"] = round(node.confidence, 4)
        return data | ({"children": children} if children else {"word": node.word})

    return fold(tree, convert)


def _rebuild(root: Any, children_of: Callable[[Any], Sequence[Any]], make: Callable) -> Any:
    """`fold`, for another library's nodes."""
    order, pending = [], [root]
    while pending:
        order.append(pending.pop())
        pending.extend(children_of(order[-1]))
    built: list[Any] = []
    for node in reversed(order):
        first = len(built) - len(children_of(node))
        built[first:] = [make(node, built[first:])]
    return built[0]


def from_dict(data: dict[str, Any]) -> Tree:
    ends: dict[int, int] = {}

    def make(node: dict[str, Any], children: list[Tree]) -> Tree:
        # Arrow and Parquet give every node every key, with None for those that it lacked.
        node = {key: value for key, value in node.items() if value is not None}
        functions = node.get("functions", ())
        if not all(isinstance(x, str) for x in (node["label"], node.get("word", ""), *functions)):
            raise TypeError("a label or word is not a string")
        tree = Tree(node["label"], children, word=node.get("word"), functions=functions)
        tree._traces = checked_marks((m["place"], m["text"]) for m in node.get("traces", ()))
        tree.confidence = node.get("confidence")
        if tree.is_word and "start" in node and "start_char" in node:
            tree._place = (int(node["start"]), int(node["start_char"]))
            # A word that was broken over two lines is longer in its text.
            ends[id(tree)] = int(node.get("end_char", tree._place[1] + len(tree.word or "")))
        return tree

    def children_of(node: dict[str, Any]) -> Sequence[Any]:
        return () if node.get("children") is None else node["children"]

    try:
        tree = _rebuild(data, children_of, make)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise DelimError(f"each node needs a label, and children or a word: {error}") from None
    words = leaves(tree)
    for before, word in zip(words, words[1:]):
        if before._place and word._place:
            word._gap = " " * (word._place[1] > ends[id(before)])
    return tree


def to_nltk(tree: Tree) -> Any:
    try:
        import nltk
    except ImportError:
        raise DelimError("to_nltk needs NLTK: pip install nltk") from None
    # Escaped, because NLTK writes its leaves as they are and could not read them back.
    return fold(
        tree, lambda n, children: nltk.Tree(n.label, children or [escape(n.word or "").rstrip()])
    )


def from_nltk(tree: Any) -> Tree:
    def make(node: Any, children: list[Tree | str]) -> Tree | str:
        if isinstance(node, tuple):  # a chunker's (word, tag)
            return Tree(node[1], word=node[0])
        return (
            unescape(node)
            if isinstance(node, str)
            else node_from_parts(str(node.label()), children)
        )

    if not hasattr(tree, "label") or not isinstance(tree, list):
        raise DelimError(f"expected an nltk.Tree, not {type(tree).__name__}")
    return unwrap(_rebuild(tree, lambda node: node if isinstance(node, list) else (), make))

"""Where a picture's lines and texts go, whatever format it is then written in."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from .glossary import explain
from .tree import Tree, full_label, post_order

FONT_SIZE = 14
_ROW, _GAP, _BORDER = 40, 12, 8
_MAX_SHOWN = 60  # characters of a word; its tooltip has all of them
_NOT_IN_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Style(NamedTuple):
    functions: bool = False
    tags: bool = True
    triangles: Iterable[Tree] = ()  # phrases whose words go under a roof
    baseline: bool = False  # all words on one line
    monochrome: bool = False
    doubtful_below: float = 0.0  # a phrase with less confidence is marked as doubtful


class Palette(NamedTuple):
    phrase: str = "#14508c"
    tag: str = "#1d6b3a"
    word: str = "#111111"
    line: str = "#8a8f98"
    match: str = "#ffe28a"
    doubt: str = "#b3261e"


_MONOCHROME = Palette(*["#000000"] * len(Palette._fields))._replace(match="#d9d9d9")


class Text(NamedTuple):
    x: float
    y: float
    text: str
    colour: str
    tip: str | None = None
    is_match: bool = False
    is_doubtful: bool = False

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, width and height."""
        width = width_of(self.text) - 4
        return self.x - width / 2, self.y - FONT_SIZE, width, FONT_SIZE + 5


class Picture(NamedTuple):
    width: float
    height: float
    lines: list[list[tuple[float, float]]]
    texts: list[Text]
    palette: Palette
    description: str


def visible(text: str) -> str:
    """With control characters spelled out."""
    return _NOT_IN_XML.sub(lambda match: ascii(match.group())[1:-1], text)


def width_of(text: str) -> float:
    """An upper estimate, since the viewer chooses the font."""

    def ems(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF" or character in "MWmw@%—…":
            return 1.05
        return 0.4 if character in "fijlrt.,:;'!I " else 0.78 if character.isupper() else 0.64

    return FONT_SIZE * sum(map(ems, text)) + _GAP


def _shown(text: str) -> str:
    return visible(text if len(text) <= _MAX_SHOWN else text[: _MAX_SHOWN - 1] + "…")


class _Node:
    """A node as it is drawn. One with `words` has no children."""

    def __init__(self, tree: Tree, label: str, words: str, children: list["_Node"]) -> None:
        self.tree, self.label, self.words, self.children = tree, label, words, children
        self.width: float = max(width_of(label), sum(c.width for c in children) or width_of(words))
        self.x, self.row = 0.0, 0


def _nodes(tree: Tree, style: Style) -> list[_Node]:
    """In pre-order, with their places."""
    roofed, stack = {id(node) for node in style.triangles}, list[_Node]()
    for node in post_order(tree):
        first = len(stack) - len(node.children)
        label = _shown(full_label(node) if style.functions else node.label)
        if node.word is not None:
            stack.append(_Node(node, label * style.tags, _shown(node.word), []))
        elif id(node) in roofed:
            stack[first:] = [_Node(node, label, visible(" ".join(node.text.split())), [])]
        else:
            stack[first:] = [_Node(node, label, "", stack[first:])]
    nodes, pending = [], [(stack[0], float(_BORDER))]
    while pending:
        drawn, left = pending.pop()
        nodes.append(drawn)
        drawn.x = left + drawn.width / 2
        edge = drawn.x + sum(child.width for child in drawn.children) / 2
        for child in reversed(drawn.children):
            edge, child.row = edge - child.width, drawn.row + 1
            pending.append((child, edge))
    for drawn in reversed(nodes):
        if drawn.children:
            drawn.x = (drawn.children[0].x + drawn.children[-1].x) / 2
    return nodes


def _tooltip(node: Tree, style: Style) -> str | None:
    facts = [explain(node.label), *(explain(f"-{tag}") for tag in node.functions * style.functions)]
    facts += [] if node.confidence is None else [f"confidence {node.confidence:.2f}"]
    return "; ".join(filter(None, facts)) or None


def _word_drop(node: _Node) -> float:
    """How far below its node's label the words stand."""
    return _ROW if node.tree.children else FONT_SIZE + 7 if node.label else 0


def lay_out(tree: Tree, highlight: Iterable[Tree], style: Style) -> Picture:
    nodes, palette = _nodes(tree, style), _MONOCHROME if style.monochrome else Palette()
    chosen = {id(node) for node in highlight}
    inside = set(chosen)
    baseline = max(node.row * _ROW + _word_drop(node) for node in nodes if node.words)

    def y_of(node: _Node) -> float:
        is_lowered = style.baseline and node.tree.is_word
        return (
            _BORDER + FONT_SIZE + (baseline - _word_drop(node) if is_lowered else node.row * _ROW)
        )

    lines, texts = [], []
    for node in nodes:
        x, y, own = node.x, y_of(node), node.tree
        if node.label:
            confidence = 1 if own.confidence is None else own.confidence
            doubtful = bool(own.children) and confidence < style.doubtful_below
            colour = palette.doubt if doubtful else palette.phrase if own.children else palette.tag
            texts.append(
                Text(x, y, node.label, colour, _tooltip(own, style), id(own) in chosen, doubtful)
            )
        for child in node.children:
            inside.update([id(child.tree)] * (id(own) in inside))
            bend = (child.x, min(y_of(child), y + _ROW) - FONT_SIZE)
            lines.append([(x, y + 5), bend, *[(child.x, y_of(child) - FONT_SIZE)] * style.baseline])
        if node.words:
            low = _BORDER + FONT_SIZE + baseline if style.baseline else y + _word_drop(node)
            tip = own.word if len(own.word or "") > _MAX_SHOWN else None
            texts.append(Text(x, low, node.words, palette.word, tip, id(own) in inside))
            if own.children:
                half, eaves = (width_of(node.words) - _GAP) * 0.45, low - FONT_SIZE
                lines.append([(x, y + 5), (x - half, eaves), (x + half, eaves), (x, y + 5)])
    height = max(text.y for text in texts) + _BORDER + 4
    width = nodes[0].width + 2 * _BORDER
    return Picture(width, height, lines, texts, palette, f"Tree of: {tree.text}")

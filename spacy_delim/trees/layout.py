"""Where a picture's lines and texts go, whatever format it is then written in."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

from .cleaning import EMPTY, category, function_tags
from .figures import Drawn, is_right_to_left
from .glossary import explain, foreign_labels
from .tree import Tree, post_order

FONT_SIZE, SUBSCRIPT_SIZE = 14, 10
_ROW, _GAP, _BORDER, _LANE = 40, 12, 8, 12
_MAX_LANES = 12
_MAX_SHOWN = 60  # characters of a word; its tooltip has all of them
_NOT_IN_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
Line = list[tuple[float, float]]


class Style(NamedTuple):
    functions: bool = False
    tags: bool = True
    triangles: Iterable[Tree] = ()  # phrases whose words go under a roof
    baseline: bool = False  # all words on one line
    monochrome: bool = False
    doubtful_below: float = 0.0  # a phrase with less confidence is marked as doubtful
    traces: bool = False

    @property
    def for_forest(self) -> dict[str, Any]:
        """Those options that LaTeX has too, as `to_forest` takes them."""
        names = "functions", "traces", "tags", "triangles", "baseline"
        return {name: getattr(self, name) for name in names}


class Palette(NamedTuple):
    phrase: str = "#14508c"
    tag: str = "#1d6b3a"
    word: str = "#111111"
    line: str = "#8a8f98"
    match: str = "#ffe28a"
    doubt: str = "#b3261e"
    arrow: str = "#7a3e9d"


_MONOCHROME = Palette(*["#000000"] * len(Palette._fields))._replace(match="#d9d9d9")


class Text(NamedTuple):
    x: float
    y: float
    text: str
    colour: str
    tip: str | None = None
    is_match: bool = False
    is_doubtful: bool = False
    subscript: str = ""
    node: Tree | None = None  # whose label it is, or whose words
    is_label: bool = False

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, width and height."""
        width = width_of(self.text + self.subscript) - 4
        return self.x - width / 2, self.y - FONT_SIZE, width, FONT_SIZE + 5


class Picture(NamedTuple):
    width: float
    height: float
    lines: list[Line]
    texts: list[Text]
    palette: Palette
    description: str
    arrows: list[Line]
    is_right_to_left: bool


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

    def __init__(self, tree: Tree, label: str, words: str, index: str, children: list["_Node"]):
        self.tree, self.label, self.words, self.children = tree, label, words, children
        self.index = index  # of the label, or of the word if there is no label
        below = sum(child.width for child in children) or width_of(words + index * (not label))
        self.width: float = max(width_of(label + index), below)
        self.x, self.row = 0.0, 0


def _nodes(drawn: Drawn, style: Style) -> list[_Node]:
    """In pre-order, with their places."""
    roofed, stack = {id(node) for node in style.triangles}, list[_Node]()
    for shown in post_order(drawn.tree):
        first, node = len(stack) - len(shown.children), drawn.outer(shown)
        label, index = drawn.label(shown)
        if shown.label == EMPTY:
            stack.append(_Node(node, "", _shown(label), index, []))
        elif node.word is not None:
            stack.append(_Node(node, _shown(label) * style.tags, _shown(node.word), "", []))
        elif id(node) in roofed:
            words = visible(" ".join(node.text.split()))
            stack[first:] = [_Node(node, _shown(label), words, index, [])]
        else:
            stack[first:] = [_Node(node, _shown(label), "", index, stack[first:])]
    nodes, pending = [], [(stack[0], float(_BORDER))]
    while pending:
        own, left = pending.pop()
        nodes.append(own)
        own.x = left + own.width / 2
        edge = own.x + sum(child.width for child in own.children) / 2
        for child in reversed(own.children):
            edge, child.row = edge - child.width, own.row + 1
            pending.append((child, edge))
    for own in reversed(nodes):
        if own.children:
            own.x = (own.children[0].x + own.children[-1].x) / 2
    return nodes


def _tooltip(node: Tree, style: Style, is_penn: bool) -> str | None:
    tags = node.functions * (style.functions or style.traces) + function_tags(node.label)
    facts = [explain(category(node.label)), *(explain(f"-{tag}") for tag in tags)] * is_penn
    facts += [] if node.confidence is None else [f"confidence {node.confidence:.2f}"]
    return "; ".join(filter(None, facts)) or None


def _word_drop(node: _Node) -> float:
    """How far below its node's label the words stand."""
    return _ROW if node.tree.children else FONT_SIZE + 7 if node.label else 0


def lay_out(tree: Tree, highlight: Iterable[Tree], style: Style) -> Picture:
    drawn = Drawn(tree, style.functions, style.traces)
    nodes, palette = _nodes(drawn, style), _MONOCHROME if style.monochrome else Palette()
    chosen = {id(node) for node in highlight}
    inside = set(chosen)
    # Another treebank may use a Penn label in another sense: in ICON, PRN is a pronoun.
    is_penn = not foreign_labels(node.tree.label for node in nodes)
    baseline = max(node.row * _ROW + _word_drop(node) for node in nodes if node.words)

    def y_of(node: _Node) -> float:
        is_lowered = style.baseline and node.tree.is_word
        return (
            _BORDER + FONT_SIZE + (baseline - _word_drop(node) if is_lowered else node.row * _ROW)
        )

    lines, texts, lows = [], [], {}
    for node in nodes:
        x, y, own = node.x, y_of(node), node.tree
        if node.label:
            confidence = 1 if own.confidence is None else own.confidence
            doubtful = bool(own.children) and confidence < style.doubtful_below
            colour = palette.doubt if doubtful else palette.phrase if own.children else palette.tag
            marks = _tooltip(own, style, is_penn), id(own) in chosen, doubtful, node.index
            texts.append(Text(x, y, node.label, colour, *marks, own, True))
        for child in node.children:
            inside.update([id(child.tree)] * (id(own) in inside))
            bend = (child.x, min(y_of(child), y + _ROW) - FONT_SIZE)
            lines.append([(x, y + 5), bend, *[(child.x, y_of(child) - FONT_SIZE)] * style.baseline])
        if node.words:
            low = _BORDER + FONT_SIZE + baseline if style.baseline else y + _word_drop(node)
            tip = own.word if len(own.word or "") > _MAX_SHOWN else None
            marks = tip, id(own) in inside, False, node.index * (not node.label)
            texts.append(Text(x, low, node.words, palette.word, *marks, own))
            lows[node] = low + 6
            if own.children:
                half, eaves = (width_of(node.words) - _GAP) * 0.45, low - FONT_SIZE
                lines.append([(x, y + 5), (x - half, eaves), (x + half, eaves), (x, y + 5)])
    arrows, width = _arrows(drawn, nodes, lows), nodes[0].width + 2 * _BORDER
    height = max([text.y + 4 for text in texts] + [y for line in arrows for _, y in line]) + _BORDER
    if is_mirrored := is_right_to_left(tree):
        texts = [text._replace(x=width - text.x) for text in texts]
        lines, arrows = (
            [[(width - x, y) for x, y in line] for line in own] for own in (lines, arrows)
        )
    description = f"Tree of: {tree.text}"
    return Picture(width, height, lines, texts, palette, description, arrows, is_mirrored)


def _arrows(drawn: Drawn, nodes: list[_Node], lows: dict[_Node, float]) -> list[Line]:
    """From under each trace to under the words of its antecedent, below all that lies between."""
    if not drawn.movements:
        return []
    words, extents = list(lows), {}
    for number, node in enumerate(words):
        extents[id(node.tree)] = number, number
    for node in reversed(nodes):
        if node.children:
            edges = (extents[id(node.children[side].tree)][side] for side in (0, -1))
            extents[id(node.tree)] = next(edges), next(edges)
    ends = [[extents.get(id(node)) for node in pair] for pair in drawn.movements]
    floors, arrows = [lows[word] for word in words], []
    shown = [(start[1], *end) for start, end in ends if start and end]  # none under a triangle
    sources, done = {source for source, _, _ in shown}, set[int]()
    for source, first, last in sorted(shown, key=lambda ends: max(ends) - min(ends)):
        left, right = min(source, first), max(source, last) + 1
        lane = min(max(floors[left:right]), max(lows.values()) + _MAX_LANES * _LANE) + _LANE
        x = (words[first].x + words[last].x) / 2
        y = max(lows[word] for word in words[first : last + 1])
        if first < last and not done.isdisjoint(range(first, last + 1)):  # below their arrows
            y = max(floors[first : last + 1]) + _LANE / 2
            lane = max(lane, y + _LANE)
        floors[left:right] = [lane] * (right - left)
        done.add(source)
        if first < last:
            arrows.append([(words[first].x - _GAP, y), (words[last].x + _GAP, y)])
        elif first in sources:  # another arrow leaves here
            x += 7 if source > first else -7
        start = words[source].x
        arrows.append([(start, lows[words[source]]), (start, lane), (x, lane), (x, y + 1)])
        arrows.append([(x - 3, y + 7), (x, y + 1), (x + 3, y + 7)])
    return arrows

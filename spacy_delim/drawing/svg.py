"""A tree as a standalone SVG picture, whose labels explain themselves on hover."""

import html
import re
import unicodedata
from collections.abc import Iterable

from ..trees.glossary import explain
from ..trees.tree import Tree, post_order

_FONT_SIZE, _ROW, _GAP, _BORDER = 14, 40, 12, 8
_MAX_SHOWN = 60  # characters of a word; its tooltip has all of them
_NOT_IN_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_PHRASE, _TAG, _WORD, _LINE, _MARK = "#14508c", "#1d6b3a", "#111", "#8a8f98", "#ffe28a"


def markup_text(text: str) -> str:
    """Text that is safe inside XML and HTML, with control characters spelled out."""
    return html.escape(_visible(text))


def _visible(text: str) -> str:
    return _NOT_IN_XML.sub(lambda match: ascii(match.group())[1:-1], text)


def _shown(text: str) -> str:
    return _visible(text if len(text) <= _MAX_SHOWN else text[: _MAX_SHOWN - 1] + "…")


def _width(text: str) -> float:
    """An upper estimate, since the viewer chooses the font."""

    def ems(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF" or character in "MWmw@%—…":
            return 1.05
        return 0.4 if character in "fijlrt.,:;'!I " else 0.78 if character.isupper() else 0.64

    return _FONT_SIZE * sum(map(ems, _shown(text))) + _GAP


def _lay_out(tree: Tree) -> tuple[list[tuple[Tree, int, list[int]]], list[float], float]:
    """Nodes in pre-order with their row and children's numbers; each one's centre; the width."""
    widths: dict[int, float] = {}
    for node in post_order(tree):
        below = sum(widths[id(child)] for child in node.children) or _width(node.word or "")
        widths[id(node)] = max(_width(node.label), below)
    nodes: list[tuple[Tree, int, list[int]]] = []
    centres = []
    pending: list[tuple[Tree, int, float, list[int]]] = [(tree, 0, _BORDER, [])]
    while pending:
        node, row, left, sisters = pending.pop()
        sisters.append(len(nodes))
        nodes.append((node, row, []))
        centres.append(left + widths[id(node)] / 2)
        edge = centres[-1] + sum(widths[id(child)] for child in node.children) / 2
        for child in reversed(node.children):
            edge -= widths[id(child)]
            pending.append((child, row + 1, edge, nodes[-1][2]))
    for number in reversed(range(len(nodes))):
        if children := nodes[number][2]:
            centres[number] = (centres[children[0]] + centres[children[-1]]) / 2
    return nodes, centres, widths[id(tree)] + 2 * _BORDER


def _text(x: float, y: float, text: str, colour: str, tip: str | None, marked: bool) -> str:
    half = _width(text) / 2 - 2
    box = (
        f'<rect class="match" x="{x - half:.0f}" y="{y - _FONT_SIZE:.0f}" width="{2 * half:.0f}" '
        f'height="{_FONT_SIZE + 5}" rx="4" fill="{_MARK}"/>'
    )
    title = f"<title>{markup_text(tip)}</title>" if tip else ""
    label = f'<text x="{x:.0f}" y="{y:.0f}" fill="{colour}">{html.escape(_shown(text))}</text>'
    return f"<g>{title}{box if marked else ''}{label}</g>"


def _tooltip(node: Tree) -> str | None:
    facts = [explain(node.label), node.confidence and f"confidence {node.confidence:.2f}"]
    return "; ".join(str(fact) for fact in facts if fact) or None


def to_svg(tree: Tree, highlight: Iterable[Tree] = ()) -> str:
    nodes, centres, width = _lay_out(tree)
    chosen = {id(node) for node in highlight}
    inside = [id(node) in chosen for node, _, _ in nodes]
    lines, texts = [], []
    bottom = 0
    for number, (node, row, children) in enumerate(nodes):
        x, y = centres[number], _BORDER + _FONT_SIZE + row * _ROW
        colour = _PHRASE if children else _TAG
        texts.append(_text(x, y, node.label, colour, _tooltip(node), id(node) in chosen))
        for child in children:
            inside[child] |= inside[number]
            lines.append(f"M{x:.0f} {y + 5}L{centres[child]:.0f} {y + _ROW - _FONT_SIZE}")
        if node.word is not None:
            y += _FONT_SIZE + 7
            tip = node.word if len(node.word) > _MAX_SHOWN else None
            texts.append(_text(x, y, node.word, _WORD, tip, inside[number]))
        bottom = max(bottom, y + _BORDER + 4)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{bottom}" '
        f'viewBox="0 0 {width:.0f} {bottom}" role="img" '
        f'aria-label="{markup_text("Tree of: " + " ".join(tree.words))}" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="{_FONT_SIZE}" text-anchor="middle">'
        '<rect width="100%" height="100%" fill="#fff"/>'
        f'<path d="{"".join(lines)}" stroke="{_LINE}" fill="none"/>{"".join(texts)}</svg>'
    )

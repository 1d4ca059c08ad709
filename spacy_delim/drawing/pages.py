"""Self-contained HTML pages: a gallery of trees, and derivations to step through."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..transitions.system import Symbol, System
from ..trees.layout import Style, lay_out
from ..trees.svg import markup_text, to_svg
from ..trees.tree import Tree, post_order

STATIC = Path(__file__).with_name("static")
_MAX_DRAWN = 24  # nodes of a tree on the stack. A larger one is abridged, to keep the page linear.
_DELIMITER_ACTIONS = {
    "D": "a delimiter: a phrase that is not yet closed starts here",
    "Shift": "moves the next word to the stack",
    "d-Shift": "the same, after a delimiter, since the word starts a phrase",
    "Nt(X)": "puts the tag or label X on the stack",
    "u-Reduce": "joins a word and its tag",
    "Reduce": "makes a phrase of all that lies after the last delimiter, and removes the delimiter",
    "d-Reduce": "the same, but keeps the delimiter, since a larger phrase starts there too",
}
_OTHER_ACTIONS = {
    "Shift": "moves the next word to the stack",
    "any other action": "names a label, or joins items at the top of the stack into a phrase",
}


class Figure(NamedTuple):
    tree: Tree
    place: str
    highlight: Sequence[Tree] = ()
    style: Style = Style()


def _page(title: str, parts: Iterable[str]) -> Iterator[str]:
    style, script = (STATIC.joinpath(f"pages.{kind}").read_text("utf-8") for kind in ("css", "js"))
    yield (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f"<title>{markup_text(title)}</title><style>{style}</style>\n"
    )
    yield from (f"{part}\n" for part in parts)
    yield f"<script>{script}</script></html>\n"


def _button(action: str, value: Any, text: str) -> str:
    return f'<button type="button" data-action="{action}" value="{value}">{text}</button>'


def figure_section(figure: Figure) -> str:
    tree, place, highlight, style = figure
    zooms = {0: "Fit", 1.5: "Zoom in", 1 / 1.5: "Zoom out"}
    brackets = tree.to_string(functions=style.functions, traces=style.traces)
    text = " ".join(tree.text.split())
    return (
        f'<section class="figure" data-brackets="{markup_text(brackets)}">'
        f'<p class="place">{markup_text(place)}</p><h2>{markup_text(text)}</h2>'
        f'<div class="bar">{"".join(_button("zoom", *zoom) for zoom in zooms.items())}'
        f"{_button('svg', '', 'Download SVG')}</div>"
        f'<div class="picture scroll">{to_svg(lay_out(tree, highlight, style))}</div></section>'
    )


def gallery_page(figures: Iterable[Figure]) -> Iterator[str]:
    def parts() -> Iterator[str]:
        yield (
            '<div class="bar"><strong role="status"><span id="shown"></span> '
            '<span id="count"></span></strong>'
            '<label>Filter <input id="filter" type="search" placeholder="words, or (SBAR">'
            f"</label>{_button('brackets', '', 'Download these trees')}</div>"
        )
        count = 0
        for count, figure in enumerate(figures, 1):  # noqa: B007
            yield figure_section(figure)
        total = f"{count:,} tree{'s' * (count != 1)}"
        yield f'<script>document.getElementById("count").textContent = "{total}";</script>'

    return _page("Trees", parts())


def derivation_page(figures: Iterable[Figure], system: System) -> Iterator[str]:
    def parts() -> Iterator[str]:
        yield legend(system)
        yield from (derivation_section(figure, system) for figure in figures)

    return _page("Derivations", parts())


def legend(system: System) -> str:
    has_delimiters = str(system.oracle(Tree("X", [Tree("X", word="x")]))[0]) == "d-Shift"
    actions = _DELIMITER_ACTIONS if has_delimiters else _OTHER_ACTIONS
    return (
        '<details class="legend" open><summary>How to read a derivation</summary>'
        "<p>The parser builds a tree on a stack, whose top is at the right. "
        "Words that it has read turn grey.</p><dl>"
        + "".join(f"<dt>{action}</dt><dd>{meaning}</dd>" for action, meaning in actions.items())
        + "</dl></details>"
    )


class _Items:
    """Draws the items of one derivation's stack."""

    def __init__(self) -> None:
        # Each tree's number of nodes, first word and last. Holding the tree keeps its id its own.
        self._known: dict[int, tuple[int, str, str, Tree]] = {}

    def draw(self, item: Any) -> str:
        if not isinstance(item, Tree):
            kind = (
                ("label" if item.is_label else "delimiter") if isinstance(item, Symbol) else "word"
            )
            return f'<span class="{kind}">{markup_text(str(item))}</span>'
        size, first, last, _ = self._summary(item)
        if size <= _MAX_DRAWN:
            return item.to_svg()
        abridged = Tree(item.label, [Tree("X", word=word) for word in (first[:30], "…", last[:30])])
        return abridged.to_svg(triangles=[abridged])

    def _summary(self, tree: Tree) -> tuple[int, str, str, Tree]:
        is_new = any(id(child) not in self._known for child in tree.children)
        for node in post_order(tree) if is_new else [tree]:
            below = [self._known[id(child)] for child in node.children]
            ends = (below[0][1], below[-1][2]) if below else (node.word or "", node.word or "")
            self._known[id(node)] = (1 + sum(child[0] for child in below), *ends, node)
        return self._known[id(tree)]


def derivation_section(figure: Figure, system: System) -> str:
    actions, items, steps = system.oracle(figure.tree), _Items(), []
    before: list[Any] = []
    for action, config in zip(actions, system.derive(figure.tree.words, actions)):
        keep = min(len(before), len(config.stack))
        while keep and before[keep - 1] is not config.stack[keep - 1]:
            keep -= 1
        before[keep:] = config.stack[keep:]
        steps.append(
            f'<template data-action="{markup_text(str(action))}" data-keep="{keep}" '
            f'data-read="{config.i}">{"".join(map(items.draw, before[keep:]))}</template>'
        )
    words = " ".join(f"<span>{markup_text(word)}</span>" for word in figure.tree.words)
    return (
        f'<section class="figure"><p class="place">{markup_text(figure.place)}</p><h2>{words}</h2>'
        f'<div class="bar">{_button("step", -1, "Back")}{_button("step", 1, "Next")}'
        f'<input type="range" aria-label="Step" min="0" max="{len(steps)}" value="0">'
        f'<output>0 of {len(steps)}: start</output></div><div class="stack scroll"></div>'
        f"{''.join(steps)}</section>"
    )

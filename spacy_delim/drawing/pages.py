"""Self-contained HTML pages: a gallery of trees, and a derivation to step through."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..transitions.system import Symbol, System
from ..trees.tree import Tree
from .svg import markup_text

_STYLE = """
body { font: 15px/1.4 Helvetica, Arial, sans-serif; margin: 1.5em; color: #111; background: #fff }
section { border-top: 1px solid #ddd; padding: .8em 0 }
h2 { font-size: 1em; margin: 0; font-weight: normal; overflow-wrap: anywhere }
.place { color: #666; font-size: .85em; margin: 0 }
.scroll { overflow-x: auto }
.stack { display: flex; align-items: flex-start; gap: 6px; min-height: 5em; padding: 6px 0 }
.stack > * { flex: none; border: 1px solid #ccc; border-radius: 4px }
.stack span { padding: 6px 9px }
.stack .delimiter { background: #ffe28a; font-weight: bold }
.stack .label { color: #14508c; border-style: dashed }
nav { display: flex; gap: 8px; align-items: center; margin: .6em 0 }
nav input { flex: 0 1 24em }
"""
# A step holds only what it changes, so a page grows with the derivation, not with its square.
_SCRIPT = """
for (const section of document.querySelectorAll("section")) {
  const steps = [...section.querySelectorAll("template")];
  const words = [...section.querySelectorAll("h2 span")];
  const slider = section.querySelector("input");
  const show = () => {
    const shown = steps.slice(0, slider.valueAsNumber), last = shown.at(-1)?.dataset;
    const stack = [];
    for (const step of shown) stack.splice(step.dataset.keep, Infinity, ...step.content.children);
    section.querySelector(".stack").replaceChildren(...stack.map(item => item.cloneNode(true)));
    section.querySelector("output").textContent =
      `${shown.length} of ${steps.length}: ${last?.action ?? "start"}`;
    words.forEach((word, i) => word.style.color = i < (last?.read ?? 0) ? "#999" : "");
  };
  for (const button of section.querySelectorAll("button"))
    button.onclick = () => { slider.stepUp(button.value); show(); };
  slider.oninput = show;
  show();
}
"""


class Figure(NamedTuple):
    tree: Tree
    place: str
    highlight: Sequence[Tree] = ()


def _page(title: str, sections: Iterable[str], script: str = "") -> Iterator[str]:
    yield (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f"<title>{markup_text(title)}</title><style>{_STYLE}</style>\n"
    )
    yield from (f"<section>{section}</section>\n" for section in sections)
    yield f"<script>{script}</script></html>\n" if script else "</html>\n"


def _heading(figure: Figure) -> str:
    words = " ".join(f"<span>{markup_text(word)}</span>" for word in figure.tree.words)
    return f'<p class="place">{markup_text(figure.place)}</p><h2>{words}</h2>'


def gallery_page(figures: Iterable[Figure]) -> Iterator[str]:
    sections = (
        f'{_heading(f)}<div class="scroll">{f.tree.to_svg(f.highlight)}</div>' for f in figures
    )
    return _page("Trees", sections)


def derivation_page(figures: Iterable[Figure], system: System) -> Iterator[str]:
    return _page("Derivations", (_derivation(figure, system) for figure in figures), _SCRIPT)


def _stack_item(item: Any) -> str:
    if isinstance(item, Tree):
        return item.to_svg()
    kind = ("label" if item.is_label else "delimiter") if isinstance(item, Symbol) else "word"
    return f'<span class="{kind}">{markup_text(str(item))}</span>'


def _derivation(figure: Figure, system: System) -> str:
    actions = system.oracle(figure.tree)
    steps = []
    before: list[Any] = []
    for action, config in zip(actions, system.derive(figure.tree.words, actions)):
        keep = min(len(before), len(config.stack))
        while keep and before[keep - 1] is not config.stack[keep - 1]:
            keep -= 1
        before[keep:] = config.stack[keep:]
        steps.append(
            f'<template data-action="{markup_text(str(action))}" data-keep="{keep}" '
            f'data-read="{config.i}">{"".join(map(_stack_item, before[keep:]))}</template>'
        )
    return (
        f'{_heading(figure)}<nav><button value="-1">Back</button><button value="1">Next</button>'
        f'<input type="range" aria-label="Step" min="0" max="{len(steps)}" value="0">'
        f'<output></output></nav><div class="stack scroll"></div>{"".join(steps)}'
    )

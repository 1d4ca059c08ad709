"""A sentence's tree, or another reading of it: on the screen, and as a file that looks the same."""

import io
from collections import Counter
from typing import Any

from ..collection.finders import DrawnPattern
from ..drawing import pages
from ..drawing.printing import write_picture
from ..errors import DelimError, PatternError
from ..transitions import get_system
from ..trees.cleaning import category
from ..trees.layout import Picture, Style, lay_out
from ..trees.svg import to_svg
from ..trees.text import gaps_of, text_of
from ..trees.traces import expanded
from ..trees.tree import Tree, extents, full_label, leaves
from ..trees.writers import to_forest
from .asking import Asked
from .corrections import Draft
from .flat import chain_over, node_at, parent_spans
from .studies import StaleError

_DOUBTFUL_BELOW = 0.6
_READINGS = 4


def figure(asked: Asked) -> dict[str, Any]:
    with asked.study.lock:
        key = asked["sentence"]
        history, tree = asked.study.histories.get(key), current(asked).tree
        past = {"can_undo": bool(history and history.done)}
        past["can_redo"] = bool(history and history.undone)
    return _drawn(tree, asked) | past


def readings(asked: Asked) -> list[dict[str, Any]]:
    draft = current(asked)
    return [
        _drawn(tree, asked) | {"probability": probability, **_differences(draft.tree, tree)}
        for tree, probability in other_readings(asked, draft)
    ]


def derivation(asked: Asked) -> str:
    own, system = pages.Figure(current(asked).tree, ""), get_system()
    return pages.derivation_section(own, system) + pages.legend(system)


def triangles(asked: Asked) -> None:
    """Tells a fault in the pattern, once. The trees are drawn without it."""
    DrawnPattern(asked["triangles"])


def picture(asked: Asked) -> bytes:
    """Of the whole tree, or of one phrase."""
    draft, kind = current(asked), asked["format"]
    number = asked.get("reading")
    whole = tree = draft.tree if number is None else other_readings(asked, draft)[number][0]
    if chosen := asked.get("chosen"):
        tree = node_at(whole, (chosen["start"], chosen["end"]), chosen["level"])
    style = _style(whole, asked)
    if kind == "mrg":
        return _encoded(tree.to_string(functions=style.functions, traces=style.traces))
    if kind == "tex":
        return _encoded(to_forest(tree, **style.for_forest))
    laid_out = lay_out(tree, _marked(whole, asked), style)
    if kind == "svg":
        return _encoded(to_svg(laid_out))
    if kind not in ("pdf", "png"):
        raise DelimError(f"no format is called {kind!r}")
    with asked.study.models.turn():
        write_picture(laid_out, stream := io.BytesIO(), kind)
    return stream.getvalue()


def current(asked: Asked) -> Draft:
    """The sentence, if it still is as the page shows it."""
    study, key = asked.study, asked["sentence"]
    with study.lock:
        if (asked["model"], asked["seen"]) != (study.model, study.revision_of(key)):
            raise StaleError
        return study.draft(key)


def other_readings(asked: Asked, draft: Draft) -> list[tuple[Tree, float]]:
    found = asked.study.models.readings(asked["model"], draft.tree.words, _READINGS + 1)
    trees = ((draft.as_reading(tree).tree, probability) for tree, probability in found)
    return [(tree, probability) for tree, probability in trees if tree != draft.tree][:_READINGS]


def _encoded(text: str) -> bytes:
    return f"{text}\n".encode("utf-8", "backslashreplace")


def _style(tree: Tree, asked: Asked) -> Style:
    given = asked.get("style", {})
    flags = {key: bool(given.get(key)) for key in ("functions", "traces", "baseline", "monochrome")}
    flags["traces"] |= bool(mark := asked.get("mark")) and mark["start"] == mark["end"]
    try:
        roofs = DrawnPattern(text).findall(tree) if (text := given.get("triangles")) else []
    except PatternError:
        roofs = []
    return Style(
        triangles=roofs,
        tags=not given.get("no_tags"),
        doubtful_below=0 if flags["monochrome"] else _DOUBTFUL_BELOW,
        **flags,
    )


def _marked(tree: Tree, asked: Asked) -> list[Tree]:
    """A match's node, or its words if the tree has no such node."""
    if not (mark := asked.get("mark")):
        return []
    span, links = (mark["start"], mark["end"]), expanded(tree).links
    empty = [node for node in links.empty_nodes if links.extents[id(node)] == span]
    same = [n for n in chain_over(tree, span) + empty if category(n.label) == mark["label"]]
    return same[-1:] or leaves(tree)[slice(*span)]


def _drawn(tree: Tree, asked: Asked) -> dict[str, Any]:
    style, words = _style(tree, asked), leaves(tree)
    laid_out = lay_out(tree, _marked(tree, asked), style)
    return {
        "svg": to_svg(laid_out),
        "width": round(laid_out.width),
        "height": round(laid_out.height),
        "is_mirrored": laid_out.is_right_to_left,
        "words": tree.words,
        "is_spaced": [False, *map(bool, gaps_of(words))],
        "nodes": _nodes(tree, laid_out, style),
    }


def _nodes(tree: Tree, laid_out: Picture, style: Style) -> list[dict[str, Any]]:
    """In post-order, each with the boxes of what is drawn of it."""
    nodes, levels = dict[int, dict[str, Any]](), Counter[tuple[int, int]]()
    for node, start, end in extents(tree):
        label = full_label(node) if style.functions or style.traces else node.label
        place = {"start": start, "end": end, "level": levels[start, end]}
        names = {"label": label, "category": node.label}
        nodes[id(node)] = {"is_word": node.is_word, "boxes": [], **names, **place}
        levels[start, end] += 1
    for text in laid_out.texts:
        if id(text.node) in nodes:
            box = {"box": [round(n) for n in text.box], "tip": text.tip, "is_label": text.is_label}
            nodes[id(text.node)]["boxes"].append(box)
    return list(nodes.values())


def _differences(tree: Tree, other: Tree) -> dict[str, Any]:
    """The nodes that only the other tree has, that it lacks, and that it hangs elsewhere."""
    words = leaves(tree)
    own, others = (Counter((n.label, a, b) for n, a, b in extents(t)) for t in (tree, other))
    parents, new_parents = parent_spans(tree), parent_spans(other)
    moved = [node for node in own & others if parents.get(node) != new_parents.get(node)]
    return {
        side: [
            {"label": label, "start": start, "end": end, "text": text_of(words[start:end])}
            for label, start, end in brackets
        ]
        for side, brackets in (("adds", others - own), ("lacks", own - others), ("moves", moved))
    }

"""Indented brackets, and LaTeX `forest` code."""

import re
from collections.abc import Iterable

from ..errors import DelimError
from .cleaning import EMPTY
from .escapes import escape
from .figures import Drawn, is_right_to_left
from .tree import Tree, post_order

_MAX_INDENT = 160  # so that the text of a very deep tree stays linear in its size

_LATEX = {character: f"\\{character}" for character in "#$%&_"} | {
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "\n": r"\symbol{10}",  # two in a row would end the paragraph
}
_TO_LATEX = str.maketrans(_LATEX)
_FROM_LATEX = {command: character for character, command in _LATEX.items()}
_COMMAND = re.compile("|".join(map(re.escape, _FROM_LATEX)))
_FOREST = re.compile(r"\s*\\begin\{forest\}(.*)\\end\{forest\}\s*", re.DOTALL)
_ITALIC = ", font=\\itshape"  # which marks an empty word
_BANDED = ", for tree={fit=band}"  # so that nothing stands between a word and its arrow
_MIRRORED = ", for tree={grow'=south}"
_ARROW = (  # each runs below all that has been drawn
    "\\draw[->] ({0}.south) -- ([yshift=-8pt]{0}.south |- current bounding box.south) "
    "-| ([xshift=2pt]{1}.south);\n"
)
_DRAWING = re.compile(r"(?<=\}), name=w\d+|^\\draw\[.*;$", re.MULTILINE)
_SUBSCRIPT = re.compile(r"\\textsubscript\{([-=\d]+)\}")
_FOREST_TOKEN = re.compile(
    r"\[\s*(?:\{((?:[^{}]|\{[-=\d]*\})*)\}|([^\[\]{},]*))|(\])|(, font=\\itshape|\S)"
)


def to_indented(tree: Tree, width: int) -> str:
    """A node stays on one line if it fits, and otherwise gives each child a line."""
    sizes: dict[int, int] = {}
    for node in post_order(tree):
        inside = sum(sizes[id(c)] + 1 for c in node.children) or len(escape(node.word or "")) + 1
        sizes[id(node)] = len(escape(node.label)) + inside + 2
    lines = []
    pending = [(tree, 0, 0)]  # with its indentation, and the brackets to close after it
    while pending:
        node, indent, closing = pending.pop()
        margin = " " * min(indent, _MAX_INDENT)
        if node.is_word or indent + sizes[id(node)] <= width:
            lines.append(f"{margin}{node}{')' * closing}")
            continue
        lines.append(f"{margin}({escape(node.label)}")
        pending.append((node.children[-1], indent + 2, closing + 1))
        pending += [(child, indent + 2, 0) for child in node.children[-2::-1]]
    return "\n".join(lines)


def _forest_node(text: str, index: str = "") -> str:
    """A node's opening. The braces hide commas, equals signs and square brackets from forest."""
    subscript = f"\\textsubscript{{{index}}}" * bool(index)
    return f" [{{{text.translate(_TO_LATEX)}{subscript}}}"


def to_forest(
    tree: Tree,
    *,
    functions: bool = False,
    traces: bool = False,
    tags: bool = True,
    triangles: Iterable[Tree] = (),
    baseline: bool = False,
) -> str:
    """The options are a figure's. Triangles need forest's `linguistics` option."""
    roofed, tier = set(map(id, triangles)), ", tier=words" * baseline
    drawn, parts, names = Drawn(tree, functions, traces), [], dict[int, int]()
    # An arrow joins two words, of which the antecedent's is its first.
    moves = [[id(drawn.first_word(node)) for node in pair] for pair in drawn.movements]
    ends = {word for pair in moves for word in pair}
    pending: list[Tree | None] = [drawn.tree]
    while pending:
        if (shown := pending.pop()) is None:
            parts.append("]")
            continue
        node, label = drawn.outer(shown), _forest_node(*drawn.label(shown))
        options = tier
        if (node.is_word or id(node) in roofed) and id(first := drawn.first_word(node)) in ends:
            options += f", name=w{names.setdefault(id(first), len(names) + 1)}"
        if node.label == EMPTY:
            parts.append(f"{label}{options}{_ITALIC}]")
        elif node.word is not None:
            word = f"{_forest_node(node.word)}{options}]"
            parts.append(f"{label}{word}]" if tags else word)
        else:
            is_top = shown is drawn.tree
            label += _MIRRORED * (is_top and is_right_to_left(tree))
            parts.append(label + _BANDED * (is_top and bool(moves)))
            if id(node) in roofed:
                parts.append(f"{_forest_node(' '.join(node.text.split()))}, roof{options}]")
            pending += [None] if id(node) in roofed else [None, *reversed(shown.children)]
    pairs = [(names[a], names[b]) for a, b in moves if a in names and b in names]
    pairs.sort(key=lambda pair: abs(pair[0] - pair[1]))
    arrows = (_ARROW.format(f"w{a}", f"w{b}") for a, b in pairs)
    return f"\\begin{{forest}}\n{''.join(parts)[1:]}\n{''.join(arrows)}\\end{{forest}}"


def from_forest(text: str) -> Tree:
    text = _DRAWING.sub("", text.replace(_MIRRORED, "").replace(_BANDED, ""))
    whole = _FOREST.fullmatch(text)
    top: list[Tree | str] = []
    open_nodes: list[tuple[str, list[Tree | str]]] = [("", top)]
    for token in _FOREST_TOKEN.finditer(whole.group(1) if whole else text):
        braced, bare, closes, other = token.groups()
        if token[0] == _ITALIC:
            open_nodes[-1:] = [(EMPTY, [open_nodes[-1][0]])]
            continue
        if other or (closes and len(open_nodes) == 1):
            raise DelimError(f"unexpected {token.group()!r} in forest code; options are not read")
        if closes:
            label, children = open_nodes.pop()
            open_nodes[-1][1].append(node_from_parts(label, children) if children else label)
        else:
            written = bare.strip() if braced is None else braced
            written = _SUBSCRIPT.sub(lambda m: m[1] if m[1][0] == "=" else f"-{m[1]}", written)
            open_nodes.append((_COMMAND.sub(lambda m: _FROM_LATEX[m.group()], written), []))
    if len(open_nodes) > 1 or len(top) != 1 or isinstance(top[0], str):
        raise DelimError("expected one forest tree, as in [NP [DT [a]] [NN [dog]]]")
    return top[0]


def node_from_parts(label: str, children: list[Tree | str]) -> Tree:
    """A node of a format in which words are bare strings."""
    phrases = [child for child in children if isinstance(child, Tree)]
    if phrases and len(phrases) == len(children):
        return Tree(label, phrases)
    if len(children) != 1 or not isinstance(children[0], str) or not children[0]:
        raise DelimError(f"the node {label} must hold either one word or only tagged nodes")
    return Tree(label, word=children[0])

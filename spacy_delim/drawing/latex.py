"""A figure's style in LaTeX's `forest`, whose `linguistics` option draws triangles."""

from ..trees.tree import Tree, full_label
from ..trees.writers import forest_node
from .layout import Style


def to_styled_forest(tree: Tree, style: Style) -> str:
    roofed, tier = {id(node) for node in style.triangles}, ", tier=words" * style.baseline
    parts = []
    pending: list[Tree | None] = [tree]
    while pending:
        node = pending.pop()
        if node is None:
            parts.append("]")
        elif node.word is not None:
            word = f"{forest_node(node.word)}{tier}]"
            parts.append(f"{forest_node(node.label)}{word}]" if style.tags else word)
        else:
            parts.append(forest_node(full_label(node) if style.functions else node.label))
            if id(node) in roofed:
                parts.append(f"{forest_node(' '.join(node.text.split()))}, roof{tier}]")
            pending += [None] if id(node) in roofed else [None, *reversed(node.children)]
    return f"\\begin{{forest}}\n{''.join(parts)[1:]}\n\\end{{forest}}"

"""Which phrases are coordinations, and their conjuncts."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..trees.spans import span_of
from ..trees.tree import Tree
from .penn import CLAUSES, CONJUNCTIONS, NOUNS, PUNCTUATION, VERBS, require_penn

_MARKS = PUNCTUATION - {"HYPH", "SYM"}  # those two may be part of a conjunct
# A conjunction after only these joins nothing in the clause: "Oh, but then we left."
_OPENERS = frozenset(["INTJ", "UH", "ADVP", "RB", "NP", "LST", "EDITED", *CONJUNCTIONS])


def is_coordination(label: str, children: Iterable[str]) -> bool:
    """By the labels of a phrase and of its children."""
    labels = [child for child in children if child not in _MARKS]
    joints = [i for i in range(1, len(labels) - 1) if labels[i] in CONJUNCTIONS]
    return bool(joints) and not (label in CLAUSES and _OPENERS.issuperset(labels[: joints[-1]]))


def conjuncts(phrase: Any) -> list[Any]:
    """The conjuncts of a Tree or a Span, or none if it is no coordination.

    In a flat one, a conjunct of several words has no node, and so is given as a new Tree.
    """
    tree = phrase if isinstance(phrase, Tree) else phrase._.tree
    require_penn((node.label for node in tree.subtrees()) if tree else (), "conjuncts")
    while tree is not None and len(tree.children) == 1:
        tree = tree.children[0]
    found = []
    for group in _coordinated(tree.label, tree.children) if tree is not None else ():
        node = group[0] if len(group) == 1 else Tree(tree.label, group)
        found.append(
            node
            if isinstance(phrase, Tree)
            else span_of(phrase.doc, node, node.label * (len(group) == 1))
        )
    return found


def _coordinated(parent: str, children: Sequence[Tree]) -> list[list[Tree]]:
    if not is_coordination(parent, (child.label for child in children)):
        return []
    groups: list[list[Tree]] = [[]]
    for child in children:
        if child.label in CONJUNCTIONS or child.word in (",", ";"):
            groups.append([])
        elif child.label not in _MARKS:
            groups[-1].append(child)
    groups = [group for group in groups if group]
    # What stands before the first conjunct or after the last is shared: "the [cats] and [dogs]".
    kinds = [{_kind(node) for node in group} for group in groups]
    last = max(
        i
        for i, child in enumerate(children)
        if child.label in CONJUNCTIONS and i < len(children) - 1
    )
    after = {id(child) for child in children[last:]}
    n = next((i for i, group in enumerate(groups) if id(group[0]) in after), len(groups) - 1)
    shared = kinds[n] & kinds[n - 1]
    groups = [g for g, own in zip(groups[: n + 1], kinds) if own & shared or not shared]
    if groups[0][0].label in ("DT", "PRP$") and not any(
        g[0].label in ("DT", "PRP$") for g in groups[1:]
    ):
        groups[0] = groups[0][1:] or groups[0]
    if shared and all(len(group) == 1 for group in groups[:-1]) and _kind(groups[-1][0]) in shared:
        groups[-1] = groups[-1] if _kind(groups[-1][0]) == "noun" else groups[-1][:1]
    elif shared and len(groups[-1]) == 1 and groups[-1][0].children:
        groups[0] = [node for node in groups[0] if _kind(node) in shared]
    return groups


def _kind(node: Tree) -> str:
    if node.label in NOUNS or node.label in ("NML", "PRP", "CD"):
        return "noun"
    return "verb" if node.label in VERBS else node.label[:2] if node.is_word else node.label

"""Scores of empty elements, and of those with their antecedents, after Johnson (2002).

An element is right if its label, its kind and its place among the words are. With antecedents, the
antecedent's label and extent must be right too, or both must have none.
"""

from collections import Counter, defaultdict
from typing import Any

from ..trees.cleaning import EMPTY, category
from ..trees.traces import Expansion
from ..trees.tree import Tree
from .brackets import Counts

# Treebanks mark a unit or an ellipsis so, and MASC the bullet of a list.
_UNSCORED_KINDS, _BULLETS = ("*U*", "*?*", "*NOT*", "**"), ("SYM", "LS", "NN", "CD")


def elements_of(tree: Tree) -> list[tuple[Any, ...]]:
    links, found = Expansion(tree).links, []
    for node in links.elements:
        kind, label = links.kinds[id(node)], category(node.label)
        if kind in _UNSCORED_KINDS or label in _BULLETS or label == EMPTY and kind != "0":
            continue
        parent = links.parents.get(id(node))
        if parent and links.is_empty(parent) and category(parent.label) == "SBAR":
            if label == EMPTY:  # (SBAR 0 (S *T*)) counts as one
                continue
            label = "SBAR"
        other = links.antecedents.get(id(node))
        antecedent = other and (category(other.label), *links.extents[id(other)])
        found.append((kind, label, links.extents[id(node)][0], antecedent))
    return found


class TraceScores:
    def __init__(self) -> None:
        self.elements: dict[str, Counts] = defaultdict(Counts)  # by kind
        self.with_antecedents: dict[str, Counts] = defaultdict(Counts)

    def add(self, gold: Tree, predicted: Tree) -> None:
        both = elements_of(gold), elements_of(predicted)
        for counts, size in ((self.elements, 3), (self.with_antecedents, 4)):
            wanted, found = (Counter(element[:size] for element in own) for own in both)
            for key in wanted | found:
                counts[key[0]].add(Counts(min(wanted[key], found[key]), wanted[key], found[key]))

    @property
    def totals(self) -> tuple[Counts, Counts]:
        totals = Counts(), Counts()
        for total, by_kind in zip(totals, (self.elements, self.with_antecedents)):
            for counts in by_kind.values():
                total.add(counts)
        return totals

    @property
    def can_compare(self) -> bool:
        """Whether both sides mark any."""
        return bool(self.totals[0].gold and self.totals[0].predicted)

    def figures(self) -> dict[str, dict[str, float]]:
        kinds = sorted(self.elements, key=lambda kind: (-self.elements[kind].gold, kind))
        parts = zip(("empty_elements", "with_antecedents"), self.totals)
        return {
            name: {
                "precision": 100 * total.precision,
                "recall": 100 * total.recall,
                "f1": 100 * total.f1,
                **{kind: 100 * own[kind].f1 for kind in kinds if own[kind].gold},
            }
            for (name, total), own in zip(parts, (self.elements, self.with_antecedents))
        }

"""A sentence's clauses."""

from typing import Any

from ..query.pattern import Pattern
from ..query.targets import targets
from ..trees.heads import get_head_rules
from ..trees.tree import Tree
from .penn import FINITE, PUNCTUATION, require_penn

CLAUSE = Pattern("@S|SINV|SQ|SBAR|SBARQ < (__ < __) ![== @S|SINV|SQ > @SBAR|SBARQ]")


def clauses(item: Any) -> list[Any]:
    """Every clause, finite or not. One with a conjunction or wh-phrase comes once, with it."""
    found: list[Any] = []
    for target in targets(item, get_head_rules("collins")):
        require_penn(target.nodes.categories, "clauses")
        found += map(target.result, target.inside(CLAUSE._matching_nodes(target.nodes)))
    return found


def split_clauses(item: Any) -> list[tuple[Any, ...]]:
    """Give each word to the lowest clause above it. A clause is its stretches of words, in order.

    It has more than one if another clause interrupts it. An infinitive or gerund without a subject
    stays with the clause above.
    """
    found = []
    for target in targets(item, get_head_rules("collins")):
        t, owners = target.nodes, [0] * len(target.nodes.trees)
        require_penn(t.categories, "split_clauses")
        starts = {node for node in CLAUSE._matching_nodes(t) if _stands_alone(t.trees[node])}
        for node in range(1, len(owners)):
            owners[node] = node if node in starts else owners[t.parents[node]]
        stretches: dict[int, list[list[int]]] = {}
        for word, owner in zip(t.words, _with_joining_words(t, [owners[w] for w in t.words])):
            own = stretches.setdefault(owner, [])
            if target.inside([word]):
                is_next = own and t.extents[own[-1][-1]][1] == t.extents[word][0]
                own[-1:] = [own[-1] + [word]] if is_next else [*own[-1:], [word]]
        found += [
            tuple(target.stretch(words, t.trees[owner].label) for words in own)
            for owner, own in stretches.items()
            if own
        ]
    return found


def _stands_alone(clause: Tree) -> bool:
    phrases = [child for child in clause.children if child.label not in PUNCTUATION]
    if clause.label == "SBAR" and len(phrases) == 1:
        phrases = list(phrases[0].children)
    if [phrase.label for phrase in phrases] == ["ADJP", "SBAR"]:  # "make [sure it works]"
        return False
    is_bare = len(phrases) == 1 and phrases[0].children
    return not (is_bare and phrases[0].children[0].label not in ("VB", *FINITE))


def _with_joining_words(t: Any, owners: list[int]) -> list[int]:
    """Punctuation goes with the word before it, and "and" between two clauses with the second."""
    tags = [t.trees[word].label for word in t.words]
    worded = {owner for owner, tag in zip(owners, tags) if tag not in (*PUNCTUATION, "CC")}
    for i in reversed(range(len(tags) - 1)):
        if tags[i] in ("``", "-LRB-") or (tags[i] == "CC" and owners[i] not in worded):
            owners[i] = owners[i + 1]
    for i in range(1, len(tags)):
        if tags[i] in PUNCTUATION and tags[i] not in ("``", "-LRB-"):
            owners[i] = owners[i - 1]
    return owners

"""Drawing the arcs among one phrase's children."""

from collections.abc import Sequence, Set

from ..coordination import is_coordination
from ..penn import ADJECTIVES, ADVERBS, CLAUSES, CONJUNCTIONS, NOMINALS, NOUNS, PUNCTUATION, VERBS
from .heads import head_of
from .labels import label_of
from .nodes import BE, BEFORE_PREPOSITIONS, NAMING, Arcs, Node

_MODIFIERS = ADJECTIVES | {"VBN", "VBG", "ADJP"}
_ADJUNCTS = frozenset(["ADV", "TMP", "PRP"])
# What a stretch between separators must hold to be a conjunct of such a phrase.
_CONJUNCTS: dict[str, Set[str]] = {
    "ADJP": {"ADJP", "VBN", "VBG", *ADJECTIVES},
    "ADVP": {"ADVP", *ADVERBS},
    "INTJ": {"INTJ", "UH"},
    "NP": {"NP", "NML", "PRP", "CD", *NOUNS},
    "NML": {"NP", "NML", "PRP", "CD", *NOUNS},
    "PP": {"PP", "IN", "VBG"},
    "S": {*CLAUSES, "SBAR"},
    "SBAR": {"SBAR", *CLAUSES},
    "SBARQ": {"SBAR", *CLAUSES},
    "SINV": CLAUSES,
    "SQ": CLAUSES,
    "VP": {"VP", *VERBS},
    "WHNP": {"WHNP", "WP", *NOUNS},
}


def attach(arcs: Arcs, label: str, children: Sequence[Node]) -> int:
    """Return the phrase's head word."""
    labels = [child.label for child in children]
    if label == "UCP" or not CONJUNCTIONS.isdisjoint(labels) and is_coordination(label, labels):
        return _attach_conjuncts(arcs, label, children)
    return _attach_to_head(arcs, label, children)


def _attach_to_head(arcs: Arcs, label: str, children: Sequence[Node]) -> int:
    if label in NOMINALS:
        head = _nominal_head(label, children)
    elif label == "PP" and children[1:] and arcs.words[children[0].head] in BEFORE_PREPOSITIONS:
        head = head_of(label, children[1:])
    else:
        head = head_of(label, children)
    for child in children:
        if child is head:
            continue
        if child.label == "WHNP" and label in ("SBAR", "SBARQ") and head.label in CLAUSES:
            arcs.draw(child.head, *_gap_in(arcs, head))
        elif label == "VP" and arcs.words[head.head] in NAMING and (pair := _named(child)):
            arcs.draw(pair[0].head, head.head, "dobj")
            arcs.draw(pair[1].head, head.head, "oprd")
        else:
            arcs.draw(child.head, head.head, label_of(arcs, child, head, label, children))
    return head.head


def _named(clause: Node) -> Sequence[Node] | None:
    """The two noun phrases of "him Bob"."""
    labels = [child.label for child in clause.children if child.label not in PUNCTUATION]
    is_small = clause.label == "S" and labels == ["NP", "NP"] and not clause.functions
    return [child for child in clause.children if child.label == "NP"] if is_small else None


def _nominal_head(label: str, children: Sequence[Node]) -> Node:
    """Of phrases in apposition, the first heads."""
    if children[-1].label in NOUNS:
        return children[-1]
    if children[0].label in NOMINALS:
        first = children[0]
        seconds = ("NP", "NML") if label == "NML" else ("NP",)
        is_apposed = first.label in seconds and any(c.label in seconds for c in children[1:])
        if is_apposed and not _is_possessive(first) and not first.functions:
            return first
    for i in range(1, len(children) - 1):
        if children[i].label in (",", ":", "-LRB-") and children[i - 1].label in NOUNS:
            return head_of(label, children[:i])  # an aside follows
    return head_of(label, children)


def _is_possessive(node: Node) -> bool:
    return bool(node.children) and node.children[-1].label == "POS"


def _attach_conjuncts(arcs: Arcs, label: str, children: Sequence[Node]) -> int:
    """Each conjunct, and the conjunction before it, depends on the conjunct before."""
    groups, separators = _conjuncts(arcs, label, children)
    heads = [_attach_group(arcs, label, group) for group in groups]
    for head, own in zip(heads, separators):
        for mark in own:
            arcs.draw(mark.head, head, "cc" if mark.label in CONJUNCTIONS else "punct")
    for head, later in zip(heads, heads[1:]):
        arcs.draw(later, head, "conj")
    return heads[0]


def _conjuncts(
    arcs: Arcs, label: str, children: Sequence[Node]
) -> tuple[list[list[Node]], list[list[Node]]]:
    """The children of each conjunct, and the separators that follow each."""
    wanted = _CONJUNCTS.get(label, frozenset())
    labels = [child.label for child in children if child.label not in PUNCTUATION]
    if wanted.isdisjoint(labels):
        wanted = {"VP"} if label in CLAUSES and "VP" in labels else set(labels) - CONJUNCTIONS
    groups: list[list[Node]] = [[]]
    separators: list[list[Node]] = []
    is_conjunct = False
    for child in children:
        separates = child.label in CONJUNCTIONS or arcs.words[child.head] in (",", ";")
        if separates and is_conjunct:
            groups.append([])
            separators.append([child])
            is_conjunct = False
        elif separates and separators and not groups[-1]:
            separators[-1].append(child)
        else:
            groups[-1].append(child)
            is_conjunct |= child.label in wanted and _ADJUNCTS.isdisjoint(child.functions)
    # What follows a last comma, and is no conjunct, is a modifier.
    is_joined = bool(separators and groups[-1]) and any(
        m.label in CONJUNCTIONS for m in separators[-1]
    )
    if separators and not is_conjunct and not is_joined:
        groups[-2:] = [groups[-2] + separators.pop() + groups[-1]]
    return groups, separators


def _attach_group(arcs: Arcs, label: str, group: list[Node]) -> int:
    """A conjunction that is left here may join modifiers, as in "red and green apples"."""
    for i in range(len(group) - 2, 0, -1):
        if i + 1 < len(group) and group[i].label in CONJUNCTIONS:
            before, conjunction, after = group[i - 1 : i + 2]
            if before.label == after.label or {before.label, after.label} <= _MODIFIERS:
                arcs.draw(conjunction.head, before.head, "cc")
                arcs.draw(after.head, before.head, "conj")
                del group[i : i + 2]
    return _attach_to_head(arcs, label, group)


def _gap_in(arcs: Arcs, clause: Node) -> tuple[int, str]:
    """A wh-phrase is a missing subject, or else the missing object that lies lowest."""
    node: Node | None = clause
    gap = (clause.head, "dobj")
    while node is not None:
        is_finite = node.label in CLAUSES and arcs.tags[node.start] not in ("TO", "VBG")
        if is_finite and node.head not in arcs.with_subject and node.child("VP", *VERBS):
            return node.head, "nsubj"
        for child in node.children:
            if child.label == "PP" and child.end - child.start == 1:
                return child.head, "pobj"
        if node.label in ("VP", "SQ") and node.head not in arcs.with_object:
            gap = (node.head, "attr" if arcs.words[node.head] in BE else "dobj")
        complements = [child for child in node.children if _may_hold_gap(child)]
        node = node.child("VP") or (complements[-1] if complements else None)
    return gap


def _may_hold_gap(node: Node) -> bool:
    is_open = (
        node.label in ("S", "ADJP", "NP", "PP") or node.label == "SBAR" and len(node.children) == 1
    )
    return is_open and {"PRD", "CLR"}.issuperset(node.functions)

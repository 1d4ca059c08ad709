"""Who does what in each clause."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..query.targets import Target, targets
from ..trees.heads import get_head_rules
from .dependencies import dependencies
from .penn import ADJECTIVES, NOUNS, VERBS

_CLAUSES = ("S", "SQ", "SINV")
_KINDS = {
    "TMP": "time",
    "LOC": "place",
    "DIR": "direction",
    "MNR": "manner",
    "PRP": "purpose",
    "EXT": "extent",
    "BNF": "beneficiary",
    "VOC": "address",
    "LGS": "agent",
}
_ROLES = {
    **dict.fromkeys(["nsubj", "nsubjpass", "csubj", "csubjpass", "expl"], "subject"),
    **dict.fromkeys(["dobj", "dative"], "objects"),
    **dict.fromkeys(["attr", "acomp", "oprd"], "predicate"),
    **dict.fromkeys(["ccomp", "xcomp"], "complements"),
    **dict.fromkeys(["prep", "agent", "advmod", "npadvmod", "advcl", "neg"], "adjuncts"),
}


class Roles(NamedTuple):
    """One verb and what depends on it. Nodes are Trees for a Tree, and otherwise Spans."""

    clause: Any
    verb: Any
    subject: Any
    objects: list[Any]
    predicate: Any
    complements: list[Any]
    adjuncts: dict[str, list[Any]]
    passive: bool
    negated: bool


def roles(item: Any) -> list[Roles]:
    """The roles around each main verb, in the order of the text."""
    return [
        found
        for target in targets(item, get_head_rules("collins"))
        for found in _Sentence(target).roles()
    ]


class _Sentence:
    def __init__(self, target: Target) -> None:
        self._target, t = target, target.nodes
        top = t.trees[0].children[0] if len(t.trees[0].children) == 1 else t.trees[0]
        self._heads, self._labels, _, _ = dependencies(top)
        self._tagged = [t.parents[word] for word in t.words]
        self._dependents: list[list[int]] = [[] for _ in t.words]
        self._shared: dict[int, list[int]] = {}
        # For each node, the highest one that is reached through verb phrases alone.
        self._highest = list(range(len(t.trees)))
        for node, parent in enumerate(t.parents):
            if node and t.trees[parent].label in ("VP", "UCP"):
                self._highest[node] = self._highest[parent]
        for word, head in enumerate(self._heads):
            self._dependents[head] += [word] * (word != head)

    def _ancestors(self, word: int) -> Iterator[int]:
        node = self._tagged[word]
        while node > 0:
            yield node
            node = self._target.nodes.parents[node]

    def _phrase(self, word: int) -> int:
        """The largest node that holds a word and not its head, short of a mere wrapper."""
        t, head, best = self._target.nodes, self._heads[word], self._tagged[word]
        for node in self._ancestors(word):
            if t.extents[node][0] <= head < t.extents[node][1]:
                break
            best = node
        is_small_clause = self._labels[word] == "oprd" and len(t.children[best]) == 1
        return t.children[best][0] if is_small_clause and t.trees[best].children else best

    def _shared_with_last(self, verb: int) -> list[int]:
        """What a later verb of a coordination shares with the one before: all before them both."""
        t, last = self._target.nodes, self._heads[verb]
        joint = next(node for node in self._ancestors(verb) if t.extents[node][0] <= last)
        if t.trees[joint].label != "VP":
            return []
        before = [word for word in self._dependents[last] if word < t.extents[joint][0]]
        return self._shared.get(last, []) + before

    def _is_verb(self, word: int) -> bool:
        t, node = self._target.nodes, self._tagged[word]
        tag, parent = t.trees[node].label, t.trees[t.parents[node]]
        if tag in VERBS or tag == "MD":
            return parent.label in ("VP", *_CLAUSES)
        # The head of a VP is a verb whatever its tag: "left" may have JJ, and "help" NN.
        (start, end), head = t.extents[t.parents[node]], self._heads[word]
        is_head = head == word or not start <= head < end
        return parent.label == "VP" and is_head and (tag in NOUNS or tag in ADJECTIVES)

    def roles(self) -> Iterator[Roles]:
        inside = set(self._target.inside(self._tagged))
        for verb, node in enumerate(self._tagged):
            if self._labels[verb] == "conj":
                self._shared[verb] = self._shared_with_last(verb)
            is_main = self._labels[verb] not in ("aux", "auxpass")
            if self._is_verb(verb) and is_main and node in inside:
                yield self._roles_of(verb)

    def _roles_of(self, verb: int) -> Roles:
        t, result = self._target.nodes, self._target.result
        own = sorted(self._shared.get(verb, []) + self._dependents[verb])
        found: dict[str, list[Any]] = {role: [] for role in _ROLES.values()}
        adjuncts: dict[str, list[Any]] = {}
        for word in own:
            label, node = self._labels[word], self._phrase(word)
            functions = t.trees[node].functions + ("LGS",) * (label == "agent")
            role = "predicate" if "PRD" in functions else _ROLES.get(label)
            if role == "adjuncts" and (label != "neg" or functions):
                kind = next((_KINDS[tag] for tag in functions if tag in _KINDS), "other")
                adjuncts.setdefault(kind, []).append(result(node))
            elif role is not None:
                found[role].append(result(node))
        labels, clause = {self._labels[word] for word in own}, self._highest[self._tagged[verb]]
        is_reduced = t.trees[t.parents[clause]].label not in _CLAUSES
        is_participle = t.trees[self._tagged[verb]].label == "VBN"
        return Roles(
            clause=result(clause if is_reduced else t.parents[clause]),
            verb=result(self._tagged[verb]),
            subject=found["subject"][-1] if found["subject"] else None,
            objects=found["objects"],
            predicate=found["predicate"][0] if found["predicate"] else None,
            complements=found["complements"],
            adjuncts=adjuncts,
            passive="auxpass" in labels or (is_participle and "aux" not in labels),
            negated="neg" in labels,
        )

"""Who does what in each clause, the conjuncts of a coordination, and a sentence's clauses."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..trees.dependencies import dependencies
from ..trees.dependencies.nodes import ADJECTIVES, CONJUNCTIONS, NOUNS, PUNCTUATION, VERBS
from ..trees.heads import get_head_rules
from ..trees.spans import span_of
from ..trees.tree import Tree
from .phrases import CLAUSE
from .targets import Target, targets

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
_MARKS = PUNCTUATION - {"HYPH", "SYM"}  # those two may be part of a conjunct
# A conjunction after only these joins nothing in the clause: "Oh, but then we left."
_OPENERS = frozenset(["INTJ", "UH", "ADVP", "RB", "NP", "LST", "EDITED", *CONJUNCTIONS])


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

    def _shared(self, verb: int) -> list[int]:
        """What a later verb of a coordination shares with the first: all before them both."""
        t, shared = self._target.nodes, []
        while self._labels[verb] == "conj":
            first = self._heads[verb]
            joint = next(n for n in self._ancestors(verb) if t.extents[n][0] <= first)
            if t.trees[joint].label != "VP":
                break
            shared += [word for word in self._dependents[first] if word < t.extents[joint][0]]
            verb = first
        return shared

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
        for verb, node in enumerate(self._tagged):
            is_main = self._labels[verb] not in ("aux", "auxpass")
            if self._is_verb(verb) and is_main and self._target.inside([node]):
                yield self._roles_of(verb)

    def _roles_of(self, verb: int) -> Roles:
        t, result = self._target.nodes, self._target.result
        own = sorted(self._shared(verb) + self._dependents[verb])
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
        labels, clause = {self._labels[word] for word in own}, self._tagged[verb]
        while t.trees[t.parents[clause]].label in ("VP", "UCP"):
            clause = t.parents[clause]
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


def conjuncts(phrase: Any) -> list[Any]:
    """The conjuncts of a Tree or a Span, or none if it is no coordination.

    In a flat one, a conjunct of several words has no node, and so is given as a new Tree.
    """
    tree = phrase if isinstance(phrase, Tree) else phrase._.tree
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
    labels = [child.label for child in children if child.label not in _MARKS]
    joints = [i for i in range(1, len(labels) - 1) if labels[i] in CONJUNCTIONS]
    if not joints or (parent in _CLAUSES and set(labels[: joints[-1]]) <= _OPENERS):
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


def split_clauses(item: Any) -> list[tuple[Any, ...]]:
    """Give each word to the lowest clause above it. A clause is its stretches of words, in order.

    It has more than one if another clause interrupts it. An infinitive or gerund without a subject
    stays with the clause above.
    """
    found = []
    for target in targets(item, get_head_rules("collins")):
        t, owners = target.nodes, [0] * len(target.nodes.trees)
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
    return not (is_bare and phrases[0].children[0].label not in ("VB", "VBD", "VBP", "VBZ", "MD"))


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

"""A verb's arguments: those that stand beside it, and those that are shared, moved or understood.

Traces say where a phrase is understood. Where a tree has none, or leaves one without an index, the
usual readings of control and of relative clauses stand in.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ..query.matching import Search
from ..trees.cleaning import category, function_tags
from ..trees.traces import expanded
from ..trees.tree import Tree
from .dependencies import dependencies
from .penn import ADJECTIVES, ADVERBIAL, CLAUSES, FINITE, NOMINALS, NOUNS, PUNCTUATION, VERBS

Phrase = int | range  # a node, or some adjacent words that have none
SUBJECTS = frozenset(["nsubj", "nsubjpass", "csubj", "csubjpass", "expl"])
_RELATIVES = frozenset(["who", "whom", "which", "that", "where", "when"])
_NOT_SHARED = frozenset(["cc", "conj", "punct"])
# The subject of their infinitive is their own, and that of the others' is nobody in the sentence.
_PROMISING = ("promis", "vow", "swor", "swear", "threaten", "pledg")
_UNCONTROLLED = tuple(
    """
    recommend suggest involv includ mean entail requir allow say said advis forbid prohibit permit
    advocat encourag
    """.split()
)
_CIRCUMSTANCES = frozenset("way time day night week year moment place reason".split())
_MAX_STEPS = 200


class Argument(NamedTuple):
    relation: str  # a dependency label
    phrase: Phrase
    functions: tuple[str, ...]
    place: float  # among the words, where it is understood
    head: int | None = None  # its head word, if it stands there too


class Arguments:
    def __init__(self, t: Search) -> None:
        top = t.trees[0].children[0] if len(t.trees[0].children) == 1 else t.trees[0]
        self.t, self.tagged = t, [t.parents[word] for word in t.words]
        self.heads, self.labels, _, _ = dependencies(top)
        self.words = [(t.trees[word].word or "").lower() for word in t.words]
        self.dependents: list[list[int]] = [[] for _ in t.words]
        for word, head in enumerate(self.heads):
            self.dependents[head] += [word] * (word != head)
        # For each node, the highest one that is reached through verb phrases alone.
        self._highest = list(range(len(t.trees)))
        for node, parent in enumerate(t.parents):
            if node and t.trees[parent].label in ("VP", "UCP"):
                self._highest[node] = self._highest[parent]
        self._numbers = {id(tree): node for node, tree in reversed(list(enumerate(t.trees)))}
        self._links = expanded(top).links if any(tree._traces for tree in t.trees) else None
        self._empty: dict[int, list[Tree]] = {}  # by the node that holds them
        for element in self._links.elements if self._links else ():
            if (holder := self._holder(element)) is not None:
                self._empty.setdefault(holder, []).append(element)
        self._before: dict[int, list[int]] = {}
        self._after: dict[int, list[int]] = {}
        self._subjects: dict[int, Phrase | None] = {}
        self._share()

    def _holder(self, element: Tree) -> int | None:
        assert self._links
        node: Tree | None = element
        while node is not None and id(node) not in self._numbers:
            node = self._links.parents.get(id(node))
        return None if node is None else self._numbers[id(node)]

    def _label(self, node: int) -> str:
        return self.t.trees[node].label

    def _ancestors(self, word: int) -> Iterator[int]:
        node = self.tagged[word]
        while node > 0:
            yield node
            node = self.t.parents[node]

    def phrase(self, word: int) -> int:
        """The largest node that holds a word and not its head, short of a mere wrapper."""
        t, head, best = self.t, self.heads[word], self.tagged[word]
        for node in self._ancestors(word):
            if t.extents[node][0] <= head < t.extents[node][1]:
                break
            if self.labels[word] in ("dobj", "oprd") and self._holds_two(node, head):
                break
            best = node
        is_small_clause = self.labels[word] == "oprd" and len(t.children[best]) == 1
        return t.children[best][0] if is_small_clause and t.trees[best].children else best

    def _holds_two(self, node: int, verb: int) -> bool:
        """As the small clause of "call him Bob" does."""
        start, end = self.t.extents[node]
        return self._label(node) == "S" and sum(start <= w < end for w in self.dependents[verb]) > 1

    def is_verb(self, word: int) -> bool:
        t, node = self.t, self.tagged[word]
        tag, parent = self._label(node), self._label(t.parents[node])
        if self.labels[word] in ("aux", "auxpass"):
            return False
        if tag in VERBS or tag == "MD":
            return parent in ("VP", "S", "SQ", "SINV")
        # The head of a VP is a verb whatever its tag: "left" may have JJ, and "help" NN.
        (start, end), head = t.extents[t.parents[node]], self.heads[word]
        is_head = head == word or not start <= head < end
        return parent == "VP" and is_head and (tag in NOUNS or tag in ADJECTIVES)

    def clause(self, verb: int) -> int:
        """Or its verb phrase, if that stands in no clause."""
        node = self._highest[self.tagged[verb]]
        is_in_clause = self._label(self.t.parents[node]) in ("S", "SQ", "SINV")
        return self.t.parents[node] if is_in_clause else node

    def _share(self) -> None:
        """Coordinated verbs share what stands before them all, and what stands after."""
        t, pairs = self.t, []
        for verb in (word for word, label in enumerate(self.labels) if label == "conj"):
            last = self.heads[verb]
            joint = next(node for node in self._ancestors(verb) if t.extents[node][0] <= last)
            if self._label(joint) == "VP":
                before = [word for word in self.dependents[last] if word < t.extents[joint][0]]
                self._before[verb] = self._before.get(last, []) + before
                pairs.append((last, verb, joint))
        for last, verb, joint in reversed(pairs):
            own = next(node for node in self._ancestors(verb) if t.parents[node] == joint)
            is_bare = t.extents[self._below(joint, last)][1] == last + 1
            later = (w for w in self.dependents[verb] if self.labels[w] not in _NOT_SHARED)
            self._after[last] = self._after.get(verb, []) + [
                word
                for word in later
                if t.extents[own][1] <= word < t.extents[joint][1]
                and self.labels[word] != "prt"
                or is_bare
                and self.labels[word] == "agent"
            ]

    def _below(self, node: int, word: int) -> int:
        return next((own for own in self._ancestors(word) if self.t.parents[own] == node), node)

    def relations(self, verb: int) -> set[str]:
        return {self.labels[word] for word in self._before.get(verb, []) + self.dependents[verb]}

    def is_passive(self, verb: int) -> bool:
        labels, is_participle = self.relations(verb), self._label(self.tagged[verb]) == "VBN"
        return "auxpass" in labels or is_participle and "aux" not in labels

    def of(self, verb: int) -> list[Argument]:
        """In the order in which they are understood. An understood subject is not among them."""
        words = self._before.get(verb, []) + self.dependents[verb] + self._after.get(verb, [])
        found = []
        for word in words:
            node = self.phrase(word)
            if not self._is_moved(node):
                functions = self.t.trees[node].functions
                place = len(self.words) if self._is_wh(node) else word
                found.append(Argument(self.labels[word], self.meant(node), functions, place, word))
        if not self._links and self.labels[verb] == "relcl":
            found += self._silent_object(verb, found)
        for node in self._projection(verb):
            found += filter(None, map(self._understood, self._empty.get(node, ())))
        return sorted(found, key=lambda argument: argument.place)

    def _silent_object(self, verb: int, found: list[Argument]) -> list[Argument]:
        """In "the man I met", where no trace shows it."""
        clause = self.t.parents[self.clause(verb)]
        taken = {"dobj", "attr", "acomp", "ccomp", "xcomp", "auxpass"}
        is_open = taken.isdisjoint(argument.relation for argument in found)
        is_open &= all(
            self.dependents[w] for w in self.dependents[verb] if self.labels[w] == "prep"
        )
        is_open &= self.words[self.heads[verb]] not in _CIRCUMSTANCES
        is_bare = self._label(clause) == "SBAR" and len(self.t.children[clause]) == 1
        noun = self._modified_by(clause) if is_open and is_bare else None
        return [] if noun is None else [Argument("dobj", noun, (), len(self.words))]

    def _projection(self, verb: int) -> Iterator[int]:
        clause = self.clause(verb)
        for steps, node in enumerate(self._ancestors(verb)):
            yield node
            if node == clause or steps > _MAX_STEPS:
                break

    def _is_wh(self, node: int) -> bool:
        return self._label(node).startswith("WH")

    def _is_moved(self, node: int) -> bool:
        """Whether a trace stands for it."""
        traces = self._links.traces.get(id(self.t.trees[node]), ()) if self._links else ()
        kinds = {self._links.kinds[id(trace)] for trace in traces} if self._links else set()
        is_subject = "SBJ" in self.t.trees[node].functions
        return not is_subject and bool(kinds & {"*T*", "*ICH*"} or kinds == {"*RNR*"})

    def _understood(self, element: Tree) -> Argument | None:
        assert self._links
        label, functions = category(element.label), function_tags(element.label)
        is_displaced = self._links.kinds[id(element)] in ("*T*", "*ICH*", "*RNR*")
        if not is_displaced or "SBJ" in functions or (phrase := self._filler(element)) is None:
            return None
        if label in CLAUSES or label in ("SBAR", "FRAG", "INTJ"):
            relation = "ccomp" if ADVERBIAL.isdisjoint(functions) else "advcl"
        elif label in ("PP", "ADVP"):
            relation = "dative" if "DTV" in functions else "prep" if label == "PP" else "advmod"
        else:
            is_object = label in NOMINALS and ADVERBIAL.isdisjoint(functions)
            relation = "dobj" if is_object else "acomp" if label == "ADJP" else "npadvmod"
        return Argument(relation, phrase, functions, self._links.extents[id(element)][0] - 0.5)

    def _filler(self, element: Tree) -> Phrase | None:
        """Through a silent relative pronoun too."""
        assert self._links
        for _ in range(_MAX_STEPS):
            if id(element) in self._numbers:
                return self.meant(self._numbers[id(element)])
            if (other := self._links.antecedents.get(id(element))) is None:
                break
            element = other
        holder = self._holder(element)
        is_operator = self._links.kinds.get(id(element)) == "0" and holder is not None
        return self._modified_by(holder) if is_operator and holder else None

    def meant(self, node: int) -> Phrase:
        """The noun, for a relative pronoun."""
        t, (start, end) = self.t, self.t.extents[node]
        if end - start > 1 or self.words[start] not in _RELATIVES:
            return node
        clause = t.parents[node]
        while (
            self._is_wh(clause)
            or self._label(clause) in ("NP", "PP")
            and self._is_wh(t.parents[clause])
        ):
            clause = t.parents[clause]
        is_relative = self._label(clause) == "SBAR" and (
            self._is_wh(node) or clause != t.parents[node]
        )
        noun = self._modified_by(clause) if is_relative else None
        return node if noun is None else noun

    def _modified_by(self, clause: int) -> Phrase | None:
        t = self.t
        while self._label(t.parents[clause]) in (self._label(clause), "RRC", "PRN", "UCP"):
            clause = t.parents[clause]  # one of several
        parent, start = t.parents[clause], t.extents[clause][0]
        if self._links:
            for trace in self._links.traces.get(id(t.trees[clause]), ()):
                if self._links.kinds[id(trace)] == "*ICH*" and (holder := self._holder(trace)):
                    parent, start = holder, self._links.extents[id(trace)][0]
        before = [child for child in t.children[parent] if t.extents[child][1] <= start]
        while before and self._label(before[-1]) in PUNCTUATION:
            before.pop()
        if not before:
            return None
        if self._label(parent) == "ADJP":  # "easy to read"
            word = self.heads[self._head_of(parent)]
            return self.subject(word) if self.is_verb(word) else None
        if self._label(parent) not in NOMINALS:  # "It was Ann who left", and not "what she said"
            is_cleft = "CLF" in t.trees[t.parents[self._highest[parent]]].functions
            return before[-1] if is_cleft and t.trees[before[-1]].children else None
        if self._label(before[0]) in NOMINALS and self._label(t.children[before[0]][-1]) != "POS":
            return before[0]
        return range(t.extents[before[0]][0], t.extents[before[-1]][1])

    def _head_of(self, node: int) -> int:
        start, end = self.t.extents[node]
        word = start
        while start <= self.heads[word] < end and self.heads[word] != word:
            word = self.heads[word]
        return word

    def object_of(self, argument: Argument) -> tuple[int, Phrase] | None:
        """A prepositional phrase's preposition, and its object, which may have left it behind."""
        node = argument.phrase
        if not isinstance(node, int) or self._label(node) not in ("PP", "WHPP"):
            return None
        word = self._head_of(node)
        for _ in range(3):  # "out of the box"
            holder = self.t.parents[self.tagged[word]]
            for filler in filter(None, map(self._filler, self._empty.get(holder, ()))):
                return self.tagged[word], filler
            labels = {self.labels[own]: own for own in reversed(self.dependents[word])}
            if (other := labels.get("pobj", labels.get("pcomp"))) is not None:
                return self.tagged[word], self.meant(self.phrase(other))
            word = labels.get("prep", word)
        return None

    def subject(self, verb: int) -> Phrase | None:
        """Verbs that control others mostly come first, so this seldom goes deep."""
        if verb not in self._subjects:
            self._subjects[verb] = None
            self._subjects[verb] = self._subject(verb)
        return self._subjects[verb]

    def _subject(self, verb: int) -> Phrase | None:
        for word in reversed(self._before.get(verb, []) + self.dependents[verb]):
            if self.labels[word] in SUBJECTS and not self._is_moved(node := self.phrase(word)):
                return self.meant(node)
        clause, head = self.clause(verb), self.heads[verb]
        if self.labels[verb] == "xcomp" and self.words[head].startswith(_PROMISING):
            return self.subject(head)
        above = self.t.parents[clause]
        if self._label(above) == "SBAR" and self._label(self.t.parents[above]) == "ADJP":
            return None  # "easy to read"
        for element in self._empty.get(clause, ()):
            if "SBJ" in function_tags(element.label) and (found := self._filler(element)):
                return found
        if self._label(clause) == "VP":  # "a house built by my father"
            return self._modified_by(clause)
        return self._controller(self._head_of(clause), clause)

    def _controller(self, verb: int, clause: int) -> Phrase | None:
        t, relation, head = self.t, self.labels[verb], self.heads[verb]
        is_finite = any(
            self._label(self.tagged[w]) in FINITE for w in (verb, *self.dependents[verb])
        )
        if (
            is_finite
            or "IMP" in t.trees[clause].functions
            or relation not in ("xcomp", "advcl", "pcomp", "oprd")
        ):
            return None
        while not self.is_verb(head) and self.labels[head] in ("prep", "acomp", "oprd"):
            head = self.heads[head]
        if (
            not self.is_verb(head)
            or self.words[head].startswith(_UNCONTROLLED)
            and not self._controls_object(head)
        ):
            return None
        if relation in ("xcomp", "oprd") and (found := self._controls_object(head)):
            return found
        subject = self.subject(head)
        is_dummy = isinstance(subject, int) and self._is_dummy(subject)
        is_purpose = relation != "xcomp" and self.is_passive(head) and not self.is_passive(verb)
        is_predicate = "PRD" in t.trees[clause].functions or "SBJ" in t.trees[clause].functions
        is_extraposed = bool(self._links and self._links.traces.get(id(t.trees[clause])))
        return None if is_dummy or is_purpose or is_predicate or is_extraposed else subject

    def _controls_object(self, verb: int) -> Phrase | None:
        objects = (a.phrase for a in self.of(verb) if a.relation in ("dobj", "dative"))
        return next(objects, self.subject(verb) if self.is_passive(verb) else None)

    def _is_dummy(self, node: int) -> bool:
        is_there = self.labels[self.t.extents[node][0]] == "expl"
        kinds = (self._links.kinds[id(e)] for e in self._empty.get(node, ())) if self._links else ()
        return is_there or "*EXP*" in kinds

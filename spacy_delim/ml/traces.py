"""Empty elements and their antecedents, predicted on a finished tree.

Each gap between a phrase's children gets a filling or none, and each element then points to a node.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy
from numpy import ndarray
from thinc.api import Model

from ..transitions.state import A_WORD, END, FIRST_LABEL_VALUE, LABEL, MAX_NUMBER, NO_ITEM, START
from ..trees.cleaning import EMPTY
from ..trees.traces import element_of, with_indices
from ..trees.tree import INDEX, Marks
from . import phrase_kernels as near
from . import trace_kernels as k
from .flat import FlatTrees, spread
from .form import Form, Rows
from .inventory import Inventory
from .outputs import Features, Lesson, Output, Shapes, grow
from .trace_inventory import EDGE, WORD, empties_of, name_of

_GAP_WIDTH, _LINK_WIDTH = 128, 96
_GAP_WORDS, _GAP_VALUES, _LINK_WORDS, _LINK_VALUES = 7, 20, 6, 15
_NEAR_ELEMENTS = 20


class _Tables(NamedTuple):
    """An inventory in arrays. The last label stands for any that only empty elements have."""

    is_open: ndarray  # (labels, values, values)
    is_host: ndarray  # (labels + 1,)
    may_link: ndarray  # (names, labels + 1, 2)
    texts: list[str]  # of all fillings' elements, end to end
    firsts: ndarray  # (fillings + 1,) there. Filling 0 is none.
    sizes: ndarray
    names: ndarray  # (texts,)
    labels: ndarray  # (texts,)


def _tables(inventory: Inventory) -> _Tables:
    own, n = inventory.traces, len(inventory.labels)
    key = n, *(len(part) for part in vars(own).values())
    if inventory.arrays.get("traces", (None,))[0] == key:
        return inventory.arrays["traces"][1]
    number, names = (lambda label: inventory.labels.get(label, n)), own.names
    values = {x: FIRST_LABEL_VALUE + i for x, i in inventory.labels.items()}
    values |= {EDGE: NO_ITEM, WORD: A_WORD}
    is_open = numpy.zeros((n, FIRST_LABEL_VALUE + n, FIRST_LABEL_VALUE + n), bool)
    is_host, may_link = numpy.zeros(n + 1, bool), numpy.zeros((len(names), n + 1, 2), bool)
    for parent, left, right in (place for place in own.places if values.keys() >= {*place}):
        is_open[number(parent), values[left], values[right]] = True
    for name, label, is_later in (link for link in own.links if link[0] in names):
        may_link[names.index(name), number(label), int(is_later)] = True
    is_host[list(map(number, own.hosts))] = True
    texts = [text for filling in own.fillings for text in filling]
    sizes = numpy.array([0, *map(len, own.fillings)])
    of_texts = [[names.index(name_of(text)), number(element_of(text).label)] for text in texts]
    parts = sizes.cumsum() - sizes, sizes, *numpy.array(of_texts).T
    inventory.arrays["traces"] = key, _Tables(is_open, is_host, may_link, texts, *parts)
    return inventory.arrays["traces"][1]


class _Trees:
    """What is worked out once for a batch."""

    def __init__(self, shapes: Shapes, inventory: Inventory) -> None:
        self.tables, self.shapes, phrases = _tables(inventory), shapes, shapes.phrases
        self.words, self.labels, self.parents = shapes.surroundings
        self.owners = numpy.arange(len(shapes.starts)).repeat(numpy.diff(shapes.bounds))
        self.lengths = phrases[shapes.bounds[1:][self.owners] - 1, END]  # of each one's sentence
        n_words = int(self.lengths[self.parents == numpy.arange(len(phrases))].sum())
        gaps = numpy.empty((n_words + 2 * len(phrases), k.N_GAP_COLUMNS), "int64")
        scratch = numpy.empty(len(phrases), "int64")
        self.gaps = gaps[: k.find_gaps(phrases, self.parents, *self.tables[:2], scratch, gaps)]
        phrase, position = self.gaps[:, k.PHRASE], self.gaps[:, k.POSITION]
        self.first_words = shapes.starts[self.owners[phrase]]
        self.before = self.first_words + numpy.maximum(position - 1, 0)
        self.after = self.first_words + numpy.minimum(position, self.lengths[phrase] - 1)

    def gap_features(self) -> tuple[ndarray, ndarray]:
        gaps, labels = self.gaps, self.labels
        phrase, host = gaps[:, k.PHRASE], gaps[:, k.HOST]
        words = [
            self.before,
            self.after,
            self.first_words + gaps[:, k.LEFT_START],
            self.words[phrase][:, [near.FIRST_WORD, near.PARENTS_FIRST_WORD]],
            self.words[host][:, [near.FIRST_WORD, near.WORD_BEFORE]],
        ]
        values = [
            gaps[:, k.LEFT :],
            numpy.minimum(gaps[:, k.STEPS], MAX_NUMBER),
            numpy.minimum(self.shapes.phrases[host, END] - gaps[:, k.POSITION], MAX_NUMBER),
            labels[phrase],
            labels[self.parents[phrase]][:, [near.LEFT_SISTER, near.GRANDPARENT]],
            labels[host][:, [near.OWN, near.PARENT, near.LEFT_SISTER, near.FIRST_CHILD]],
            labels[host - 1, near.FIRST_CHILD],  # of its last phrase, which shows a subject
        ]
        return numpy.column_stack(words), numpy.column_stack(values)

    def elements(self, fillings: ndarray) -> tuple[ndarray, ndarray]:
        """The gap and the text of each element."""
        filled = numpy.flatnonzero(fillings > 0)
        firsts, sizes = self.tables.firsts[fillings[filled]], self.tables.sizes[fillings[filled]]
        return filled.repeat(sizes), spread(firsts, sizes)

    def pairs(self, gaps: ndarray, texts: ndarray) -> ndarray:
        n, phrases, tables = len(self.parents), self.shapes.phrases, self.tables
        phrase, own = self.gaps[gaps, k.PHRASE], numpy.arange(len(gaps))
        nodes = numpy.full((n + len(gaps), k.N_NODE_COLUMNS), -1)
        nodes[:n, k.PARENT], nodes[n:, k.PARENT] = self.parents, phrase
        nodes[:n, k.NODE_LABEL], nodes[n:, k.NODE_LABEL] = phrases[:, LABEL], tables.labels[texts]
        nodes[:n, k.NODE_START] = 2 * phrases[:, START] + 1
        nodes[n:, k.NODE_START] = 2 * self.gaps[gaps, k.POSITION]
        nodes[n:, k.NAME] = tables.names[texts]
        first, last = (self.shapes.bounds[self.owners[phrase] + side] for side in (0, 1))
        edges = [
            *(n + own, n + own + 1),
            numpy.maximum(first, phrase - k.NEAR),
            numpy.minimum(last, phrase + k.NEAR),
            n + numpy.maximum(phrase.searchsorted(first), own - _NEAR_ELEMENTS),
            n + numpy.minimum(phrase.searchsorted(last), own + _NEAR_ELEMENTS),
        ]
        windows = numpy.column_stack(edges).reshape(-1, 3, 2)
        pairs = numpy.empty((numpy.diff(windows).sum(), k.N_PAIR_COLUMNS), "int64")
        return pairs[: k.find_pairs(nodes, windows, tables.may_link, tables.is_host, pairs)]

    def link_features(self, gaps: ndarray, texts: ndarray, pairs: ndarray) -> tuple[ndarray, ...]:
        n, names = len(self.parents), self.tables.names[texts]
        phrase = self.gaps[gaps, k.PHRASE]
        # An empty element stands among the words and labels as a phrase does.
        of_words = [self.after[gaps], self.after[gaps], self.before[gaps], self.words[phrase, 0]]
        of_labels = numpy.zeros((len(gaps), near.N_PHRASE_LABELS), "int64")
        of_labels[:, [near.PARENT, near.GRANDPARENT]] = self.labels[phrase][:, :2]
        of_labels[:, [near.LEFT_SISTER, near.RIGHT_SISTER]] = self.gaps[gaps][:, [k.LEFT, k.RIGHT]]
        all_words = numpy.vstack([self.words, numpy.column_stack(of_words)])
        all_labels, names = numpy.vstack([self.labels, of_labels]), numpy.append([0] * n, names + 1)
        element, other, step = pairs[:, k.ELEMENT], pairs[:, k.CANDIDATE], pairs[:, k.LAST_STEP]
        words = [
            all_words[element][:, [near.FIRST_WORD, near.WORD_BEFORE]],
            self.words[phrase[element - n], near.PARENTS_FIRST_WORD],
            all_words[other][:, [near.FIRST_WORD, near.LAST_WORD]],
            all_words[step, near.FIRST_WORD],
        ]
        values = [
            names[element],
            names[other],
            numpy.minimum(pairs[:, k.DOWN : k.LAST_STEP], MAX_NUMBER),
            all_labels[element][:, [near.PARENT, near.GRANDPARENT]],
            self.labels[phrase[element - n], near.LEFT_SISTER],
            all_labels[other][:, [near.OWN, near.PARENT, near.LEFT_SISTER, near.RIGHT_SISTER]],
            all_labels[step][:, [near.OWN, near.PARENT]],
            numpy.minimum(abs(all_words[element, 0] - all_words[other, 0]) // 3, MAX_NUMBER),
        ]
        return numpy.column_stack(words), numpy.column_stack(values)


class Traces(Output):
    MATRICES = ("gap_words", "link_words")
    PARAMS = (*MATRICES, "gap_values", "gap_weights", "gap_bias", "link_values", "link_weights")

    @staticmethod
    def initialize(layer: Model, inventory: Inventory) -> None:
        if not (own := inventory.traces).fillings:
            return
        n_values = FIRST_LABEL_VALUE + len(inventory.labels)
        of_gaps = n_values, _GAP_VALUES, _GAP_WIDTH
        of_links = max(n_values, len(own.names) + 1), _LINK_VALUES, _LINK_WIDTH
        Features.initialize(layer, "gap_words", "gap_values", _GAP_WORDS, of_gaps)
        Features.initialize(layer, "link_words", "link_values", _LINK_WORDS, of_links)
        grow(layer, "gap_weights", (len(own.fillings) + 1, _GAP_WIDTH))
        grow(layer, "gap_bias", (len(own.fillings) + 1,))
        grow(layer, "link_weights", (1, _LINK_WIDTH))

    @staticmethod
    def is_in(layer: Model) -> bool:
        return "gap_words" in layer.param_names and bool(layer.has_param("gap_words"))

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        self._gaps = Features(form, "gap_words", "gap_values")
        self._links = Features(form, "link_words", "link_values")
        self._fillings = form.dense("gap_weights", "gap_bias")
        self._scores = form.dense("link_weights")

    @staticmethod
    def can_learn_from(trees: FlatTrees) -> bool:
        return any(EMPTY in own for own in trees.annotated.names)

    def _gap_logits(self, x: Rows, trees: _Trees) -> Rows:
        return self._fillings(self._form.drop(self._gaps(x, *trees.gap_features())))

    def _link_scores(self, x: Rows, features: tuple[ndarray, ...]) -> Rows:
        return self._scores(self._form.drop(self._links(x, *features)))[:, 0]

    def predict(self, x: Rows, shapes: Shapes, inventory: Inventory) -> tuple[list[Marks], None]:
        trees, marks = _Trees(shapes, inventory), [Marks()] * len(shapes.phrases)
        if not len(trees.gaps):
            return marks, None
        logits = self._form.to_numpy(self._gap_logits(x, trees))
        # Many fillings differ only in a function tag, so they stand together against none.
        odds = numpy.exp(numpy.minimum(logits[:, 1:] - logits[:, :1], 50))
        gaps, texts = trees.elements((odds.argmax(1) + 1) * (odds.sum(1) > 1))
        if not len(gaps):
            return marks, None
        pairs = trees.pairs(gaps, texts)
        scores = self._link_scores(x, trees.link_features(gaps, texts, pairs))
        order = numpy.lexsort((-self._form.to_numpy(scores), pairs[:, k.ELEMENT]))
        best = pairs[order[pairs[:, k.DOWN] == 0], k.CANDIDATE]
        _write(marks, trees, gaps, texts, best.tolist())
        return marks, None

    def lesson(self, x: Rows, shapes: Shapes, trees: FlatTrees, inventory: Inventory) -> Lesson:
        tape, own = self._form, _Trees(shapes, inventory)
        fillings, antecedents = _targets(own, trees, inventory)
        logits = self._gap_logits(x, own)
        losses = -logits.log_softmax(1).gather(1, tape.constant(fillings.clip(0)[:, None]))[:, 0]
        losses, owners = losses * tape.constant(fillings >= 0), own.owners[own.gaps[:, k.PHRASE]]
        gaps, texts = own.elements(fillings)
        pairs = own.pairs(gaps, texts)
        element = pairs[:, k.ELEMENT] - len(own.parents)
        scores = self._link_scores(x, own.link_features(gaps, texts, pairs)).clamp(-30, 30).exp()
        is_right = pairs[:, k.CANDIDATE] == antecedents[element]
        everything, right = (
            scores.new_full([len(gaps)], 1e-20).index_add(0, tape.constant(element), part)
            for part in (scores, scores * tape.constant(is_right))
        )
        is_known = numpy.bincount(element, is_right, len(gaps)) > 0
        of_links = (everything.log() - right.log()) * tape.constant(is_known)
        return Lesson(logits, losses.index_add(0, tape.constant(gaps), of_links), owners)


def _write(marks: list[Marks], trees: _Trees, gaps: ndarray, texts: ndarray, best: list) -> None:
    """Indices count from 1 in each tree."""
    phrase, n = trees.gaps[gaps, k.PHRASE], len(marks)
    offsets = trees.gaps[gaps, k.POSITION] - trees.shapes.phrases[phrase, START]
    indices: dict[int, int] = {}
    last = count = -1
    for element, (other, owner) in enumerate(zip(best, trees.owners[phrase].tolist()), n):
        if other != element and other not in indices:
            indices[other] = count = count + 1 if owner == last else 1
            last = owner
            if other < n:
                marks[other] = _index_marks(count)
    rows = zip(phrase.tolist(), offsets.tolist(), texts.tolist(), best)
    for element, (p, offset, text, other) in enumerate(rows, n):
        pointer = 0 if other == element else indices[other]
        text = with_indices(trees.tables.texts[text], indices.get(element, 0), pointer)
        marks[p] = _with_mark(marks[p], offset, text)


@lru_cache(maxsize=256)
def _index_marks(index: int) -> Marks:
    return ((INDEX, f"-{index}"),)


@lru_cache(maxsize=4096)
def _with_mark(marks: Marks, offset: int, text: str) -> Marks:
    return tuple(sorted([*marks, (offset, text)], key=lambda mark: mark[0]))


def _targets(own: _Trees, trees: FlatTrees, inventory: Inventory) -> tuple[ndarray, ndarray]:
    """Each gap's filling, or -1 if it is unknown; and each element's node, or -1."""
    known = {tuple(texts): i for i, texts in enumerate(inventory.traces.fillings, 1)}
    at: dict[tuple[int, int], list[tuple[int, str]]] = {}
    links: dict[int, int | None] = {}  # elements count down from -1 here
    marks, bounds = trees.traces.tolist(), own.shapes.bounds.tolist()
    for a, b in zip(bounds, bounds[1:]):
        if any(marks[a:b]):
            first = len(links) - (b - a)
            for empty in empties_of(own.shapes.phrases[a:b].tolist(), marks[a:b]):
                key, other = a + empty.phrase, empty.antecedent
                at.setdefault((key, empty.position), []).append((~len(links), empty.text))
                other = other if other is None else a + other if other < b - a else ~(first + other)
                links[~len(links)] = other
    is_annotated = numpy.array([EMPTY in tags for tags in trees.annotated.names], int)
    fillings = is_annotated[trees.annotated.ids][own.owners[own.gaps[:, k.PHRASE]]] - 1
    nodes: dict[int, int] = {}
    for gap, place in enumerate(map(tuple, own.gaps[:, :2].tolist())):
        if place in at and fillings[gap] == 0:
            fillings[gap] = known.get(tuple(text for _, text in at[place]), -1)
            for element, _ in at[place] if fillings[gap] > 0 else ():
                nodes[element] = len(marks) + len(nodes)
    others = ((node, links[element]) for element, node in nodes.items())
    wanted = [node if o is None else o if o >= 0 else nodes.get(o, -1) for node, o in others]
    return fillings, numpy.array(wanted, int)

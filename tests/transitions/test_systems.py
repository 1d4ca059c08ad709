import doctest
import inspect
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DOGS, LABELS, deep_tree, trees

from spacy_delim import DelimError, Tree, get_system
from spacy_delim.ml.inventory import Inventory
from spacy_delim.transitions import BUILT_IN, state
from spacy_delim.transitions.rollout import roll_out
from spacy_delim.transitions.scorer import Weights
from spacy_delim.transitions.search import advance, search
from spacy_delim.transitions.system import Action, Configuration, Move
from spacy_delim.transitions.systems import delimiter_factored, delimiter_machine
from spacy_delim.trees.tree import assemble, fold

each_system = pytest.mark.parametrize("name", BUILT_IN)
each_delimiter_system = pytest.mark.parametrize("name", ["delimiter", "delimiter-factored"])
# The actions that each kind of move stands for. A tag follows every shift.
TAG = {
    "delimiter": [Action("Nt", "NN"), Action("u-Reduce")],
    "delimiter-factored": [Action("Nt", "NN"), Action("u-Reduce")],
    "arity": [Action("Reduce", "NN", 1)],
    "binary": [Action("Unary", "NN")],
    "top-down": [Action("Tag", "NN")],
    "in-order": [Action("Tag", "NN")],
}
KINDS = {
    "delimiter": ["Shift", "d-Shift", "Reduce", "d-Reduce"],
    "delimiter-factored": ["Shift", "d-Shift", "Reduce", "d-Reduce", "Nt"],
    "arity": ["Shift", "Reduce", "Finish"],
    "binary": ["Shift", "Unary", "Binary", "Partial", "Finish"],
    "top-down": ["Shift", "Nt", "Reduce"],
    "in-order": ["Shift", "Nt", "Reduce", "Finish"],
}


def actions_of(name, move):
    kind = KINDS[name][move.kind]
    if kind.endswith("Shift"):
        return [Action(kind), *TAG[name]]
    if name == "delimiter":
        return [Action("Nt", move.label), Action(kind)]
    return [Action(kind, move.label, move.arity)]


def inventory_of(name):
    inventory = Inventory(name)
    inventory.add(["NN"], [(label, arity) for label in LABELS for arity in range(1, 6)])
    return inventory


def random_weights(inventory, n_words, seed, scale=1.0):
    shapes = [
        (n_words, state.N_WORD_SLOTS, 8),
        (state.FIRST_LABEL_VALUE + len(LABELS), state.N_VALUE_SLOTS, 8),
        (len(inventory.moves), 8),
        (len(inventory.moves),),
    ]
    random = numpy.random.default_rng(seed)
    return Weights(*((scale * random.normal(0, 0.4, shape)).astype("float32") for shape in shapes))


def decoded(inventory, weights, max_unary=2, **options):
    n_words = len(weights.words)
    machine, lengths = get_system(inventory.system).machine, numpy.array([n_words], "int32")
    found = search(
        machine, weights, inventory.move_table(), lengths, max_unary=max_unary, **options
    )
    rows = [(LABELS[label], start, end) for label, start, end in found.phrases.tolist()]
    words = [Tree("NN", word="w")] * n_words
    return [
        assemble(words, rows[a:b]) for a, b in zip(found.bounds, found.bounds[1:])
    ], found.log_prob


def test_the_delimiter_derivation_of_the_worked_example():
    assert " ".join(map(str, get_system("delimiter").oracle(Tree.from_string(DOGS)))) == (
        "d-Shift Nt(NNS) u-Reduce Nt(NP) d-Reduce d-Shift Nt(IN) u-Reduce "
        "d-Shift Nt(NNS) u-Reduce Nt(NP) Reduce Nt(PP) Reduce Nt(NP) d-Reduce "
        "d-Shift Nt(VBP) u-Reduce Nt(VP) Reduce Nt(S) Reduce Finish"
    )


@pytest.mark.parametrize(
    "name, expected",
    [
        ("arity", "Shift Reduce-DT#1 Shift Reduce-NN#1 Shift Reduce-RB#1 Reduce-NP#3 Finish"),
        ("binary", "Shift Unary(DT) Shift Unary(NN) Shift Unary(RB) Partial(NP) Binary(NP) Finish"),
        ("top-down", "Nt(NP) Shift Tag(DT) Shift Tag(NN) Shift Tag(RB) Reduce Finish"),
        ("in-order", "Shift Tag(DT) Nt(NP) Shift Tag(NN) Shift Tag(RB) Reduce Finish"),
    ],
)
def test_the_other_derivations(name, expected):
    tree = Tree.from_string("(NP (DT a) (NN week) (RB ago))")
    assert " ".join(map(str, get_system(name).oracle(tree))) == expected


@each_system
@given(tree=trees())
def test_any_tree_survives_oracle_then_build(name, tree):
    system = get_system(name)
    assert system.build(tree.words, system.oracle(tree)) == tree


@each_system
def test_a_deep_tree_survives_and_a_cut_derivation_is_refused(name):
    system, tree = get_system(name), deep_tree(2000)
    actions = system.oracle(tree)
    assert system.build(tree.words, actions) == tree
    with pytest.raises(DelimError, match="before Finish"):
        system.build(tree.words, actions[:-1])
    with pytest.raises(DelimError, match="not legal"):
        system.build(tree.words, actions[-1:])


@each_system
@given(n_words=st.integers(1, 7), seed=st.integers(0, 10**6))
def test_any_run_of_legal_actions_ends_in_one_tree(name, n_words, seed):
    system, random = get_system(name), numpy.random.default_rng(seed)
    moves = inventory_of(name).moves
    actions = sorted({Action("Finish"), *(a for m in moves for a in actions_of(name, m))}, key=str)
    config = Configuration(list("abcdefg"[:n_words]))
    while not config.finished:
        legal = [action for action in actions if system.is_legal(config, action)]
        kind = random.choice(sorted({action.kind for action in legal}))
        legal = [action for action in legal if action.kind == kind]
        system.apply(config, legal[random.integers(len(legal))])
    [tree] = config.stack
    assert type(tree) is Tree and tree.words == config.words


@each_system
@given(n_words=st.integers(1, 7), seed=st.integers(0, 10**6))
def test_the_compiled_machine_equals_the_readable_system(name, n_words, seed):
    system, inventory, random = get_system(name), inventory_of(name), numpy.random.default_rng(seed)
    moves, table = list(inventory.moves), inventory.move_table()
    states = numpy.zeros((2000, state.N_COLUMNS), "int32")
    config, allowed = Configuration(["w"] * n_words), numpy.zeros(len(moves), bool)

    def after(move):
        trial = Configuration(config.words, list(config.stack), config.i, False, config.depth)
        for action in actions_of(name, move):
            if not system.is_legal(trial, action):
                return None
            system.apply(trial, action)
        return trial

    row, brackets = 0, []
    while not states[row, state.DONE]:
        system.machine.legal(states, row, n_words, table, 1000, allowed)
        assert allowed.tolist() == [after(move) is not None for move in moves]
        kind = random.choice(sorted({move.kind for move, ok in zip(moves, allowed) if ok}))
        chosen = random.choice(
            [i for i, move in enumerate(moves) if allowed[i] and move.kind == kind]
        )
        config = after(moves[chosen])
        advance.py_func(system.machine.apply, states, row, row + 1, n_words, table, chosen)
        row += 1
        label, start, end = states[row, [state.BUILT_LABEL, state.BUILT_START, state.NEXT_WORD]]
        brackets += [(LABELS[label], start, end)] if label != state.NO_LABEL else []
    assert config.finished or system.is_legal(config, Action("Finish"))
    assert config.stack[0].brackets() == brackets


@each_system
@given(tree=trees())
def test_training_follows_the_readable_oracle(name, tree):
    system, inventory = get_system(name), inventory_of(name)
    if system.machine.optimal:
        gold = numpy.array(
            [(LABELS.index(x), a, b) for x, a, b in tree.brackets()], "int32"
        ).reshape(-1, 3)
    else:
        gold = numpy.array([[inventory.moves[move]] for move in system.gold_moves(tree)], "int32")
    n_words = len(tree.words)
    weights, lengths = random_weights(inventory, n_words, 0), numpy.array([n_words], "int32")
    sizes = numpy.array([len(gold)], "int32")
    lesson = roll_out(system.machine, weights, inventory.move_table(), lengths, gold, sizes, 0.0)
    assert (lesson.optimal.sum(axis=1) == 1).all()
    moves = [list(inventory.moves)[i] for i in lesson.optimal.argmax(axis=1)]
    actions = [action for move in moves for action in actions_of(name, move)]
    actions += [Action("Finish")] * (actions[-1].kind != "Finish")
    assert system.build(tree.words, actions).brackets() == tree.brackets()


@given(batch=st.lists(trees(), min_size=2, max_size=6))
def test_a_batch_gives_the_same_states_in_parts_on_threads(batch):
    inventory = inventory_of("delimiter")
    phrases = [[(LABELS.index(x), a, b) for x, a, b in tree.brackets()] for tree in batch]
    gold = numpy.array(sum(phrases, []), "int32").reshape(-1, 3)
    lengths = numpy.array([len(tree.words) for tree in batch], "int32")
    sizes = numpy.array(list(map(len, phrases)), "int32")
    model = random_weights(inventory, lengths.sum(), 0), inventory.move_table()
    arguments = get_system("delimiter").machine, *model, lengths, gold, sizes, 0.0
    whole = roll_out(*arguments)
    with patch("spacy_delim.transitions.search._PART_WORDS", 3), ThreadPoolExecutor(2) as threads:
        numpy.testing.assert_equal(roll_out(*arguments, threads.map), whole)


@each_system
@given(
    n_words=st.integers(1, 30),
    seed=st.integers(0, 10**6),
    width=st.sampled_from([1, 4]),
    scale=st.sampled_from([0.0, 1.0, 50.0, numpy.nan]),
)
def test_any_scores_give_one_valid_tree(name, n_words, seed, width, scale):
    inventory = inventory_of(name)
    [tree], _ = decoded(inventory, random_weights(inventory, n_words, seed, scale), width=width)
    assert len(tree.words) == n_words


@pytest.mark.parametrize("name", ["delimiter", "top-down", "in-order"])
@pytest.mark.parametrize("seed", range(8))
def test_decoding_keeps_a_long_sentence_within_the_depth_limit(name, seed):
    inventory = inventory_of(name)
    [tree], _ = decoded(inventory, random_weights(inventory, 2000, seed, 3.0))
    assert fold(tree, lambda node, depths: max(depths, default=-1) + 1) <= state.MAX_DEPTH


def test_a_beam_wide_enough_finds_every_tree_once_and_their_probabilities_sum_to_one():
    inventory = inventory_of("delimiter")
    weights = random_weights(inventory, 2, 0)
    found, log_probs = decoded(inventory, weights, width=4000, k=4000)
    assert len(set(found)) == len(found) == 13 * 13 * 12  # chains of up to 2 of 3 labels
    assert numpy.exp(log_probs).sum() == pytest.approx(1.0)
    assert list(log_probs) == sorted(log_probs, reverse=True)
    assert log_probs[0] >= decoded(inventory, weights)[1][0]


def test_the_factored_scorer_has_one_class_for_each_label_and_the_joint_one_two():
    assert len(inventory_of("delimiter-factored").moves) == len(LABELS) + 4
    assert len(inventory_of("delimiter").moves) == 2 * len(LABELS) + 2


class Walk:
    """The states of a machine over a gold tree's words, and the least loss from each."""

    MAX_UNARY = 5

    def __init__(self, name, tree):
        self.machine, self.table = get_system(name).machine, inventory_of(name).move_table()
        self.gold = [(LABELS.index(label), a, b) for label, a, b in tree.brackets()]
        self.n_words, self.losses = len(tree.words), {}
        self.states = numpy.zeros((200, state.N_COLUMNS), "int32")

    def legal(self, row, max_unary=MAX_UNARY):
        allowed = numpy.zeros(len(self.table), bool)
        self.machine.legal(self.states, row, self.n_words, self.table, max_unary, allowed)
        return set(numpy.flatnonzero(allowed).tolist())

    def optimal(self, row):
        right, gold = numpy.zeros(len(self.table), bool), numpy.array(self.gold, "int32")
        self.machine.optimal(self.states, row, gold.reshape(-1, 3), self.table, right)
        return set(numpy.flatnonzero(right).tolist()) & self.legal(row)

    def take(self, row, move, missing):
        """Return the gold phrases that are then missing, and 1 if the move built a wrong one."""
        advance.py_func(
            self.machine.apply, self.states, row, row + 1, self.n_words, self.table, move
        )
        built = tuple(self.states[row + 1, [state.BUILT_LABEL, state.BUILT_START, state.NEXT_WORD]])
        is_wrong = built[0] != state.NO_LABEL and not missing[built]
        return missing - Counter([built]), int(is_wrong)

    def loss_after(self, row, move, missing):
        """The fewest wrong and missed phrases, by trying every way to go on."""
        missing, wrong = self.take(row, move, missing)
        own, open_at, below = self.states[row + 1], [], row + 1
        if own[state.DONE]:
            return wrong + missing.total()
        while self.states[below, delimiter_machine.DEPTH]:
            open_at.append(self.states[below, delimiter_machine.DELIMITER])
            below = self.states[below, delimiter_machine.BELOW]
        waits = bool(own[delimiter_factored.WAITING])
        key = (
            own[state.NEXT_WORD],
            own[delimiter_machine.UNARY],
            waits,
            *open_at,
            frozenset(missing.items()),
        )
        if key not in self.losses:
            self.losses[key] = min(
                self.loss_after(row + 1, m, missing) for m in self.legal(row + 1)
            )
        return wrong + self.losses[key]


SHORT_TREES = [
    "(NP (NN a))",
    "(S (NP (NN a)) (VP (NN b)))",
    "(S (VP (NN a) (NP (NN b))))",
    "(NP (NP (NP (NN a) (NN b))) (NN c))",
    "(S (NN a) (VP (NN b) (NN c)) (NN d))",
    "(S (NP (NP (NN a)) (NN b)) (VP (NN c) (NN d)))",
]


@each_delimiter_system
@pytest.mark.parametrize("brackets", SHORT_TREES)
def test_off_the_gold_path_the_dynamic_oracle_loses_no_more_than_brute_force(name, brackets):
    walk, random = Walk(name, Tree.from_string(brackets)), numpy.random.default_rng(0)
    for _ in range(40):
        row, missing = 0, Counter(walk.gold)
        while not walk.states[row, state.DONE]:
            losses = {move: walk.loss_after(row, move, missing) for move in walk.legal(row)}
            assert {losses[move] for move in walk.optimal(row)} == {min(losses.values())}
            wander = walk.legal(row, max_unary=2) or walk.optimal(row)
            moves = random.choice([wander, walk.optimal(row)])
            missing, row = walk.take(row, random.choice(sorted(moves)), missing)[0], row + 1


def test_after_a_wrong_unary_phrase_the_oracle_still_builds_the_gold_one():
    walk = Walk("delimiter", Tree.from_string("(S (NP (NN a)) (NN b))"))
    moves = list(inventory_of("delimiter").moves)
    for row, move in enumerate(
        [Move(delimiter_machine.D_SHIFT), Move(delimiter_machine.D_REDUCE, "VP")]
    ):
        walk.take(row, moves.index(move), Counter())
    assert [moves[i] for i in walk.optimal(2)] == [Move(delimiter_machine.D_REDUCE, "NP")]


@each_delimiter_system
@given(
    tree=trees(),
    seed=st.integers(0, 10**6),
    width=st.sampled_from([1, 4]),
    max_unary=st.integers(1, 3),
    scale=st.sampled_from([0.0, 1.0, 50.0]),
)
def test_any_spans_that_do_not_cross_end_up_in_one_tree(name, tree, seed, width, max_unary, scale):
    inventory, random = inventory_of(name), numpy.random.default_rng(seed)
    spans = {(a, b) for _, a, b in tree.brackets() if b - a > 1 and random.random() < 0.7}
    weights = random_weights(inventory, len(tree.words), seed, scale)
    [found], _ = decoded(inventory, weights, max_unary, width=width, constraints=[spans])
    assert len(found.words) == len(tree.words)
    assert spans <= {(a, b) for _, a, b in found.brackets()}


@each_delimiter_system
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "nest", [lambda i: (i, 900), lambda i: (0, 9 * i + 2), lambda i: (700 - i, 702 + i)]
)
def test_nested_constraints_hold_within_the_depth_limit(name, nest, seed):
    inventory, spans = inventory_of(name), set(map(nest, range(state.MAX_NESTING)))
    [found], _ = decoded(inventory, random_weights(inventory, 900, seed), constraints=[spans])
    assert spans <= {(a, b) for _, a, b in found.brackets()}
    assert fold(found, lambda node, depths: max(depths, default=-1) + 1) <= state.MAX_DEPTH


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_example_in_each_systems_docstring(name):
    module, names = inspect.getmodule(get_system(name)), {"get_system": get_system, "Tree": Tree}
    flags = doctest.NORMALIZE_WHITESPACE
    assert doctest.testmod(module, extraglobs=names, optionflags=flags) == (0, 1)

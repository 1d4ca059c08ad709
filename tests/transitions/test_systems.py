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
from spacy_delim.transitions.system import Action, Configuration
from spacy_delim.trees.tree import assemble, fold

each_system = pytest.mark.parametrize("name", BUILT_IN)
# The actions that each kind of move stands for. A tag follows every shift.
TAG = {
    "delimiter": [Action("Nt", "NN"), Action("u-Reduce")],
    "arity": [Action("Reduce", "NN", 1)],
    "binary": [Action("Unary", "NN")],
    "top-down": [Action("Tag", "NN")],
    "in-order": [Action("Tag", "NN")],
}
KINDS = {
    "delimiter": ["Shift", "d-Shift", "Reduce", "d-Reduce"],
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


def decoded(inventory, weights, **options):
    n_words = len(weights.words)
    machine, lengths = get_system(inventory.system).machine, numpy.array([n_words], "int32")
    found = search(machine, weights, inventory.move_table(), lengths, max_unary=2, **options)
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
    lesson = roll_out(system.machine, weights, inventory.move_table(), lengths, [gold], 0.0)
    assert (lesson.optimal.sum(axis=1) == 1).all()
    moves = [list(inventory.moves)[i] for i in lesson.optimal.argmax(axis=1)]
    actions = [action for move in moves for action in actions_of(name, move)]
    actions += [Action("Finish")] * (actions[-1].kind != "Finish")
    assert system.build(tree.words, actions).brackets() == tree.brackets()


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

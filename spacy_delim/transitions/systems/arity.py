"""Bottom-up parsing with arity actions (Fernández-González and Gómez-Rodríguez 2019).

Shift        σ             ->  σ, w
Reduce-X#k   σ, s1 … sk    ->  σ, X(s1 … sk)     a tag X takes the word just shifted, k = 1
Finish       T, with no word left

>>> print(*get_system("arity").oracle(Tree.from_string(
...     "(S (NP (NNS Dogs)) (VP (VBP run)) (. .))")))
Shift Reduce-NNS#1 Reduce-NP#1 Shift Reduce-VBP#1 Reduce-VP#1 Shift Reduce-.#1 Reduce-S#3 Finish
"""

from collections.abc import Iterable

from numpy import ndarray

from ...compiling import compiled
from ...trees.tree import Tree, post_order
from .. import item_stack, systems
from ..item_stack import HEIGHT, SIZE, UNARY
from ..state import ARITY, KIND, MAX_DEPTH, MOVE_LABEL, NEXT_WORD
from ..system import FINISH, SHIFT, Action, Configuration, Machine, Move, Phrase, System

_SHIFT, _REDUCE, _FINISH = range(3)


@compiled
def legal(
    states: ndarray, row: int, n_words: int, moves: ndarray, max_unary: int, out: ndarray
) -> None:
    state = states[row]
    more_words = state[NEXT_WORD] < n_words
    for m in range(len(moves)):
        kind, arity = moves[m, KIND], moves[m, ARITY]
        if kind == _SHIFT:
            out[m] = more_words
        elif kind == _FINISH:
            out[m] = not more_words and state[SIZE] == 1
        else:
            may_chain = state[UNARY] < max_unary and state[HEIGHT] < MAX_DEPTH
            out[m] = arity <= state[SIZE] and (arity > 1 or may_chain)


@compiled
def apply(states: ndarray, row: int, new_row: int, n_words: int, move: ndarray) -> None:
    if move[KIND] == _SHIFT:
        item_stack.shift(states, row, new_row)
    elif move[KIND] == _REDUCE:
        item_stack.reduce(states, row, new_row, move[ARITY], move[MOVE_LABEL], True)
    else:
        item_stack.finish(states, new_row)


@systems.register("arity")
class AritySystem(System):
    machine = Machine(legal, apply, item_stack.features)

    def is_legal(self, config: Configuration, action: Action) -> bool:
        stack = config.stack
        is_reduce = action.kind == "Reduce" and action.label is not None
        if stack and isinstance(stack[-1], str):
            return is_reduce and action.arity == 1
        if action == SHIFT:
            return config.words_left > 0
        if action == FINISH:
            return config.words_left == 0 and len(stack) == 1
        return is_reduce and 1 <= action.arity <= len(stack)

    def apply(self, config: Configuration, action: Action) -> None:
        stack = config.stack
        if action == SHIFT:
            config.shift()
        elif action.label is None:
            config.finished = True
        elif isinstance(stack[-1], str):
            stack.append(Tree(action.label, word=stack.pop()))
        else:
            stack[-action.arity :] = [Tree(action.label, stack[-action.arity :])]

    def oracle(self, tree: Tree) -> list[Action]:
        actions = []
        for node in post_order(tree):
            actions += [SHIFT] * node.is_word + [
                Action("Reduce", node.label, len(node.children) or 1)
            ]
        return [*actions, FINISH]

    def moves(self, phrases: Iterable[Phrase]) -> list[Move]:
        # With arities 1 and 2 for every label, any stack can be finished.
        return [
            Move(_SHIFT),
            Move(_FINISH),
            *(Move(_REDUCE, x, k) for x, n in phrases for k in (1, 2, n)),
        ]

    def gold_moves(self, tree: Tree) -> list[Move]:
        moves = [
            Move(_SHIFT) if n.is_word else Move(_REDUCE, n.label, len(n.children))
            for n in post_order(tree)
        ]
        return [*moves, Move(_FINISH)]

"""The delimiter system, scored as the paper scores it: Nt(X), and then Reduce or d-Reduce.

The actions are those of `delimiter`. There, a label and its reduction are one move, so m labels
make 2m + 2 classes. Here no reduction carries a label, and they make m + 4.

>>> print(*get_system("delimiter-factored").oracle(Tree.from_string(
...     "(S (NP (NNS Dogs)) (VP (VBP run)) (. .))")))
d-Shift Nt(NNS) u-Reduce Nt(NP) d-Reduce d-Shift Nt(VBP) u-Reduce Nt(VP) Reduce Shift Nt(.)
u-Reduce Nt(S) Reduce Finish
"""

from collections.abc import Iterable

import numpy
from numpy import ndarray

from ...compiling import compiled, internal
from .. import systems
from ..state import (
    BUILT_LABEL,
    BUILT_START,
    FIRST_LABEL_VALUE,
    KIND,
    MOVE_LABEL,
    N_WORD_SLOTS,
    NO_LABEL,
)
from ..system import Machine, Move, Phrase
from . import delimiter_machine as joint
from .delimiter import DelimiterSystem
from .delimiter_machine import D_REDUCE, D_SHIFT, REDUCE, SHIFT

NT = 4
WAITING = joint.UNARY + 1  # the feature value of the label on top of the stack, or 0
# This slot holds only numbers otherwise, so a label in it is never mistaken for an item.
_WAITING_SLOT = N_WORD_SLOTS + 6


@compiled
def legal(
    states: ndarray, row: int, n_words: int, moves: ndarray, max_unary: int, out: ndarray
) -> None:
    _mark(states[row], joint.legal_kinds(states[row], n_words, max_unary), moves, out)


@compiled
def constrain(
    states: ndarray, row: int, limits: ndarray, moves: ndarray, max_unary: int, out: ndarray
) -> None:
    _mark(states[row], joint.constrained_kinds(states[row], limits, max_unary), moves, out)


@internal
def _mark(state: ndarray, allowed: tuple[bool, ...], moves: ndarray, out: ndarray) -> None:
    waiting = state[WAITING] != 0
    for m in range(len(moves)):
        kind = moves[m, KIND]
        if kind == NT:
            out[m] = not waiting and (allowed[REDUCE] or allowed[D_REDUCE])
        else:
            out[m] = allowed[kind] and waiting == (kind in (REDUCE, D_REDUCE))


@compiled
def apply(states: ndarray, row: int, new_row: int, n_words: int, move: ndarray) -> None:
    old, new = states[row], states[new_row]
    if move[KIND] == NT:
        # The label and the interval settle the phrase, whichever reduction follows.
        new[WAITING] = FIRST_LABEL_VALUE + move[MOVE_LABEL]
        new[BUILT_LABEL], new[BUILT_START] = move[MOVE_LABEL], old[joint.DELIMITER]
    else:
        joint.make_move(states, row, new_row, move[KIND], old[WAITING] - FIRST_LABEL_VALUE)
        new[WAITING], new[BUILT_LABEL] = 0, NO_LABEL


@compiled
def features(states: ndarray, row: int, out: ndarray) -> None:
    joint.features(states, row, out)
    if states[row, WAITING]:
        out[_WAITING_SLOT] = states[row, WAITING]


@compiled
def optimal(states: ndarray, row: int, gold: ndarray, moves: ndarray, out: ndarray) -> None:
    built = joint.chain_labels(states, row)
    if states[row, WAITING]:
        built = numpy.append(built, numpy.int32(states[row, WAITING] - FIRST_LABEL_VALUE))
    label, n_left = joint.gold_in_reach(states[row], gold, built)
    shift = joint.best_shift(states, row, gold, label, n_left)
    for m in range(len(moves)):
        kind = moves[m, KIND]
        if kind == NT:
            out[m] = n_left == 0 or moves[m, MOVE_LABEL] == label
        else:
            out[m] = kind in (shift, D_REDUCE if n_left else REDUCE)


@systems.register("delimiter-factored")
class FactoredDelimiterSystem(DelimiterSystem):
    machine = Machine(legal, apply, features, optimal, constrain)

    def moves(self, phrases: Iterable[Phrase]) -> list[Move]:
        unlabelled = [Move(kind) for kind in (SHIFT, D_SHIFT, REDUCE, D_REDUCE)]
        return unlabelled + [Move(NT, label) for label, _ in phrases]

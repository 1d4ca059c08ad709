"""The delimiter system, compiled.

Tags come from the tagger, and u-Reduce and Finish are forced. That leaves four kinds of move:
Shift, d-Shift, Nt(X) with Reduce, and Nt(X) with d-Reduce. A row describes the interval above the
top delimiter, and points to the row that describes the interval below it.
"""

import numpy
from numpy import ndarray

from ...compiling import compiled, internal
from ..state import (
    A_WORD,
    BUILT_LABEL,
    BUILT_START,
    DONE,
    EARLIEST_START,
    END,
    FARTHEST_END,
    FIRST_LABEL_VALUE,
    FIRST_OWN_COLUMN,
    FREE_DEPTH,
    KIND,
    LABEL,
    MAX_DEPTH,
    MAX_NUMBER,
    MOVE_LABEL,
    N_COLUMNS,
    N_WORD_SLOTS,
    NEXT_WORD,
    NO_ITEM,
    NO_LABEL,
    PREVIOUS,
    START,
    length_class,
)
from ..system import Machine

SHIFT, D_SHIFT, REDUCE, D_REDUCE = range(4)
NO_MOVE = -1

BELOW = FIRST_OWN_COLUMN  # the row of the interval under this one
DEPTH = BELOW + 1  # delimiters on the stack
DELIMITER = BELOW + 2  # the first word of the interval
COUNT = BELOW + 3  # items in the interval
HEIGHT = BELOW + 4  # phrase levels in its tallest item
FIRST_ITEM = BELOW + 5  # these three are feature values
SECOND_LAST_ITEM = BELOW + 6
LAST_ITEM = BELOW + 7
LAST_START = BELOW + 8
UNARY = BELOW + 9  # phrases that cover exactly the whole interval


@internal
def legal_kinds(state: ndarray, n_words: int, max_unary: int) -> tuple[bool, bool, bool, bool]:
    depth, more_words = state[DEPTH], state[NEXT_WORD] < n_words
    # After a d-Reduce at the end of the sentence, a further phrase must cover the same words.
    chain_after_d_reduce = state[UNARY] + (1 if more_words else 2)
    return (
        more_words and (depth > 0 or n_words == 1),
        more_words and depth < MAX_DEPTH,
        depth > 0 and state[UNARY] < max_unary and (depth > 1 or not more_words),
        depth > 0 and chain_after_d_reduce <= max_unary and depth + state[HEIGHT] < MAX_DEPTH,
    )


@compiled
def legal(
    states: ndarray, row: int, n_words: int, moves: ndarray, max_unary: int, out: ndarray
) -> None:
    allowed = legal_kinds(states[row], n_words, max_unary)
    for m in range(len(moves)):
        out[m] = allowed[moves[m, KIND]]


@internal
def constrained_kinds(state: ndarray, limits: ndarray, max_unary: int) -> tuple[bool, ...]:
    """A required span gets a delimiter, keeps it to its end, and is closed before the next word."""
    i, delimiter = state[NEXT_WORD], state[DELIMITER]
    shift, d_shift, reduce, d_reduce = legal_kinds(state, len(limits), max_unary)
    d_shift &= state[DEPTH] < limits[0, FREE_DEPTH]
    d_reduce &= state[DEPTH] + state[HEIGHT] < limits[0, FREE_DEPTH]
    due = limits[i - 1, EARLIEST_START] if i else len(limits)
    if due < state[LAST_START]:
        shift = d_shift = False
    if i < len(limits) and limits[i, FARTHEST_END]:
        shift = False
    if limits[delimiter, FARTHEST_END] > i:
        reduce = False
    if due < delimiter and state[UNARY] + 2 > max_unary:  # another phrase must cover these words
        d_reduce = False
    if shift or d_shift or reduce or d_reduce:
        return shift, d_shift, reduce, d_reduce
    # Only the cap on depth can have left nothing, and it has left room for this.
    return False, due >= state[LAST_START], False, due < state[LAST_START]


@compiled
def constrain(
    states: ndarray, row: int, limits: ndarray, moves: ndarray, max_unary: int, out: ndarray
) -> None:
    allowed = constrained_kinds(states[row], limits, max_unary)
    for m in range(len(moves)):
        out[m] = allowed[moves[m, KIND]]


@compiled
def apply(states: ndarray, row: int, new_row: int, n_words: int, move: ndarray) -> None:
    make_move(states, row, new_row, move[KIND], move[MOVE_LABEL])


@internal
def make_move(states: ndarray, row: int, new_row: int, kind: int, label: int) -> None:
    old, new = states[row], states[new_row]
    if kind in (SHIFT, D_SHIFT):
        item, start, height = A_WORD, old[NEXT_WORD], 0
        new[NEXT_WORD] += 1
        new[BUILT_LABEL] = NO_LABEL
    else:
        item, start, height = FIRST_LABEL_VALUE + label, old[DELIMITER], old[HEIGHT] + 1
        new[BUILT_LABEL], new[BUILT_START] = label, start
    if kind == REDUCE:  # the item joins the interval below
        for column in range(FIRST_OWN_COLUMN, N_COLUMNS):
            new[column] = states[old[BELOW], column]
    elif kind != SHIFT:  # the item opens an interval
        if kind == D_SHIFT:
            new[BELOW] = row
            new[DEPTH] += 1
        new[DELIMITER], new[LAST_ITEM] = start, NO_ITEM
        new[COUNT] = new[HEIGHT] = 0
    if new[COUNT] == 0:
        new[FIRST_ITEM] = item
    new[COUNT] += 1
    new[HEIGHT] = max(new[HEIGHT], height)
    new[SECOND_LAST_ITEM], new[LAST_ITEM], new[LAST_START] = new[LAST_ITEM], item, start
    new[UNARY] = old[UNARY] + 1 if kind == D_REDUCE else 0
    new[DONE] = new[DEPTH] == 0


@compiled
def features(states: ndarray, row: int, out: ndarray) -> None:
    state = states[row]
    below = states[state[BELOW]]
    is_open = state[DEPTH] > 0
    words, values = out[:N_WORD_SLOTS], out[N_WORD_SLOTS:]
    words[0] = state[NEXT_WORD]
    words[1] = state[NEXT_WORD] - 1
    words[2] = state[LAST_START] if is_open else -1
    words[3] = state[DELIMITER] if is_open else -1
    words[4] = state[DELIMITER] - 1
    words[5] = below[DELIMITER] if state[DEPTH] > 1 else -1
    values[0] = state[LAST_ITEM]
    values[1] = state[SECOND_LAST_ITEM]
    values[2] = state[FIRST_ITEM]
    values[3] = below[LAST_ITEM]
    values[4] = below[FIRST_ITEM]
    values[5] = states[below[BELOW], LAST_ITEM]
    values[6] = min(state[COUNT], 5) + (5 if state[UNARY] > 1 else 0)
    values[7] = min(state[DEPTH], MAX_NUMBER)
    values[8] = length_class(state[NEXT_WORD] - state[DELIMITER])


@compiled
def optimal(states: ndarray, row: int, gold: ndarray, moves: ndarray, out: ndarray) -> None:
    """A dynamic oracle: from any state, go on to build the gold phrases that are still in reach."""
    label, n_left = gold_in_reach(states[row], gold, chain_labels(states, row))
    shift = best_shift(states, row, gold, label, n_left)
    for m in range(len(moves)):
        kind = moves[m, KIND]
        if kind in (SHIFT, D_SHIFT):
            out[m] = kind == shift
        elif n_left == 0:  # the delimiter costs one wrong phrase, whatever its label
            out[m] = kind == REDUCE
        else:
            out[m] = moves[m, MOVE_LABEL] == label and (kind == D_REDUCE) == (n_left > 1)


@compiled
def chain_labels(states: ndarray, row: int) -> ndarray:
    """The labels of the phrases that cover exactly the interval."""
    labels = numpy.empty(states[row, UNARY], numpy.int32)
    while states[row, UNARY] > 0:
        labels[states[row, UNARY] - 1] = states[row, LAST_ITEM] - FIRST_LABEL_VALUE
        row = states[row, PREVIOUS]
    return labels


@internal
def gold_in_reach(state: ndarray, gold: ndarray, built: ndarray) -> tuple[int, int]:
    """The label that is due over the interval, and how many phrases still need its delimiter.

    Each label in `built` stands for one gold phrase over the interval, and is used up.
    """
    label, n_left = NO_LABEL, 0
    for phrase in gold:
        if state[DEPTH] == 0 or phrase[START] != state[DELIMITER]:
            continue
        if phrase[END] > state[NEXT_WORD]:
            n_left += 1
        elif phrase[END] == state[NEXT_WORD] and not _take(built, phrase[LABEL]):
            label = label if n_left else phrase[LABEL]
            n_left += 1
    return label, n_left


@internal
def _take(labels: ndarray, label: int) -> bool:
    for i in range(len(labels)):
        if labels[i] == label:
            labels[i] = NO_LABEL
            return True
    return False


@internal
def best_shift(states: ndarray, row: int, gold: ndarray, label: int, n_left: int) -> int:
    """The kind of shift that loses nothing, or NO_MOVE if a phrase must be closed first."""
    if label != NO_LABEL or (n_left == 0 and _due_below(states, row, gold)):
        return NO_MOVE
    for phrase in gold:
        if phrase[START] == states[row, NEXT_WORD]:
            return D_SHIFT
    return SHIFT


@internal
def _due_below(states: ndarray, row: int, gold: ndarray) -> bool:
    """Whether a gold phrase that starts at a lower delimiter ends at this word."""
    for phrase in gold:
        if phrase[END] == states[row, NEXT_WORD]:
            lower = states[row, BELOW]
            while states[lower, DEPTH] > 0:
                if states[lower, DELIMITER] == phrase[START]:
                    return True
                lower = states[lower, BELOW]
    return False


MACHINE = Machine(legal, apply, features, optimal, constrain)

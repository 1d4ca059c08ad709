"""A stack of open phrases, which the `top-down` and `in-order` systems share.

In the compiled form a row describes the innermost open phrase, and points to the row that
describes the one around it.
"""

from numpy import ndarray

from ..compiling import compiled
from ..trees.tree import Tree
from .state import (
    A_WORD,
    BUILT_LABEL,
    BUILT_START,
    FIRST_LABEL_VALUE,
    FIRST_OWN_COLUMN,
    MAX_NUMBER,
    N_WORD_SLOTS,
    NEXT_WORD,
    NO_ITEM,
    NO_LABEL,
    length_class,
)
from .system import Configuration, Symbol

AROUND = FIRST_OWN_COLUMN
DEPTH = AROUND + 1  # open phrases
OPEN = AROUND + 2  # the phrase's label, as a feature value
OPEN_START = AROUND + 3
COUNT = AROUND + 4  # its children so far
LAST_ITEM = AROUND + 5  # these two are feature values
SECOND_LAST_ITEM = AROUND + 6
LAST_START = AROUND + 7
UNARY = AROUND + 8  # phrases that cover exactly the last child
HEIGHT = AROUND + 9  # phrase levels in the tallest child
LAST_HEIGHT = AROUND + 10


def close_phrase(config: Configuration, *, after_first_child: bool = False) -> None:
    """Replace the nearest open label and its children by one tree."""
    stack, children = config.stack, []
    while not isinstance(stack[-1], Symbol):
        children.append(stack.pop())
    label = stack.pop().text
    if after_first_child:
        children.append(stack.pop())
    stack.append(Tree(label, reversed(children)))
    config.depth -= 1


@compiled
def push(state: ndarray, item: int, start: int, unary: int, height: int) -> None:
    state[COUNT] += 1
    state[SECOND_LAST_ITEM], state[LAST_ITEM], state[LAST_START] = state[LAST_ITEM], item, start
    state[UNARY], state[LAST_HEIGHT], state[HEIGHT] = unary, height, max(state[HEIGHT], height)


@compiled
def shift(state: ndarray) -> None:
    push(state, A_WORD, state[NEXT_WORD], 0, 0)
    state[NEXT_WORD] += 1
    state[BUILT_LABEL] = NO_LABEL


@compiled
def open_phrase(state: ndarray, around: int, label: int, start: int) -> None:
    state[AROUND], state[OPEN], state[OPEN_START] = around, FIRST_LABEL_VALUE + label, start
    state[DEPTH] += 1
    state[COUNT] = state[UNARY] = state[HEIGHT] = 0
    state[LAST_ITEM] = state[SECOND_LAST_ITEM] = NO_ITEM
    state[BUILT_LABEL] = NO_LABEL


@compiled
def close(states: ndarray, row: int, new_row: int, replaces_last: bool) -> None:
    """Make the innermost phrase a child of the one around it."""
    old, new = states[row], states[new_row]
    for column in range(FIRST_OWN_COLUMN, len(new)):
        new[column] = states[old[AROUND], column]
    if replaces_last:
        new[COUNT] -= 1
        new[LAST_ITEM] = new[SECOND_LAST_ITEM]
    push(new, old[OPEN], old[OPEN_START], old[UNARY] + 1 if old[COUNT] == 1 else 1, old[HEIGHT] + 1)
    new[BUILT_LABEL], new[BUILT_START] = old[OPEN] - FIRST_LABEL_VALUE, old[OPEN_START]


@compiled
def features(states: ndarray, row: int, out: ndarray) -> None:
    state = states[row]
    around = states[state[AROUND]]
    words, values = out[:N_WORD_SLOTS], out[N_WORD_SLOTS:]
    words[0] = state[NEXT_WORD]
    words[1] = state[NEXT_WORD] - 1
    words[2] = state[LAST_START] if state[COUNT] > 0 else -1
    words[3] = state[OPEN_START] if state[DEPTH] > 0 else -1
    words[4] = state[OPEN_START] - 1
    words[5] = around[OPEN_START] if state[DEPTH] > 1 else -1
    values[0] = state[LAST_ITEM]
    values[1] = state[SECOND_LAST_ITEM]
    values[2] = state[OPEN]
    values[3] = around[LAST_ITEM]
    values[4] = around[OPEN]
    values[5] = states[around[AROUND], OPEN]
    values[6] = min(state[COUNT], 5) + (6 if state[UNARY] > 1 else 0)
    values[7] = min(state[DEPTH], MAX_NUMBER)
    values[8] = length_class(state[NEXT_WORD] - state[OPEN_START])

"""A compiled stack of finished items, which the `arity` and `binary` systems share.

A row describes the top item, and points to the row that describes the item below it.
"""

from numpy import ndarray

from ..compiling import compiled
from .state import (
    A_WORD,
    BUILT_LABEL,
    BUILT_START,
    DONE,
    FIRST_LABEL_VALUE,
    FIRST_OWN_COLUMN,
    MAX_NUMBER,
    N_WORD_SLOTS,
    NEXT_WORD,
    NO_LABEL,
    length_class,
)

BELOW = FIRST_OWN_COLUMN
SIZE = BELOW + 1  # items on the stack
ITEM = BELOW + 2  # a feature value
ITEM_START = BELOW + 3
FIRST_CHILD = BELOW + 4  # a feature value
HEIGHT = BELOW + 5
UNARY = BELOW + 6  # phrases that cover exactly the item
PARTIAL = BELOW + 7  # 1 if the item is only a part of a binarized phrase


@compiled
def shift(states: ndarray, row: int, new_row: int) -> None:
    new = states[new_row]
    new[BELOW], new[ITEM], new[ITEM_START] = row, A_WORD, new[NEXT_WORD]
    new[FIRST_CHILD] = new[HEIGHT] = new[UNARY] = new[PARTIAL] = 0
    new[SIZE] += 1
    new[NEXT_WORD] += 1
    new[BUILT_LABEL] = NO_LABEL


@compiled
def reduce(states: ndarray, row: int, new_row: int, arity: int, label: int, whole: bool) -> None:
    new, first = states[new_row], states[row]
    for _ in range(arity - 1):
        first = states[first[BELOW]]
        new[HEIGHT] = max(new[HEIGHT], first[HEIGHT])
    new[BELOW], new[SIZE], new[ITEM_START] = first[BELOW], first[SIZE], first[ITEM_START]
    new[ITEM], new[FIRST_CHILD] = FIRST_LABEL_VALUE + label, first[ITEM]
    new[HEIGHT] += whole
    new[UNARY] = new[UNARY] + 1 if arity == 1 else whole
    new[PARTIAL] = not whole
    new[BUILT_LABEL], new[BUILT_START] = label if whole else NO_LABEL, first[ITEM_START]


@compiled
def finish(states: ndarray, new_row: int) -> None:
    states[new_row, DONE], states[new_row, BUILT_LABEL] = 1, NO_LABEL


@compiled
def features(states: ndarray, row: int, out: ndarray) -> None:
    top = states[row]
    second = states[top[BELOW]]
    third = states[second[BELOW]]
    fourth = states[third[BELOW]]
    words, values = out[:N_WORD_SLOTS], out[N_WORD_SLOTS:]
    words[0] = top[NEXT_WORD]
    words[1] = top[NEXT_WORD] - 1
    words[2] = top[ITEM_START] if top[SIZE] > 0 else -1
    words[3] = second[ITEM_START] if top[SIZE] > 1 else -1
    words[4] = third[ITEM_START] if top[SIZE] > 2 else -1
    words[5] = fourth[ITEM_START] if top[SIZE] > 3 else -1
    values[0] = top[ITEM]
    values[1] = second[ITEM]
    values[2] = third[ITEM]
    values[3] = fourth[ITEM]
    values[4] = states[fourth[BELOW], ITEM]
    values[5] = top[FIRST_CHILD]
    values[6] = top[PARTIAL] + 2 * second[PARTIAL] + (4 if top[UNARY] > 1 else 0)
    values[7] = min(top[SIZE], MAX_NUMBER)
    values[8] = length_class(top[NEXT_WORD] - top[ITEM_START])

"""The flat arrays that compiled machines and the search share.

A parser state is one int32 row of `states`. A move never changes a row: it writes a new one that
points back to earlier rows, so hypotheses share their history at no cost.
"""

from numba import types

from ..compiling import internal

# Columns of `states` that every system keeps. Row 0, the initial state, is all zeros.
PREVIOUS = 0  # the row before the move; the search writes this and the next
MOVE = 1
NEXT_WORD = 2
DONE = 3
BUILT_LABEL = 4  # the phrase that the move completed, or NO_LABEL; it ends at NEXT_WORD
BUILT_START = 5
FIRST_OWN_COLUMN = 6
N_COLUMNS = 18

# Columns of `moves`, and of an array of phrases.
KIND, MOVE_LABEL, ARITY = 0, 1, 2
LABEL, START, END = 0, 1, 2
NO_LABEL = -1
# Columns of `limits`, which has a row for each word. Of the spans that must be constituents:
FARTHEST_END = 0  # of those that start with the word, or 0
EARLIEST_START = 1  # of those that end with it, or a number past the sentence
FREE_DEPTH = 2  # what their nesting leaves of MAX_DEPTH, the same in all of a sentence's rows

# A state's features are word positions (outside the sentence means none), then values. A value
# is a small number up to MAX_NUMBER, or FIRST_LABEL_VALUE plus a label's index.
N_WORD_SLOTS = 6
N_VALUE_SLOTS = 9
MAX_NUMBER = 11
NO_ITEM, A_WORD = 0, 1
FIRST_LABEL_VALUE = MAX_NUMBER + 1

# Decoding keeps trees within this depth, so that tools that recurse can take every one.
MAX_DEPTH = 150
MAX_NESTING = 100  # of spans that must be constituents

Int = types.int64
Ints1d, Ints2d, Mask = types.int32[::1], types.int32[:, ::1], types.boolean[::1]
# legal(states, row, n_words, moves, max_unary, out): mark the legal moves
LEGAL = types.FunctionType(types.void(Ints2d, Int, Int, Ints2d, Int, Mask))
# apply(states, row, new_row, n_words, move): fill new_row, which starts as a copy of row
APPLY = types.FunctionType(types.void(Ints2d, Int, Int, Int, Ints1d))
# features(states, row, out): write the word slots, then the value slots
FEATURES = types.FunctionType(types.void(Ints2d, Int, Ints1d))
# optimal(states, row, gold_phrases, moves, out): mark the moves that lose nothing more
OPTIMAL = types.FunctionType(types.void(Ints2d, Int, Ints2d, Ints2d, Mask))
# constrain(states, row, limits, moves, max_unary, out): as legal, but keeping to the limits
CONSTRAIN = types.FunctionType(types.void(Ints2d, Int, Ints2d, Ints2d, Int, Mask))


@internal
def length_class(length: int) -> int:
    """1 to 4 as they are, then one class for each doubling."""
    if length <= 4:
        return length
    value, bound = 5, 6
    while length > bound and value < MAX_NUMBER:
        value, bound = value + 1, bound * 2
    return value

"""Beam search over any compiled machine. A width of 1 is greedy parsing.

Arrays are made here, in Python, and not in the compiled loop, which so compiles much sooner.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy
from numba import types
from numpy import ndarray

from ..compiling import aligned, compiled, internal, kernel
from .pointers import pointer, pointers
from .scorer import IMPOSSIBLE, WEIGHTS, Weights, score_moves
from .state import (
    APPLY,
    BUILT_LABEL,
    BUILT_START,
    CONSTRAIN,
    DONE,
    EARLIEST_START,
    END,
    FARTHEST_END,
    FEATURES,
    FREE_DEPTH,
    LABEL,
    LEGAL,
    MAX_DEPTH,
    MOVE,
    N_COLUMNS,
    N_VALUE_SLOTS,
    N_WORD_SLOTS,
    NEXT_WORD,
    NO_LABEL,
    PREVIOUS,
    START,
    Int,
    Ints1d,
    Ints2d,
    Mask,
)
from .system import Machine

# When only the best tree is wanted, a hypothesis this far behind in log-probability is dropped.
PRUNING_MARGIN = 5.0

# Columns of `Derivations.evidence`: log-probabilities of the moves around a phrase.
CLOSING, OPENING, INSIDE, FOLLOWING = range(4)
N_EVIDENCE = 4
_FOLLOWING_MOVES = 3
_OUT_OF_ROOM = -1
_PART_WORDS = 1024

Longs1d, Longs2d, Doubles1d = types.int64[::1], types.int64[:, ::1], types.float64[::1]


class Derivations(NamedTuple):
    """The trees found for a batch, flat. Each sentence's trees are adjacent, best first."""

    sentence: ndarray  # (trees,)
    log_prob: ndarray  # (trees,)
    bounds: ndarray  # (trees + 1,) each tree's rows in the next two
    phrases: ndarray  # (phrases, 3) label, start and end, in post-order
    evidence: ndarray  # (phrases, N_EVIDENCE)


def search(
    machine: Machine,
    weights: Weights,
    moves: ndarray,
    lengths: ndarray,
    *,
    max_unary: int,
    width: int = 1,
    k: int = 1,
    constraints: Sequence[Iterable[tuple[int, int]]] = (),
    map_parts: Callable | None = None,
) -> Derivations:
    """Find up to k trees for each sentence. `weights.words` holds the sentences end to end.

    `constraints` gives each sentence the spans that must be constituents. None may cross another.
    `map_parts` may search parts of the batch on several threads.
    """

    def part(bounds: tuple[int, int]) -> Derivations:
        own, words = slice(*bounds), weights.words[starts[bounds[0]] :]
        given = weights._replace(words=words), moves, lengths[own], max_unary, width, k
        found = _search_part(machine, *given, constraints[own])
        return found._replace(sentence=found.sentence + bounds[0], bounds=numpy.diff(found.bounds))

    lengths = lengths.astype("int32")
    if map_parts is None:
        return _search_part(machine, weights, moves, lengths, max_unary, width, k, constraints)
    starts = lengths.cumsum() - lengths
    found = Derivations(*map(numpy.concatenate, zip(*map_parts(part, parts_of(starts)))))
    return found._replace(bounds=numpy.append(0, found.bounds.cumsum()))


def parts_of(starts: ndarray) -> Iterable[tuple[int, int]]:
    """Runs of sentences for one thread to take at a time, from each sentence's first word."""
    return pairwise([*numpy.unique(starts // _PART_WORDS, return_index=True)[1], len(starts)])


def _search_part(
    machine: Machine,
    weights: Weights,
    moves: ndarray,
    lengths: ndarray,
    max_unary: int,
    width: int,
    k: int,
    constraints: Sequence[Iterable[tuple[int, int]]],
) -> Derivations:
    margin = PRUNING_MARGIN if k == 1 else numpy.inf
    constrain = pointer(machine.constrain if any(constraints) else _unconstrained, CONSTRAIN)
    search_batch, read_off = _entry_points()
    given = (*pointers(machine), constrain, weights, moves, lengths, _limits(lengths, constraints))
    scratch = _scratch(len(moves), weights.output.shape[1], width)
    finished = numpy.zeros((len(lengths), k), "int64")
    room, n_states = int(lengths.sum()) * min(width, 4), _OUT_OF_ROOM
    while n_states == _OUT_OF_ROOM:
        room *= 4
        states, totals = numpy.zeros((room, N_COLUMNS), "int32"), numpy.zeros(room)
        n_states = search_batch(*given, max_unary, margin, states, totals, finished, *scratch)
    owners, ranks = finished.nonzero()
    rows, bounds = finished[owners, ranks], numpy.zeros(len(owners) + 1, "int64")
    room = n_states
    while True:  # trees share states, so together they may have more phrases than there are states
        phrases, evidence = (
            numpy.empty((room, 3), "int32"),
            numpy.empty((room, N_EVIDENCE), "float32"),
        )
        steps = numpy.empty((3, n_states), "int64")
        if (
            used := read_off(states, totals, rows, steps, bounds, phrases, evidence)
        ) != _OUT_OF_ROOM:
            return Derivations(owners, totals[rows], bounds, phrases[:used], evidence[:used])
        room *= 4


def _limits(lengths: ndarray, constraints: Sequence[Iterable[tuple[int, int]]]) -> ndarray:
    """(words, 3), as `state.py` describes; or empty, without constraints."""
    limits = numpy.zeros((lengths.sum() if any(constraints) else 0, 3), "int32")
    if not len(limits):
        return limits
    limits[:, EARLIEST_START] = lengths.max()
    for own, spans in zip(numpy.split(limits, numpy.cumsum(lengths)), constraints):
        own[:, FREE_DEPTH] = MAX_DEPTH
        for start, end in spans:
            if end - start > 1:  # a word is a constituent as it is
                own[start:end, FREE_DEPTH] -= 1
                own[start, FARTHEST_END] = max(own[start, FARTHEST_END], end)
                own[end - 1, EARLIEST_START] = min(own[end - 1, EARLIEST_START], start)
        own[:, FREE_DEPTH] = own[:, FREE_DEPTH].min()
    return limits


# Rows of the two last scratch arrays: best-first lists of items, and of their scores.
_FRONTIER, _ARRIVED, _OFFERS = range(3)


def _scratch(n_moves: int, hidden: int, width: int) -> tuple[ndarray, ...]:
    return (
        numpy.empty(N_WORD_SLOTS + N_VALUE_SLOTS, "int32"),
        numpy.empty(n_moves, bool),
        aligned(hidden),
        numpy.empty(n_moves),
        numpy.empty((3, width), "int64"),
        numpy.empty((3, width)),
    )


@cache
def _entry_points() -> tuple[Any, Any]:
    given = (LEGAL, APPLY, FEATURES, CONSTRAIN, WEIGHTS, Ints2d, Ints1d, Ints2d, Int, types.float64)
    history = (Ints2d, Doubles1d)
    scratch = (Ints1d, Mask, types.float32[::1], Doubles1d, Longs2d, types.float64[:, ::1])
    return (
        _search.compile((*given, *history, Longs2d, *scratch)),
        _read_off.compile((*history, Longs1d, Longs2d, Longs1d, Ints2d, types.float32[:, ::1])),
    )


@compiled
def _unconstrained(
    states: ndarray, row: int, limits: ndarray, moves: ndarray, max_unary: int, out: ndarray
) -> None:
    """Never called. It stands in so that a machine's own is compiled only when it is wanted."""


@internal
def advance(
    apply: Any, states: ndarray, row: int, new_row: int, n_words: int, moves: ndarray, move: int
) -> None:
    for column in range(N_COLUMNS):
        states[new_row, column] = states[row, column]
    apply(states, row, new_row, n_words, moves[move])
    states[new_row, PREVIOUS] = row
    states[new_row, MOVE] = move


@internal
def _offer(items: ndarray, scores: ndarray, size: int, item: int, score: float) -> int:
    """Insert into a best-first list of fixed capacity, and return its new size."""
    if size == len(items):
        if score <= scores[size - 1]:
            return size
        size -= 1
    place = size
    while place > 0 and scores[place - 1] < score:
        items[place], scores[place] = items[place - 1], scores[place - 1]
        place -= 1
    items[place], scores[place] = item, score
    return size + 1


# Numba would compile a callee a second time for a counter that starts as a literal.
_ZERO = numpy.int64(0)


@kernel
def _search(
    legal: Any,
    apply: Any,
    features: Any,
    constrain: Any,
    weights: Weights,
    moves: ndarray,
    lengths: ndarray,
    limits: ndarray,
    max_unary: int,
    margin: float,
    states: ndarray,
    totals: ndarray,
    finished: ndarray,
    slots: ndarray,
    allowed: ndarray,
    hidden: ndarray,
    log_probs: ndarray,
    lists: ndarray,
    scores: ndarray,
) -> int:
    """Write each sentence's last rows to `finished`, best first. Return the number of states.

    Hypotheses differ in length, so they meet at the same word: those in `frontier` go on reducing
    until each has shifted (or finished) and moved to `arrived`, or has fallen too far behind.
    """
    n_moves, width = len(moves), lists.shape[1]
    frontier, arrived, offers = lists[_FRONTIER], lists[_ARRIVED], lists[_OFFERS]
    arrived_scores, offer_scores = scores[_ARRIVED], scores[_OFFERS]
    first_word: Any = _ZERO
    n_states: Any = _ZERO + 1
    for sentence in range(len(lengths)):
        n_words, word = _ZERO + lengths[sentence], 0
        own_limits = limits[first_word : first_word + n_words]
        frontier[0], n_frontier = 0, _ZERO + 1
        n_arrived: Any = _ZERO
        while word <= n_words:
            n_offers: Any = _ZERO
            for row in frontier[:n_frontier]:
                if states[row, DONE]:  # a tree of one tagged word is finished by its shift
                    n_arrived = _offer(arrived, arrived_scores, n_arrived, row, totals[row])
                    continue
                legal(states, row, n_words, moves, max_unary, allowed)
                features(states, row, slots)
                score_moves(weights, first_word, n_words, slots, allowed, hidden, log_probs)
                if len(limits):  # after scoring, so that a forced move still costs what it does
                    constrain(states, row, own_limits, moves, max_unary, allowed)
                for move in range(n_moves):
                    score = totals[row] + (log_probs[move] if log_probs[move] > IMPOSSIBLE else 0.0)
                    if allowed[move] and (n_offers < width or score > offer_scores[width - 1]):
                        offer = row * n_moves + move
                        n_offers = _offer(offers, offer_scores, n_offers, offer, score)
            if n_states + n_offers > len(states):
                return _OUT_OF_ROOM
            n_frontier = _ZERO
            for rank in range(n_offers):
                score = offer_scores[rank]
                leader = max(offer_scores[0], arrived_scores[0] if n_arrived else IMPOSSIBLE)
                beaten = n_arrived == width and score <= arrived_scores[width - 1]
                if beaten or score < leader - margin:
                    break
                row, move = offers[rank] // n_moves, offers[rank] % n_moves
                advance(apply, states, row, n_states, n_words, moves, move)
                totals[n_states] = score
                if states[n_states, NEXT_WORD] > word or states[n_states, DONE]:
                    n_arrived = _offer(arrived, arrived_scores, n_arrived, n_states, score)
                else:
                    frontier[n_frontier] = n_states
                    n_frontier += 1
                n_states += 1
            if n_frontier == 0:  # all have arrived at the next word
                frontier, arrived, n_frontier, n_arrived = arrived, frontier, n_arrived, _ZERO
                word += 1
        for rank in range(min(n_frontier, finished.shape[1])):
            finished[sentence, rank] = frontier[rank]
        first_word += n_words
    return n_states


@kernel
def _read_off(
    states: ndarray,
    totals: ndarray,
    last_rows: ndarray,
    steps: ndarray,
    bounds: ndarray,
    phrases: ndarray,
    evidence: ndarray,
) -> int:
    """Write the phrases of the derivations that end in `last_rows`, and return their number."""
    # For each word, the step that shifted it, and the latest step that opened a phrase there.
    path, shifted_at, opened_at = steps[0], steps[1], steps[2]
    used = 0
    for tree in range(len(last_rows)):
        last = first = len(path) - 1
        path[last] = last_rows[tree]
        while path[first] != 0:
            path[first - 1] = states[path[first], PREVIOUS]
            first -= 1
        if used + last - first > len(phrases):
            return _OUT_OF_ROOM
        for step in range(first + 1, last + 1):
            state, word = states[path[step]], states[path[step - 1], NEXT_WORD]
            if state[NEXT_WORD] > word:
                shifted_at[word] = opened_at[word] = step
            if state[BUILT_LABEL] == NO_LABEL:
                continue
            start, total = state[BUILT_START], totals[path[step]]
            phrases[used, LABEL] = state[BUILT_LABEL]
            phrases[used, START] = start
            phrases[used, END] = state[NEXT_WORD]
            opening, later = opened_at[start], min(step + _FOLLOWING_MOVES, last)
            evidence[used, CLOSING] = total - totals[path[step - 1]]
            evidence[used, OPENING] = totals[path[opening]] - totals[path[opening - 1]]
            evidence[used, INSIDE] = total - totals[path[shifted_at[start] - 1]]
            evidence[used, FOLLOWING] = totals[path[later]] - total
            opened_at[start] = step
            used += 1
        bounds[tree + 1] = used
    return used

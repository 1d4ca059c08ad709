"""Collecting the states that a model learns from, each with the moves that are right there."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy
from numba import types
from numpy import ndarray

from ..compiling import compiled
from .pointers import pointer, pointers
from .scorer import WEIGHTS, Weights, score_moves
from .search import advance, parts_of
from .state import (
    APPLY,
    DONE,
    FEATURES,
    LEGAL,
    MAX_DEPTH,
    N_COLUMNS,
    N_VALUE_SLOTS,
    N_WORD_SLOTS,
    OPTIMAL,
    Ints1d,
    Ints2d,
)
from .system import Machine

# Room for a derivation twice as long as the gold one. An exploration that needs more is cut short.
_STEPS_PER_NODE = 4


class Lesson(NamedTuple):
    slots: ndarray  # (states, slots); word slots count from the batch's first word, or are -1
    legal: ndarray  # (states, moves)
    optimal: ndarray  # (states, moves); a subset of the legal moves, never empty
    sizes: ndarray  # (sentences,) the number of states of each


def roll_out(
    machine: Machine,
    weights: Weights,
    moves: ndarray,
    lengths: ndarray,
    gold: ndarray,
    sizes: ndarray,
    explore: float,
    map_parts: Callable = map,
) -> Lesson:
    """Follow the gold derivations, or for a share `explore` of sentences the model's own draws.

    `gold` has `sizes` rows for each sentence: its phrases for a dynamic oracle, and else a column
    of move numbers. `map_parts` may run the parts of the batch on several threads.
    """
    lengths, sizes = lengths.astype("int32"), sizes.astype("int32")
    explores = numpy.random.random(len(sizes)) < (explore if machine.optimal else 0.0)
    words, rows = (numpy.append(0, numpy.cumsum(counts)) for counts in (lengths, sizes))
    steps = _STEPS_PER_NODE * (words + rows)
    draws, run = numpy.random.random(steps[-1]), _batch_roll_out()
    functions = (*pointers(machine), pointer(machine.optimal or _next_gold_move, OPTIMAL))

    def part(bounds: tuple[int, int]) -> tuple[ndarray, ...]:
        a, b = bounds
        own = lengths[a:b], gold[rows[a] : rows[b]], sizes[a:b], explores[a:b]
        return run(*functions, weights, moves, *own, draws[steps[a] : steps[b]], words[a])

    return Lesson(*map(numpy.concatenate, zip(*map_parts(part, parts_of(words[:-1])))))


@cache
def _batch_roll_out() -> Any:
    arrays = (Ints2d, Ints1d, Ints2d, Ints1d, types.boolean[::1], types.float64[::1])
    return _roll_out.compile((LEGAL, APPLY, FEATURES, OPTIMAL, WEIGHTS, *arrays, types.int64))


@compiled
def _next_gold_move(states: ndarray, row: int, gold: ndarray, moves: ndarray, out: ndarray) -> None:
    for m in range(len(moves)):
        out[m] = m == gold[row, 0]


@compiled
def _sample(log_probs: ndarray, legal: ndarray, draw: float) -> int:
    chosen = 0
    for move in range(len(log_probs)):
        if legal[move]:
            chosen = move
            draw -= numpy.exp(log_probs[move])
            if draw <= 0:
                break
    return chosen


@compiled
def _roll_out(
    legal: Any,
    apply: Any,
    features: Any,
    optimal: Any,
    weights: Weights,
    moves: ndarray,
    lengths: ndarray,
    phrases: ndarray,
    sizes: ndarray,
    explores: ndarray,
    draws: ndarray,
    first_word: int,
) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    slots = numpy.zeros((len(draws), N_WORD_SLOTS + N_VALUE_SLOTS), numpy.int32)
    allowed = numpy.zeros((len(draws), len(moves)), numpy.bool_)
    right = numpy.zeros((len(draws), len(moves)), numpy.bool_)
    n_states = numpy.zeros(len(lengths), numpy.int32)
    hidden = numpy.empty(weights.output.shape[1], numpy.float32)
    log_probs = numpy.empty(len(moves))
    step: Any = numpy.int64(0)
    first_phrase = step
    for sentence in range(len(lengths)):
        n_words: Any = numpy.int64(lengths[sentence])
        gold = phrases[first_phrase : first_phrase + sizes[sentence]]
        states = numpy.zeros((_STEPS_PER_NODE * (n_words + len(gold)) + 1, N_COLUMNS), numpy.int32)
        for row in range(len(states) - 1):
            if states[row, DONE]:
                break
            legal(states, row, n_words, moves, MAX_DEPTH, allowed[step])
            optimal(states, row, gold, moves, right[step])
            features(states, row, slots[step])
            move = -1
            for m in range(len(moves)):
                right[step, m] &= allowed[step, m]
                if right[step, m]:
                    move = m
            if move < 0:  # the gold tree is too deep, or needs a move that the model lacks
                break
            if explores[sentence]:
                score_moves(
                    weights, first_word, n_words, slots[step], allowed[step], hidden, log_probs
                )
                move = _sample(log_probs, allowed[step], draws[step])
            for slot in range(N_WORD_SLOTS):
                word = slots[step, slot]
                slots[step, slot] = first_word + word if 0 <= word < n_words else -1
            advance(apply, states, row, row + 1, n_words, moves, move)
            step += 1
            n_states[sentence] += 1
        first_word += n_words
        first_phrase += len(gold)
    return slots[:step], allowed[:step], right[:step], n_states

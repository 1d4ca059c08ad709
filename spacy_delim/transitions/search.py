"""Beam search over any compiled machine. A width of 1 is greedy parsing."""

import warnings
from functools import cache
from typing import Any, NamedTuple

import numpy
from numba import types
from numba.core.errors import NumbaExperimentalFeatureWarning
from numpy import ndarray

from ..compiling import compiled
from .scorer import IMPOSSIBLE, WEIGHTS, Weights, score_moves
from .state import (
    APPLY,
    BUILT_LABEL,
    BUILT_START,
    DONE,
    END,
    FEATURES,
    LABEL,
    LEGAL,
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
)
from .system import Machine

# Machines reach the search as function pointers, so one cached search serves every system.
warnings.filterwarnings("ignore", category=NumbaExperimentalFeatureWarning, module="spacy_delim")

# When only the best tree is wanted, a hypothesis this far behind in log-probability is dropped.
PRUNING_MARGIN = 5.0

# Columns of `Derivations.evidence`: log-probabilities of the moves around a phrase.
CLOSING, OPENING, INSIDE, FOLLOWING = range(4)
N_EVIDENCE = 4
_FOLLOWING_MOVES = 3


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
) -> Derivations:
    """Find up to k trees for each sentence. `weights.words` holds the sentences end to end."""
    margin = PRUNING_MARGIN if k == 1 else numpy.inf
    functions = pointers(machine)
    found = _batch_search()(*functions, weights, moves, lengths, max_unary, width, k, margin)
    return Derivations(*found)


class _Pointer(types.WrapperAddressProtocol):
    """A compiled function whose address is looked up once, not at every call."""

    def __init__(self, function: Any, kind: Any) -> None:
        self._function, self._numba_type_, self._address = function, kind, 0

    def __wrapper_address__(self) -> int:
        if not self._address:
            result = self._function.get_compile_result(self.signature())
            self._address = types.CompileResultWAP(result).address
        return self._address

    def signature(self) -> Any:
        return self._numba_type_.signature


@cache
def pointer(function: Any, kind: Any) -> Any:
    return _Pointer(function, kind)


def pointers(machine: Machine) -> tuple[Any, ...]:
    return tuple(map(pointer, machine[:3], (LEGAL, APPLY, FEATURES)))


@cache
def _batch_search() -> Any:
    arguments = (LEGAL, APPLY, FEATURES, WEIGHTS, Ints2d, Ints1d, Int, Int, Int, types.float64)
    return _search_batch.compile(arguments)


@compiled
def grown(array: ndarray, rows: int) -> ndarray:
    """The array itself if it has that many rows, or else a longer copy."""
    if rows <= len(array):
        return array
    longer = numpy.zeros((2 * rows, array.shape[1]), array.dtype)
    for row in range(len(array)):
        for column in range(array.shape[1]):
            longer[row, column] = array[row, column]
    return longer


@compiled
def advance(
    apply: Any, states: ndarray, row: int, new_row: int, n_words: int, moves: ndarray, move: int
) -> None:
    for column in range(N_COLUMNS):
        states[new_row, column] = states[row, column]
    apply(states, row, new_row, n_words, moves[move])
    states[new_row, PREVIOUS] = row
    states[new_row, MOVE] = move


@compiled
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


@compiled
def _search_sentence(
    legal: Any,
    apply: Any,
    features: Any,
    weights: Weights,
    moves: ndarray,
    first_word: int,
    n_words: int,
    max_unary: int,
    width: int,
    margin: float,
) -> tuple[ndarray, ndarray, ndarray]:
    """Return the states, their log-probabilities, and the finished rows, best first.

    Hypotheses differ in length, so they meet at the same word: those in `frontier` go on reducing
    until each has shifted (or finished) and moved to `arrived`, or has fallen too far behind.
    """
    n_moves = len(moves)
    states = numpy.zeros((4 * n_words + width, N_COLUMNS), numpy.int32)
    totals = numpy.zeros((len(states), 1))
    slots = numpy.empty(N_WORD_SLOTS + N_VALUE_SLOTS, numpy.int32)
    allowed = numpy.empty(n_moves, numpy.bool_)
    hidden = numpy.empty(weights.output.shape[1], numpy.float32)
    log_probs = numpy.empty(n_moves)
    frontier = numpy.zeros(width, numpy.int64)
    arrived, arrived_scores = numpy.zeros(width, numpy.int64), numpy.zeros(width)
    offers, offer_scores = numpy.zeros(width, numpy.int64), numpy.zeros(width)

    n_states = n_arrived = 1
    for word in range(n_words + 1):
        frontier, arrived = arrived, frontier
        n_frontier, n_arrived = n_arrived, 0
        while n_frontier > 0:
            n_offers = 0
            for row in frontier[:n_frontier]:
                if states[row, DONE]:  # a tree of one tagged word is finished by its shift
                    n_arrived = _offer(arrived, arrived_scores, n_arrived, row, totals[row, 0])
                    continue
                legal(states, row, n_words, moves, max_unary, allowed)
                features(states, row, slots)
                score_moves(weights, first_word, n_words, slots, allowed, hidden, log_probs)
                for move in range(n_moves):
                    if allowed[move]:
                        score = totals[row, 0] + log_probs[move]
                        if n_offers < width or score > offer_scores[width - 1]:
                            offer = row * n_moves + move
                            n_offers = _offer(offers, offer_scores, n_offers, offer, score)
            if n_states + n_offers > len(states):
                states = grown(states, n_states + n_offers)
                totals = grown(totals, n_states + n_offers)
            n_frontier = 0
            for rank in range(n_offers):
                score = offer_scores[rank]
                leader = max(offer_scores[0], arrived_scores[0] if n_arrived else IMPOSSIBLE)
                beaten = n_arrived == width and score <= arrived_scores[width - 1]
                if beaten or score < leader - margin:
                    break
                row, move = divmod(offers[rank], n_moves)
                advance(apply, states, row, n_states, n_words, moves, move)
                totals[n_states, 0] = score
                if states[n_states, NEXT_WORD] > word or states[n_states, DONE]:
                    n_arrived = _offer(arrived, arrived_scores, n_arrived, n_states, score)
                else:
                    frontier[n_frontier] = n_states
                    n_frontier += 1
                n_states += 1
    return states, totals, arrived[:n_arrived]


@compiled
def _read_off(
    states: ndarray, totals: ndarray, last_row: int, phrases: ndarray, evidence: ndarray, used: int
) -> tuple[ndarray, ndarray, int]:
    """Append the phrases of the derivation that ends in `last_row`."""
    path = [last_row]
    while path[-1] != 0:
        path.append(int(states[path[-1], PREVIOUS]))
    path.reverse()
    phrases, evidence = grown(phrases, used + len(path)), grown(evidence, used + len(path))
    # For each word, the step that shifted it, and the latest step that opened a phrase there.
    shifted_at = numpy.zeros(states[last_row, NEXT_WORD], numpy.int64)
    opened_at = numpy.zeros(states[last_row, NEXT_WORD], numpy.int64)
    for step in range(1, len(path)):
        state, word = states[path[step]], states[path[step - 1], NEXT_WORD]
        if state[NEXT_WORD] > word:
            shifted_at[word] = opened_at[word] = step
        if state[BUILT_LABEL] == NO_LABEL:
            continue
        start, total = state[BUILT_START], totals[path[step], 0]
        phrases[used, LABEL] = state[BUILT_LABEL]
        phrases[used, START] = start
        phrases[used, END] = state[NEXT_WORD]
        opening, later = opened_at[start], min(step + _FOLLOWING_MOVES, len(path) - 1)
        evidence[used, CLOSING] = total - totals[path[step - 1], 0]
        evidence[used, OPENING] = totals[path[opening], 0] - totals[path[opening - 1], 0]
        evidence[used, INSIDE] = total - totals[path[shifted_at[start] - 1], 0]
        evidence[used, FOLLOWING] = totals[path[later], 0] - total
        opened_at[start] = step
        used += 1
    return phrases, evidence, used


@compiled
def _search_batch(
    legal: Any,
    apply: Any,
    features: Any,
    weights: Weights,
    moves: ndarray,
    lengths: ndarray,
    max_unary: int,
    width: int,
    k: int,
    margin: float,
) -> tuple[ndarray, ndarray, ndarray, ndarray, ndarray]:
    sentences = numpy.zeros(len(lengths) * k, numpy.int64)
    log_probs = numpy.zeros(len(lengths) * k)
    bounds = numpy.zeros(len(lengths) * k + 1, numpy.int64)
    phrases = numpy.zeros((len(weights.words), 3), numpy.int32)
    evidence = numpy.zeros((len(weights.words), N_EVIDENCE), numpy.float32)
    n_trees = used = first_word = 0
    for sentence in range(len(lengths)):
        n_words: Any = numpy.int64(lengths[sentence])
        states, totals, finished = _search_sentence(
            legal, apply, features, weights, moves, first_word, n_words, max_unary, width, margin
        )
        for row in finished[:k]:
            phrases, evidence, used = _read_off(states, totals, row, phrases, evidence, used)
            sentences[n_trees], log_probs[n_trees] = sentence, totals[row, 0]
            n_trees += 1
            bounds[n_trees] = used
        first_word += n_words
    return (
        sentences[:n_trees],
        log_probs[:n_trees],
        bounds[: n_trees + 1],
        phrases[:used],
        evidence[:used],
    )

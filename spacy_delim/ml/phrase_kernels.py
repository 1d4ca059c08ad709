"""What the outputs see of a phrase: four words, and the labels around it."""

from typing import NamedTuple

import numpy
from numpy import ndarray

from ..compiling import internal, kernel
from ..transitions.state import A_WORD, END, FIRST_LABEL_VALUE, LABEL, START

FIRST_WORD, LAST_WORD, WORD_BEFORE, PARENTS_FIRST_WORD = range(4)
N_PHRASE_WORDS = 4
OWN, PARENT, GRANDPARENT, LEFT_SISTER, RIGHT_SISTER, FIRST_CHILD, LAST_CHILD = range(7)
N_PHRASE_LABELS = 7


class Surroundings(NamedTuple):
    words: ndarray  # (phrases, N_PHRASE_WORDS) rows of word vectors
    labels: ndarray  # (phrases, N_PHRASE_LABELS) values
    parents: ndarray  # (phrases,)


def describe_phrases(phrases: ndarray, bounds: ndarray, starts: ndarray) -> Surroundings:
    """Tree t has the phrases from bounds[t] to bounds[t + 1], and the words from starts[t]."""
    words = numpy.zeros((len(phrases), N_PHRASE_WORDS), "int64")
    labels = numpy.zeros((len(phrases), N_PHRASE_LABELS), "int64")
    parents = numpy.arange(len(phrases))
    _describe(phrases, bounds, starts, words, labels, parents, parents.copy())
    labels[:, GRANDPARENT] = labels[parents, PARENT]  # a root is its own parent, and has none
    return Surroundings(words, labels, parents)


@kernel
def _describe(
    phrases: ndarray,
    bounds: ndarray,
    starts: ndarray,
    words: ndarray,
    labels: ndarray,
    parents: ndarray,
    stack: ndarray,
) -> None:
    for tree in range(len(starts)):
        size = 0
        for p in range(bounds[tree], bounds[tree + 1]):
            start, end = phrases[p, START], phrases[p, END]
            words[p, FIRST_WORD] = words[p, PARENTS_FIRST_WORD] = starts[tree] + start
            words[p, LAST_WORD] = starts[tree] + end - 1
            words[p, WORD_BEFORE] = starts[tree] + max(start - 1, 0)
            labels[p, OWN] = FIRST_LABEL_VALUE + phrases[p, LABEL]
            labels[p, FIRST_CHILD] = labels[p, LAST_CHILD] = A_WORD
            right = p
            while size > 0 and phrases[stack[size - 1], START] >= start:
                size -= 1
                child = stack[size]
                parents[child] = p
                words[child, PARENTS_FIRST_WORD] = words[p, FIRST_WORD]
                _note_child(phrases, labels, p, child, right)
                right = child
            stack[size] = p
            size += 1


@internal
def _note_child(phrases: ndarray, labels: ndarray, parent: int, child: int, right: int) -> None:
    """`right` is the next child that is a phrase, or else the parent."""
    own = labels[child, OWN]
    labels[child, PARENT] = labels[parent, OWN]
    if phrases[child, START] == phrases[parent, START]:
        labels[parent, FIRST_CHILD] = own
    else:
        labels[child, LEFT_SISTER] = A_WORD  # until a phrase turns up there
    if phrases[child, END] == phrases[parent, END]:
        labels[parent, LAST_CHILD] = own
    elif right != parent and phrases[right, START] == phrases[child, END]:
        labels[child, RIGHT_SISTER], labels[right, LEFT_SISTER] = labels[right, OWN], own
    else:
        labels[child, RIGHT_SISTER] = A_WORD

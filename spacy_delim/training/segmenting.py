"""Learning from a treebank where its words and its sentences start."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy
from numpy import ndarray
from spacy.util import minibatch

from ..corpora.typed import Typed, paragraphs, varied_paragraphs
from ..ml import characters
from ..ml.boundaries import N_ROWS, UNKNOWN, write_weights
from ..ml.bundled import SENTENCES_FILE, TOKENS_FILE
from .batches import reseed
from .convolution import Example, examples_of, fit, paragraph_examples

Run = tuple[str, ...]  # the words between two spaces
_GROUP = 400  # sentences. An n-gram of one such group alone stands for those that are new.
_DROPOUT, _NOISE = 0.6, 0.2  # n-grams would soon learn a small treebank by heart
_WORD_DROPOUT = (0.5, 0.1, 0.4)  # of a word, its shape and its ending
_EPOCHS, _FEWEST_EPOCHS, _MOST_PLACES = 12, 150, 8_000_000
_LAID_OUT, _MOST_LAYOUTS = 2_500_000, 16  # words in all, and of each sentence


def segmenters(
    sentences: Sequence[Typed], abbreviations: list[str], sudachi: bool, log: Callable[[str], None]
) -> dict[str, bytes]:
    """The two files of a bundle."""
    reseed("segment")
    log("Learning where words start")
    tokens = _fit_tokens(sentences, sudachi, log)
    tokens["abbreviations"] = numpy.array(" ".join(abbreviations).lower())
    log("Learning where sentences start")
    n_layouts = min(math.ceil(_LAID_OUT / sum(len(s.words) for s in sentences)), _MOST_LAYOUTS)
    laid_out = chain.from_iterable(
        varied_paragraphs(sentences, abbreviations) for _ in range(n_layouts)
    )
    examples = [e for own in minibatch(laid_out, 200) for e in paragraph_examples(*zip(*own))]
    starts = fit(examples, N_ROWS, _epochs(examples, 2), log, _WORD_DROPOUT)
    return {TOKENS_FILE: write_weights(tokens), SENTENCES_FILE: write_weights(starts)}


def _epochs(examples: Sequence[Example], usual: int) -> int:
    """A small corpus is a batch or two, and needs more. A large one needs fewer."""
    size = sum(len(labels) for _, labels in examples)
    return max(min(usual, math.ceil(_MOST_PLACES / size)), _FEWEST_EPOCHS // (size // 4096 + 1))


def _runs(sentences: Sequence[Typed]) -> Iterator[Run]:
    for paragraph in paragraphs(sentences, 2):
        run: list[str] = []
        for word, gap in chain.from_iterable(zip(s.words, s.gaps) for s in paragraph):
            if gap and run:
                yield tuple(run)
                run = []
            run.append(word)
        yield tuple(run)


def _fit_tokens(
    sentences: Sequence[Typed], sudachi: bool, log: Callable[[str], None]
) -> dict[str, ndarray]:
    groups = [set(_runs(group)) for group in minibatch(sentences, _GROUP)]
    found = [numpy.unique(characters.grams_of(list(map(_units, own)))[2]) for own in groups]
    grams, n_groups = numpy.unique(numpy.concatenate(found), return_counts=True)
    model = {"grams": grams[n_groups >= min(n_groups.max(), 2)], "sudachi": numpy.array(sudachi)}
    # A run counts by the root of its frequency, since the rare ones are the hard ones.
    counts = Counter(chain.from_iterable(groups))
    runs = [run for run in sorted(counts) for _ in range(math.isqrt(counts[run]))]
    examples = []
    for batch in minibatch(runs, 2000):
        features, _ = characters.describe(model, list(map(_units, batch)))
        labels = [[i == 0 for word in run for i in range(len(_units([word])))] for run in batch]
        examples += examples_of(features.astype("int32"), [[UNKNOWN, *own[1:]] for own in labels])
    n_rows = characters.FIRST_GRAM + len(model["grams"])
    dropout = [_DROPOUT] * characters.LONGEST_GRAM
    weights = fit(examples, n_rows, _epochs(examples, _EPOCHS), log, dropout, _NOISE)
    weights["table"][[0, *range(characters.FIRST_GRAM, n_rows)]] *= 1 - _DROPOUT
    return model | weights


def _units(words: Sequence[str]) -> list[str]:
    return [unit for word in words for unit in characters.units_of(word)]

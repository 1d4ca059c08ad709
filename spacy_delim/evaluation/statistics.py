"""Intervals for differences in F1, and the quality of confidence scores."""

import numpy
from numpy import ndarray

_SAMPLES = 2000
_BINS = 15


def f1_of(counts: ndarray) -> ndarray:
    """F1 in percent, where the last axis is (matched, gold, predicted)."""
    return 200 * counts[..., 0] / numpy.maximum(counts[..., 1] + counts[..., 2], 1)


def paired_bootstrap(a: ndarray, b: ndarray) -> tuple[float, float, float]:
    """Mean F1 of the runs `a` less that of the runs `b`, and its 95% interval over sentences.

    Each is (runs, sentences, 3), with the counts that `f1_of` takes.
    """
    n = a.shape[1]

    def difference(weights: ndarray) -> float:
        return float(f1_of(weights @ a).mean() - f1_of(weights @ b).mean())

    random = numpy.random.default_rng(0)
    draws = (numpy.bincount(random.integers(n, size=n), minlength=n) for _ in range(_SAMPLES))
    low, high = numpy.percentile([difference(weights) for weights in draws], [2.5, 97.5])
    return difference(numpy.ones(n)), float(low), float(high)


def calibration_error(confidence: ndarray, right: ndarray) -> float:
    """The expected calibration error, over bins of equal width."""
    bins = numpy.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(abs(numpy.bincount(bins, confidence - right)).sum() / max(len(right), 1))


def precision_of_surest(confidence: ndarray, right: ndarray, share: float) -> float:
    kept = numpy.argsort(-confidence, kind="stable")[: max(round(share * len(right)), 1)]
    return float(100 * right[kept].sum() / max(len(kept), 1))

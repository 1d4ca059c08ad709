"""From the probabilities of moves to the probability that a phrase, a tag or a tree is right.

Each is a logistic regression on a few features, fitted on dev trees.
"""

import numpy
from numpy import ndarray

Calibration = dict[str, list[float]]

# Before fitting, a confidence is the model's own probability for the closing move, tag or tree.
UNCALIBRATED: Calibration = {
    "phrase": [0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    "tag": [0.0, 1.0],
    "sentence": [0.0, 1.0, 0.0],
}


def _logit(log_prob: ndarray) -> ndarray:
    log_prob = numpy.minimum(log_prob, -1e-4)
    return log_prob - numpy.log(-numpy.expm1(log_prob))


def phrase_features(evidence: ndarray, widths: ndarray, is_whole: ndarray) -> ndarray:
    """`evidence` comes from the search; `is_whole` marks phrases that cover their sentence."""
    together = _logit(evidence.sum(axis=1))
    return numpy.column_stack([_logit(evidence), together, numpy.log(widths), is_whole])


def tag_features(log_probs: ndarray) -> ndarray:
    return _logit(log_probs)[:, None]


def sentence_features(log_probs: ndarray, lengths: ndarray) -> ndarray:
    return numpy.column_stack([_logit(log_probs), numpy.log(lengths)])


def probabilities(features: ndarray, weights: list[float]) -> ndarray:
    return numpy.tanh((features @ weights[1:] + weights[0]) / 2) / 2 + 0.5


def fit(features: ndarray, right: ndarray) -> list[float]:
    """Newton's method, with a slight penalty that keeps a tiny or faultless dev set finite."""
    design = numpy.column_stack([numpy.ones(len(features)), features])
    weights = numpy.zeros(design.shape[1])
    for _ in range(30):
        p = probabilities(features, list(weights))
        curvature = (design.T * p * (1 - p)) @ design + numpy.eye(len(weights))
        weights -= numpy.linalg.solve(curvature, design.T @ (p - right) + weights)
    return weights.round(5).tolist()

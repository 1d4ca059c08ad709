"""Fitting the convolution that finds where sentences or words start."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy
import torch
import torch.nn.functional as F
from numpy import ndarray
from spacy.util import minibatch

from ..ml.boundaries import DILATIONS, PADDING, UNKNOWN, Paragraph, convolve, describe
from .optimizer import learning_rates
from .progress import Progress

_WIDTH, _BATCH, _LEARNING_RATE = 48, 4096, 0.006


class Example(NamedTuple):
    features: ndarray  # (places, features) rows of the table
    labels: ndarray  # (places,) one under 1 is a start that counts less


def examples_of(features: ndarray, labels: Sequence[Sequence[float]]) -> list[Example]:
    parts = numpy.split(features, numpy.cumsum(list(map(len, labels)))[:-1])
    return [Example(part, numpy.asarray(own, "float16")) for part, own in zip(parts, labels)]


def paragraph_examples(paragraphs: Sequence[Paragraph], labels: Sequence) -> list[Example]:
    return examples_of(describe(paragraphs)[0].astype("int16"), labels)


def _loss(
    weights: dict[str, torch.Tensor], batch: list[Example], dropout: Sequence[float], noise: float
) -> torch.Tensor:
    features, labels = (torch.from_numpy(numpy.concatenate(part)) for part in zip(*batch))
    owner = numpy.repeat(numpy.arange(len(batch)), [len(own) for _, own in batch])
    places = torch.from_numpy(numpy.arange(len(owner)) + PADDING * (owner + 1))
    kept = torch.ones(features.shape)
    kept[:, : len(dropout)] = torch.rand(len(kept), len(dropout)) > torch.tensor(dropout)
    vectors = F.embedding_bag(
        features.long(), weights["table"], mode="sum", per_sample_weights=kept
    )
    if noise:
        vectors = vectors * (torch.rand(vectors.shape) > noise) / (1 - noise)
    x = vectors.new_zeros(int(places[-1]) + 1 + PADDING, _WIDTH).index_copy(0, places, vectors)
    logits = convolve(weights, x, x.new_zeros(len(x), 1).index_fill(0, places, 1))[places]
    known = labels != UNKNOWN
    wanted = labels[known].float()
    weight = wanted.where(wanted > 0, 1.0)
    loss = F.binary_cross_entropy_with_logits(logits[known], wanted.ceil(), weight, reduction="sum")
    return loss / max(len(wanted), 1)


def fit(
    examples: Sequence[Example],
    n_rows: int,
    epochs: int,
    log: Callable[[str], None],
    dropout: Sequence[float] = (0.15,),
    noise: float = 0.0,
) -> dict[str, ndarray]:
    """`dropout` is for each of the first features, and `noise` the dropout of their sum."""
    weights = {"table": torch.randn(n_rows, _WIDTH) * 0.03, "output": torch.zeros(_WIDTH)}
    weights["output_bias"] = torch.tensor(-3.0)
    for layer in range(len(DILATIONS)):
        weights[f"window{layer}"] = torch.randn(3, _WIDTH, _WIDTH) * (3 * _WIDTH) ** -0.5
        weights[f"bias{layer}"] = torch.zeros(_WIDTH)
    params = [tensor.requires_grad_() for tensor in weights.values()]
    optimizer = torch.optim.AdamW(params, weight_decay=0.1, betas=(0.9, 0.99), fused=True)
    size = max(1, _BATCH * len(examples) // sum(len(labels) for _, labels in examples))
    batches = [
        batch
        for _ in range(epochs)
        for batch in minibatch(random.sample(examples, len(examples)), size)
    ]
    progress = Progress(0, len(batches), log)
    rates = learning_rates(_LEARNING_RATE, 100, len(batches))
    for step, (batch, rate) in enumerate(zip(batches, rates), 1):
        optimizer.param_groups[0]["lr"] = rate
        optimizer.zero_grad()
        (loss := _loss(weights, batch, dropout, noise)).backward()
        torch.nn.utils.clip_grad_norm_(params, 0.5)
        optimizer.step()
        progress.add(step, loss.item(), sum(len(labels) for _, labels in batch))
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}

"""Registered functions for training configs. The code behind them loads on use."""

import random
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from spacy.util import minibatch, registry

_DECAY = 0.75  # the share of the steps over which the learning rate falls


@registry.readers("spacy-delim.Corpus.v1")
def make_corpus(
    path: Path | None,
    gold_tokens: bool = True,
    split_sentences: bool = False,
    shares: dict | None = None,
    limit: int = 0,
    shuffle: bool = False,
    augmenter: Callable | None = None,
    unannotated: dict | None = None,
) -> Callable:
    """`limit` is for each file, and the keys of `shares` and `unannotated` are files' stems."""
    from .corpus import TreeCorpus

    return TreeCorpus(
        path,
        gold_tokens,
        split_sentences,
        shares or {},
        limit,
        shuffle,
        augmenter,
        unannotated or {},
    )


@registry.readers("spacy-delim.labels.v1")
def read_labels(path: Path | None) -> dict | None:
    """All labels of a corpus. When it streams a corpus, spaCy shows `initialize` 100 examples."""
    from . import corpus

    # A trained pipeline may be initialized again where its corpus is not.
    return corpus.read_labels(path) if path and Path(path).exists() else None


@registry.augmenters("spacy-delim.english_text.v1")
def make_english_augmenter(level: float = 1.0) -> Callable:
    from .augment import augment_english

    return partial(augment_english, level=level)


@registry.augmenters("spacy-delim.english_text.v2")
def make_deriving_augmenter(level: float = 1.0) -> Callable:
    from .augment import augment_and_derive

    return partial(augment_and_derive, level=level)


@registry.batchers("spacy-delim.batch_by_length.v1")
def make_batcher(size: int, buffer: int = 2000) -> Callable:
    """Batches of about `size` padded words and similar length, in random order."""

    def batch_by_length(examples: Iterable[Any]) -> Iterator[list[Any]]:
        for pool in minibatch(examples, buffer):
            batches: list[list[Any]] = [[]]
            for example in sorted(pool, key=len):
                if batches[-1] and len(example) * (len(batches[-1]) + 1) > size:
                    batches.append([])
                batches[-1].append(example)
            random.shuffle(batches)
            yield from batches

    return batch_by_length


@registry.optimizers("spacy-delim.optimizer.v1")
def make_optimizer(
    learn_rate: float,
    total_steps: int | str,
    warmup_steps: int = 100,
    transformer_scale: float = 0.1,
    muon: bool = True,
    weight_decay: float = 0.01,
    use_averages: bool = False,
    grad_clip: float = 1.0,
) -> Any:
    """The rate rises over `warmup_steps`, holds, then falls in a line to zero at `total_steps`."""
    from .optimizer import ParserOptimizer

    # nlp.resume_training() passes "${training.max_steps}" as it stands. Such a loop has no end.
    end = total_steps + 1 if isinstance(total_steps, int) else sys.maxsize
    rates = (
        learn_rate * min((step + 1) / (warmup_steps + 1), 1, (1 - step / end) / _DECAY)
        for step in range(end)
    )
    return ParserOptimizer(
        rates,
        transformer_scale=transformer_scale,
        muon=muon,
        decay=weight_decay,
        averages=use_averages,
        clip=grad_clip,
    )

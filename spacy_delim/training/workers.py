"""Batches that forked processes prepare ahead of a training run."""

import gc
import multiprocessing
import random
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any

import numpy
from spacy.language import Language
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from ..errors import DelimError
from ..pipeline.parser import DelimiterParser
from .batches import Prepared, seed_of
from .checkpoints import Position, trainable
from .targets import gold_trees

_AHEAD = 8  # batches for each worker. They come in bursts, as a batcher empties its buffer.


def prepared_batches(
    nlp: Language, corpus: Callable, settings: dict[str, Any], done: Position, workers: int
) -> Generator[tuple[Position, Prepared], None, None]:
    """The batches after `done`. Each worker goes through the corpus in an order of its own."""
    stream = _Stream(nlp, _lone_parser(nlp, settings), corpus, settings, done.step)
    next(iter(corpus(nlp)), None)  # read it once, before the workers fork
    loader = DataLoader(
        stream,
        batch_size=None,
        collate_fn=lambda batch: batch,
        num_workers=workers,
        prefetch_factor=_AHEAD,
        multiprocessing_context="fork",
    )
    for step, batch in enumerate(loader, done.step + 1):
        if isinstance(batch, str):
            raise DelimError(batch)
        yield done._replace(step=step), batch


def _lone_parser(nlp: Language, settings: dict[str, Any]) -> DelimiterParser:
    if "fork" not in multiprocessing.get_all_start_methods():
        raise DelimError("--workers needs a system that can fork, such as Linux")
    parser, *others = [c for _, c in trainable(nlp, settings["frozen_components"])] or [None]
    if others or settings["annotating_components"] or not isinstance(parser, DelimiterParser):
        raise DelimError("--workers needs a pipeline in which only a delimiter_parser takes part")
    if not parser._network.core.get_ref("tok2vec").attrs.get("reads_words"):
        raise DelimError("--workers needs the encoder spacy-delim.WordBiLSTM.v1 or PackedBert.v1")
    if settings["accumulate_gradient"] != 1:
        raise DelimError("--workers needs training.accumulate_gradient = 1")
    return parser


@dataclass
class _Stream(IterableDataset):
    nlp: Language
    parser: DelimiterParser
    corpus: Callable
    settings: dict[str, Any]
    first_step: int

    def __iter__(self) -> Iterator[Prepared | str]:
        gc.freeze()  # a collection would walk the whole corpus, and so copy its pages
        worker: Any = get_worker_info()
        # Not `reseed`: a forked process must leave the GPU's generators alone.
        seed = seed_of(self.settings["seed"], "worker", worker.id, self.first_step)
        random.seed(seed)
        numpy.random.seed(seed)
        try:
            while True:
                yield from self._epoch()
        except DelimError as error:  # PyTorch would bury the message in a traceback
            yield str(error)

    def _epoch(self) -> Iterator[Prepared]:
        examples, is_empty = self.corpus(self.nlp), True
        if self.settings["max_epochs"] >= 0:
            examples = sorted(examples, key=lambda _: random.random())
        for batch in self.settings["batcher"](examples):
            sentences, gold = gold_trees(self.parser._network.inventory, batch)
            if gold is not None:
                is_empty = False
                yield Prepared([sentence.words for sentence in sentences], gold)
        if is_empty:
            raise DelimError("the training corpus holds no examples")

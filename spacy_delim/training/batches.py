"""The batches of a training run, drawn in its own process or ahead of it by workers."""

import gc
import json
import multiprocessing
import random
import zlib
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy
from spacy.language import Language
from spacy.training import Example
from thinc.api import fix_random_seed
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from ..errors import DelimError
from ..pipeline.parser import DelimiterParser
from .checkpoints import Position, trainable
from .targets import Gold, gold_trees

_AHEAD = 8  # batches for each worker. They come in bursts, as a batcher empties its buffer.


class Prepared(NamedTuple):
    """All that the parser needs of a batch of examples, with no Doc to send."""

    sentences: list[list[str]]
    gold: Gold


def _seed_of(*place: Any) -> int:
    """Chance depends on the place in the run alone, so that no generator's state need be saved."""
    return zlib.crc32(repr(place).encode())


def reseed(*place: Any) -> None:
    fix_random_seed(_seed_of(*place))


def batches(
    nlp: Language, corpus: Callable, settings: dict[str, Any], done: Position
) -> Generator[tuple[Position, list[Example]], None, None]:
    """The batches after `done`, each with the position that it leads to."""
    seed, steps = settings["seed"], count(done.step + 1)
    # The state of a schedule of batch sizes can only be had by drawing every batch again.
    from_start = "@schedules" in json.dumps(nlp.config["training"]["batcher"])
    reseed(seed, "corpus")
    held = None if settings["max_epochs"] < 0 else list(corpus(nlp))
    for epoch in count(0 if from_start else done.epoch):
        reseed(seed, "epoch", epoch)
        examples = corpus(nlp) if held is None else random.sample(held, len(held))
        number = 0
        for number, batch in enumerate(settings["batcher"](examples), 1):
            if (epoch, number) > (done.epoch, done.batch):
                yield Position(next(steps), epoch, number), batch
            reseed(seed, "batch", epoch, number)
        if not number:
            raise DelimError("the training corpus holds no examples")


def prepared_batches(
    nlp: Language, corpus: Callable, settings: dict[str, Any], done: Position, workers: int
) -> Generator[tuple[Position, Prepared], None, None]:
    """As `batches`, from workers that each go through the corpus in an order of their own."""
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
        seed = _seed_of(self.settings["seed"], "worker", worker.id, self.first_step)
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

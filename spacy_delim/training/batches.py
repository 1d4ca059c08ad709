"""The batches of a training run."""

import json
import random
import zlib
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from itertools import count, pairwise
from typing import Any

from spacy.language import Language
from thinc.api import fix_random_seed

from ..errors import DelimError
from ..ml.targets import Gold
from ..pipeline.loading import parser_of
from .checkpoints import Position
from .corpus import TreeCorpus


def seed_of(*place: Any) -> int:
    """Chance depends on the place in the run alone, so that no generator's state need be saved."""
    return zlib.crc32(repr(place).encode())


def reseed(*place: Any) -> None:
    fix_random_seed(seed_of(*place))


def batches(
    nlp: Language, corpus: Callable, settings: dict[str, Any], done: Position
) -> Generator[tuple[Position, list[Any]], None, None]:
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


def flat_batches(
    nlp: Language, corpus: TreeCorpus, settings: dict[str, Any], done: Position
) -> Generator[tuple[Position, Gold], None, None]:
    """The same batches with no Docs. Each is gathered while the one before it is learnt."""
    inventory = parser_of(nlp)._network.inventory
    with ThreadPoolExecutor(1) as thread:
        drawn = batches(nlp, corpus.extents, settings, done)
        coming = ((place, thread.submit(corpus.gold, own, inventory)) for place, own in drawn)
        for (position, gold), _ in pairwise(coming):
            yield position, gold.result()

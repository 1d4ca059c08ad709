"""The batches of a training run."""

import json
import random
import zlib
from collections.abc import Callable, Generator
from itertools import count
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.training import Example
from thinc.api import fix_random_seed

from ..errors import DelimError
from .checkpoints import Position


class Prepared(NamedTuple):
    """All that the parser needs of a batch of examples, with no Doc to send."""

    sentences: list[list[str]]
    gold: Any  # a `targets.Gold`, whose module needs PyTorch


def seed_of(*place: Any) -> int:
    """Chance depends on the place in the run alone, so that no generator's state need be saved."""
    return zlib.crc32(repr(place).encode())


def reseed(*place: Any) -> None:
    fix_random_seed(seed_of(*place))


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

"""Training from a spaCy config, as `spacy train` does, but resumable from a checkpoint."""

import json
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import (
    create_before_to_disk_callback,
    create_evaluation_callback,
    subdivide_batch,
)
from spacy.util import registry, resolve_dot_names
from thinc.api import Config

from ..errors import DelimError, DivergedError
from ..files import atomic_path
from ..ml.flat import Words
from ..ml.targets import Gold
from ..pipeline.loading import parser_of
from ..pipeline.parser import DelimiterParser
from . import checkpoints
from .batches import batches, flat_batches, reseed
from .checkpoints import Position
from .checks import check_config, check_corpora
from .corpus import TreeCorpus
from .progress import Progress

MODEL_FOLDER = "model-last"
CHECKPOINT_SECONDS = 600.0
_RUN = "training_run"
# These may change when a run resumes. The rest of the config must stay as it was.
_FREE_SETTINGS = ("max_steps", "eval_frequency", "total_steps")


def train(config: Config, output: Path, log: Callable[[str], None], use_gpu: int = -1) -> None:
    """Train for `max_steps`. An interrupted run, started again, ends with the same weights."""
    check_config(config, output, log)
    nlp = init_nlp(config, use_gpu=use_gpu)
    filled = nlp.config.interpolate()
    settings = registry.resolve(filled["training"], schema=ConfigSchemaTraining)
    n_steps, optimizer = settings["max_steps"], settings["optimizer"]
    names = [settings["train_corpus"], settings["dev_corpus"]]
    train_corpus, dev_corpus = resolve_dot_names(filled, names)
    check_corpora(nlp, dev_corpus, settings)
    evaluate = create_evaluation_callback(nlp, dev_corpus, settings["score_weights"])
    identity = _identity(config, _FREE_SETTINGS)
    position = checkpoints.restore(output, nlp, optimizer, identity)
    if position.step:
        log(f"Resuming after step {position.step}")
    is_flat = _needs_no_docs(nlp, train_corpus, settings)
    if position.batch and not is_flat:
        log("Passing over the batches already used, which takes minutes in a large corpus")
    for _ in range(position.step):
        optimizer.step_schedules()
    drawn: Any = (flat_batches if is_flat else batches)(nlp, train_corpus, settings, position)
    progress = Progress(position.step, n_steps, log)
    saved, saved_at, scores = position, time.monotonic(), None
    with _stop_requests() as stop, closing(drawn):
        while position.step < n_steps:
            position, batch = next(drawn)
            try:
                loss = _step(nlp, batch, settings, position)
            except DivergedError as error:
                kept = f"step {saved.step}, in {output / checkpoints.FOLDER}"
                last = f"The last good checkpoint is from {kept}." if saved.step else ""
                raise DelimError(f"at step {position.step}, {error} {last}".strip()) from None
            progress.add(
                position.step, loss, batch.trees.lengths.sum() if is_flat else sum(map(len, batch))
            )
            due = position.step % settings["eval_frequency"] == 0 or position.step == n_steps
            if due or stop.is_set() or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                checkpoints.save(output, nlp, optimizer, identity, position)
                saved, saved_at = position, time.monotonic()
            if stop.is_set():
                log(f"Stopped after step {position.step}. Run the same command to go on.")
                raise KeyboardInterrupt
            if due:
                with nlp.use_params(optimizer.averages):
                    score, scores = evaluate()
                progress.report(score)
    with nlp.use_params(optimizer.averages):
        nlp.meta["performance"] = scores or evaluate()[1]
        nlp.meta[_RUN] = _identity(config)
        with atomic_path(output / MODEL_FOLDER) as draft:
            create_before_to_disk_callback(settings["before_to_disk"])(nlp).to_disk(draft)
            _set_aside(output / MODEL_FOLDER, log)
    checkpoints.remove(output)


def _needs_no_docs(nlp: Language, corpus: Callable, settings: dict[str, Any]) -> bool:
    """Whether all that learns is a parser that reads words alone."""
    parser, *others = [c for _, c in checkpoints.trainable(nlp, settings["frozen_components"])] or [
        None
    ]
    return (
        isinstance(corpus, TreeCorpus)
        and corpus.can_be_flat
        and isinstance(parser, DelimiterParser)
        and parser is parser_of(nlp)
        and parser._network.core.layers[0].attrs.get("reads_words")
        and not (others or settings["annotating_components"] or settings["accumulate_gradient"] > 1)
    )


def _step(
    nlp: Language,
    batch: list[Example] | Gold,
    settings: dict[str, Any],
    position: Position,
) -> float:
    reseed(settings["seed"], "step", position.step)
    if settings["before_update"]:
        settings["before_update"](nlp, {"step": position.step - 1, "epoch": position.epoch})
    optimizer = settings["optimizer"]
    components = [c for _, c in checkpoints.trainable(nlp, settings["frozen_components"])]
    if isinstance(batch, Gold):
        words = Words(batch.trees.words, batch.trees.lengths)
        loss = components[0]._learn(words, batch, settings["dropout"])
    else:
        loss = _learn_from_examples(nlp, batch, settings)
    for component in components:
        component.finish_update(optimizer)
    optimizer.step_schedules()
    return loss


def _learn_from_examples(nlp: Language, batch: list[Example], settings: dict[str, Any]) -> float:
    losses: dict[str, float] = {}
    for part in subdivide_batch(batch, settings["accumulate_gradient"]):
        nlp.update(
            part,
            drop=settings["dropout"],
            losses=losses,
            sgd=False,  # type: ignore[arg-type]
            exclude=settings["frozen_components"],
            annotates=settings["annotating_components"],
        )
    for name, loss in losses.items():
        if not math.isfinite(loss):
            raise DivergedError(f"the loss of {name!r} is {loss}")
    return float(sum(losses.values()))


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Let Ctrl-C or SIGTERM wait for the end of the step. A second one acts at once."""
    stop = threading.Event()
    in_main_thread = threading.current_thread() is threading.main_thread()
    former = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM) if in_main_thread}

    def request(number: Any, frame: Any) -> None:
        stop.set()
        signal.signal(number, former[number])

    try:
        for number in former:
            signal.signal(number, request)
        yield stop
    finally:
        for number, handler in former.items():
            signal.signal(number, handler)


def _set_aside(model: Path, log: Callable[[str], None]) -> None:
    if model.exists():
        places = (model.with_name(f"model-earlier-{number}") for number in count(1))
        place = next(place for place in places if not place.exists())
        model.rename(place)
        log(f"The model that was in {model} is now in {place}")


def is_trained(config: Config, output: Path) -> bool:
    """Whether the folder holds the finished model of just this config and these corpora."""
    meta = output / MODEL_FOLDER / "meta.json"
    return meta.exists() and json.loads(meta.read_bytes()).get(_RUN) == _identity(config)


def _identity(config: Config, ignored: tuple[str, ...] = ()) -> str:
    def keep(section: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in section.items() if key not in ignored}

    filled = config.interpolate()
    settings = json.dumps(json.loads(json.dumps(filled), object_hook=keep), sort_keys=True)
    return checkpoints.identity_of(settings, filled.get("paths", {}).values())

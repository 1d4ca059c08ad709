"""Training from a spaCy config, as `spacy train` does, but resumable from a checkpoint."""

import json
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training.initialize import init_nlp
from spacy.training.loop import create_evaluation_callback, create_train_batches, subdivide_batch
from spacy.util import registry, resolve_dot_names
from thinc.api import Config, Optimizer, fix_random_seed

from ..errors import DelimError
from ..files import atomic_path
from . import checkpoints

MODEL_FOLDER = "model-last"
_RUN = "training_run"
# These may change when a run resumes. The rest of the config must stay as it was.
_FREE_SETTINGS = ("max_steps", "eval_frequency", "total_steps")


def train(config: Config, output: Path, log: Callable[[str], None], use_gpu: int = -1) -> None:
    """Train for `max_steps`, with a checkpoint at every evaluation."""
    nlp = init_nlp(config, use_gpu=use_gpu)
    filled = nlp.config.interpolate()
    settings = registry.resolve(filled["training"], schema=ConfigSchemaTraining)
    n_steps, optimizer = settings["max_steps"], settings["optimizer"]
    if n_steps <= 0 or settings["max_epochs"] > 0:
        raise DelimError("set training.max_steps, and leave training.max_epochs at -1 or 0")
    names = [settings["train_corpus"], settings["dev_corpus"]]
    train_corpus, dev_corpus = resolve_dot_names(filled, names)
    evaluate = create_evaluation_callback(nlp, dev_corpus, settings["score_weights"])
    identity = _identity(config, _FREE_SETTINGS)
    step = checkpoints.restore(output, nlp, optimizer, identity)
    if step:
        log(f"Resuming after step {step}")
    for _ in range(step):
        optimizer.step_schedules()
    fix_random_seed((settings["seed"] or 0) + step)
    batches = create_train_batches(nlp, train_corpus, settings["batcher"], settings["max_epochs"])
    scores = None
    while step < n_steps:
        count = min(n_steps - step, settings["eval_frequency"] - step % settings["eval_frequency"])
        started = time.monotonic()
        loss, n_words = _run_steps(nlp, optimizer, islice(batches, count), settings)
        speed, step = n_words / (time.monotonic() - started), step + count
        checkpoints.save(output, nlp, optimizer, identity, step)
        with nlp.use_params(optimizer.averages):
            score, scores = evaluate()
        log(f"step {step}  loss {loss / count:.4f}  dev {score * 100:.2f}  {speed:.0f} words/s")
    with nlp.use_params(optimizer.averages):
        nlp.meta["performance"] = scores or evaluate()[1]
        nlp.meta[_RUN] = _identity(config)
        with atomic_path(output / MODEL_FOLDER) as draft:
            nlp.to_disk(draft)
    checkpoints.remove(output)


def _run_steps(
    nlp: Language, optimizer: Optimizer, batches: Iterator[Any], settings: dict[str, Any]
) -> tuple[float, int]:
    losses: dict[str, float] = {}
    n_words = 0
    frozen, dropout = settings["frozen_components"], settings["dropout"]
    for _, batch in batches:
        for part in subdivide_batch(batch, settings["accumulate_gradient"]):
            nlp.update(
                part,
                drop=dropout,
                losses=losses,
                sgd=False,  # type: ignore[arg-type]
                exclude=frozen,
                annotates=settings["annotating_components"],
            )
        for _, component in checkpoints.trainable(nlp, frozen):
            component.finish_update(optimizer)
        optimizer.step_schedules()
        n_words += sum(map(len, batch))
    return sum(losses.values()), n_words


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

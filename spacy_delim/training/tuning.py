"""Adapting a model to a few trees. Its encoder stays as it is, and the layers above it learn."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy
from thinc.api import set_dropout_rate

from ..errors import DelimError
from ..evaluation.brackets import Counts, judge
from ..evaluation.params import Params
from ..files import atomic_path
from ..ml.bundled import DESCRIPTION_FILE
from ..ml.flat import FlatTrees, spread
from ..ml.inventory import collect_labels
from ..ml.learning.loss import loss_and_gradients
from ..ml.network import Network
from ..ml.parser import resize
from ..ml.rounding import INT8
from ..ml.targets import Gold
from ..pipeline.loading import params_of
from ..trees.parentheses import with_brackets_enclosed
from ..trees.parse import Parse
from ..trees.tree import Tree
from .batches import reseed
from .newcomers import Newcomers
from .optimizer import ParserOptimizer, learning_rates
from .progress import Progress
from .rehearsal import OBJECTIVE, Rehearsal, Treebank, general_text, parses_of
from .release import calibrate, require_room_for_bundle
from .traces import encoded

MIN_TREES = 5
_HELD_OUT, _MOST_HELD_OUT = 5, 1000  # one tree in so many
_BATCH, _EPOCHS, _STEPS = 16, 20, (600, 6000)
_RATE, _DROPOUT = 0.002, 0.1
_PULLS = (5.0, 10.0, 20.0)  # towards the former weights. Each is tried if the one before did harm.
_PRIOR_SENTENCES = 200  # so many held-out trees weigh as much as the former calibration


class Tuned(NamedTuple):
    held_out: int
    before: float  # F1 on those, in percent
    after: float
    is_changed: bool
    newcomers: Newcomers


def tune(
    trees: Sequence[Tree],
    output: Path,
    model: str = "en_fast",
    log: Callable[[str], None] = lambda _: None,
    params: Params | None = None,
) -> Tuned:
    """Write a bundle that is no worse than `model` on the trees that are held out."""
    require_room_for_bundle(output)
    train, held_out = _split([(tree.words, Parse.of(tree)) for tree in trees])
    original = Network.named(model).load()
    params = params or params_of(original)
    before = _f1(original, held_out, params)
    with atomic_path(output) as draft:
        if _has_all_right(original, [*train, *held_out]):
            log("The model gives these very trees, so there is nothing to learn")
        else:
            log(f"Learning from {len(train):,} trees, with {len(held_out):,} held out")
            for pull in _PULLS:
                newcomers = _write_tuned(model, train, pull, draft, log)
                written = Network.named(draft).load()  # as users will have it, after rounding
                if (after := _f1(written, held_out, params)) >= before:
                    general = general_text(written.conventions.lang)[:_PRIOR_SENTENCES]
                    written.calibration = calibrate(written, held_out, params, general)
                    (draft / DESCRIPTION_FILE).write_bytes(written.description())
                    return Tuned(len(held_out), before, after, True, newcomers)
                log(f"That made the held-out trees worse: F1 {after:.2f} against {before:.2f}")
        original.write_bundle(draft)
    return Tuned(len(held_out), before, before, False, Newcomers({}, {}))


def _has_all_right(network: Network, trees: Treebank) -> bool:
    has_functions = any(gold.functions for _, gold in trees)
    return all(
        (tuple(gold.tags), tuple(gold.brackets)) == (found.tags, found.brackets)
        and (not has_functions or [*gold.each_phrases_functions] == [*found.each_phrases_functions])
        for (_, gold), found in zip(trees, parses_of(network, (words for words, _ in trees)))
    )


def _write_tuned(
    model: str, trees: Treebank, pull: float, folder: Path, log: Callable[[str], None]
) -> Newcomers:
    student = Network.named(model).load()
    core, inventory, labels = student.core, student.inventory, collect_labels(t for _, t in trees)
    is_int8 = core.attrs.get(INT8, False)
    inventory.add(labels["tags"], labels["phrases"], labels["functions"])
    inventory.max_unary = max(inventory.max_unary, labels["max_unary"])
    resize(core, inventory)
    rehearsal = Rehearsal(model, student, trees, traces=False)
    if not rehearsal:
        log("There is no general text in the model's language, so it may forget other kinds")
    rehearsal.newcomers.start(core, inventory)
    # The decoder would move these brackets anyway.
    enclosed = (with_brackets_enclosed(parse.to_tree(words)) for words, parse in trees)
    flat = FlatTrees.of((tree.words, Parse.of(tree), labels["functions"]) for tree in enclosed)
    _learn(student, flat, rehearsal, pull, log)
    core.attrs[INT8] = is_int8
    student.write_bundle(folder)
    return rehearsal.newcomers


def _split(trees: Treebank) -> tuple[Treebank, Treebank]:
    """By the words, so that a repeated sentence lies on one side, whatever the order."""
    texts = sorted({tuple(words) for words, _ in trees}, key=lambda w: (_checksum(w), w))
    if len(texts) < MIN_TREES:
        raise DelimError(f"tuning needs at least {MIN_TREES} different sentences, not {len(texts)}")
    held_out = set(texts[: min(len(texts) // _HELD_OUT, _MOST_HELD_OUT)])
    train = [row for row in trees if tuple(row[0]) not in held_out]
    return train, [row for row in trees if tuple(row[0]) in held_out]


def _checksum(words: Iterable[str]) -> int:
    return zlib.crc32(" ".join(words).encode("utf-8", "replace"))


def _f1(network: Network, trees: Treebank, params: Params) -> float:
    total = Counts()
    for (_, gold), found in zip(trees, parses_of(network, (words for words, _ in trees))):
        total.add(judge(gold, found.brackets, params).counts)
    return 100 * total.f1


def _learn(
    student: Network,
    trees: FlatTrees,
    rehearsal: Rehearsal,
    pull: float,
    log: Callable[[str], None],
) -> None:
    reseed("tune")
    core, vectors, n_trees = student.core, encoded(student, trees), len(trees.lengths)
    n_steps = int(numpy.clip(_EPOCHS * n_trees // _BATCH, *_STEPS))
    optimizer = ParserOptimizer(learning_rates(_RATE, 20, n_steps), decay=0.0, pull=pull)
    progress = Progress(0, n_steps, log)
    for step in range(1, n_steps + 1):
        numbers = numpy.random.choice(n_trees, min(_BATCH, n_trees), replace=False)
        gold = Gold.of(trees.take(numbers), student.inventory)
        x = vectors[spread(trees.starts[0][numbers], gold.trees.lengths)].astype("float32")
        gold = rehearsal.taught(gold, x)._replace(corrects=True)
        set_dropout_rate(core, _DROPOUT)
        loss, gradients = loss_and_gradients(core, student.inventory, x, gold, OBJECTIVE)
        for name, gradient in gradients.params.items():
            core.inc_grad(name, gradient)
        if rehearsal:
            rehearsal.add_gradients(1.0, encoder=False)
        optimizer.finish_update(core)
        optimizer.step_schedules()
        progress.add(step, loss, len(x))

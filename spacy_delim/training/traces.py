"""Teaching a bundle empty elements. Its encoder is frozen, so its trees stay as they are."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy
from spacy.vocab import Vocab
from thinc.api import noop

from ..corpora.stored import corpus_files, read_sentences
from ..errors import DelimError
from ..files import PathLike, atomic_path
from ..ml.bundled import DESCRIPTION_FILE, TRACES_FILE, WEIGHTS_FILE, require_bundle
from ..ml.companions import write_companions
from ..ml.flat import FlatTrees, Words, spread
from ..ml.form import tape_of
from ..ml.inventory import Inventory
from ..ml.network import Network
from ..ml.packing import write_archive
from ..ml.parser import build_parser
from ..ml.targets import Gold
from ..ml.trace_inventory import TraceCounts, TraceInventory
from ..ml.traces import Traces
from ..trees.cleaning import EMPTY
from .batches import reseed
from .optimizer import ParserOptimizer, learning_rates
from .progress import Progress
from .release import require_room_for_bundle

_BATCH, _ENCODED = 128, 32  # sentences
_RATE, _DECAY, _DROPOUT = 0.003, 0.05, 0.2
_MIN_STEPS = 200


def teach_traces(
    model: str, corpus: PathLike, output: Path, epochs: int, log: Callable[[str], None]
) -> None:
    source = require_bundle(model) / WEIGHTS_FILE
    require_room_for_bundle(output)
    network, trees = Network.named(model).load(), _trees(corpus, log)
    inventory, counts = network.inventory, TraceCounts()
    Gold.of(trees, inventory)  # refuses a label that the model lacks
    for _, parse in trees:
        counts.add(parse.brackets, parse.traces)
    inventory.traces = TraceInventory(**counts.inventory())
    log(f"Encoding {trees.lengths.sum():,} words")
    weights = _fit(encoded(network, trees), trees, inventory, epochs, log)
    with atomic_path(output) as draft:
        draft.mkdir(exist_ok=True)
        shutil.copyfile(source, draft / WEIGHTS_FILE)
        write_companions(draft, network.files)
        (draft / DESCRIPTION_FILE).write_bytes(network.description())
        write_archive(draft / TRACES_FILE, weights, b"null")


def _trees(corpus: PathLike, log: Callable[[str], None]) -> FlatTrees:
    parts = []
    for file in corpus_files(corpus):
        trees = FlatTrees.of((*row, [EMPTY]) for row in read_sentences(file, Vocab()))
        if any(trees.traces.names):
            parts.append(trees)
        else:
            log(f"{file}: left out, since it marks no empty element")
    if not parts:
        raise DelimError(f"{corpus} marks no empty element; convert the treebank again")
    return FlatTrees.join(parts)


def encoded(network: Network, trees: FlatTrees) -> numpy.ndarray:
    order, core = trees.lengths.argsort(kind="stable"), network.core
    vectors = numpy.empty((trees.lengths.sum(), core.get_param("slots").shape[1]), "float16")
    for numbers in numpy.split(order, range(_ENCODED, len(order), _ENCODED)):
        rows = spread(trees.starts[0][numbers], trees.lengths[numbers])
        vectors[rows] = core.predict(Words(trees.words[rows], trees.lengths[numbers]))
    return vectors


def _fit(
    vectors: numpy.ndarray,
    trees: FlatTrees,
    inventory: Inventory,
    epochs: int,
    log: Callable[[str], None],
) -> dict[str, numpy.ndarray]:
    reseed("traces")
    layer, n_trees = build_parser(noop(), hidden_width=0), len(trees.lengths)
    layer.set_param("slots", layer.ops.alloc2f(0, vectors.shape[1]))
    layer.attrs["dropout_rate"] = _DROPOUT
    Traces.initialize(layer, inventory)
    n_steps = max(epochs * n_trees // _BATCH, _MIN_STEPS)
    order = [numpy.random.permutation(n_trees) for _ in range(-(-n_steps * _BATCH // n_trees))]
    optimizer = ParserOptimizer(learning_rates(_RATE, 50, n_steps), decay=_DECAY)
    progress = Progress(0, n_steps, log)
    for step, numbers in enumerate(numpy.resize(order, (n_steps, _BATCH)), 1):
        tape, gold = tape_of(layer, learns=True), Gold.of(trees.take(numbers), inventory)
        x = tape.constant(vectors[spread(trees.starts[0][numbers], gold.trees.lengths)]).float()
        lesson = Traces(tape).lesson(tape.drop(x), gold.shapes, gold.trees, inventory)
        tape.backward(loss := lesson.losses.sum() / _BATCH, numpy.ones((), "float32"))
        optimizer.finish_update(layer)
        optimizer.step_schedules()
        progress.add(step, loss.item(), len(x))
    return {name: layer.get_param(name).astype("float16") for name in Traces.PARAMS}

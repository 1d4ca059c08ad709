"""The pipeline component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy
from spacy import util
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..errors import DelimError, DivergedError
from ..files import atomic_write
from ..ml.bundled import is_shell
from ..ml.calibration import UNCALIBRATED, probabilities
from ..ml.decoding import decode
from ..ml.inventory import collect_labels
from ..ml.loss import Gold, loss_and_gradients
from ..ml.network import Network
from ..ml.parser_model import Batch, Gradients, Scores
from ..ml.sentences import Sentence
from ..transitions import get_system
from ..trees.tree import Tree
from .alignment import sentences_of, training_targets
from .segmentation import find_sentence_starts
from .storage import KEY, Parse, as_stored, sentence_starts, write_parses
from .teaching import prepare_batch

MAX_BEAM_WIDTH = 1024
# A batch of Docs ends early at this size, so that long Docs do not pile up in memory.
_BATCH_TOKENS = 50_000


class DelimiterParser(TrainablePipe):
    """Tags each sentence and gives it a phrase-structure tree."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "delimiter_parser",
        *,
        system: str = "delimiter",
        beam_width: int | None = None,
        overwrite_tags: bool = False,
        explore: float = 0.0,
        span_loss: float = 0.0,
        scorer: Callable | None = None,
    ) -> None:
        get_system(system)
        if is_shell(model) and system != "delimiter":
            raise DelimError(f"a bundled model has its own system; train a new one for {system!r}")
        if beam_width is not None:
            _check_width("beam_width", beam_width)
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {
            "beam_width": beam_width,
            "overwrite_tags": overwrite_tags,
            "explore": explore,
            "span_loss": span_loss,
        }
        self.scorer = scorer
        self._network = Network(model, system)

    @property
    def labels(self) -> tuple[str, ...]:
        """The phrase labels. spaCy asks whenever a pipeline changes, so this loads no weights."""
        # A saved pipeline is built before its own labels are read, and its bundle may be gone.
        with suppress(DelimError):
            self._network.described()
        return tuple(self._network.inventory.labels)

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self._network.described().inventory.tags)

    @property
    def label_data(self) -> dict[str, Any]:
        return self._network.described().inventory.label_data()

    @property
    def beam_width(self) -> int:
        return self.cfg["beam_width"] or self._network.described().beam_width

    @beam_width.setter
    def beam_width(self, width: int) -> None:
        _check_width("beam_width", width)
        self.cfg["beam_width"] = width

    def add_label(self, label: str) -> int:
        if not isinstance(label, str) or not label:
            raise DelimError(f"a label is a non-empty string, not {label!r}")
        network = self._network.load()
        if label in network.inventory.labels:
            return 0
        network.inventory.add(phrases=[(label, 1)])
        if network.has_weights:
            network.fit_to_inventory()
        return 1

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        batch: list[Doc] = []
        n_tokens = 0
        for doc in stream:
            batch.append(doc)
            n_tokens += len(doc)
            if len(batch) >= batch_size or n_tokens >= _BATCH_TOKENS:
                yield from super().pipe(batch, batch_size=len(batch))
                batch, n_tokens = [], 0
        yield from super().pipe(batch, batch_size=batch_size)

    def predict(self, docs: Iterable[Doc]) -> list[list[Parse]]:
        """Parse each Doc's sentences without changing the Doc."""
        layouts: list[list[int]] = []
        sentences: list[Sentence] = []
        for doc in docs:
            texts = [token.text for token in doc]
            if doc.has_annotation("SENT_START") or "sents" in doc.user_hooks:
                starts = sentence_starts(doc)
            else:
                starts = find_sentence_starts(texts, doc.to_array("SPACY").tolist())
            layouts.append([b - a for a, b in zip(starts, [*starts[1:], len(doc)])])
            sentences += sentences_of(doc, layouts[-1], texts)
        parses = [Parse(length) for lengths in layouts for length in lengths]
        worded = [i for i, sentence in enumerate(sentences) if sentence.words]
        network = self._trained()
        inputs = [sentences[i] for i in worded]
        for found in decode(network.core, network.inventory, inputs, width=self.beam_width):
            sure = {
                kind: iter(as_stored(probabilities(features, network.calibration[kind])))
                for kind, features in found.features.items()
            }
            for number, (tags, brackets, functions, _) in zip(found.sentences, found.candidates):
                confidence = [next(sure["sentence"]), *islice(sure["tag"], len(tags))]
                confidence += islice(sure["phrase"], len(brackets))
                i = worded[number]
                parses[i] = Parse(parses[i].n_tokens, tags, brackets, confidence, functions)
        remaining = iter(parses)
        return [list(islice(remaining, len(lengths))) for lengths in layouts]

    def set_annotations(self, docs: Iterable[Doc], predictions: Iterable[list[Parse]]) -> None:
        overwrite = self.cfg["overwrite_tags"]
        for doc, parses in zip(docs, predictions):
            write_parses(doc, parses)
            tags = [tag for parse in parses for tag in parse.tags]
            tokens = doc if len(tags) == len(doc) else [t for t in doc if not t.text.isspace()]
            for token, tag in zip(tokens, tags):
                if overwrite or not token.tag:
                    token.tag_ = tag

    def k_best(self, sentence: Span | Doc, k: int = 5) -> list[tuple[Tree, float]]:
        """Up to k distinct trees for one sentence, best first, each with its model probability."""
        _check_width("k", k)
        tokens = [token for token in sentence if not token.text.isspace()]
        if not tokens:
            return []
        words = Sentence(sentence.doc, [t.i for t in tokens], [t.text for t in tokens])
        network, width = self._trained(), max(2 * k, self.beam_width)
        [found] = decode(network.core, network.inventory, [words], width=width, k=k)
        # Under the binary system, several derivations may give one tree.
        trees: dict[Tree, float] = {}
        for tags, brackets, functions, log_prob in found.candidates:
            tree = Parse(len(tags), tags, brackets, None, functions).to_tree(words.words)
            trees[tree] = trees.get(tree, 0.0) + float(numpy.exp(log_prob))
        return sorted(trees.items(), key=lambda pair: -pair[1])

    def _trained(self) -> Network:
        if not self._network.has_weights:
            raise DelimError(
                f"the component {self.name!r} has no weights: call nlp.initialize() with "
                "examples and train it, or use a bundled model"
            )
        return self._network

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict | None = None,
    ) -> None:
        """Add the labels of the gold trees. Weights that are there already are kept."""
        validate_get_examples(get_examples, "DelimiterParser.initialize")
        network = self._network.load()
        inventory, trained = network.inventory, network.has_weights
        if labels is None:
            # For a trained parser, Docs without trees are there for another component's sake.
            examples = (e for e in get_examples() if not trained or KEY in e.reference.spans)
            labels = collect_labels(t for e in examples for t in training_targets(e))
        inventory.add(labels["tags"], labels["phrases"], labels.get("functions", ()))
        inventory.max_unary = max(inventory.max_unary, labels["max_unary"])
        if not inventory.labels or not inventory.tags:
            raise DelimError("the training examples hold no phrase to learn from")
        if not trained:
            sample = [example.predicted for example in islice(get_examples(), 10)]
            network.core.initialize(X=sample)
        network.fit_to_inventory()

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        validate_examples(examples, "DelimiterParser.update")
        set_dropout_rate(self._trained().core, drop)
        batch, gold = self._prepare(list(examples))
        if not gold:
            return losses
        scores, backprop = self.model.begin_update(batch)
        loss, gradients = loss_and_gradients(self.model.ops, scores, gold, self.cfg["span_loss"])
        if not numpy.isfinite(loss):
            raise DivergedError(f"the loss of {self.name!r} is {loss}")
        backprop(gradients)
        if sgd not in (None, False):
            self.finish_update(sgd)
        self._network.calibration = UNCALIBRATED  # it was fitted to the former weights
        losses[self.name] += loss
        return losses

    def make_batch(self, examples: Iterable[Example]) -> Batch:
        """The model's input in training. Its output on this is what `get_loss` takes."""
        return self._prepare(list(examples))[0]

    def get_loss(self, examples: Iterable[Example], scores: Scores) -> tuple[float, Gradients]:
        validate_examples(examples, "DelimiterParser.get_loss")
        gold = self._prepare(list(examples))[1]
        return loss_and_gradients(self.model.ops, scores, gold, self.cfg["span_loss"])

    def _prepare(self, examples: Sequence[Example]) -> tuple[Batch, list[Gold]]:
        return prepare_batch(self._trained().inventory, examples, self.cfg["explore"])

    def _parts(self) -> dict[str, tuple[Callable[[], bytes], Callable[[bytes, str], None]]]:
        network = self._network
        return {
            "cfg": (network.description, network.restore_description),
            "model": (network.weights, network.restore_weights),
        }

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        writers: dict[str, Any] = {name: write for name, (write, _) in self._parts().items()}
        writers["vocab"] = lambda: self.vocab.to_bytes(exclude=exclude)
        return util.to_bytes(writers, exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "DelimiterParser":
        readers: dict[str, Any] = {
            name: lambda data, read=read: read(data, "<bytes>")
            for name, (_, read) in self._parts().items()
        }
        readers["vocab"] = lambda data: self.vocab.from_bytes(data, exclude=exclude)
        util.from_bytes(bytes_data, readers, exclude)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        writers: dict[str, Any] = {
            name: lambda file, write=write: _write_file(file, write())
            for name, (write, _) in self._parts().items()
        }
        writers["vocab"] = lambda folder: self.vocab.to_disk(folder, exclude=exclude)
        util.to_disk(path, writers, exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "DelimiterParser":
        readers: dict[str, Any] = {
            name: lambda file, read=read: read(file.read_bytes(), str(file))
            for name, (_, read) in self._parts().items()
        }
        readers["vocab"] = lambda folder: self.vocab.from_disk(folder, exclude=exclude)
        util.from_disk(path, readers, exclude)
        return self


def _write_file(path: Path, data: bytes) -> None:
    with atomic_write(path, binary=True) as stream:
        stream.write(data)


def _check_width(name: str, value: int) -> None:
    if not 1 <= value <= MAX_BEAM_WIDTH:
        raise DelimError(f"{name} must be from 1 to {MAX_BEAM_WIDTH}, not {value}")

"""The `delimiter_parser` component."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import cache
from itertools import islice
from typing import Any

import numpy
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..doc.extensions import warn_of_taken_names
from ..doc.storage import KEY, check_lengths, write_parses
from ..errors import DelimError, DivergedError
from ..extras import require
from ..ml.bundled import build_bundled, is_shell
from ..ml.calibration import UNCALIBRATED
from ..ml.flat import Words
from ..ml.inventory import collect_labels
from ..ml.network import Conventions, Network
from ..ml.parser import Batch, Gradients, resize
from ..ml.sentences import Sentence
from ..ml.targets import Gold
from ..transitions import get_system
from ..trees.parse import Parse
from ..trees.tree import Tree
from .alignment import gold_of, sentences_of, training_targets
from .constraints import constrained, given_spans
from .parsing import best_parses, best_trees, with_given_tags
from .segmentation import Text, sentence_lengths
from .serialization import Part, Saved

MAX_BEAM_WIDTH = 1024
_MODEL_NAME = re.compile("[a-z]{2}[_-][a-z]+")
# A batch of Docs ends early at this size, so that long Docs do not pile up in memory.
_BATCH_TOKENS, _GPU_BATCH_TOKENS = 8192, 50_000


def make_parser(nlp: Language, name: str, model: Model | str, **settings: Any) -> "DelimiterParser":
    warn_of_taken_names()
    if not isinstance(model, (Model, str)):
        raise DelimError(f'model is a name, as in {{"model": "en_accurate"}}, not {model!r}')
    model = build_bundled(model) if isinstance(model, str) else model
    parser = DelimiterParser(nlp.vocab, model, name, **settings)
    network = parser._network
    network.conventions = Conventions.of(nlp.lang or "xx")
    # A saved pipeline brings its own weights, and the model that it began with may be gone. So
    # only a name like ours fails here, and not under `spacy.load`, which has set the meta by now.
    must_exist = _MODEL_NAME.fullmatch(model.attrs.get("bundle", "")) and not nlp._meta
    with nullcontext() if must_exist else suppress(DelimError):
        lang = network.described().conventions.lang
        if nlp.lang != lang and not {nlp.lang, lang} & {"xx", None}:
            warnings.warn(
                f"The model {model.attrs['bundle']!r} is for the language {lang!r}, but the "
                f"pipeline's is {nlp.lang!r}.",
                stacklevel=2,
            )
    return parser


class DelimiterParser(Saved, TrainablePipe):  # type: ignore[misc]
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
        use_tags: bool = False,
        constraints: str | None = None,
        line_ends: bool = False,
        explore: float = 0.0,
        span_loss: float = 0.0,
        soft_targets: float = 0.0,
        vector_loss: float = 0.0,
        scorer: Callable | None = None,
    ) -> None:
        get_system(system)
        if is_shell(model) and system != "delimiter":
            raise DelimError(f"a bundled model has its own system; train a new one for {system!r}")
        if use_tags and overwrite_tags:
            raise DelimError("use_tags keeps the Doc's tags, and overwrite_tags replaces them")
        if not 0 <= soft_targets <= 1:
            raise DelimError(f"soft_targets is a share, from 0 to 1, not {soft_targets}")
        if beam_width is not None:
            _check_width("beam_width", beam_width)
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {
            "beam_width": beam_width,
            "overwrite_tags": overwrite_tags,
            "use_tags": use_tags,
            "constraints": constraints,
            "line_ends": line_ends,
            "explore": explore,
            "span_loss": span_loss,
            "soft_targets": soft_targets,
            "vector_loss": vector_loss,
        }
        self.scorer = scorer
        self._configured_width = beam_width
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
    def functions(self) -> tuple[str, ...]:
        return tuple(self._network.described().inventory.functions)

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
            resize(network.core, network.inventory)
        return 1

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        batch: list[Doc] = []
        n_tokens = 0
        limit = _BATCH_TOKENS if self.model.ops.device_type == "cpu" else _GPU_BATCH_TOKENS
        for doc in stream:
            batch.append(doc)
            n_tokens += len(doc)
            if len(batch) >= batch_size or n_tokens >= limit:
                yield from super().pipe(batch, batch_size=len(batch))
                batch, n_tokens = [], 0
        yield from super().pipe(batch, batch_size=batch_size)

    def predict(self, docs: Iterable[Doc]) -> list[list[Parse]]:
        """Parse each Doc's sentences without changing the Doc."""
        cuts = self._sentences(docs)
        sentences = [sentence for cut in cuts for sentence in cut]
        parses = iter(best_parses(self._trained(), sentences, self.beam_width))
        if self.cfg["use_tags"]:
            parses = map(with_given_tags, parses, sentences)
        return [list(islice(parses, len(cut))) for cut in cuts]

    def _sentences(self, docs: Iterable[Doc]) -> list[list[Sentence]]:
        texts = [Text(doc, tuple([t.text for t in doc]), self._given_spans(doc)) for doc in docs]
        lengths = sentence_lengths(texts, self._network, line_ends=self.cfg["line_ends"])
        for own in lengths:
            check_lengths(own)
        return [
            constrained(list(sentences_of(doc, own, tokens)), spans)
            for (doc, tokens, spans), own in zip(texts, lengths)
        ]

    def _given_spans(self, text: Doc | Span) -> Sequence[Span]:
        if self.cfg["constraints"] is None:
            return ()
        system = self._network.described().inventory.system
        if get_system(system).machine.constrain is None:
            raise DelimError(f"the system {system!r} takes no constraints")
        return given_spans(text, self.cfg["constraints"])

    def set_annotations(self, docs: Iterable[Doc], predictions: Iterable[list[Parse]]) -> None:
        overwrite, vocab = self.cfg["overwrite_tags"], None
        for doc, parses in zip(docs, predictions):
            write_parses(doc, parses)
            tags = [tag for parse in parses for tag in parse.tags]
            words = doc if len(tags) == len(doc) else [t for t in doc if not t.text.isspace()]
            if doc.vocab is not vocab:
                vocab, key_of = doc.vocab, cache(doc.vocab.strings.add)
            for token, key in zip(words, map(key_of, tags)):
                if overwrite or not token.tag:
                    token.tag = key

    def k_best(self, sentence: Span | Doc, k: int = 5) -> list[tuple[Tree, float]]:
        """Up to k distinct trees for one sentence, best first, each with its model probability."""
        _check_width("k", k)
        tokens = [token for token in sentence if not token.text.isspace()]
        if not tokens:
            return []
        words = Sentence(sentence.doc, [t.i for t in tokens], [t.text for t in tokens])
        [words] = constrained([words], self._given_spans(sentence), complain=False)
        return best_trees(
            self._trained(), words, k, max(2 * k, self.beam_width), self.cfg["use_tags"]
        )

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
        inventory.traces.add(labels.get("traces", {}))
        inventory.max_unary = max(inventory.max_unary, labels["max_unary"])
        if not inventory.labels or not inventory.tags:
            raise DelimError("the training examples hold no phrase to learn from")
        if not trained:
            sample = [example.predicted for example in islice(get_examples(), 10)]
            network.core.initialize(X=sample)
        resize(network.core, inventory)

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
        batch, gold = self._prepare(examples)
        if gold is not None:
            losses[self.name] += self._learn(batch, gold, drop)
            if sgd not in (None, False):
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        if hasattr(sgd, "finish_update"):  # ours takes all the weights at once
            sgd.finish_update(self.model)
        else:
            super().finish_update(sgd)

    def _learn(self, batch: Batch | Words, gold: Gold, drop: float) -> float:
        """Add to the gradients, and return the loss."""
        set_dropout_rate(self._trained().core, drop)
        vectors, backprop = self.model.begin_update(batch)
        loss, gradients = self._loss(vectors, gold)
        if not numpy.isfinite(loss):
            raise DivergedError(f"the loss of {self.name!r} is {loss}")
        backprop(gradients)
        self._network.calibration = UNCALIBRATED  # it was fitted to the former weights
        return loss

    def make_batch(self, examples: Iterable[Example]) -> Batch:
        """The model's input in training. Its output on this is what `get_loss` takes."""
        return self._prepare(examples)[0]

    def get_loss(self, examples: Iterable[Example], scores: Any) -> tuple[float, Gradients]:
        validate_examples(examples, "DelimiterParser.get_loss")
        return self._loss(scores, self._prepare(examples)[1])

    def _prepare(self, examples: Iterable[Example]) -> tuple[Batch, Any]:
        examples = list(examples)
        sentences, gold = gold_of(examples, self._trained().inventory)
        return Batch([e.predicted for e in examples], sentences), gold

    def _loss(self, vectors: Any, gold: Gold) -> tuple[float, Gradients]:
        require("torch", "train", "training")
        from ..ml.learning import loss

        network = self._network
        network.inventory.max_unary = max(network.inventory.max_unary, gold.max_unary)
        objective = loss.Objective(*(self.cfg[name] for name in loss.Objective._fields))
        return loss.loss_and_gradients(network.core, network.inventory, vectors, gold, objective)

    def _parts(self) -> dict[str, Part]:
        return {
            "cfg": Part(self._description, self._restore_description),
            "model": Part(self._network.weights, self._network.restore_weights),
        }

    def _description(self) -> bytes:
        configured = self._configured_width
        return self._network.description(beam_width=self.beam_width, configured_width=configured)

    def _restore_description(self, data: bytes, source: str) -> None:
        # The width that was saved holds, unless the config now asks for another than it did then.
        described = self._network.restore_description(data, source)
        if described.get("configured_width", 0) == self._configured_width:
            self.cfg["beam_width"] = None


def _check_width(name: str, value: int) -> None:
    if not 1 <= value <= MAX_BEAM_WIDTH:
        raise DelimError(f"{name} must be from 1 to {MAX_BEAM_WIDTH}, not {value}")

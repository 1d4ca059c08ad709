"""Holding a model to its former opinions on general text, while it learns from a few trees."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language
from spacy.vocab import Vocab
from thinc.api import set_dropout_rate, to_numpy

from ..corpora.stored import read_sentences
from ..errors import DelimError
from ..files import PathLike, Source
from ..lines import read_lines
from ..ml.bundled import MODELS, is_shell
from ..ml.flat import FlatTrees, Words
from ..ml.form import tape_of
from ..ml.learning.loss import Objective, loss_and_gradients
from ..ml.network import Network
from ..ml.parser import Gradients, Top, resize
from ..ml.sentences import bare_sentences, chunk
from ..ml.targets import Gold
from ..pipeline.loading import parser_of
from ..pipeline.parsing import best_parses
from ..trees.cleaning import EMPTY
from ..trees.parse import Parse
from .newcomers import Newcomers, kinship

Treebank = Sequence[tuple[list[str], Parse]]

OBJECTIVE = Objective(explore=0.5, span_loss=0.0, soft_targets=1.0, vector_loss=0.0)
_BATCH = 800  # words
# A few trees show little of where a newcomer is wrong, so general text leans against it.
_DOUBT = 0.98


def general_text(lang: str) -> list[list[str]]:
    """Each sentence's words. There are none for a language without a bundled model."""
    path = MODELS / f"{lang}_general.txt.gz"
    return [line.split() for line in read_lines(Source.of(path), "utf-8")] if path.exists() else []


def parses_of(network: Network, sentences: Iterable[Sequence[str]]) -> list[Parse]:
    return best_parses(network, bare_sentences(sentences), network.beam_width)


class Rehearsal:
    """`student` began as the model `name`, and has room for the labels of `trees`."""

    def __init__(self, name: str, student: Network, trees: Treebank, *, traces: bool) -> None:
        self._student, inventory = student, student.inventory
        self._teacher = teacher = Network.named(name).load()
        found = parses_of(teacher, (words for words, _ in trees))
        self.newcomers = Newcomers.of(zip((gold for _, gold in trees), found), teacher.inventory)
        self.newcomers.let_hold_traces(inventory)
        self._annotated = [EMPTY] * traces
        self._kin = {
            "moves": kinship(len(inventory.moves), self.newcomers.moves(inventory)),
            "tags": kinship(len(inventory.tags), self.newcomers.numbered_tags(inventory)),
        }
        # It must score the student's states, with the student's labels in them.
        top = Network.named(name).core
        resize(top, inventory)
        self.newcomers.start(top, inventory)
        self._top = Top(top, tape_of(top, learns=False))
        text = general_text(teacher.conventions.lang)
        groups = chunk(teacher.core.layers[0], bare_sentences(text), _BATCH)
        self._batches = [[text[i] for i in group] for group in groups]
        self._lesson = cache(self._lesson)  # type: ignore[method-assign]

    def __bool__(self) -> bool:
        return bool(self._batches)

    def _lesson(self, number: int) -> Gold:
        sentences = self._batches[number]
        rows = zip(sentences, parses_of(self._teacher, sentences))
        trees = FlatTrees.of((words, parse, self._annotated) for words, parse in rows)
        vectors = self._teacher.core.predict(Words(trees.words, trees.lengths))
        gold = Gold.of(trees, self._student.inventory)
        return self.taught(gold, to_numpy(vectors))._replace(widen=self._widen)

    def taught(self, gold: Gold, vectors: numpy.ndarray) -> Gold:
        """By the model as it was, which gave these vectors."""
        everywhere = numpy.ones_like(gold.is_taught)
        return gold.taught_by(self._top, everywhere, vectors, numpy.ones((1, 1), "float32"))

    def _widen(self, output: str, wanted: Any, logits: Any) -> Any:
        """The teacher has no opinion on a newcomer against the one whose place it takes."""
        if output not in self._kin:
            wanted[:, self.newcomers.n_known_functions :] = -1
            return wanted
        kin, own = logits.new_tensor(self._kin[output]), logits.detach().softmax(1) + 1e-30
        own[:, len(getattr(self._teacher.inventory, output)) :] *= _DOUBT
        return (wanted @ kin) * own / (own @ kin)

    def add_gradients(self, weight: float, *, encoder: bool) -> None:
        """For a batch drawn at random. Without `encoder`, that must not have changed."""
        gold, core = self._lesson(numpy.random.randint(len(self._batches))), self._student.core
        set_dropout_rate(core, 0.0)
        words, vectors = Words(gold.trees.words, gold.trees.lengths), gold.levels
        if encoder:
            vectors, backprop = core.begin_update(words)
        _, found = loss_and_gradients(core, self._student.inventory, vectors, gold, OBJECTIVE)
        for name, gradient in found.params.items():
            core.inc_grad(name, gradient * weight)
        if encoder:
            backprop(Gradients(found.vectors * weight, {}))


class Rehearse:
    """For `before_update`."""

    def __init__(self, corpus: Path | None, weight: float) -> None:
        self._corpus, self._weight = corpus, weight
        self._rehearsal: Rehearsal | None = None

    def __call__(self, nlp: Language, info: dict[str, Any]) -> None:
        network = parser_of(nlp)._network
        if self._rehearsal is None:
            self._rehearsal = self._begin(network, self._corpus or "")
        if not info["step"]:
            self._rehearsal.newcomers.start(network.core, network.inventory)
        if self._rehearsal:
            self._rehearsal.add_gradients(self._weight, encoder=True)

    @staticmethod
    def _begin(network: Network, corpus: PathLike) -> Rehearsal:
        if not is_shell(network.model):
            raise DelimError(
                "spacy-delim.rehearse.v1 needs a trained model: spacy-delim.Bundled.v1"
            )
        trees = list(read_sentences(corpus, Vocab()))
        return Rehearsal(network.model.attrs["bundle"], network, trees, traces=True)

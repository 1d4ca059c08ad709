"""Running a model on sentences: encode, search, and predict the outputs, a chunk at a time."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any, NamedTuple

import numpy
from numpy import ndarray

from ..transitions import get_system
from ..transitions.search import Derivations, search
from ..transitions.state import END, START
from ..trees.parentheses import CLOSING_WORDS, enclose
from ..trees.parse import CONFIDENCE_STEPS, Confidence, Parse
from ..trees.tree import Bracket
from .calibration import (
    Calibration,
    phrase_features,
    probabilities,
    sentence_features,
    tag_features,
)
from .flat import starts_of
from .form import Layer
from .inventory import Inventory
from .outputs import Shapes
from .parser import Batch
from .sentences import Sentence, chunk

# Large enough for efficient products, small enough for the processor's cache.
_CHUNK_WORDS = 1280
_GPU_CHUNK_WORDS = 65536
_SHARED_WORDS = 64
_CONFIDENCES = (numpy.arange(CONFIDENCE_STEPS + 1) / CONFIDENCE_STEPS).astype(object)


def threads(count: int | None) -> ThreadPoolExecutor:
    return _pool(count, os.getpid())  # a forked process has lost its parent's threads


@lru_cache(maxsize=1)
def _pool(count: int | None, process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count)


class Decoded(NamedTuple):
    """The trees of one chunk. A sentence's best comes first."""

    sentences: list[int]  # the number of each tree's
    parses: list[Parse]
    log_probs: ndarray
    features: dict[str, ndarray]  # that confidence rests on, for the words, phrases and trees
    vectors: Any  # (words, width), for each sentence once


class Decoder(NamedTuple):
    model: Layer
    inventory: Inventory
    calibration: Calibration
    width: int
    k: int = 1

    def __call__(self, sentences: Sequence[Sentence]) -> Iterator[Decoded]:
        """Each sentence must have a word."""
        on_cpu = self.model.ops.device_type == "cpu"
        map_parts = None if on_cpu else threads(os.cpu_count()).map  # so that the search keeps up
        size = _CHUNK_WORDS if on_cpu else _GPU_CHUNK_WORDS
        for numbers in chunk(self.model.layers[0], sentences, size):
            yield self._decode(numbers, [sentences[i] for i in numbers], map_parts)

    def _decode(
        self, numbers: list[int], sentences: list[Sentence], map_parts: Callable | None
    ) -> Decoded:
        inventory, top = self.inventory, self.model.engine
        lengths = numpy.array([len(sentence.words) for sentence in sentences])
        vectors = self.model.predict(Batch((), sentences))
        x = top.form.tensor(vectors)
        found = search(
            get_system(inventory.system).machine,
            top.move_weights(top.project(x)),
            inventory.move_table(),
            lengths,
            max_unary=inventory.max_unary,
            width=self.width,
            k=self.k,
            constraints=[sentence.constraints for sentence in sentences],
            map_parts=map_parts,
        )
        found = _with_brackets_enclosed(found, sentences)
        shapes = Shapes(found.phrases, found.bounds, starts_of(lengths)[found.sentence])
        outputs = {name: own.predict(x, shapes, inventory) for name, own in top.outputs.items()}
        said = {name: values for name, (values, _) in outputs.items()}
        features = _confidence_features(found, outputs["tags"][1], lengths)
        parses = self._parses(found, sentences, shapes, said, features)
        owners = [numbers[i] for i in found.sentence.tolist()]
        return Decoded(owners, parses, found.log_prob, features, vectors)

    def _parses(
        self,
        found: Derivations,
        sentences: list[Sentence],
        shapes: Shapes,
        said: dict[str, list[Any]],
        features: dict[str, ndarray],
    ) -> list[Parse]:
        # In tuples, which Python's garbage collector need not visit again and again.
        tags, functions, traces = (tuple(said.get(n, ())) for n in ("tags", "functions", "traces"))
        bounds = found.bounds.tolist()
        brackets = _brackets(found.phrases, tuple(self.inventory.labels))
        of_tags, of_phrases, of_trees = (
            _as_stored(probabilities(features[kind], self.calibration[kind]))
            for kind in ("tag", "phrase", "sentence")
        )
        parses = []
        rows = zip(found.sentence.tolist(), shapes.starts.tolist(), bounds, bounds[1:], of_trees)
        for number, first, a, b, sure in rows:
            sentence = sentences[number]
            last = first + len(sentence.words)
            confidence = Confidence(sure, of_tags[first:last], of_phrases[a:b])
            nodes = tags[first:last], brackets[a:b], confidence, functions[a:b], "", traces[a:b]
            parses.append(Parse(sentence.n_tokens, *nodes))
        return parses


def _as_stored(confidence: ndarray) -> tuple[float, ...]:
    """Rounded as storing rounds it, so that a saved Doc gives the very same figures."""
    return tuple(_CONFIDENCES[numpy.rint(confidence * CONFIDENCE_STEPS).astype(int)].tolist())


@lru_cache(maxsize=4)
def _known_brackets(labels: tuple[str, ...]) -> tuple[ndarray, ndarray]:
    shape = len(labels), _SHARED_WORDS + 1, _SHARED_WORDS + 1
    return numpy.empty(shape, object), numpy.zeros(shape, bool)


def _brackets(phrases: ndarray, labels: tuple[str, ...]) -> tuple[Bracket, ...]:
    """Trees share their tuples. New ones for each would keep the garbage collector busy."""
    known, is_known = _known_brackets(labels)
    cells = tuple(numpy.minimum(phrases, [len(labels), _SHARED_WORDS, _SHARED_WORDS]).T)
    new = numpy.flatnonzero(~is_known[cells])
    brackets = known[cells]
    for i, (label, start, end) in zip(new.tolist(), phrases[new].tolist()):
        brackets[i] = labels[label], start, end
        if end < _SHARED_WORDS:
            known[label, start, end], is_known[label, start, end] = brackets[i], True
    return tuple(brackets.tolist())


def _with_brackets_enclosed(found: Derivations, sentences: Sequence[Sentence]) -> Derivations:
    bounds, is_kept = found.bounds.tolist(), numpy.ones(len(found.phrases), bool)
    for number, start, end in zip(found.sentence.tolist(), bounds, bounds[1:]):
        sentence = sentences[number]
        if start < end and not CLOSING_WORDS.isdisjoint(sentence.words):
            kept = enclose(sentence.words, found.phrases[start:end].tolist(), sentence.constraints)
            rows = start + numpy.array(list(kept))
            is_kept[start:end] = False
            is_kept[rows], found.phrases[rows] = True, list(kept.values())
    return found._replace(
        bounds=numpy.append(0, is_kept.cumsum())[found.bounds],
        phrases=found.phrases[is_kept],
        evidence=found.evidence[is_kept],
    )


def _confidence_features(
    found: Derivations, tag_logits: ndarray, lengths: ndarray
) -> dict[str, ndarray]:
    totals = numpy.exp(tag_logits - tag_logits.max(axis=1)[:, None]).sum(axis=1)
    widths = found.phrases[:, END] - found.phrases[:, START]
    is_whole = widths == numpy.repeat(lengths[found.sentence], numpy.diff(found.bounds))
    return {
        "tag": tag_features(-numpy.log(totals)),
        "phrase": phrase_features(found.evidence, widths, is_whole),
        "sentence": sentence_features(found.log_prob, lengths[found.sentence]),
    }

"""Running a model on sentences: encode, tag, search and tag functions, a chunk at a time."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy
from numpy import ndarray
from thinc.api import Model
from threadpoolctl import ThreadpoolController

from ..transitions import get_system
from ..transitions.search import Derivations, search
from ..transitions.state import END, START
from ..trees.parentheses import CLOSING_WORDS, enclose
from ..trees.tree import Bracket
from .calibration import phrase_features, sentence_features, tag_features
from .inventory import Inventory
from .parser import Batch, move_weights, score_functions, score_tags
from .products import dense
from .sentences import Sentence, chunk

# Large enough for efficient products, small enough for the processor's cache.
_CHUNK_WORDS = 1024
_GPU_CHUNK_WORDS = 8192


class Candidate(NamedTuple):
    sentence: int  # a sentence's best candidate comes first
    tags: list[str]
    brackets: list[Bracket]
    functions: list[tuple[str, ...]]  # each bracket's; or empty, if the model has none
    log_prob: float


class Decoded(NamedTuple):
    """The trees of one chunk. Rows of `features` follow the candidates' tags and brackets."""

    candidates: list[Candidate]
    features: dict[str, ndarray]
    vectors: Any  # (words, width), for each sentence once


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def decode(
    model: Model, inventory: Inventory, sentences: Sequence[Sentence], *, width: int, k: int = 1
) -> Iterator[Decoded]:
    size = _CHUNK_WORDS if model.ops.device_type == "cpu" else _GPU_CHUNK_WORDS
    for numbers in chunk(model.get_ref("tok2vec"), sentences, size):
        # Threads gain little on products this small, and fight one another under n_process.
        with _blas().limit(limits=1):
            found = _decode_chunk(model, inventory, {i: sentences[i] for i in numbers}, width, k)
        yield found


def _decode_chunk(
    model: Model, inventory: Inventory, sentences: dict[int, Sentence], width: int, k: int
) -> Decoded:
    lengths = numpy.array([len(sentence.words) for sentence in sentences.values()], "int32")
    starts = numpy.cumsum(lengths) - lengths
    vectors = model.predict(Batch((), list(sentences.values())))
    tag_logits = score_tags(model, vectors)
    found = search(
        get_system(inventory.system).machine,
        move_weights(model, dense(model, vectors, "slots")),
        inventory.move_table(),
        lengths,
        max_unary=inventory.max_unary,
        width=width,
        k=k,
        constraints=[sentence.constraints for sentence in sentences.values()],
    )
    found = _with_brackets_enclosed(found, list(sentences.values()))
    functions = []
    if inventory.functions:
        logits = score_functions(
            model, vectors, found.phrases, found.bounds, starts[found.sentence]
        )
        functions = _name_functions(logits > 0, list(inventory.functions))
    tags = _named(tag_logits.argmax(axis=1), inventory.tags)
    label, start, end = found.phrases.T
    brackets = list(zip(_named(label, inventory.labels), start.tolist(), end.tolist()))
    numbers, words, bounds = list(sentences), [*starts.tolist(), len(tags)], found.bounds.tolist()
    candidates = [
        Candidate(numbers[s], tags[words[s] : words[s + 1]], brackets[a:b], functions[a:b], p)
        for s, a, b, p in zip(found.sentence.tolist(), bounds, bounds[1:], found.log_prob.tolist())
    ]
    return Decoded(candidates, _confidence_features(found, tag_logits, lengths), vectors)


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


def _named(numbers: ndarray, names: dict[str, int]) -> list[str]:
    return numpy.array(list(names), object)[numbers].tolist()


def _name_functions(chosen: ndarray, names: list[str]) -> list[tuple[str, ...]]:
    functions: list[tuple[str, ...]] = [()] * len(chosen)
    for phrase, function in numpy.argwhere(chosen).tolist():
        functions[phrase] += (names[function],)
    return functions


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

"""Running a model on sentences: encode, tag and search, a chunk at a time."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy
from thinc.api import Model, to_numpy
from threadpoolctl import ThreadpoolController

from ..transitions import get_system
from ..transitions.search import search
from ..transitions.state import END, START
from ..trees.tree import Bracket
from .calibration import phrase_features, sentence_features, tag_features
from .inventory import Inventory
from .parser_model import Batch, score_functions
from .sentences import Sentence, chunk

# Large enough for efficient products, small enough for the processor's cache.
_CHUNK_WORDS = 2048


class Candidate(NamedTuple):
    tags: list[str]
    brackets: list[Bracket]
    functions: list[tuple[str, ...]]  # each bracket's; or empty, if the model has none
    log_prob: float


class Decoded(NamedTuple):
    """The trees of one chunk. Rows of `features` follow the candidates' tags and brackets."""

    sentences: list[int]  # the sentence of each candidate; a sentence's best comes first
    candidates: list[Candidate]
    features: dict[str, numpy.ndarray]


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _name_functions(chosen: numpy.ndarray, names: list[str]) -> list[tuple[str, ...]]:
    functions: list[tuple[str, ...]] = [()] * len(chosen)
    for phrase, function in numpy.argwhere(chosen).tolist():
        functions[phrase] += (names[function],)
    return functions


def decode(
    model: Model, inventory: Inventory, sentences: Sequence[Sentence], *, width: int, k: int = 1
) -> Iterator[Decoded]:
    machine, moves = get_system(inventory.system).machine, inventory.move_table()
    tag_names, label_names = list(inventory.tags), list(inventory.labels)
    for numbers in chunk(model.get_ref("tok2vec"), sentences, _CHUNK_WORDS):
        group = [sentences[i] for i in numbers]
        lengths = numpy.array([len(sentence.words) for sentence in group], "int32")
        # Threads gain little on products this small, and fight one another under n_process.
        with _blas().limit(limits=1):
            scores = model.predict(Batch((), group))
        found = search(
            machine, scores.weights, moves, lengths, max_unary=inventory.max_unary, width=width, k=k
        )
        logits = to_numpy(scores.tags)
        tags = [tag_names[i] for i in logits.argmax(axis=1).tolist()]
        tag_log_probs = -numpy.log(numpy.exp(logits - logits.max(axis=1)[:, None]).sum(axis=1))
        brackets = [(label_names[label], a, b) for label, a, b in found.phrases.tolist()]
        words, bounds = [0, *numpy.cumsum(lengths).tolist()], found.bounds.tolist()
        owners = found.sentence.tolist()
        functions = []
        if inventory.functions:
            starts = numpy.array(words)[found.sentence]
            with _blas().limit(limits=1):
                chosen = score_functions(model, scores.vectors, found.phrases, found.bounds, starts)
            functions = _name_functions(chosen > 0, list(inventory.functions))
        candidates = [
            Candidate(
                tags[words[s] : words[s + 1]], brackets[first:last], functions[first:last], log_prob
            )
            for s, first, last, log_prob in zip(owners, bounds, bounds[1:], found.log_prob.tolist())
        ]
        widths = found.phrases[:, END] - found.phrases[:, START]
        is_whole = widths == numpy.repeat(lengths[found.sentence], numpy.diff(found.bounds))
        features = {
            "tag": tag_features(tag_log_probs),
            "phrase": phrase_features(found.evidence, widths, is_whole),
            "sentence": sentence_features(found.log_prob, lengths[found.sentence]),
        }
        yield Decoded([numbers[s] for s in owners], candidates, features)

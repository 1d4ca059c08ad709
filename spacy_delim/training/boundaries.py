"""Fitting the model of sentence boundaries to the treebanks' texts and to composed passages."""

import random
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy
import spacy
import torch
import torch.nn.functional as F
from spacy.language import Language
from thinc.api import fix_random_seed

from ..corpora.composing import Composer, units_of_document, units_of_passage
from ..corpora.passages import Passage, treebank_passages
from ..corpora.texts import genres_in, read_genre, read_sampled
from ..files import atomic_write
from ..ml.boundaries import DILATIONS, N_ROWS, PADDING, convolve, describe
from ..pipeline.segmentation import Text, paragraphs_of
from ..pipeline.tokenization import language_tokenizer
from .optimizer import learning_rates
from .progress import Progress

_WIDTH, _BATCH, _LEARNING_RATE = 48, 4096, 0.006
_UNKNOWN = -1
_WORD_DROPOUT = 0.15
# A sentence that is cut in two is worse than two that a writer has run together.
_UNMARKED_START = 0.2
_UNMARKED = re.compile(r"[\w,:;–—-] ?\Z")
_CHATS = ("chat", "requests", "questions", "recipes")
# How often each source is composed anew. A fraction is a sample of its documents.
_ROUNDS = {"masc": 12, "craft": 3, "chat": 2, "recipes": 2, "small-talk": 0.5, "meetings": 0.1}
_ROUNDS |= {"committees": 0.5, "fiction": 0.6, "guides": 1, "requests": 0.1, "speeches": 0.4}
_ROUNDS |= {"sampled": 0.5}


def _passages(treebanks: Path, texts: Path, sampled: Path) -> Iterator[Passage]:
    sources = {}
    for name in ("masc", "craft"):
        written = list(treebank_passages(treebanks, name, "train"))
        sources[name] = list(map(units_of_passage, written))
        yield from written
    genres = {genre: read_genre(texts, genre) for genre in genres_in(texts, None)}
    for genre, own in (genres | {"sampled": read_sampled(sampled)}).items():
        documents = (units_of_document(d, genre in _CHATS) for d in own)
        sources[genre] = [
            units[i : i + 200] for units in documents for i in range(0, len(units), 200)
        ]
    composer = Composer([document for source in sources.values() for document in source])
    for name, source in sources.items():
        whole, part = divmod(_ROUNDS.get(name, 1), 1)
        for document in source * int(whole) + random.sample(source, round(part * len(source))):
            yield from composer.passages(document)


def _examples(nlp: Language, passages: Iterable[Passage]) -> Iterator[tuple[numpy.ndarray, ...]]:
    """Each paragraph's (words, features) rows and (words,) labels."""
    for group in spacy.util.minibatch(passages, 200):
        paragraphs, labels = [], []
        for text, sentences, unsure in group:
            at = numpy.full(len(text) + 1, _UNKNOWN, "float16")
            for start, end in sentences:
                at[start:end], at[start] = 0, 1
                if _UNMARKED.search(text, max(start - 2, 0), start):
                    at[start] = _UNMARKED_START
            at[list(unsure)] = _UNKNOWN
            doc = nlp.make_doc(text)
            offsets = doc.to_array("IDX").astype("int64")
            for places, paragraph in paragraphs_of(Text(doc, [token.text for token in doc])):
                paragraphs.append(paragraph)
                labels.append(at[offsets[places]])
                labels[-1][0] = _UNKNOWN
        bounds = numpy.cumsum(list(map(len, labels)))[:-1]
        yield from zip(numpy.split(describe(paragraphs)[0].astype("int16"), bounds), labels)


def _loss(weights: dict[str, torch.Tensor], batch: list[tuple[numpy.ndarray, ...]]) -> torch.Tensor:
    features, labels = (torch.from_numpy(numpy.concatenate(part)) for part in zip(*batch))
    owner = numpy.repeat(numpy.arange(len(batch)), [len(own) for _, own in batch])
    places = torch.from_numpy(numpy.arange(len(owner)) + PADDING * (owner + 1))
    kept = torch.ones(features.shape)
    kept[:, 0] = torch.rand(len(kept)) > _WORD_DROPOUT
    vectors = F.embedding_bag(
        features.long(), weights["table"], mode="sum", per_sample_weights=kept
    )
    x = vectors.new_zeros(int(places[-1]) + 1 + PADDING, _WIDTH).index_copy(0, places, vectors)
    logits = convolve(weights, x, x.new_zeros(len(x), 1).index_fill(0, places, 1))[places]
    known = labels != _UNKNOWN
    wanted = labels[known].float()
    weight = wanted.where(wanted > 0, 1.0)  # a label under 1 is a start that counts less
    return F.binary_cross_entropy_with_logits(logits[known], wanted.ceil(), weight)


def fit(
    treebanks: Path,
    texts: Path,
    sampled: Path,
    output: Path,
    epochs: int,
    seed: int,
    log: Callable[[str], None],
) -> None:
    fix_random_seed(seed)
    nlp = spacy.blank("en")
    nlp.tokenizer = language_tokenizer(nlp)
    examples = list(_examples(nlp, _passages(treebanks, texts, sampled)))
    weights = {"table": torch.randn(N_ROWS, _WIDTH) * 0.03, "output": torch.zeros(_WIDTH)}
    weights["output_bias"] = torch.tensor(-3.0)
    for layer in range(len(DILATIONS)):
        weights[f"window{layer}"] = torch.randn(3, _WIDTH, _WIDTH) * (3 * _WIDTH) ** -0.5
        weights[f"bias{layer}"] = torch.zeros(_WIDTH)
    params = [tensor.requires_grad_() for tensor in weights.values()]
    optimizer = torch.optim.AdamW(params, weight_decay=0.1, betas=(0.9, 0.99), fused=True)
    batches = [
        batch
        for _ in range(epochs)
        for batch in spacy.util.minibatch(
            random.sample(examples, len(examples)),
            _BATCH * len(examples) // sum(len(labels) for _, labels in examples),
        )
    ]
    progress, rates = (
        Progress(0, len(batches), log),
        learning_rates(_LEARNING_RATE, 100, len(batches)),
    )
    for step, (batch, rate) in enumerate(zip(batches, rates), 1):
        optimizer.param_groups[0]["lr"] = rate
        optimizer.zero_grad()
        (loss := _loss(weights, batch)).backward()
        torch.nn.utils.clip_grad_norm_(params, 0.5)
        optimizer.step()
        progress.add(step, loss.item(), sum(len(labels) for _, labels in batch))
    arrays = {name: tensor.detach().numpy() for name, tensor in weights.items()}
    arrays["table"] = numpy.round(arrays["table"] * 256) / 256  # so that it compresses
    with atomic_write(output, binary=True) as stream:
        numpy.savez_compressed(stream, **{k: v.astype("float16") for k, v in arrays.items()})  # type: ignore[arg-type]

"""Teachers' pass over treebanks and raw text, in parts that each sample them all."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from functools import cache, partial
from itertools import filterfalse, starmap
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import to_numpy

from ..corpora.stored import SENTENCES_PER_DOC, read_sentences, write_sentences
from ..errors import DelimError, InputError
from ..ml.decoding import Decoder
from ..ml.sentences import Sentence, is_listener
from ..ml.teacher import as_stored, find_teacher, joined, save_teacher, write_vectors
from ..pipeline.loading import load, parser_of
from ..processes import process_pool
from ..trees.parse import Parse
from .gpu import use_gpu

N_PARTS = 40


class Part(NamedTuple):
    path: Path
    sentences: list[Sequence[str]]
    gold: list[Parse]  # empty for raw text


def teach(
    models: Sequence[str],
    treebanks: Sequence[str],
    text: Iterable[tuple[str, Sequence[str]]],
    output: Path,
    *,
    n_parts: int,
    beam_width: int,
    workers: int,
    gpu_id: int = -1,
    log: Callable[[str], None],
) -> None:
    """Write gold/PART/TREEBANK.spacy and text/PART/GENRE.spacy, unless they are up to date.

    `text` gives each sentence's genre and words.
    """
    decoder, digest = _teachers(tuple(models), gpu_id)
    save_teacher(decoder.model, decoder.inventory, digest, output)
    gold = list(_gold_parts(treebanks, output))
    for file in sorted(set(output.glob("gold/*/*.spacy")) - {part.path for part in gold}):
        cause = "its trees are no longer in the corpus; delete it or give a new folder"
        raise InputError(str(file), None, cause)
    log("Splitting the text into sentences, which takes minutes for millions of words")
    parts = [*gold, *_text_parts(text, output, n_parts)]
    if not parts:
        raise DelimError("there is no sentence to read")
    parts = sorted(filterfalse(_is_up_to_date, parts), key=lambda part: part.path.parent)
    sizes = [sum(map(len, part.sentences)) for part in parts]
    log(f"{sum(sizes):,} words are still to be read")
    work, started, done = partial(_read, tuple(models), gpu_id, beam_width), time.monotonic(), 0
    with process_pool(workers) as pool:
        for path, size in zip((pool.map if workers > 1 else map)(work, parts), sizes):
            rate = (done := done + size) / (time.monotonic() - started)
            left = timedelta(seconds=int((sum(sizes) - done) / rate))
            log(f"{path}  {rate:.0f} words/s  {left} left")


@cache
def _teachers(models: tuple[str, ...], gpu_id: int) -> tuple[Decoder, str]:
    """As one, and a digest of them."""
    use_gpu(gpu_id)
    first, *others = networks = [
        parser_of(load(m, dependencies=False))._network.load() for m in models
    ]
    if any(is_listener(network.core) for network in networks):
        raise DelimError("a parser that listens to another component cannot teach")
    for model, other in zip(models[1:], others):
        if first.inventory.first_difference(other.inventory):
            raise DelimError(f"{models[0]} and {model} differ in their system or their labels")
    digests = b"".join(network.digest() for network in networks)
    decoder = first.decoder(1)._replace(model=joined([network.core for network in networks]))
    return decoder, (hashlib.sha256(digests).digest() if others else digests).hex()


def _part_of(words: Sequence[str]) -> int:
    return crc32(" ".join(words).encode()) % N_PARTS


def _gold_parts(files: Sequence[str], output: Path) -> Iterator[Part]:
    parts: dict[Path, Part] = {}
    for file in files:
        paths = [output / "gold" / f"{n:02}" / f"{Path(file).stem}.spacy" for n in range(N_PARTS)]
        for words, parse in read_sentences(file, Vocab()):
            part = parts.setdefault(path := paths[_part_of(words)], Part(path, [], []))
            part.sentences.append(words)
            part.gold.append(parse)
    return iter(parts.values())


def _text_parts(
    text: Iterable[tuple[str, Sequence[str]]], output: Path, n_parts: int
) -> Iterator[Part]:
    parts: dict[tuple[int, str], list[Sequence[str]]] = defaultdict(list)
    for genre, words in text:
        if (number := _part_of(words)) < n_parts:
            parts[number, genre].append(words)
    for (number, genre), sentences in parts.items():
        yield Part(output / "text" / f"{number:02}" / f"{genre}.spacy", sentences, [])


def _is_up_to_date(part: Part) -> bool:
    if not (part.path.exists() and find_teacher(part.path)):
        return False
    # A file holds its sentences in the order in which they were decoded.
    if part.gold:
        wanted = map(_gold_key, part.sentences, part.gold)
        return sorted(wanted) == sorted(starmap(_gold_key, read_sentences(part.path, Vocab())))
    stored = (words for words, _ in read_sentences(part.path, Vocab()))
    return sorted(map(list, part.sentences)) == sorted(stored)


def _gold_key(words: Sequence[str], parse: Parse) -> tuple[Any, ...]:
    return words, parse.tags, parse.brackets, parse.each_phrases_functions


def _read(models: tuple[str, ...], gpu_id: int, beam_width: int, part: Part) -> Path:
    decoder, doc = _teachers(models, gpu_id)[0]._replace(width=beam_width), Doc(Vocab())
    reads_words = decoder.model.layers[0].attrs.get("reads_words")
    sentences = [
        Sentence(
            doc if reads_words else Doc(doc.vocab, words), range(len(words)), words, len(words)
        )
        for words in map(list, part.sentences)
    ]
    vectors, rows = [], []
    for found in decoder(sentences):
        vectors.append(as_stored(to_numpy(found.vectors)))
        for i, parse in zip(found.sentences, found.parses):
            own = part.gold[i] if part.gold else parse._replace(confidence=None)
            rows.append((sentences[i].words, own))
    part.path.unlink(missing_ok=True)  # old trees must never lie beside new vectors
    write_vectors(numpy.concatenate(vectors), part.path)
    write_sentences(rows, part.path, SENTENCES_PER_DOC)  # last, since it marks the part as done
    return part.path

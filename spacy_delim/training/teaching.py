"""A teacher's pass over the treebanks and the raw text, in parts that each sample them all."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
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

from ..doc.parse import Parse
from ..errors import DelimError, InputError
from ..ml.decoding import decode
from ..ml.network import Network
from ..ml.sentences import Sentence, is_listener
from ..pipeline.loading import load_pipeline, parser_of
from ..processes import process_pool
from .corpus import SENTENCES_PER_DOC, corpus_files, read_sentences, write_corpus
from .gpu import use_gpu
from .labelling import sentences_in
from .teacher import find_teacher, save_teacher, write_vectors
from .texts import read_genre

N_PARTS = 40
_MAX_WORDS = 100  # a longer run is seldom one sentence


class Part(NamedTuple):
    path: Path
    sentences: list[Sequence[str]]
    gold: list[Parse]  # empty for raw text


def teach(
    model: str,
    treebanks: Path,
    text: Path,
    output: Path,
    *,
    genres: Sequence[str],
    n_parts: int,
    beam_width: int,
    workers: int,
    gpu_id: int = -1,
    log: Callable[[str], None],
) -> None:
    """Write gold/PART/TREEBANK.spacy and text/PART/GENRE.spacy, unless they are up to date."""
    network = _network(model, gpu_id)
    if is_listener(network.core):
        raise DelimError("a parser that listens to another component cannot teach")
    save_teacher(network, output)
    gold = list(_gold_parts(treebanks, output))
    for file in sorted(set(output.glob("gold/*/*.spacy")) - {part.path for part in gold}):
        cause = f"its trees are no longer in {treebanks}; delete it or give a new folder"
        raise InputError(str(file), None, cause)
    log("Splitting the text into sentences, which takes minutes for millions of words")
    parts = [*gold, *_text_parts(text, output, genres, n_parts)]
    parts = sorted(filterfalse(_is_up_to_date, parts), key=lambda part: part.path.parent)
    sizes = [sum(map(len, part.sentences)) for part in parts]
    log(f"{sum(sizes):,} words are still to be read")
    work, started, done = partial(_read, model, gpu_id, beam_width), time.monotonic(), 0
    with process_pool(workers) as pool:
        for path, size in zip((pool.map if workers > 1 else map)(work, parts), sizes):
            rate = (done := done + size) / (time.monotonic() - started)
            left = timedelta(seconds=int((sum(sizes) - done) / rate))
            log(f"{path}  {rate:.0f} words/s  {left} left")


@cache
def _network(model: str, gpu_id: int) -> Network:
    use_gpu(gpu_id)
    return parser_of(load_pipeline(model))._network.load()


def _part_of(words: Sequence[str]) -> int:
    return crc32(" ".join(words).encode()) % N_PARTS


def _gold_parts(treebanks: Path, output: Path) -> Iterator[Part]:
    parts: dict[Path, Part] = {}
    for file in corpus_files(treebanks):
        for words, parse in read_sentences(file, Vocab()):
            path = output / "gold" / f"{_part_of(words):02}" / f"{Path(file).stem}.spacy"
            part = parts.setdefault(path, Part(path, [], []))
            part.sentences.append(words)
            part.gold.append(parse)
    return iter(parts.values())


def _text_parts(text: Path, output: Path, genres: Sequence[str], n_parts: int) -> Iterator[Part]:
    nlp = load_pipeline("en_fast")  # for its tokenizer
    seen: set[Sequence[str]] = set()
    for genre in genres:
        parts: dict[int, list[Sequence[str]]] = defaultdict(list)
        for document in read_genre(text, genre):
            for words in sentences_in(nlp, (f"{block.text}\n\n" for block in document)):
                if 0 < len(words) <= _MAX_WORDS and words not in seen:
                    seen.add(words)
                    parts[_part_of(words)].append(words)
        for number in filter(parts.__contains__, range(n_parts)):
            yield Part(output / "text" / f"{number:02}" / f"{genre}.spacy", parts[number], [])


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


def _read(model: str, gpu_id: int, beam_width: int, part: Part) -> Path:
    network, vocab = _network(model, gpu_id), Vocab()
    sentences = [Sentence(Doc(vocab, list(w)), range(len(w)), list(w)) for w in part.sentences]
    vectors, trees = [], []
    for found in decode(network.core, network.inventory, sentences, width=beam_width):
        vectors.append(to_numpy(found.vectors))
        for i, tags, brackets, functions, _ in found.candidates:
            parse = part.gold[i] if part.gold else Parse(len(tags), tags, brackets, None, functions)
            trees.append(parse.to_tree(part.sentences[i]))
    part.path.unlink(missing_ok=True)  # old trees must never lie beside new vectors
    write_vectors(numpy.vstack(vectors), part.path)
    write_corpus(trees, part.path, SENTENCES_PER_DOC)  # last, since it marks the part as done
    return part.path
